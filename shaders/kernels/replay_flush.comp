// Adds a batch's sums of derivatives to their totals, and clears them.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "replay/sums.glsl"

layout(local_size_x = WT_REPLAY_GROUP_SIZE) in;
layout(push_constant, scalar) uniform wt_push_block {
    wt_gpu_replay_flush push;
};

void main() {
    int exponent = wt_sum_exponent(push.peak.at[0]);
    uint stride = gl_NumWorkGroups.x * WT_REPLAY_GROUP_SIZE;
    for (uint cell = gl_GlobalInvocationID.x; cell < push.sums.cells; cell += stride)
        push.totals.at[cell] += ldexp(wt_sum_take(push.sums, cell), exponent);
}

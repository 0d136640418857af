// Decides for each block how much of its history an edit has made stale. A large change shows in
// one block, and a faint one only over many blocks and several frames.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "interop/filter.h"
#include "post/frame.glsl"

layout(push_constant, scalar) uniform wt_push_block {
    wt_gpu_accumulation push;
};

const float CARRIED = 0.7; // of the evidence, from frame to frame

vec2 staleness_around(ivec2 block, ivec2 radius) {
    mat3x2 sum = mat3x2(0.0);
    ivec2 first = max(block - radius, 0), last = min(block + radius, ivec2(wt_blocks()) - 1);
    for (int y = first.y; y <= last.y; y++)
        for (int x = first.x; x <= last.x; x++) {
            wt_gpu_evidence e = push.evidence.at[wt_index_of(ivec2(x, y), wt_blocks())];
            sum += mat3x2(e.before, e.change, e.variance);
        }
    vec2 change = abs(sum[1]), deviations = change * inversesqrt(max(sum[2], 1e-37));
    // Against the dimmer of the two, where what is left of the brighter would show.
    vec2 relative = change / max(min(sum[0], sum[0] + sum[1]), 1e-30);
    return smoothstep(3.0, 4.5, deviations) * min(4.0 * relative, 1.0);
}

void main() {
    ivec2 block = ivec2(gl_GlobalInvocationID.xy);
    if (!wt_is_within(block, wt_blocks())) return;
    vec2 stale = max(staleness_around(block, ivec2(0)), staleness_around(block, ivec2(1)));
    stale = max(stale, staleness_around(block, ivec2(3, 5)));
    uint index = wt_index_of(block, wt_blocks());
    push.staleness.at[index] = floatBitsToUint(stale);
    wt_gpu_evidence e = push.evidence.at[index];
    vec2 kept = CARRIED * (1.0 - stale);
    push.carried.at[index] =
        wt_gpu_evidence(kept * e.before, kept * e.change, kept * kept * e.variance);
}

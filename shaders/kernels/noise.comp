// Estimates each cell's error from how far the latest doubling of the samples moved its pixels.
// Unlike the samples' variance, that sees what stratification gains.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "interop/noise.h"

layout(local_size_x = WT_NOISE_GROUP_SIZE) in;
layout(push_constant, scalar) uniform wt_push_block {
    wt_gpu_noise push;
};

// One firefly must not claim the whole picture's samples.
const float WORST_ERROR = 4.0;

void main() {
    uvec2 cell = gl_GlobalInvocationID.xy;
    if (cell.x >= push.cells.x) return;
    uvec2 first = cell * WT_CELL_SIDE, end = clamp(push.size, first, first + WT_CELL_SIDE);
    vec2 sums = vec2(0.0);
    for (uint y = first.y; y < end.y; y++)
        for (uint x = first.x; x < end.x; x++) {
            uint index = y * push.size.x + x;
            float now = dot(push.film.at[index].rgb, vec3(1.0 / 3.0));
            float change = abs(now - push.earlier.at[index]);
            push.earlier.at[index] = now;
            // Against the darker half of the samples, so that a firefly does not excuse itself.
            float scale = length(vec2(max(now - change, 0.0) / push.dark, 1.0));
            float error = min(change / push.dark / scale, WORST_ERROR);
            sums += error * error * ((x + y & 1u) == 0u ? vec2(1.0, 0.0) : vec2(0.0, 1.0));
        }
    sums *= 2.0 / float(max((end.x - first.x) * (end.y - first.y), 1u));
    uint at = 2u * (cell.y * push.cells.x + cell.x);
    push.result.at[at] = sums.x;
    push.result.at[at + 1u] = sums.y;
}

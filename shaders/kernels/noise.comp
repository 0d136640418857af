// Estimates each block's error from how far the latest doubling of the samples moved its pixels.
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
    uvec2 block = gl_GlobalInvocationID.xy, side = uvec2(WT_BLOCK_WIDTH, WT_BLOCK_HEIGHT);
    if (block.x >= push.blocks.x) return;
    uvec2 first = block * side, end = min(first + side, push.size);
    float sum = 0.0;
    for (uint y = first.y; y < end.y; y++)
        for (uint x = first.x; x < end.x; x++) {
            uint index = y * push.size.x + x;
            float now = dot(push.film.at[index].rgb, vec3(1.0 / 3.0));
            float change = abs(now - push.earlier.at[index]);
            push.earlier.at[index] = now;
            // Against the darker half of the samples, so that a firefly does not excuse itself.
            float scale = length(vec2(max(now - change, 0.0) / push.dark, 1.0));
            float error = min(change / push.dark / scale, WORST_ERROR);
            sum += error * error;
        }
    push.result.at[block.y * push.blocks.x + block.x] =
        sum / float((end.x - first.x) * (end.y - first.y));
}

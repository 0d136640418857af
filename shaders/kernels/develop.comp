// Finds the radiance that a tone map took to each pixel, by Newton's method on the map itself.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "interop/develop.h"
#include "post/tonemap.glsl"

layout(local_size_x = WT_DEVELOP_GROUP_SIZE) in;
layout(push_constant, scalar) uniform wt_push_block {
    wt_gpu_develop push;
};

const uint MOST_ROUNDS = 32u;

mat3 slopes_at(vec3 radiance, vec3 mapped) {
    mat3 slopes;
    for (int i = 0; i < 3; i++) {
        vec3 moved = radiance;
        moved[i] += 0.004 * radiance[i] + 1e-5;
        slopes[i] = (wt_tonemap(moved, push.tonemap) - mapped) / (moved[i] - radiance[i]);
    }
    return slopes;
}

void main() {
    if (gl_GlobalInvocationID.x >= push.count) return;
    wt_gpu_developed shown = push.pixels.at[gl_GlobalInvocationID.x];
    vec3 radiance = 0.8 * shown.value + 0.2 * wt_max3(shown.value) + 0.04, doubt;
    for (uint i = 0u; i < MOST_ROUNDS; i++) {
        vec3 mapped = wt_tonemap(radiance, push.tonemap), miss = shown.value - mapped;
        mat3 back = inverse(slopes_at(radiance, mapped));
        doubt = mat3(abs(back[0]), abs(back[1]), abs(back[2])) * (shown.doubt + abs(miss));
        if (!all(lessThan(doubt, vec3(WT_FAR)))) {
            doubt = vec3(WT_FAR);
            break;
        }
        if (all(lessThan(abs(miss), 0.02 * shown.doubt))) break;
        // The curves bend, so a round may at most halve a channel or add half to it.
        vec3 change = back * miss;
        change /= max(1.0, 2.0 * wt_max3(abs(change) / (radiance + 0.01)));
        radiance = max(radiance + change, 0.25 * radiance);
    }
    push.pixels.at[gl_GlobalInvocationID.x] = wt_gpu_developed(radiance, doubt);
}

// An unsharp mask that never takes a pixel beyond its neighbours, so that edges get no halo.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "post/frame.glsl"

layout(push_constant, scalar) uniform wt_push_block {
    wt_gpu_sharpening push;
};

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (!wt_is_within(pixel, push.size)) return;
    uint index = wt_index_of(pixel, push.size);
    vec3 own = push.source.at[index].rgb, least = own, most = own, mean = vec3(0.0);
    const ivec2 offsets[4] = {ivec2(0, -1), ivec2(-1, 0), ivec2(1, 0), ivec2(0, 1)};
    [[unroll]] for (int i = 0; i < 4; i++) {
        vec3 color = push.source.at[wt_index_of(pixel + offsets[i], push.size)].rgb;
        least = min(least, color);
        most = max(most, color);
        mean += 0.25 * color;
    }
    // Beside a lamp, the least share of the contrast would be more than the pixel's own light.
    vec3 detail = clamp(own - mean, -0.5 * abs(own), 0.5 * abs(own));
    push.result.at[index] = vec4(clamp(own + push.amount * detail, least, most), 0.0);
}

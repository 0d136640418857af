// Exposes, tone-maps and encodes each pixel of the film.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "interop/aov.h"
#include "interop/display.h"
#include "post/tonemap.glsl"

layout(local_size_x = WT_DISPLAY_GROUP_SIDE, local_size_y = WT_DISPLAY_GROUP_SIDE) in;
layout(push_constant, scalar) uniform wt_push_block {
    wt_gpu_display push;
};

void write_radiance(uint index, vec4 value) {
    if (push.encoding == WT_ENCODE_FLOATS) {
        for (uint i = 0u; i < 4u; i++) push.result.at[4u * index + i] = floatBitsToUint(value[i]);
        return;
    }
    value = min(value, 65504.0);
    push.result.at[2u * index] = packHalf2x16(value.xy);
    push.result.at[2u * index + 1u] = packHalf2x16(value.zw);
}

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (any(greaterThanEqual(pixel, push.size))) return;
    uint index = pixel.y * push.size.x + pixel.x;
    vec3 color = push.film.at[index].rgb * push.scale;
    float alpha = 1.0;
    if (uvec2(push.cover) != uvec2(0u)) {
        vec4 cover = push.cover.at[index];
        alpha = WT_COVER_ALPHA(cover.x, cover.y, cover.z);
    }
    if (push.encoding >= WT_ENCODE_HALVES) {
        write_radiance(index, vec4(color, alpha));
        return;
    }
    color = alpha > 0.0 ? color / alpha : vec3(0.0);
    // The upper limit keeps the curves' squares finite.
    color = clamp(color, 0.0, 1e15);
    color = wt_tonemap(color, push.tonemap);
    vec4 shown = vec4(wt_srgb_encode(color), alpha);
    if (uvec2(push.view) != uvec2(0u)) {
        uvec2 at = (2u * pixel + 1u) * push.view_size / (2u * push.size);
        shown = unpackUnorm4x8(push.view.at[at.y * push.view_size.x + at.x]);
    }
    push.result.at[index] = packUnorm4x8(push.encoding == WT_ENCODE_BGRA8 ? shown.bgra : shown);
}

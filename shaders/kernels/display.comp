// Exposes, tone-maps and encodes each pixel of the film.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "interop/display.h"
#include "post/tonemap.glsl"

layout(local_size_x = WT_DISPLAY_GROUP_SIDE, local_size_y = WT_DISPLAY_GROUP_SIDE) in;
layout(push_constant, scalar) uniform wt_push_block {
    wt_gpu_display push;
};

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (any(greaterThanEqual(pixel, push.size))) return;
    uint index = pixel.y * push.size.x + pixel.x;
    // The upper limit keeps the curves' squares finite.
    vec3 color = clamp(push.film.at[index].rgb * push.scale, 0.0, 1e15);
    switch (push.tonemap) {
    case WT_GPU_TONEMAP_NEUTRAL: color = wt_tonemap_neutral(color); break;
    case WT_GPU_TONEMAP_ACES: color = wt_tonemap_aces(color); break;
    case WT_GPU_TONEMAP_AGX: color = wt_tonemap_agx(color); break;
    }
    push.result.at[index] = packUnorm4x8(vec4(wt_srgb_encode(color), 1.0));
}

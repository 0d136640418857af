// What the kernels that run over the traced pixels share: their shape, and the recorded surfaces.
#ifndef WT_POST_FRAME_GLSL
#define WT_POST_FRAME_GLSL

#include "interop/scale.h"
#include "math/basics.glsl"
#include "math/chunk.glsl"
#include "math/packing.glsl"
#include "scene/root.glsl"

layout(local_size_x = WT_PICTURE_GROUP_WIDTH, local_size_y = WT_PICTURE_GROUP_HEIGHT) in;

bool wt_is_within(ivec2 pixel, uvec2 size) {
    return all(lessThan(uvec2(pixel), size));
}

// Of the nearest pixel within the picture.
uint wt_index_of(ivec2 pixel, uvec2 size) {
    uvec2 p = uvec2(clamp(pixel, ivec2(0), ivec2(size) - 1));
    return p.y * size.x + p.x;
}

// How many workgroups cover the traced pixels.
uvec2 wt_blocks() {
    return (wt_root.size + gl_WorkGroupSize.xy - 1u) / gl_WorkGroupSize.xy;
}

// The weights of the four pixels around a point that lies `x` past the second.
vec4 wt_catmull_rom(float x) {
    float y = 1.0 - x;
    return vec4(-0.5 * x * y * y, y + x * y * (1.0 - 1.5 * x), x + x * y * (1.0 - 1.5 * y),
                -0.5 * x * x * y);
}

// The largest that the denoiser has found in the four blocks nearest to a traced pixel.
vec2 wt_staleness_at(wt_uvec2s staleness, ivec2 pixel) {
    vec2 stale = vec2(0.0);
    if (uvec2(staleness) == uvec2(0u)) return stale;
    ivec2 side = ivec2(gl_WorkGroupSize.xy), corner = (pixel + side / 2) / side - 1;
    [[unroll]] for (int i = 0; i < 4; i++) {
        uint index = wt_index_of(corner + ivec2(i & 1, i >> 1), wt_blocks());
        stale = max(stale, uintBitsToFloat(staleness.at[index]));
    }
    return stale;
}

struct wt_facing {
    float depth;
    vec3 normal; // of about unit length
    float roughness;
};

wt_facing wt_facing_at(wt_places places, uint index) {
    uvec2 words = wt_uvec2s(places).at[2u * index];
    vec4 normal = unpackSnorm4x8(words.y);
    return wt_facing(uintBitsToFloat(words.x), normal.xyz, normal.w);
}

// A pixel's first sample lies at `start + depth * direction`.
struct wt_sight {
    vec3 start, direction;
};

wt_sight wt_sight_of(ivec2 pixel, bool orthographic) {
    wt_gpu_camera camera = wt_root.camera;
    vec2 plane =
        (vec2(pixel) + wt_root.signals.jitter - 0.5 * vec2(wt_root.size)) * camera.pixel_size;
    vec3 across = plane.x * camera.right - plane.y * camera.up;
    return orthographic ? wt_sight(camera.position + across, camera.forward)
                        : wt_sight(camera.position, camera.forward + across);
}

// A pixel's width at `depth`, in metres.
float wt_footprint(float depth, bool orthographic) {
    return wt_root.camera.pixel_size * (orthographic ? 1.0 : depth);
}

#endif

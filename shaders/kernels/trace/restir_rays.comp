// Marks the shifts of one kind whose rays do not arrive.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "restir/records.glsl"
#include "stage/queue.glsl"

const uint KIND = wt_mode_has(WT_MODE_INDIRECT) ? WT_INDIRECT : WT_DIRECT;

// A reconnection stands for a path's own ray, which thin glass stops and cut-outs stop at random.
bool wt_rays_are_shadows() {
    return KIND == WT_DIRECT || !wt_scene_has(WT_SCENE_FILTERED);
}

#define WT_SHADOW_RAYS wt_rays_are_shadows()

uint wt_item_shift;

wt_ray wt_item_ray(uint item) {
    uvec4 a = wt_chunk_read(wt_restir.rays[KIND], 2u * item);
    uvec4 b = wt_chunk_read(wt_restir.rays[KIND], 2u * item + 1u);
    wt_item_shift = b.w;
    bool seeded = !WT_SHADOW_RAYS && wt_materials_have(WT_FEATURE_ALPHA);
    return wt_ray(wt_chunk_vector(a), wt_chunk_vector(b), wt_chunk_float(a), false,
                  seeded ? wt_restir.ray_seeds.at[item] : 0u);
}

void wt_item_finish(uint item, wt_gpu_hit hit, vec3 light) {
    if (WT_SHADOW_RAYS ? wt_max3(light) == 0.0 : hit.instance != WT_NONE)
        atomicAnd(wt_restir.shifts[KIND].at[wt_item_shift].marks, ~WT_MARK_VISIBLE);
    else if (WT_SHADOW_RAYS && wt_scene_has(WT_SCENE_FILTERED) && light != vec3(1.0))
        wt_restir.shifts[KIND].at[wt_item_shift].value *= light;
}

#include "stage/trace_queue.glsl"

void main() {
    wt_trace_queue(WT_QUEUE_SHIFT_RAYS + KIND);
}

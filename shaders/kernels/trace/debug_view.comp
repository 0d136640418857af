// Writes each pixel of a debug view, as RGBA8, to the buffer at wt_root.film.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "trace/trace.glsl"

#include "interop/debug_view.h"
#include "post/false_color.glsl"
#include "restir/views.glsl"
#include "stage/generate.glsl"
#include "stage/queue.glsl"
#include "stage/shade.glsl"

const vec3 ARCHETYPE_COLORS[WT_ARCHETYPE_COUNT] = {vec3(0.0, 1.0, 0.0), vec3(0.0, 0.0, 1.0),
                                                   vec3(1.0, 0.0, 0.0), vec3(1.0, 0.0, 1.0),
                                                   vec3(1.0, 1.0, 0.0), vec3(0.0, 1.0, 1.0)};

wt_ray wt_central_ray(uvec2 pixel) {
    wt_ray ray = wt_ray(vec3(0.0), vec3(0.0), WT_FAR, true, WT_NONE);
    wt_camera_ray(vec2(pixel) + 0.5, vec2(0.0), ray.origin, ray.direction);
    return ray;
}

vec3 wt_view_archetype(uvec2 pixel) {
    wt_gpu_hit hit = wt_trace_closest(wt_central_ray(pixel));
    if (hit.instance == WT_NONE) return vec3(0.0);
    return ARCHETYPE_COLORS[wt_root.materials.archetypes.at[wt_instance_at(hit.instance).material]];
}

vec3 wt_view_traversal_cost(uvec2 pixel) {
    uint steps = 0u;
#ifdef WT_TRAVERSAL_COMPUTE
    for (wt_walk_begin(wt_central_ray(pixel)); wt_walk_busy(); steps++) wt_walk_step(false);
#endif
    return wt_heat_between(float(steps), 1.0, 256.0);
}

vec3 wt_view_path_length(uint slot) {
    wt_path path = wt_generate(slot);
    uint surfaces = 0u;
    for (bool going = true; going;) {
        wt_gpu_hit hit = wt_trace_closest(wt_path_ray(path));
        surfaces += uint(hit.instance != WT_NONE);
        vec3 emitted;
        wt_shadow shadow;
        going = wt_shade(path, hit, emitted, shadow);
    }
    return wt_heat_between(float(surfaces), 1.0, 16.0);
}

void main() {
    uvec2 pixel = wt_slot_pixel(wt_thread());
    if (wt_thread() >= wt_batch.slot_count || !wt_pixel_exists(pixel)) return;
    vec3 color = vec3(0.0);
    if (WT_MODE >= WT_VIEW_DIRECT_M && WT_MODE <= WT_VIEW_COVERAGE)
        color = wt_view_reservoirs(WT_MODE, pixel);
    switch (WT_MODE) {
    case WT_VIEW_ARCHETYPE: color = wt_view_archetype(pixel); break;
    case WT_VIEW_TRAVERSAL_COST: color = wt_view_traversal_cost(pixel); break;
    case WT_VIEW_PATH_LENGTH: color = wt_view_path_length(wt_thread()); break;
    }
    wt_u32s(wt_root.film).at[pixel.y * wt_root.size.x + pixel.x] = packUnorm4x8(vec4(color, 1.0));
}

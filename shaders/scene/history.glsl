// Where a point was in the previous frame.
#ifndef WT_SCENE_HISTORY_GLSL
#define WT_SCENE_HISTORY_GLSL

#include "scene/contact.glsl"

bool wt_has_history() {
    return wt_root.history.frame != 0u;
}

bool wt_instance_has_moved(uint instance) {
    return uvec2(wt_root.history.motions) != uvec2(0u) &&
           wt_root.history.motions.at[instance].frame == wt_root.history.frame;
}

// For a point that is fixed to an instance.
vec3 wt_previous_point(uint instance, vec3 position) {
    if (!wt_instance_has_moved(instance)) return position;
    return wt_apply_rows(wt_root.history.motions.at[instance].to_previous, vec4(position, 1.0));
}

// Follows a mesh that deforms, too.
vec3 wt_previous_position(wt_gpu_hit hit, wt_contact contact) {
    if (!wt_instance_has_moved(hit.instance)) return contact.position;
    uint first = wt_root.history.motions.at[hit.instance].first_shift;
    if (first != WT_NONE) {
        first += 3u * (hit.triangle - wt_instance_at(hit.instance).first_triangle);
        vec3 shift = wt_interpolate(wt_root.history.shifts.at, first, contact.weights);
        contact.position += wt_apply_rows(wt_instance_at(hit.instance).to_world, vec4(shift, 0.0));
    }
    return wt_previous_point(hit.instance, contact.position);
}

// Exact unless the instance has been sheared or unevenly scaled.
vec3 wt_previous_normal(uint instance, vec3 normal) {
    if (!wt_instance_has_moved(instance)) return normal;
    vec4 rows[3] = wt_root.history.motions.at[instance].to_previous;
    return wt_normalize_or(wt_apply_rows(rows, vec4(normal, 0.0)), normal);
}

// `point` is a previous position with a w of 1, or a direction with a w of 0. `pixel` counts from
// the top left corner, so that centres are at halves, and `depth` is along the camera's axis.
// Returns whether there is a previous frame and the point was within its picture.
bool wt_previous_pixel(vec4 point, out vec2 pixel, out float depth) {
    vec3 seen = wt_apply_rows(wt_root.history.to_picture, point);
    depth = seen.z;
    pixel = wt_root.history.orthographic != 0u ? seen.xy : seen.xy / max(depth, 1e-30);
    return wt_has_history() && depth > 0.0 && all(greaterThanEqual(pixel, vec2(0.0))) &&
           all(lessThan(pixel, vec2(wt_root.history.size)));
}

#endif

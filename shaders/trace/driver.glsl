// What the two traversals on the driver's acceleration structure share.
#ifndef WT_TRACE_DRIVER_GLSL
#define WT_TRACE_DRIVER_GLSL

#include "trace/filter.glsl"

#define wt_driver_accel() accelerationStructureEXT(wt_root.geometry.driver_accel)

// The hit on a triangle that the driver names by these three numbers.
wt_gpu_hit wt_driver_hit(uint custom_index, uint geometry, uint primitive) {
    if (wt_scene_has(WT_SCENE_PLACED) && custom_index != 0xffffffu)
        return wt_gpu_hit(custom_index, wt_instance_at(custom_index).first_triangle + primitive);
    uint triangle = primitive + (geometry == 0u ? 0u : wt_root.geometry.opaque_count);
    return wt_gpu_hit(wt_root.geometry.triangles.at[triangle].instance, triangle);
}

bool wt_driver_culled(wt_gpu_hit hit, bool back) {
    return back && (wt_instance_style(hit.instance).flags & WT_INSTANCE_CULLED) != 0u;
}

bool wt_driver_filtered(wt_gpu_hit hit) {
    return wt_scene_has(WT_SCENE_FILTERED) &&
           (wt_instance_style(hit.instance).flags & WT_INSTANCE_FILTERED) != 0u;
}

// Whether a candidate ends a closest-hit ray.
bool wt_driver_stops(wt_gpu_hit hit, bool back, wt_ray ray) {
    if (ray.culls && wt_driver_culled(hit, back)) return false;
    return !wt_driver_filtered(hit) || wt_filter_stops(hit, ray.origin, ray.direction, ray.seed);
}

// Whether a candidate ends a shadow ray, after dimming it.
bool wt_driver_blocks(wt_gpu_hit hit, wt_ray ray, inout vec3 transmittance) {
    if (!wt_driver_filtered(hit)) return true;
    transmittance *= wt_filter_passes(hit, ray.origin, ray.direction);
    return !(wt_max3(transmittance) > 0.0);
}

uint wt_driver_flags() {
    if (wt_scene_has(WT_SCENE_RESTYLED) && wt_root.geometry.newly_filtered != 0u)
        return gl_RayFlagsNoOpaqueEXT;
    return wt_scene_has(WT_SCENE_FILTERED) ? 0u : gl_RayFlagsOpaqueEXT;
}

#endif

// Rays, and which surfaces they pass through. Every traversal calls these for a filtered
// instance. They are pure, since candidates arrive in any order.
#ifndef WT_TRACE_FILTER_GLSL
#define WT_TRACE_FILTER_GLSL

#include "math/sobol.glsl"
#include "scene/contact.glsl"

struct wt_ray {
    vec3 origin;
    vec3 direction; // unit
    float distance;
    bool culls; // skips the back faces of WT_INSTANCE_CULLED instances
    uint seed;  // decides partial coverage; WT_NONE stops at coverage of a half or more
};

const wt_gpu_hit WT_MISS = wt_gpu_hit(WT_NONE, WT_NONE);

// Its flags and coverage. Once materials have been edited, its own record may be out of date.
wt_gpu_style wt_instance_style(uint instance) {
    if (!wt_scene_has(WT_SCENE_RESTYLED))
        return wt_gpu_style(wt_instance_at(instance).flags,
                            wt_instance_at(instance).plain_coverage);
    wt_gpu_style style = wt_root.geometry.styles.at[wt_instance_at(instance).material];
    if ((style.flags & WT_STYLE_ALPHA) == 0u || wt_instance_at(instance).first_color == WT_NONE)
        return style;
    return wt_gpu_style(style.flags | WT_INSTANCE_FILTERED, -1.0);
}

// The coverage of an instance that is the same all over and passes light in no other way;
// negative for any other. It spares a ray the surface's geometry and material.
float wt_filter_plain_coverage(uint instance) {
    return wt_instance_style(instance).coverage;
}

// Whether a closest-hit ray stops here.
bool wt_filter_stops(wt_gpu_hit hit, vec3 origin, vec3 direction, uint seed) {
    if (!wt_materials_have(WT_FEATURE_ALPHA)) return true;
    float coverage = wt_filter_plain_coverage(hit.instance);
    if (wt_scene_has(WT_SCENE_VARYING_FILTER) && coverage < 0.0) {
        wt_point point = wt_contact_at(hit, origin, direction, 0.0).point;
        coverage = wt_material_coverage(point.material, point.at);
    }
    uint triangle = hit.triangle - wt_instance_at(hit.instance).first_triangle;
    float chance = wt_unit_float(wt_hash(wt_hash(seed + hit.instance) ^ triangle));
    return coverage >= (seed == WT_NONE ? 0.5 : chance);
}

// The share of a shadow ray's light that passes here.
vec3 wt_filter_passes(wt_gpu_hit hit, vec3 origin, vec3 direction) {
    float coverage = wt_filter_plain_coverage(hit.instance);
    if (!wt_scene_has(WT_SCENE_VARYING_FILTER) || coverage >= 0.0) return vec3(1.0 - coverage);
    wt_point point = wt_contact_at(hit, origin, direction, 0.0).point;
    vec3 through = vec3(0.0);
    if (wt_materials_have(WT_FEATURE_THIN_GLASS))
        through =
            wt_material_transmittance(point.material, point.at, abs(dot(point.normal, direction)));
    if (!wt_materials_have(WT_FEATURE_ALPHA)) return through;
    return mix(vec3(1.0), through, wt_material_coverage(point.material, point.at));
}

#endif

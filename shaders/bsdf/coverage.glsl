// What traversal and lights ask of a material: what it lets by, and what it emits.
#ifndef WT_BSDF_COVERAGE_GLSL
#define WT_BSDF_COVERAGE_GLSL

#include "bsdf/layers.glsl"

bool wt_material_needs_uvs(uint material) {
    return WT_TEXTURE_SLOTS != 0u && wt_record_of(material).texture_slots != 0u;
}

// The share of the surface that is there, from 0 to 1. A mask gives only those two.
float wt_material_coverage(uint material, wt_coordinates at) {
    wt_gpu_material record = wt_record_of(material);
    if (!wt_flags_have(record.flags, WT_FEATURE_ALPHA)) return 1.0;
    float alpha = record.alpha * at.color.a * wt_texel(record, WT_SLOT_BASE_COLOR, at).a;
    if ((record.flags & WT_MATERIAL_MASKED) != 0u) return alpha >= record.alpha_cutoff ? 1.0 : 0.0;
    return clamp(alpha, 0.0, 1.0);
}

// What passes straight through smooth thin glass: the mean weight of WT_LOBE_PASSTHROUGH. `cosine`
// is with the interpolated normal, of either sign.
vec3 wt_material_transmittance(uint material, wt_coordinates at, float cosine) {
    wt_gpu_material record = wt_record_of(material);
    if (!wt_flags_have(record.flags, WT_FEATURE_THIN_GLASS)) return vec3(0.0);
    record.flags &= ~(WT_FEATURE_VOLUME | WT_FEATURE_CONDUCTOR); // lets the compiler drop both
    wt_surface s = wt_surface_resolve(material, record, at, 0.0);
    if (!wt_surface_is_window(s)) return vec3(0.0);
    return wt_layers_weigh(s, wt_window_view(s, cosine)).through;
}

// Radiance, less what a clearcoat reflects back in.
vec3 wt_material_emitted(uint material, wt_coordinates at, bool front, float cosine) {
    wt_gpu_material record = wt_record_of(material);
    if (!wt_flags_have(record.flags, WT_FEATURE_EMISSION)) return vec3(0.0);
    if (!front && (record.flags & WT_MATERIAL_DOUBLE_SIDED) == 0u) return vec3(0.0);
    vec3 radiance = record.emission * max(wt_texel(record, WT_SLOT_EMISSIVE, at).rgb, 0.0);
    if (wt_flags_have(record.flags, WT_FEATURE_CLEARCOAT)) {
        float coat = wt_extra_of(material).clearcoat * wt_unit_texel(WT_SLOT_CLEARCOAT).r;
        radiance *= 1.0 - coat * mix(WT_COAT_F0, 1.0, wt_schlick(abs(cosine)));
    }
    return radiance;
}

// The part of `radiance` that an emitter's cone and focus let out in the unit `direction`.
vec3 wt_material_shape(uint material, vec3 radiance, vec3 direction) {
    if (!wt_material_has(material, WT_FEATURE_SHAPING)) return radiance;
    wt_material_shapings shapings = wt_material_shapings(wt_root.materials.extras);
    vec3 axis = shapings.at[material].axis;
    float cosine = dot(axis, direction), focus = shapings.at[material].focus;
    // Unlike the arc cosine, this keeps its precision in a narrow cone.
    float angle = 2.0 * atan(length(direction - axis), length(direction + axis));
    float inside = shapings.at[material].cone_radians - min(angle, WT_PI);
    float fade = shapings.at[material].fade_radians;
    radiance *= fade > 0.0 ? smoothstep(0.0, fade, inside) : step(0.0, inside);
    float focused = pow(clamp(abs(cosine), 1e-30, 1.0), focus);
    return radiance * mix(shapings.at[material].focus_tint, vec3(1.0), min(focused, 1.0));
}

#endif

// Which scattering events photons pass through. Camera paths and photons both ask here, so that
// each path is counted by exactly one of them.
#ifndef WT_PHOTON_SPECULAR_GLSL
#define WT_PHOTON_SPECULAR_GLSL

#include "bsdf/material.glsl"
#include "light/carried.glsl"

bool wt_material_casts(uint material) {
    return wt_root.caustics.casting.at[material] != 0u;
}

// Whether its lobes, though not all deltas, are so narrow that photons treat them as such.
bool wt_bsdf_is_sharp(wt_bsdf b) {
    if (!wt_materials_have(WT_FEATURE_SPECULAR)) return false;
    bool all_lights = wt_caustics_have(WT_CAUSTICS_ALL);
    float limit = all_lights ? WT_SHARP_ALPHA_ALL : WT_SHARP_ALPHA_PINPOINT;
    wt_shares p = b.layers.shares;
    return b.has_smooth_part && (all_lights || b.transmits) &&
           p.diffuse + p.diffuse_through + p.sheen == 0.0 && b.base.alpha.x < limit &&
           (p.coat == 0.0 || b.coat.alpha.x < limit);
}

// Smooth solid glass scatters about its shading normal as it is. Other lobes turn theirs near the
// silhouette, which sends many views in one direction, and no photon can retrace that.
bool wt_sample_keeps_normal(wt_bsdf_sample s) {
    return (s.flags & WT_LOBE_CLEAR_SOLID) != 0u;
}

// The part of wt_bsdf_eval by which photons leave a focus.
vec3 wt_relayed_lobe(wt_bsdf b, vec3 wi) {
    if (dot(wi, b.geometric_normal) <= 0.0) return vec3(0.0);
    return wt_bsdf_diffuse_lobes(b, wi, wt_mirror(wi, b.geometric_normal), true).rgb;
}

#endif

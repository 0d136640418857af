// Where a path meets the neural radiance cache (Mueller et al. 2021).
#ifndef WT_STAGE_NRC_GLSL
#define WT_STAGE_NRC_GLSL

#include "stage/vertex.glsl"

#include "bsdf/reflectance.glsl"

// What the last wt_shade leaves for its caller, which clears `wt_nrc_met`.
bool wt_nrc_met = false;
wt_gpu_nrc_query wt_nrc_query;
// For a training path only.
vec3 wt_nrc_arrival; // its throughput from the vertex before
vec3 wt_nrc_emitted; // the light that it found here, which belongs to that vertex
float wt_nrc_view;   // the picture's height at its first surface, in metres
float wt_nrc_reach;  // as the root's `reaches`
// Set by its caller.
bool wt_nrc_last = false; // it ends at its next vertex
uint wt_nrc_spent = 0u;   // bounces that it counts as made before it started

// Adds the last segment to the path's footprint, and returns whether that is now wide enough to
// hide the cache's errors. Widths are the square roots of the paper's areas.
bool wt_nrc_widen(wt_path path, wt_contact contact) {
    float cosine = max(abs(dot(contact.point.geometric_normal, path.direction)), 1e-3), reach;
    if (wt_path_bounce(path) == 0u) {
        // The paper has the distance here, which would ignore a long lens.
        wt_nrc_view = wt_root.camera.pixel_size * float(wt_root.size.y);
        if (!wt_scene_has(WT_SCENE_ORTHOGRAPHIC))
            wt_nrc_view =
                min(wt_nrc_view, 1.0) * distance(contact.position, wt_root.camera.position);
        reach = wt_root.nrc.footprint * wt_nrc_view * inversesqrt(4.0 * WT_PI * cosine);
    } else {
        // With one estimator alone the path has no pdf, and only a diffuse bounce counts.
        bool unknown = path.pdf == 0.0 || wt_scene_has(WT_SCENE_BSDF_ONLY);
        float pdf = unknown && (path.state & WT_STATE_DIFFUSED) != 0u ? 1.0 / WT_PI : path.pdf;
        reach = WT_NRC == WT_NRC_TRAINS ? wt_nrc_reach : wt_root.nrc.reaches.at[path.slot];
        if (pdf > 0.0) reach -= contact.distance * inversesqrt(pdf * cosine);
    }
    if (WT_NRC == WT_NRC_TRAINS)
        wt_nrc_reach = reach;
    else
        wt_root.nrc.reaches.at[path.slot] = reach;
    // Paths in cracks and in glass hardly spread, and the whole frame would wait for them.
    bool diffused = (path.state & WT_STATE_DIFFUSED) != 0u;
    return reach < 0.0 || wt_path_bounce(path) >= wt_root.nrc.patience * (diffused ? 1u : 4u);
}

// The network learns the light over the surface's reflectance, so textures stay sharp.
wt_gpu_nrc_query wt_nrc_describe(wt_path path, wt_contact contact, wt_bsdf bsdf) {
    wt_shares p = bsdf.layers.shares;
    float glossy = p.specular + p.through + p.coat, left = 1.0;
    if (wt_root.bounces <= WT_NRC_MAX_BOUNCES)
        left -= float(wt_path_bounce(path) + wt_nrc_spent) / float(wt_root.bounces);
    vec4 gloss = vec4(wt_mirror(path.direction, bsdf.normal), 1.0 - sqrt(bsdf.base.alpha.x));
    vec3 reflectance = wt_bsdf_reflectance(bsdf) + glossy / 16.0;
    vec3 weight = min(path.throughput * max(reflectance, 1.0 / 1024.0), 6e4);
    return wt_gpu_nrc_query(contact.position, path.slot,
                            packSnorm4x8(vec4(contact.point.normal, left)),
                            packSnorm4x8(glossy * gloss),
                            uvec2(packHalf2x16(weight.rg), packHalf2x16(vec2(weight.b, 0.0))));
}

// Whether the light that leaves a surface is the same for every path. That behind thin glass is
// shared with the vertex before, a prism's has a wavelength, and some of a mirror's is the
// photons'.
bool wt_nrc_can_hold(uint material, wt_bsdf bsdf) {
    if (wt_flags_have(bsdf.flags, WT_FEATURE_THIN_GLASS | WT_FEATURE_DISPERSION)) return false;
    return !wt_caustics_have(WT_CAUSTICS_ALL) || !wt_material_casts(material) ||
           (bsdf.has_smooth_part && !wt_bsdf_is_sharp(bsdf));
}

// Returns whether the path ends here. If `wt_nrc_met`, the query stands for all further light.
bool wt_nrc_meet(inout wt_path path, wt_contact contact, wt_bsdf bsdf, inout vec3 emitted) {
    if (WT_NRC == WT_NRC_OFF) return false;
    bool wide = wt_nrc_widen(path, contact);
    if (!wt_nrc_can_hold(contact.point.material, bsdf)) return false;
    if (wt_path_bounce(path) + wt_nrc_spent >= wt_root.bounces) return true;
    if (wt_root.nrc.footprint < 0.0) wide = bsdf.has_smooth_part;
    if (WT_NRC == WT_NRC_TRAINS) {
        if (!wide && !bsdf.has_smooth_part) return false;
        wt_nrc_arrival = path.throughput;
        wt_nrc_emitted = emitted;
        emitted = vec3(0.0);
        path.throughput = vec3(1.0);
    } else if (!wide) {
        return false;
    }
    wt_nrc_met = true;
    wt_nrc_query = wt_nrc_describe(path, contact, bsdf);
    return WT_NRC == WT_NRC_ASKS || wt_nrc_last;
}

#endif

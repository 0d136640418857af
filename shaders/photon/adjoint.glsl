// Scattering a photon, so that it carries what a camera path would find the other way round.
//
// Flux is not scaled by the index as radiance is. With shading normals, a beam's width changes by
// their cosines while its footprint follows the geometric ones (Veach 1997, chapter 5).
#ifndef WT_PHOTON_ADJOINT_GLSL
#define WT_PHOTON_ADJOINT_GLSL

#include "photon/specular.glsl"

// Leaves the BSDF only the lobes that photons go on by, and returns the share that they had. With
// `bent`, light that passes straight through thin glass is left out too.
float wt_keep_specular_lobes(inout wt_bsdf b, bool bent) {
    bool sharp = wt_bsdf_is_sharp(b), frosted = wt_bsdf_is_frosted(b);
    wt_shares p = b.layers.shares;
    if (!sharp && !wt_ggx_is_smooth(b.base)) p.specular = 0.0;
    if (!sharp && !wt_ggx_is_smooth(b.coat)) p.coat = 0.0;
    if (frosted ? !sharp : bent && !wt_bsdf_is_solid(b)) p.through = 0.0;
    float kept = p.specular + p.coat + p.through, scale = kept > 1e-20 ? 1.0 / kept : 0.0;
    b.layers.shares =
        wt_shares(0.0, scale * p.specular, scale * p.through, 0.0, 0.0, scale * p.coat);
    return kept;
}

// A camera path that finds itself under a plane is mirrored in it, so it may have come from `v` or
// from its image. Chooses between them by their heights over `up`, and returns the sum of those.
float wt_unfold(inout vec3 v, vec3 plane, vec3 up, bool folds, float u) {
    vec3 image = wt_mirror(v, plane);
    float own = max(dot(v, up), 0.0), other = folds ? max(dot(image, up), 0.0) : 0.0;
    if (u * (own + other) >= own) v = image;
    return own + other;
}

// As wt_bsdf_draw, where b.wo is the direction that the photon came from. The sample's weight is
// still that of radiance; `gain` is what flux takes beyond that.
wt_bsdf_sample wt_adjoint_draw(wt_bsdf b, vec3 u, vec2 folds, out float gain) {
    float within;
    uint lobe = wt_bsdf_choose(b.layers.shares, u.z, within);
    bool straight = lobe == WT_CHOSE_THROUGH && !wt_bsdf_is_frosted(b) && wt_indices_match(b.eta);
    vec3 geometric = b.geometric_normal, normal = lobe == WT_CHOSE_COAT ? b.coat.normal : b.normal;
    gain = 1.0;
    if (!straight) {
        gain = 1.0 / max(dot(b.wo, geometric), 1e-4);
        gain *= wt_unfold(b.wo, geometric, normal, true, folds.x);
        b.base.normal = b.normal;
        b.geometric_normal = normal; // so that nothing is folded on the way out
        b.rounded = false;
    }
    wt_bsdf_sample s = wt_bsdf_draw(b, u);
    gain *= s.eta * s.eta;
    if (straight) return s;

    float side = (s.flags & WT_LOBE_TRANSMIT) != 0u ? -1.0 : 1.0;
    bool kept = wt_sample_keeps_normal(s);
    gain /= max(abs(dot(s.direction, normal)), 1e-4);
    gain *= wt_unfold(s.direction, normal, side * geometric, kept, folds.y);
    if (!kept &&
        wt_reflecting_normal(side * b.normal, side * geometric, s.direction) != side * b.normal)
        gain = 0.0;
    return s;
}

#endif

// Sampling a direction from a BSDF.
#ifndef WT_BSDF_DRAW_GLSL
#define WT_BSDF_DRAW_GLSL

#include "bsdf/bsdf.glsl"

const uint WT_LOBE_DELTA = 1u;
const uint WT_LOBE_TRANSMIT = 2u; // crosses the geometric surface
const uint WT_LOBE_DIFFUSE = 4u;
const uint WT_LOBE_PASSTHROUGH = 8u;  // straight through smooth thin glass; the two first are set
const uint WT_LOBE_CLEAR_SOLID = 16u; // reflected or refracted by smooth solid glass

// The pdf of a sample that was mirrored up from where wt_bsdf_sees_around. Light samples
// already count the lights there, so MIS must leave this one only the indirect light.
const float WT_PDF_INDIRECT_ONLY = 1e-7;

struct wt_bsdf_sample {
    vec3 direction;
    vec3 weight; // f |cos| / pdf, with 1 / eta^2; 0 if the path ends
    float pdf;   // per solid angle; for a delta, the probability of choosing it
    uint flags;  // WT_LOBE_*
    float eta;   // the index after over the index before
};

const uint WT_CHOSE_DIFFUSE = 0u, WT_CHOSE_DIFFUSE_THROUGH = 1u, WT_CHOSE_SHEEN = 2u;
const uint WT_CHOSE_SPECULAR = 3u, WT_CHOSE_COAT = 4u, WT_CHOSE_THROUGH = 5u;

// Takes the last lobe with a share that starts at or below `u`, so rounding picks no absent one.
// `within` is `u` stretched over the `through` lobe's share.
uint wt_bsdf_choose(wt_shares p, float u, out float within) {
    uint lobe = WT_CHOSE_DIFFUSE;
    u -= p.diffuse;
    if (u >= 0.0 && p.specular > 0.0) lobe = WT_CHOSE_SPECULAR;
    u -= p.specular;
    if (u >= 0.0 && p.diffuse_through > 0.0) lobe = WT_CHOSE_DIFFUSE_THROUGH;
    u -= p.diffuse_through;
    if (u >= 0.0 && p.sheen > 0.0) lobe = WT_CHOSE_SHEEN;
    u -= p.sheen;
    if (u >= 0.0 && p.coat > 0.0) lobe = WT_CHOSE_COAT;
    u -= p.coat;
    if (u >= 0.0 && p.through > 0.0) lobe = WT_CHOSE_THROUGH;
    within = min(u / max(p.through, 1e-30), WT_BELOW_ONE);
    return lobe;
}

// Scatters at the facet `h`. The weight and pdf hold only for a delta.
wt_bsdf_sample wt_bsdf_scatter(wt_bsdf b, uint lobe, vec3 h, float within) {
    float cosine = clamp(dot(b.wo, h), 1e-6, 1.0);
    wt_shares p = b.layers.shares;
    wt_bsdf_sample s = wt_bsdf_sample(2.0 * cosine * h - b.wo, vec3(0.0), p.through, 0u, 1.0);
    if (lobe == WT_CHOSE_SPECULAR) {
        s.weight = wt_bsdf_specular_color(b, cosine);
        s.pdf = p.specular;
    } else if (lobe == WT_CHOSE_COAT) {
        s.weight = vec3(wt_bsdf_coat_color(b, cosine));
        s.pdf = p.coat;
    } else if (wt_bsdf_is_solid(b)) {
        vec3 reflected = wt_bsdf_glass_reflectance(b, cosine);
        float chance = wt_max3(reflected);
        s.weight = b.layers.glass * reflected;
        if (within >= chance) {
            chance = 1.0 - chance;
            s.direction =
                wt_normalize_or((cosine - wt_refracted_cosine(cosine, b.eta)) * h - b.wo, -h);
            s.weight = chance / (b.eta * b.eta) * b.layers.through;
            s.flags = WT_LOBE_TRANSMIT;
        }
        s.pdf *= chance;
    } else if (wt_materials_have(WT_FEATURE_THIN_WALL)) {
        bool straight = wt_ggx_is_smooth(wt_bsdf_through_ggx(b));
        s.direction = straight ? -b.wo : wt_mirror(s.direction, b.base.normal);
        s.weight = b.layers.through;
        s.flags = straight ? WT_LOBE_TRANSMIT | WT_LOBE_PASSTHROUGH : WT_LOBE_TRANSMIT;
    }
    return s;
}

// u.xy picks the direction and u.z the lobe; each is in [0, 1).
wt_bsdf_sample wt_bsdf_draw(wt_bsdf b, vec3 u) {
    float within;
    uint lobe = wt_bsdf_choose(b.layers.shares, u.z, within);
    bool faceted = wt_materials_have(WT_FEATURE_SPECULAR) && lobe >= WT_CHOSE_SPECULAR;
    wt_ggx g = lobe == WT_CHOSE_COAT ? b.coat : b.base;
    if (wt_materials_have(WT_FEATURE_CLEAR_WALL) && lobe == WT_CHOSE_THROUGH)
        g = wt_bsdf_through_ggx(b);
    if (!faceted && lobe != WT_CHOSE_SHEEN) g.normal = b.normal;
    bool glass = lobe == WT_CHOSE_THROUGH && wt_bsdf_is_solid(b);
    if (!faceted || glass) g = wt_ggx_isotropic(g);
    mat3 frame = wt_ggx_frame(g);
    vec2 circle = wt_sample_disk(vec2(1.0, u.y));

    wt_bsdf_sample s;
    bool delta = false;
    if (faceted) {
        delta = glass ? !wt_bsdf_is_frosted(b) : wt_ggx_is_smooth(g);
        vec3 h = g.normal;
        if (!delta) {
            vec3 wo = b.wo * frame;
            wo.z = max(wo.z, 1e-6);
            float bound = glass ? 1.0 : wt_ggx_bound(wo.z, g.alpha.y);
            h = frame * wt_ggx_visible_normal(wo, g.alpha, bound, u.x, circle);
            if (dot(b.wo, h) <= 0.0) h = g.normal; // rounding, at the very edge of the domain
        }
        if (glass && delta && !wt_indices_match(b.eta)) {
            // A turned normal would refract rays into orbits of total reflection that never end.
            h = b.normal;
            b.wo = wt_above(b.wo, h);
        }
        s = wt_bsdf_scatter(b, lobe, h, within);
    } else {
        // Sheen is brightest near the horizon, so it is sampled uniformly.
        float sin2 = lobe == WT_CHOSE_SHEEN ? u.x * (2.0 - u.x) : u.x;
        s = wt_bsdf_sample(frame * vec3(sqrt(sin2) * circle, sqrt(1.0 - sin2)), vec3(0.0), 0.0,
                           WT_LOBE_DIFFUSE, 1.0);
        if (lobe == WT_CHOSE_DIFFUSE_THROUGH) {
            s.direction = -s.direction;
            s.flags |= WT_LOBE_TRANSMIT;
        }
    }

    bool crosses = (s.flags & WT_LOBE_TRANSMIT) != 0u, around = false;
    bool lost = !b.scatters || (!delta && (dot(s.direction, g.normal) < 0.0) != crosses);
    vec3 drawn = s.direction;
    if ((dot(drawn, b.geometric_normal) < 0.0) != crosses) {
        around = !delta && (lobe == WT_CHOSE_DIFFUSE || b.broad) && wt_bsdf_sees_around(b, drawn);
        s.direction = wt_mirror(drawn, b.geometric_normal);
    }
    if (!delta) {
        vec4 lobes = wt_bsdf_all_lobes(b, around ? drawn : s.direction);
        s.weight = lobes.rgb;
        s.pdf = lobes.a;
    }
    float height = dot(s.direction, b.geometric_normal);
    lost = lost || !((crosses ? -height : height) > 0.0) || !(s.pdf > 1e-20);
    s.weight = lost ? vec3(0.0) : s.weight / s.pdf;
    if (around) s.pdf = WT_PDF_INDIRECT_ONLY;
    if (delta) s.flags |= glass ? WT_LOBE_DELTA | WT_LOBE_CLEAR_SOLID : WT_LOBE_DELTA;
    if (crosses) s.eta = b.eta;
    return s;
}

#endif

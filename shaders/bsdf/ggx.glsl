// The GGX distribution about a normal in world space. An isotropic one needs no tangent.
#ifndef WT_BSDF_GGX_GLSL
#define WT_BSDF_GGX_GLSL

#include "bsdf/microfacet.glsl"
#include "scene/root.glsl"

struct wt_ggx {
    vec3 normal;
    vec3 tangent; // unit and perpendicular to `normal` if alpha.x > alpha.y
    vec2 alpha;   // along and across the tangent
};

bool wt_ggx_is_smooth(wt_ggx g) {
    return g.alpha.x < WT_SMOOTH_ALPHA;
}

bool wt_ggx_is_broad(wt_ggx g) {
    return g.alpha.y > 0.15;
}

bool wt_ggx_is_anisotropic(wt_ggx g) {
    return wt_materials_have(WT_FEATURE_ANISOTROPY) && g.alpha.x > g.alpha.y;
}

wt_ggx wt_ggx_isotropic(wt_ggx g) {
    return wt_ggx(g.normal, g.tangent, g.alpha.yy);
}

// See wt_ggx_unshadowed. `cosine` is that of the unit vector `v` with the normal.
float wt_ggx_stretch(wt_ggx g, vec3 v, float cosine) {
    float across = g.alpha.y * g.alpha.y, squared = mix(across, 1.0, cosine * cosine);
    if (wt_ggx_is_anisotropic(g))
        squared += (g.alpha.x * g.alpha.x - across) * wt_square(dot(g.tangent, v));
    return sqrt(squared);
}

// D of the unit vector `h`. The sine comes from a rejection, as 1 - cos^2 would lose sharp lobes.
float wt_ggx_density(wt_ggx g, vec3 h) {
    float z = dot(g.normal, h), sum = z * z;
    vec3 rest = h - z * g.normal;
    if (wt_ggx_is_anisotropic(g)) {
        float x = dot(g.tangent, rest);
        rest -= x * g.tangent;
        sum += wt_square(x / g.alpha.x);
    }
    sum += dot(rest, rest) / (g.alpha.y * g.alpha.y);
    return 1.0 / (WT_PI * g.alpha.x * g.alpha.y * sum * sum);
}

mat3 wt_ggx_frame(wt_ggx g) {
    if (wt_ggx_is_anisotropic(g)) return mat3(g.tangent, cross(g.normal, g.tangent), g.normal);
    return wt_frame_about(g.normal);
}

// One facet's part in scattering wo to wi.
struct wt_facet {
    float cosine;      // between wo and the facet
    float pdf;         // of the mirror direction, when all visible normals are sampled
    float bounded_pdf; // the same under wt_ggx_bound
    float value;       // white reflection times cos_i
};

// `h` is the facet's unit normal, and cos_i > 0 is wi's cosine on its own side of the surface.
wt_facet wt_ggx_facet(wt_ggx g, vec3 wo, vec3 wi, float cos_i, vec3 h) {
    float cos_o = max(dot(g.normal, wo), 1e-6), stretch = wt_ggx_stretch(g, wo, cos_o);
    float density = 0.5 * wt_ggx_density(g, h), pdf = density / (cos_o + stretch);
    return wt_facet(dot(wo, h), pdf, density / (wt_ggx_bound(cos_o, g.alpha.y) * cos_o + stretch),
                    pdf * wt_ggx_unshadowed(cos_o, stretch, cos_i, wt_ggx_stretch(g, wi, cos_i)));
}

#endif

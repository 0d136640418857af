// The BSDF at one point for one viewer, and its evaluation. It reads no material record.
//
// Shading normals would send some light through the geometric surface, or keep some from crossing
// it. That light is mirrored in the surface's plane instead, so none leaks and none is lost.
#ifndef WT_BSDF_BSDF_GLSL
#define WT_BSDF_BSDF_GLSL

#include "bsdf/ggx.glsl"
#include "bsdf/layers.glsl"

// Unit vectors in world space, all on the viewer's side of the surface.
struct wt_normals {
    vec3 geometric, interpolated;
    vec3 base, coat; // after their normal maps
    vec3 anisotropy; // its direction, of any length
};

struct wt_bsdf {
    vec3 normal; // the shading normal
    bool scatters;
    bool has_smooth_part; // some lobe is no delta, so lights are worth sampling
    bool transmits;

    uint flags;
    vec3 wo, geometric_normal, interpolated_normal;
    bool rounded; // light arrives down to the interpolated normal's horizon
    bool broad; // no lobe is too sharp to do without MIS there; otherwise only the diffuse one does
    wt_layers layers; // with shares that sum to 1
    wt_ggx base, coat;
    vec2 wall_alpha;
    float eta; // 1 unless the surface bounds a solid
    float sheen_alpha;
    vec3 conductor_eta, conductor_k;
};

vec3 wt_mirror(vec3 v, vec3 normal) {
    return v - 2.0 * dot(v, normal) * normal;
}

vec3 wt_above(vec3 v, vec3 up) {
    return dot(v, up) < 0.0 ? wt_mirror(v, up) : v;
}

// Turns `normal` just far enough that it faces `wo` and reflects it to above the surface.
vec3 wt_reflecting_normal(vec3 normal, vec3 geometric, vec3 wo) {
    vec3 reflected = -wt_mirror(wo, normal);
    float lack = clamp(0.5 * dot(wo, geometric), 1e-4, 0.02) - dot(reflected, geometric);
    if (lack <= 0.0) return normal;
    return wt_normalize_or(wo + wt_normalize_or(reflected + lack * geometric, wo), geometric);
}

bool wt_bsdf_is_solid(wt_bsdf b) {
    return wt_flags_have(b.flags, WT_FEATURE_VOLUME);
}

// The facets of the `through` lobe.
wt_ggx wt_bsdf_through_ggx(wt_bsdf b) {
    if (wt_materials_have(WT_FEATURE_CLEAR_WALL)) b.base.alpha = b.wall_alpha;
    return b.base;
}

// Whether the `through` lobe is there and is no delta.
bool wt_bsdf_is_frosted(wt_bsdf b) {
    if (wt_bsdf_is_solid(b))
        return wt_materials_have(WT_FEATURE_ROUGH_GLASS) &&
               !wt_glass_is_smooth(b.base.alpha.x, b.eta);
    return wt_flags_have(b.flags, WT_FEATURE_THIN_WALL) &&
           !wt_ggx_is_smooth(wt_bsdf_through_ggx(b));
}

// A window's layers are weighed for the view that a shadow ray has. This makes each lobe return
// just that much, though it has a normal of its own.
void wt_bsdf_fit_window(inout wt_bsdf b, wt_view weighed, wt_view own) {
    wt_fresnel f = b.layers.specular;
    vec3 reflected = wt_fresnel_at(f, weighed.cosine);
    if (wt_flags_have(b.flags, WT_FEATURE_CLEAR_WALL))
        reflected = wt_fresnel_albedo(f, wt_view_albedo(weighed, b.flags, b.base.alpha)) /
                    wt_view_albedo(own, b.flags, b.base.alpha).x;
    b.layers.specular = wt_fresnel(reflected, reflected);
    if (wt_flags_have(b.flags, WT_FEATURE_CLEARCOAT)) {
        vec2 albedo = wt_albedo_ggx(clamp(dot(b.coat.normal, b.wo), 1e-6, 1.0), b.coat.alpha.x);
        b.layers.coat = b.layers.shares.coat / mix(albedo.y, albedo.x, WT_COAT_F0);
    }
}

// `eta` is the index beyond the surface over that on the viewer's side.
wt_bsdf wt_bsdf_make(wt_surface s, wt_normals n, vec3 wo, float eta) {
    wt_bsdf b;
    b.normal = n.base;
    b.flags = s.flags;
    b.wo = wo;
    b.geometric_normal = n.geometric;
    b.interpolated_normal = n.interpolated;
    b.base = wt_ggx(n.base, vec3(0.0), wt_surface_alpha(s));
    b.coat = wt_ggx(n.coat, vec3(0.0), vec2(wt_square(s.clearcoat_roughness)));
    b.wall_alpha = wt_surface_wall_alpha(s);
    b.eta = wt_bsdf_is_solid(b) ? eta : 1.0;
    b.sheen_alpha = wt_square(max(s.sheen_roughness, WT_SHEEN_MIN_ROUGHNESS));
    b.conductor_eta = s.conductor_eta;
    b.conductor_k = s.conductor_k;

    wt_view view = wt_view(1.0, 1.0, 1.0, eta);
    if (wt_flags_have(s.flags, WT_FEATURE_SPECULAR)) {
        b.base.normal = wt_reflecting_normal(n.base, n.geometric, wo);
        if (wt_flags_have(s.flags, WT_FEATURE_ROUGH_GLASS)) {
            float lack = WT_GLASS_MIN_COSINE - dot(b.base.normal, wo);
            if (lack > 0.0) b.base.normal = normalize(b.base.normal + lack * wo);
        }
        view.cosine = clamp(dot(b.base.normal, wo), 1e-6, 1.0);
    }
    if (wt_flags_have(s.flags, WT_FEATURE_CLEARCOAT)) {
        b.coat.normal = wt_reflecting_normal(n.coat, n.geometric, wo);
        view.coat_cosine = clamp(dot(b.coat.normal, wo), 1e-6, 1.0);
    }
    bool window = wt_surface_is_window(s);
    if (wt_flags_have(s.flags, WT_FEATURE_SHEEN) && window) {
        b.base.normal = wt_above(n.interpolated, wo);
        view.cosine = clamp(dot(b.base.normal, wo), 1e-6, 1.0);
    }
    if (wt_ggx_is_anisotropic(b.base)) {
        vec3 z = b.base.normal, any = wt_frame_about(z)[0];
        b.base.tangent = wt_normalize_or(cross(cross(z, n.anisotropy), z), any);
        vec3 azimuth = wt_normalize_or(wo - dot(wo, z) * z, any);
        view.along = min(abs(dot(azimuth, b.base.tangent)), 1.0);
    }
    wt_view weighed = window ? wt_window_view(s, dot(n.interpolated, wo)) : view;
    b.layers = wt_layers_weigh(s, weighed);
    if (window) wt_bsdf_fit_window(b, weighed, view);

    wt_shares p = b.layers.shares;
    float sum = p.diffuse + p.specular + p.through + p.diffuse_through + p.sheen + p.coat;
    b.scatters = sum > 1e-20 && !wt_flags_have(s.flags, WT_FEATURE_UNLIT);
    float scale = b.scatters ? 1.0 / sum : 0.0;
    p = wt_shares(scale * p.diffuse, scale * p.specular, scale * p.through,
                  scale * p.diffuse_through, scale * p.sheen, scale * p.coat);
    b.layers.shares = p;
    b.transmits = p.through + p.diffuse_through > 0.0;
    b.has_smooth_part = p.diffuse + p.diffuse_through + p.sheen > 0.0 ||
                        (p.specular > 0.0 && !wt_ggx_is_smooth(b.base)) ||
                        (p.coat > 0.0 && !wt_ggx_is_smooth(b.coat)) ||
                        (p.through > 0.0 && wt_bsdf_is_frosted(b));
    b.rounded = !b.transmits && dot(n.interpolated, n.geometric) > 0.85;
    b.broad = wt_ggx_is_broad(b.base) && (p.coat == 0.0 || wt_ggx_is_broad(b.coat));
    return b;
}

// Whether `below`, a direction under the triangle's plane, is above the curved surface that the
// triangle stands for. Light from there keeps shadow terminators from showing facets.
bool wt_bsdf_sees_around(wt_bsdf b, vec3 below) {
    return b.rounded && dot(b.interpolated_normal, below) > 0.0;
}

vec3 wt_bsdf_specular_color(wt_bsdf b, float cosine) {
    vec3 color = wt_fresnel_at(b.layers.specular, cosine);
    if (wt_flags_have(b.flags, WT_FEATURE_CONDUCTOR))
        color += b.layers.conductor * wt_fresnel_conductor(cosine, b.conductor_eta, b.conductor_k);
    return color;
}

float wt_bsdf_coat_color(wt_bsdf b, float cosine) {
    return b.layers.coat * mix(WT_COAT_F0, 1.0, wt_schlick(cosine));
}

// What a facet of a solid reflects. A tint moves the ends of Fresnel's curve and keeps its shape.
vec3 wt_bsdf_glass_reflectance(wt_bsdf b, float cosine) {
    float exact = wt_fresnel_dielectric(max(cosine, 1e-6), b.eta);
    if (!wt_flags_have(b.flags, WT_FEATURE_TINTED_GLASS) || exact > 0.99999) return vec3(exact);
    float f0 = wt_fresnel_f0(b.eta);
    float blend = (exact - f0) / max(1.0 - f0, 1e-6);
    return clamp(mix(b.layers.glass_tint.f0, b.layers.glass_tint.f90, blend), 0.0, 1.0);
}

// Each wt_bsdf_*_lobes returns f times |cos| in rgb and the pdf in a.

vec4 wt_bsdf_diffuse_lobes(wt_bsdf b, vec3 wi, vec3 mirrored, bool above) {
    vec2 cosines = vec2(dot(b.normal, wi), dot(b.normal, mirrored)) * (1.0 / WT_PI);
    if (above || wt_bsdf_sees_around(b, wi)) {
        float folded = !above || wt_bsdf_sees_around(b, mirrored) ? 0.0 : max(cosines.y, 0.0);
        return vec4(b.layers.diffuse, b.layers.shares.diffuse) * (max(cosines.x, 0.0) + folded);
    }

    if (!wt_flags_have(b.flags, WT_FEATURE_DIFFUSE_TRANSMISSION)) return vec4(0.0);
    return vec4(b.layers.diffuse_through / (b.eta * b.eta), b.layers.shares.diffuse_through) *
           (max(-cosines.x, 0.0) + max(-cosines.y, 0.0));
}

// Reflection and transmission by the base's facets (Walter et al. 2007). A thin wall transmits the
// mirror image of a reflection.
vec4 wt_bsdf_base_lobes(wt_bsdf b, vec3 wi, bool above) {
    float cos_i = above ? dot(b.base.normal, wi) : -dot(b.base.normal, wi);
    bool frosted = wt_bsdf_is_frosted(b), glass = frosted && wt_bsdf_is_solid(b);
    if (cos_i <= 0.0 || wt_ggx_is_smooth(b.base) || !(above || frosted)) return vec4(0.0);
    bool crosses = frosted && !above;
    vec3 h = b.wo + (!crosses ? wi : glass ? b.eta * wi : wi + 2.0 * cos_i * b.base.normal);
    float squared = max(dot(h, h), 1e-20);
    h *= inversesqrt(squared);
    if (crosses && dot(h, b.base.normal) < 0.0) h = -h;
    wt_ggx g = b.base;
    if (crosses) g = wt_bsdf_through_ggx(b);
    wt_facet facet = wt_ggx_facet(g, b.wo, wi, cos_i, h);
    if (facet.cosine <= 0.0) return vec4(0.0);

    wt_shares p = b.layers.shares;
    vec4 sum = vec4(0.0);
    if (!crosses || !glass) {
        vec3 color = crosses ? b.layers.through : wt_bsdf_specular_color(b, facet.cosine);
        sum = vec4(color * facet.value, (crosses ? p.through : p.specular) * facet.bounded_pdf);
    }
    if (!glass) return sum;
    if (wt_ggx_is_anisotropic(b.base))
        facet = wt_ggx_facet(wt_ggx_isotropic(b.base), b.wo, wi, cos_i, h);
    vec3 reflected = wt_bsdf_glass_reflectance(b, facet.cosine);
    if (!crosses)
        return sum + vec4(b.layers.glass * facet.value * reflected,
                          p.through * facet.pdf * wt_max3(reflected));
    float scale = (1.0 - wt_max3(reflected)) * 4.0 * facet.cosine * max(-dot(wi, h), 0.0) / squared;
    return scale * vec4(b.layers.through * facet.value, p.through * facet.pdf * b.eta * b.eta);
}

vec4 wt_bsdf_coating_lobes(wt_bsdf b, vec3 wi) {
    vec4 sum = vec4(0.0);
    vec3 h = wt_normalize_or(b.wo + wi, b.base.normal);
    float cos_i = dot(b.base.normal, wi);
    if (wt_flags_have(b.flags, WT_FEATURE_SHEEN) && cos_i > 0.0) {
        float cos_o = max(dot(b.base.normal, b.wo), 1e-6);
        sum = vec4(b.layers.sheen * wt_sheen(cos_o, cos_i, dot(b.base.normal, h), b.sheen_alpha),
                   b.layers.shares.sheen / (2.0 * WT_PI));
    }
    cos_i = dot(b.coat.normal, wi);
    if (wt_flags_have(b.flags, WT_FEATURE_CLEARCOAT) && cos_i > 0.0 && !wt_ggx_is_smooth(b.coat)) {
        wt_facet facet = wt_ggx_facet(b.coat, b.wo, wi, cos_i, h);
        sum += vec4(vec3(wt_bsdf_coat_color(b, facet.cosine) * facet.value),
                    b.layers.shares.coat * facet.bounded_pdf);
    }
    return sum;
}

vec4 wt_bsdf_all_lobes(wt_bsdf b, vec3 wi) {
    bool above = dot(b.geometric_normal, wi) > 0.0;
    vec3 mirrored = wt_mirror(wi, b.geometric_normal);
    vec4 sum = wt_bsdf_diffuse_lobes(b, wi, mirrored, above);
    if (!wt_flags_have(b.flags, WT_FEATURE_SPECULAR)) return sum;

    bool around = b.broad && wt_bsdf_sees_around(b, above ? mirrored : wi);
    above = above || around;
    bool coated = above && wt_flags_have(b.flags, WT_FEATURE_CLEARCOAT | WT_FEATURE_SHEEN);
    bool again = !around && (coated || (dot(b.base.normal, mirrored) > 0.0) == above);
    [[dont_unroll]] for (vec3 d = wi;; d = mirrored, again = false) {
        sum += wt_bsdf_base_lobes(b, d, above);
        if (coated) sum += wt_bsdf_coating_lobes(b, d);
        if (!again) break;
    }
    return sum;
}

// f times |cos| of the lobes that are no deltas. `pdf` is wt_bsdf_draw's, per solid angle. It is 0
// just under a rounded triangle's plane, from where only a light sample can bring light.
vec3 wt_bsdf_eval(wt_bsdf b, vec3 wi, out float pdf) {
    vec4 sum = wt_bsdf_all_lobes(b, wi);
    pdf = b.rounded && dot(b.geometric_normal, wi) <= 0.0 ? 0.0 : sum.a;
    return sum.rgb;
}

#endif

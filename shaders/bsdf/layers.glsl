// Shares the light that leaves towards the viewer among a surface's lobes.
//
// From the top: clearcoat, sheen, then a metal or a specular interface over a diffuse or
// transmitting base. Each layer passes on what its albedo leaves, so none can make or lose light.
#ifndef WT_BSDF_LAYERS_GLSL
#define WT_BSDF_LAYERS_GLSL

#include "bsdf/albedo.glsl"
#include "bsdf/fresnel.glsl"
#include "bsdf/surface.glsl"

const float WT_COAT_F0 = 0.04;

// A number for each lobe that can be chosen.
struct wt_shares {
    float diffuse, specular, through, diffuse_through, sheen, coat;
};

// The factors of the single-scattering lobes, multiple scattering included.
struct wt_layers {
    vec3 diffuse, diffuse_through;
    wt_fresnel specular;
    vec3 conductor; // of wt_fresnel_conductor, which adds to `specular`
    vec3 through;   // of a thin wall's transmission or a solid's refraction
    float glass;    // of a solid's reflection
    wt_fresnel glass_tint;
    vec3 sheen;
    float coat;
    wt_shares shares; // about the albedo of each lobe
};

struct wt_view {
    float cosine, coat_cosine; // with the normals of the base and of the clearcoat; above 0
    float along;               // cosine of the azimuth from the anisotropy's direction
    float eta;                 // the index beyond the surface over that on the viewer's side
};

float wt_mean3(vec3 v) {
    return (v.x + v.y + v.z) * (1.0 / 3.0);
}

// The factor that adds every later bounce between facets, as a geometric series. `albedo` is that
// of one bounce on white facets.
vec3 wt_multiple_scattering(vec3 mean_fresnel, float albedo) {
    return 1.0 / (1.0 - mean_fresnel * (1.0 - albedo));
}

// Adds a GGX reflection with all its bounces, and returns the share that it does not reflect.
float wt_layers_add_specular(inout wt_layers l, float weight, wt_fresnel f, vec2 albedo) {
    vec3 gain = wt_multiple_scattering(mix(f.f0, f.f90, 1.0 / 21.0), albedo.x);
    vec3 reflected = gain * wt_fresnel_albedo(f, albedo);
    l.specular.f0 += weight * gain * f.f0;
    l.specular.f90 += weight * gain * f.f90;
    l.shares.specular += weight * wt_mean3(reflected);
    return max(1.0 - wt_max3(reflected), 0.0);
}

// Returns the share of the light that reaches the base.
float wt_layers_add_coatings(inout wt_layers l, wt_surface s, wt_view view) {
    float left = 1.0;
    if (wt_flags_have(s.flags, WT_FEATURE_CLEARCOAT)) {
        vec2 albedo = wt_albedo_ggx(view.coat_cosine, wt_square(s.clearcoat_roughness));
        vec3 mean_fresnel = vec3(mix(WT_COAT_F0, 1.0, 1.0 / 21.0));
        l.coat = s.clearcoat * wt_multiple_scattering(mean_fresnel, albedo.x).x;
        l.shares.coat = l.coat * mix(albedo.y, albedo.x, WT_COAT_F0);
        left = max(1.0 - l.shares.coat, 0.0);
    }
    if (wt_flags_have(s.flags, WT_FEATURE_SHEEN)) {
        float albedo = wt_albedo_sheen(view.cosine, max(s.sheen_roughness, WT_SHEEN_MIN_ROUGHNESS));
        l.sheen = left * s.sheen_color / max(albedo, 1.0);
        l.shares.sheen = wt_mean3(l.sheen) * albedo;
        left *= 1.0 - wt_max3(s.sheen_color) * min(albedo, 1.0);
    }
    return left;
}

wt_fresnel wt_under_film(wt_fresnel f, wt_surface s, float cosine) {
    if (!wt_flags_have(s.flags, WT_FEATURE_IRIDESCENCE) || s.iridescence_nm == 0.0) return f;
    vec3 film = wt_fresnel_film(cosine, f.f0, s.iridescence_ior, s.iridescence_nm);
    return wt_fresnel_blend(f, film, cosine, s.iridescence);
}

void wt_layers_add_metal(inout wt_layers l, float weight, wt_surface s, float cosine, vec2 albedo) {
    if (wt_flags_have(s.flags, WT_FEATURE_CONDUCTOR)) {
        s.base_color *= wt_fresnel_conductor(1.0, s.conductor_eta, s.conductor_k);
        // Where a film covers the metal, it sees only the metal's colour.
        float bare = s.iridescence_nm > 0.0 ? weight * (1.0 - s.iridescence) : weight;
        vec3 mean_fresnel = mix(s.base_color, vec3(1.0), 1.0 / 21.0);
        l.conductor *= bare * wt_multiple_scattering(mean_fresnel, albedo.x);
        l.shares.specular += bare * wt_mean3(mean_fresnel);
        weight -= bare;
        s.iridescence = 1.0;
    }
    wt_fresnel f = wt_under_film(wt_fresnel(s.base_color, vec3(1.0)), s, cosine);
    wt_layers_add_specular(l, weight, f, albedo);
}

// An interface between equal indices bends no ray, however rough it is.
bool wt_indices_match(float eta) {
    return abs(eta - 1.0) < 1e-3;
}

bool wt_glass_is_smooth(float alpha, float eta) {
    return alpha < WT_SMOOTH_ALPHA || wt_indices_match(eta);
}

// Tinted facets reflect a + b F, so their albedo blends those for an F of 0, of Fresnel's and of 1.
float wt_tinted_glass_albedo(wt_fresnel tint, float f0, vec2 glass, float mirror) {
    float b = (wt_max3(tint.f90) - wt_max3(tint.f0)) / max(1.0 - f0, 0.01);
    float a = wt_max3(tint.f0) - b * f0;
    float albedo = glass.x + a * (mirror - glass.x) + b * (glass.y - glass.x);
    return clamp(albedo, min(min(glass.x, glass.y), mirror), 1.0);
}

// `mirror` is the albedo of white GGX reflection.
void wt_layers_add_glass(inout wt_layers l, float weight, wt_surface s, wt_view view,
                         float mirror) {
    vec2 alpha = wt_surface_alpha(s);
    l.shares.through = weight * wt_mean3(mix(s.base_color, vec3(1.0), 0.1));
    if (wt_flags_have(s.flags, WT_FEATURE_ROUGH_GLASS) && !wt_glass_is_smooth(alpha.x, view.eta)) {
        vec2 albedo = wt_albedo_glass(view.cosine, alpha.y, view.eta);
        if (wt_flags_have(s.flags, WT_FEATURE_TINTED_GLASS))
            albedo.y =
                wt_tinted_glass_albedo(l.glass_tint, wt_fresnel_f0(view.eta), albedo, mirror);
        weight /= albedo.y;
    }
    l.glass = weight;
    l.through = weight * s.base_color;
}

// wt_albedo_ggx, or its anisotropic form if the material's `flags` and its alphas call for that.
vec2 wt_view_albedo(wt_view view, uint flags, vec2 alpha) {
    bool anisotropic = wt_flags_have(flags, WT_FEATURE_ANISOTROPY) && alpha.x > alpha.y;
    return anisotropic ? wt_albedo_anisotropic(view.cosine, view.along, alpha)
                       : wt_albedo_ggx(view.cosine, alpha.x);
}

// Returns the share of the light that reaches the diffuse base.
float wt_layers_add_base(inout wt_layers l, float left, wt_surface s, wt_view view) {
    vec2 albedo = wt_view_albedo(view, s.flags, wt_surface_alpha(s));
    if (s.metallic > 0.0) wt_layers_add_metal(l, left * s.metallic, s, view.cosine, albedo);
    left *= 1.0 - s.metallic;

    float f0 = wt_fresnel_f0(view.eta);
    wt_fresnel f = wt_fresnel(s.specular * min(f0 * s.specular_color, 1.0), vec3(s.specular));
    f = wt_under_film(f, s, view.cosine);
    // Refraction is isotropic, so an anisotropic solid's lies under a reflection of its own.
    bool brushed = wt_flags_have(s.flags, WT_FEATURE_ANISOTROPY);
    if (brushed) left *= wt_layers_add_specular(l, left, f, albedo);
    if (wt_flags_have(s.flags, WT_FEATURE_VOLUME)) {
        if (!brushed) l.glass_tint = f;
        wt_layers_add_glass(l, left * s.transmission, s, view, albedo.x);
        left *= 1.0 - s.transmission;
    }
    if (!brushed) left *= wt_layers_add_specular(l, left, f, albedo);
    if (wt_flags_have(s.flags, WT_FEATURE_THIN_WALL)) {
        if (wt_flags_have(s.flags, WT_FEATURE_CLEAR_WALL))
            albedo = wt_view_albedo(view, s.flags, wt_surface_wall_alpha(s));
        l.through = left * s.transmission / albedo.x * s.base_color;
        l.shares.through = wt_mean3(l.through) * albedo.x;
        left *= 1.0 - s.transmission;
    }
    return left;
}

wt_layers wt_layers_weigh(wt_surface s, wt_view view) {
    const vec3 black = vec3(0.0);
    const wt_fresnel none = wt_fresnel(black, black);
    wt_layers l = wt_layers(black, black, none, black, black, 0.0, none, black, 0.0,
                            wt_shares(0.0, 0.0, 0.0, 0.0, 0.0, 0.0));
    if (wt_flags_have(s.flags, WT_FEATURE_CONDUCTOR)) l.conductor = s.base_color;
    float left = 1.0;
    if (wt_flags_have(s.flags, WT_FEATURE_SPECULAR))
        left = wt_layers_add_base(l, wt_layers_add_coatings(l, s, view), s, view);
    if (wt_flags_have(s.flags, WT_FEATURE_DIFFUSE_TRANSMISSION)) {
        l.diffuse_through = left * s.diffuse_transmission * s.diffuse_transmission_color;
        l.shares.diffuse_through = wt_mean3(l.diffuse_through);
        left *= 1.0 - s.diffuse_transmission;
    }
    l.diffuse = left * s.base_color;
    l.shares.diffuse = wt_mean3(l.diffuse);
    return l;
}

// Whether light goes straight through, so that shadow rays do too.
bool wt_surface_is_window(wt_surface s) {
    return wt_flags_have(s.flags, WT_FEATURE_THIN_GLASS) &&
           wt_surface_wall_alpha(s).x < WT_SMOOTH_ALPHA;
}

// How a window is seen. It depends on no more than a shadow ray knows, so both rays agree.
wt_view wt_window_view(wt_surface s, float cosine) {
    cosine = clamp(abs(cosine), 1e-6, 1.0);
    return wt_view(cosine, cosine, 1.0, s.ior);
}

#endif

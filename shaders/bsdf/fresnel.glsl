// Coloured reflectances: Schlick's curve, a complex index, and a thin film.
#ifndef WT_BSDF_FRESNEL_GLSL
#define WT_BSDF_FRESNEL_GLSL

#include "bsdf/microfacet.glsl"

// The reflectance at normal and at grazing incidence.
struct wt_fresnel {
    vec3 f0, f90;
};

// At normal incidence on a relative index of `eta`, or of its inverse.
float wt_fresnel_f0(float eta) {
    return wt_square(wt_index_contrast(eta));
}

vec3 wt_fresnel_at(wt_fresnel f, float cosine) {
    return mix(f.f0, f.f90, wt_schlick(cosine));
}

// Of a GGX lobe whose `albedo` is wt_albedo_ggx's.
vec3 wt_fresnel_albedo(wt_fresnel f, vec2 albedo) {
    return f.f0 * (albedo.x - albedo.y) + f.f90 * albedo.y;
}

// Of unpolarised light on a medium of relative index eta + i k (Born and Wolf, section 14.2).
vec3 wt_fresnel_conductor(float cosine, vec3 eta, vec3 k) {
    float cos2 = cosine * cosine, sin2 = max(1.0 - cos2, 0.0);
    vec3 real = eta * eta - k * k - sin2;
    vec3 modulus = sqrt(real * real + 4.0 * eta * eta * k * k);
    vec3 mixed = cosine * sqrt(max(2.0 * (modulus + real), 0.0));
    vec3 s = modulus + cos2, p = modulus * cos2 + sin2 * sin2;
    vec3 p_over_s = (p - mixed * sin2 + 1e-20) / (p + mixed * sin2 + 1e-20);
    return clamp(0.5 * (s - mixed) / (s + mixed + 1e-20) * (1.0 + p_over_s), 0.0, 1.0);
}

// The colour of a fringe cos(2 pi path / wavelength), white at no path difference. It uses Belcour
// and Barla's (2017) Gaussians for the CIE curves: two for X, one each for Y and Z.
vec3 wt_fringe_color(float path_nm) {
    const vec4 height = vec4(0.8466, 1.0002, 1.0011, 0.1539);
    const vec4 center = vec4(1.6810e-3, 1.7953e-3, 2.2084e-3, 2.2399e-3);
    const vec4 variance = vec4(4.3278e-9, 9.3046e-9, 6.6121e-9, 4.5282e-9);
    const vec3 from_x = vec3(3.2405, -0.9693, 0.0556);
    const mat4x3 to_rgb =
        mat4x3(from_x, vec3(-1.5371, 1.8760, -0.2040), vec3(-0.4985, 0.0416, 1.0572), from_x);
    float phase = 2.0 * WT_PI * min(path_nm, 1e5);
    vec4 response = height * cos(center * phase) * exp(-variance * phase * phase);
    return to_rgb * response / (to_rgb * height);
}

// Airy's sum, to the second order, for a film of index `ior` on a base that reflects `base_f0`.
vec3 wt_fresnel_film(float cosine, vec3 base_f0, float ior, float thickness_nm) {
    vec3 root = sqrt(min(base_f0, 0.9999)), base_ior = (1.0 + root) / (1.0 - root);
    vec3 contrast = (base_ior - ior) / (base_ior + ior);
    float inside = wt_refracted_cosine(cosine, ior);
    float top = mix(wt_fresnel_f0(ior), 1.0, wt_schlick(cosine));
    vec3 bottom = mix(contrast * contrast, vec3(1.0), wt_schlick(inside / ior));
    vec3 round_trip = min(top * bottom, 0.9999);
    vec3 beneath = wt_square(1.0 - top) * bottom / (1.0 - round_trip);
    vec3 amplitude = -sign(contrast) * sqrt(round_trip);
    float path_nm = 2.0 * thickness_nm * inside;
    vec3 fringes =
        amplitude * (wt_fringe_color(path_nm) + amplitude * wt_fringe_color(2.0 * path_nm));
    return clamp(top + beneath + 2.0 * (beneath + top - 1.0) * fringes, 0.0, 1.0);
}

// Moves `f` by `amount` towards the Schlick curve that reads `value` at `cosine`.
wt_fresnel wt_fresnel_blend(wt_fresnel f, vec3 value, float cosine, float amount) {
    float s = clamp(wt_schlick(cosine), 1e-6, 0.9999);
    return wt_fresnel(mix(f.f0, max((value - s) / (1.0 - s), 0.0), amount),
                      mix(f.f90, min(value / s, 1.0), amount));
}

#endif

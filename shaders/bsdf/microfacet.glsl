// The microfacet formulas that both the kernels and the albedo tables are made of.
//
// tools/albedo_tables.c compiles this file as C, so it does arithmetic on scalars only.
#ifndef WT_BSDF_MICROFACET_GLSL
#define WT_BSDF_MICROFACET_GLSL

#ifdef WT_GLSL
#include "math/basics.glsl"
#endif

// Schlick's blend from the reflectance at normal incidence to that at grazing incidence.
float wt_schlick(float cosine) {
    float x = clamp(1.0f - cosine, 0.0f, 1.0f), x2 = x * x;
    return x2 * x2 * x;
}

// `eta` times the cosine of the refracted ray; 0 under total reflection. `eta` is the index beyond
// the surface over the index before it.
float wt_refracted_cosine(float cosine, float eta) {
    return sqrt(max(eta * eta - 1.0f + cosine * cosine, 0.0f));
}

// Of unpolarised light. cosine > 0.
float wt_fresnel_dielectric(float cosine, float eta) {
    float g = wt_refracted_cosine(cosine, eta), scaled = eta * eta * cosine;
    float s = (cosine - g) / (cosine + g), p = (scaled - g) / (scaled + g);
    // A GPU's division is inexact, and total reflection must be exactly 1.
    return g > 0.0f ? clamp(0.5f * (s * s + p * p), 0.0f, 1.0f) : 1.0f;
}

// A microfacet normal about +Z, as often as `wo` sees it (Dupuy and Benyoub 2023). `disk` is a
// unit vector. A `bound` below 1 leaves out normals that can only reflect into the surface.
vec3 wt_ggx_visible_normal(vec3 wo, vec2 alpha, float bound, float u, vec2 disk) {
    float x = alpha.x * wo.x, y = alpha.y * wo.y;
    float scale = inversesqrt(x * x + y * y + wo.z * wo.z), z = wo.z * scale;
    float depth = u * (1.0f + bound * z), radius = sqrt(max(depth * (2.0f - depth), 0.0f));
    x = alpha.x * (radius * disk.x + x * scale);
    y = alpha.y * (radius * disk.y + y * scale);
    z = max(1.0f - depth + z, 1e-12f);
    scale = inversesqrt(x * x + y * y + z * z);
    return vec3(x * scale, y * scale, z * scale);
}

// The tightest such bound for the smaller alpha (Eto and Tokuyoshi 2023).
float wt_ggx_bound(float cosine, float alpha) {
    float s = 1.0f + sqrt(max(1.0f - cosine * cosine, 0.0f));
    return (1.0f - alpha * alpha) * s * s / (s * s + alpha * alpha * cosine * cosine);
}

// The share of the facets seen from wo that wi sees too: G2 / G1, height-correlated (Heitz 2014).
// A direction's `stretch` is its length once x and y are multiplied by their alphas.
float wt_ggx_unshadowed(float cos_o, float stretch_o, float cos_i, float stretch_i) {
    return (cos_o + stretch_o) * cos_i / (stretch_o * cos_i + stretch_i * cos_o);
}

#define WT_SHEEN_MIN_ROUGHNESS 0.07f // the distribution degenerates at 0

// The curve that Conty and Kulla (2017) fit to the logarithm of the fibres' Smith function.
float wt_sheen_fit(float x, float alpha) {
    float t = (1.0f - alpha) * (1.0f - alpha);
    float power = pow(x, mix(0.19823f, 0.16801f, t));
    return mix(21.5473f, 25.3245f, t) / (1.0f + mix(3.82987f, 3.32435f, t) * power) -
           mix(1.97760f, 1.27393f, t) * x - mix(4.32054f, 4.85967f, t);
}

// The cosine times Smith's function. It is held level where the fit diverges, near the horizon.
float wt_sheen_hidden_area(float cosine, float alpha) {
    float c = clamp(cosine, 0.01f, 0.9999f), fit = wt_sheen_fit(min(c, 1.0f - c), alpha);
    return c * exp(c < 0.5f ? fit : 2.0f * wt_sheen_fit(0.5f, alpha) - fit);
}

// The white "Charlie" lobe times cos_i.
float wt_sheen(float cos_o, float cos_i, float cos_half, float alpha) {
    float sine_power = pow(max(1.0f - cos_half * cos_half, 1e-12f), 0.5f / alpha);
    float area = cos_o * cos_i + cos_i * wt_sheen_hidden_area(cos_o, alpha) +
                 cos_o * wt_sheen_hidden_area(cos_i, alpha);
    return (2.0f + 1.0f / alpha) * sine_power * cos_i / (8.0f * WT_PI * area);
}

// Coordinates in the albedo tables. Each rises from 0 to 1 with its first argument.

// Spends half of the range on the cosines below `knee`, if that is small.
float wt_albedo_spread(float cosine, float knee) {
    return cosine * (1.0f + knee) / (cosine + knee);
}

// Half of the columns follow the cosine. The rest follow masking, which sets in at cosine = alpha.
float wt_albedo_column(float cosine, float alpha) {
    return 0.5f * (cosine + wt_albedo_spread(cosine, alpha));
}

float wt_albedo_sheen_column(float cosine) {
    return wt_albedo_column(cosine, 0.02f);
}

float wt_albedo_sheen_row(float roughness) {
    return log(roughness / WT_SHEEN_MIN_ROUGHNESS) / -log(WT_SHEEN_MIN_ROUGHNESS);
}

float wt_index_contrast(float eta) {
    return max(eta - 1.0f, 1.0f - eta) / (eta + 1.0f);
}

// The same for `eta` and its inverse. Its 0 is where wt_indices_match takes over.
float wt_albedo_index(float eta) {
    return max(sqrt(sqrt(sqrt(wt_index_contrast(eta)))) - 0.386f, 0.0f) / 0.614f;
}

// A rough solid is seen from no lower than this. Between close indices, a lower view's first bounce
// may return under 1 % of the light, and making up for that would be inexact and noisy.
#define WT_GLASS_MIN_COSINE 0.003f

// The columns follow the cosine, the critical angle and masking, which sets in later between close
// indices, because the refracted rays graze too.
float wt_albedo_glass_column(float cosine, float alpha, float eta) {
    float x = max(cosine - WT_GLASS_MIN_COSINE, 0.0f) / (1.0f - WT_GLASS_MIN_COSINE);
    float contrast = wt_index_contrast(eta), masking = 2.0f * alpha * contrast / (alpha + contrast);
    return 0.25f * x + 0.35f * wt_albedo_spread(x, 3.0f * sqrt(contrast)) +
           0.4f * wt_albedo_spread(x, masking + WT_GLASS_MIN_COSINE);
}

// Geometric once alpha passes the critical angle's cosine, where the albedo follows a power of it.
float wt_albedo_glass_row(float roughness, float eta) {
    float scale = 1.5f * inversesqrt(sqrt(wt_index_contrast(eta)));
    return log(1.0f + scale * roughness) / log(1.0f + scale);
}

// `alpha` is that along the view's azimuth. Light that the rougher axis deflects is masked sooner.
float wt_albedo_anisotropic_column(float cosine, float alpha) {
    return wt_albedo_column(cosine, 0.3f * alpha);
}

// `aspect` is the smaller alpha over the larger, which is at least 0.001.
float wt_albedo_aspect(float aspect) {
    return max(sqrt(aspect) - 0.03f, 0.0f) / 0.97f;
}

// About the mean of wt_schlick over the visible facets. `alpha` is that along the view's azimuth.
float wt_albedo_schlick_guess(float cosine, float alpha) {
    return wt_schlick(cosine + 0.9f * alpha * alpha / (alpha + cosine));
}

// `along` is the cosine of the view's azimuth from the rougher axis, and `aspect` the smaller alpha
// over the larger. Half follows that cosine, and half what it becomes once stretched.
float wt_albedo_azimuth(float along, float aspect) {
    float across = aspect * aspect * max(1.0f - along * along, 0.0f);
    return 0.5f * along * (1.0f + inversesqrt(along * along + across));
}

#endif

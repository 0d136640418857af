// Tone maps. Each takes linear Rec. 709 that is not negative, and gives linear light for a display.
#ifndef WT_POST_TONEMAP_GLSL
#define WT_POST_TONEMAP_GLSL

#include "interop/tonemap.h"
#include "math/basics.glsl"

// Khronos PBR Neutral: takes off a dielectric's 4 % reflection, keeps colours up to the knee as
// they are, and rolls brighter ones off towards white.
vec3 wt_tonemap_neutral(vec3 color) {
    const float F0 = 0.04, KNEE = 0.8 - F0, DESATURATION = 0.15;
    float least = min(min(min(color.r, color.g), color.b), 2.0 * F0);
    color -= least * (1.0 - least / (4.0 * F0));
    float peak = wt_max3(color);
    if (peak <= KNEE) return color;
    float mapped = 1.0 - wt_square(1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    float kept = 1.0 / (1.0 + DESATURATION * (peak - mapped));
    return mapped * mix(vec3(1.0), color / peak, kept);
}

// ACES 1.0's reference rendering and sRGB output transforms, by Stephen Hill's rational fit. The
// matrices are written by rows, and go to and from the desaturated AP1 that the curve works in.
vec3 wt_tonemap_aces(vec3 color) {
    const mat3 TO_CURVE =
        mat3(0.59719, 0.35458, 0.04823, 0.07600, 0.90834, 0.01566, 0.02840, 0.13383, 0.83777);
    const mat3 FROM_CURVE =
        mat3(1.60475, -0.53108, -0.07367, -0.10208, 1.10813, -0.00605, -0.00327, -0.07276, 1.07602);
    vec3 x = color * TO_CURVE;
    return (x * (x + 0.0245786) - 0.000090537) / (x * (0.983729 * x + 0.4329510) + 0.238081) *
           FROM_CURVE;
}

// One half of AgX's sigmoid: it leaves the pivot with slope 2 and rises by 0.5 over `reach`.
float wt_agx_half(float distance, float reach, float power) {
    float bend = pow(4.0 * reach, power) - 1.0;
    return 2.0 * distance / pow(1.0 + bend * pow(max(distance / reach, 1e-9), power), 1.0 / power);
}

// Troy Sobotka's AgX: primaries drawn towards white, a sigmoid over -10 to +6.5 stops about middle
// grey, and a display of gamma 2.2.
vec3 wt_tonemap_agx(vec3 color) {
    const vec3 SPILL = vec3(0.04240107, 0.07843650, 0.07916243);
    const float KEPT = 0.8, PIVOT = 10.0 / 16.5;
    vec3 inset = KEPT * color + dot(SPILL, color), code;
    vec3 x = clamp(log2(max(inset, 1e-9) / 0.18), -10.0, 6.5) / 16.5;
    for (int i = 0; i < 3; i++)
        code[i] = 0.5 + (x[i] < 0.0 ? -wt_agx_half(-x[i], PIVOT, 3.0)
                                    : wt_agx_half(x[i], 1.0 - PIVOT, 3.25));
    return pow(max((code - dot(SPILL, code)) / KEPT, 1e-9), vec3(2.2));
}

// `map` is a wt_tonemap of the API.
vec3 wt_tonemap(vec3 color, uint map) {
    switch (map) {
    case WT_GPU_TONEMAP_NEUTRAL: return wt_tonemap_neutral(color);
    case WT_GPU_TONEMAP_ACES: return wt_tonemap_aces(color);
    case WT_GPU_TONEMAP_AGX: return wt_tonemap_agx(color);
    default: return color;
    }
}

// IEC 61966-2-1. Clips to 0 and 1.
vec3 wt_srgb_encode(vec3 color) {
    color = clamp(color, 1e-9, 1.0);
    return mix(1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055, 12.92 * color,
               lessThanEqual(color, vec3(0.0031308)));
}

#endif

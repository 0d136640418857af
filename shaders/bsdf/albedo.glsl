// Interpolation in the albedo tables: how much light each single-scattering lobe returns.
#ifndef WT_BSDF_ALBEDO_GLSL
#define WT_BSDF_ALBEDO_GLSL

#include "bsdf/microfacet.glsl"
#include "interop/albedo.h"
#include "scene/root.glsl"

// Splits a coordinate in [0, 1] into the lower of two neighbouring entries and the upper's weight.
uint wt_albedo_split(float coordinate, uint count, out float weight) {
    float position = coordinate * float(count - 1u);
    uint lower = min(uint(position), count - 2u);
    weight = position - float(lower);
    return lower;
}

vec2 wt_albedo_read(uint slice, float column, float row) {
    float x, y;
    uint first_row = slice * WT_ALBEDO_ROWS + wt_albedo_split(row, WT_ALBEDO_ROWS, y);
    uint i = first_row * WT_ALBEDO_COLUMNS + wt_albedo_split(column, WT_ALBEDO_COLUMNS, x);
    uint j = i + WT_ALBEDO_COLUMNS;
    wt_read_u32s cells = wt_root.materials.albedos;
    return mix(mix(unpackUnorm2x16(cells.at[i]), unpackUnorm2x16(cells.at[i + 1u]), x),
               mix(unpackUnorm2x16(cells.at[j]), unpackUnorm2x16(cells.at[j + 1u]), x), y);
}

vec2 wt_albedo_decode(vec2 cell, float schlick_guess) {
    return vec2(cell.x, clamp(cell.x * schlick_guess + 2.0 * cell.y - 1.0, 0.0, cell.x));
}

// Of GGX reflection: with a Fresnel term of 1, and with wt_schlick. Also right for a mirror.
vec2 wt_albedo_ggx(float cosine, float alpha) {
    if (alpha < WT_SMOOTH_ALPHA) return vec2(1.0, wt_schlick(cosine));
    vec2 cell = wt_albedo_read(WT_ALBEDO_GGX, wt_albedo_column(cosine, alpha), sqrt(alpha));
    return wt_albedo_decode(cell, wt_schlick(cosine));
}

// The same for alpha.x >= alpha.y. `along` is the cosine of the view's azimuth from the x axis.
vec2 wt_albedo_anisotropic(float cosine, float along, vec2 alpha) {
    float seen = sqrt(mix(alpha.y * alpha.y, alpha.x * alpha.x, along * along));
    float column = wt_albedo_anisotropic_column(cosine, seen), aspect = alpha.y / alpha.x, x, y;
    uint first =
        WT_ALBEDO_ANISOTROPIC +
        wt_albedo_split(wt_albedo_aspect(aspect), WT_ALBEDO_ASPECTS, y) * WT_ALBEDO_AZIMUTHS +
        wt_albedo_split(wt_albedo_azimuth(along, aspect), WT_ALBEDO_AZIMUTHS, x);
    vec2 sum = vec2(0.0);
    [[dont_unroll]] for (uint corner = 0u; corner < 4u; corner++) {
        uint i = corner & 1u, j = corner >> 1;
        sum += (i == 0u ? 1.0 - x : x) * (j == 0u ? 1.0 - y : y) *
               wt_albedo_read(first + j * WT_ALBEDO_AZIMUTHS + i, column, sqrt(alpha.x));
    }
    return wt_albedo_decode(sum, wt_albedo_schlick_guess(cosine, seen));
}

// Of a rough interface, both sides together. With total reflection only, and with Fresnel's.
vec2 wt_albedo_glass(float cosine, float alpha, float eta) {
    float column = wt_albedo_glass_column(cosine, alpha, eta), z;
    float row = wt_albedo_glass_row(sqrt(alpha), eta);
    uint slice = WT_ALBEDO_GLASS + (eta < 1.0 ? WT_ALBEDO_INDICES : 0u) +
                 wt_albedo_split(wt_albedo_index(eta), WT_ALBEDO_INDICES, z);
    return mix(wt_albedo_read(slice, column, row), wt_albedo_read(slice + 1u, column, row), z);
}

float wt_albedo_sheen(float cosine, float roughness) {
    float row = max(wt_albedo_sheen_row(roughness), 0.0);
    return 16.0 * wt_square(wt_albedo_read(WT_ALBEDO_SHEEN, wt_albedo_sheen_column(cosine), row).x);
}

#endif

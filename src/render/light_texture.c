#include "render/light_texture.h"

// Half-precision files hold an infinity where the sun was too bright for them.
static const float OVERFLOWED = 65504, BRIGHTEST = 1e30f;

wt_vec3 wt_emissive_texel(const wt_image *image, size_t index) {
    wt_vec3 color;
    for (size_t c = 0, at = 4 * index; c < 3; c++, at++) {
        if (image->type == WT_PIXEL_U8) {
            color.at[c] = wt_srgb_to_linear((float)((const uint8_t *)image->pixels)[at] / 255);
        } else if (image->type == WT_PIXEL_U16) {
            color.at[c] = wt_srgb_to_linear((float)((const uint16_t *)image->pixels)[at] / 65535);
        } else {
            float value = ((const float *)image->pixels)[at];
            color.at[c] = value == INFINITY ? OVERFLOWED : value > 0 ? WT_MIN(value, BRIGHTEST) : 0;
        }
    }
    return color;
}

static uint32_t wrap_texel(double coordinate, wt_wrap wrap, uint32_t size) {
    if (wrap == WT_WRAP_REPEAT) coordinate -= floor(coordinate);
    if (wrap == WT_WRAP_MIRROR) coordinate = 1 - fabs(coordinate - 2 * floor(coordinate / 2) - 1);
    return coordinate > 0 ? (uint32_t)WT_MIN(coordinate * size, size - 1) : 0;
}

float wt_emissive_mean(const wt_image *image, const wt_texture *texture, const wt_mesh_desc *mesh,
                       uint32_t triangle, uint32_t most_points) {
    const float *uvs = mesh->uvs[texture->uv_set] ? mesh->uvs[texture->uv_set] : mesh->uvs[0];
    if (!uvs) return 1;
    double at[2][3]; // each coordinate of each corner
    for (int corner = 0; corner < 3; corner++) {
        const float *uv = uvs + 2 * (size_t)mesh->indices[3 * (size_t)triangle + corner];
        for (int i = 0; i < 2; i++) {
            const float *row = texture->transform[i];
            at[i][corner] = (double)row[0] * uv[0] + (double)row[1] * uv[1] + row[2];
        }
    }
    double texels = 0.5 * image->width * image->height *
                    fabs((at[0][1] - at[0][0]) * (at[1][2] - at[1][0]) -
                         (at[0][2] - at[0][0]) * (at[1][1] - at[1][0]));
    // A Fibonacci lattice of about one point to 16 texels.
    double most = WT_CLAMP(most_points, 4, 256), sum = 0;
    int count = texels > 64 ? (int)WT_MIN(texels / 16, most) : 4;
    for (int k = 0; k < count; k++) {
        double out = sqrt((k + 0.5) / count), across = fmod(0.5 + k * 0.6180339887, 1), uv[2];
        for (int i = 0; i < 2; i++)
            uv[i] = (1 - out) * at[i][0] + out * ((1 - across) * at[i][1] + across * at[i][2]);
        size_t row = wrap_texel(uv[1], texture->wrap_v, image->height);
        size_t column = wrap_texel(uv[0], texture->wrap_u, image->width);
        sum += wt_strength(wt_emissive_texel(image, row * image->width + column));
    }
    return (float)(sum / count);
}

#include "false_color.h"

typedef struct range {
    float lowest[3], span[3];
} range;

static range range_of(const wt_image *values) {
    float lowest[3] = {INFINITY, INFINITY, INFINITY},
          highest[3] = {-INFINITY, -INFINITY, -INFINITY};
    const float *v = values->pixels;
    for (size_t i = 0; i < (size_t)values->width * values->height; i++, v += values->channels)
        for (uint32_t c = 0; c < values->channels && c < 3; c++) {
            if (v[c] == 0) continue; // the background
            lowest[c] = v[c] < lowest[c] ? v[c] : lowest[c];
            highest[c] = v[c] > highest[c] ? v[c] : highest[c];
        }
    range r;
    for (int c = 0; c < 3; c++) {
        r.lowest[c] = lowest[c];
        r.span[c] = highest[c] > lowest[c] ? highest[c] - lowest[c] : 1;
    }
    return r;
}

// Neighbouring ids get distant hues.
static void id_color(uint32_t id, float rgb[3]) {
    float hue = (float)(id * 2654435769u) * 0x1p-32f, light = 0.5f + 0.1f * (float)(id % 3);
    for (int c = 0; c < 3; c++) {
        float turn = hue + (float)c / 3;
        rgb[c] = id ? light + 1.2f * (fabsf(turn - floorf(turn) - 0.5f) - 0.25f) : 0;
    }
}

static float encode_srgb(float x) {
    return x <= 0.0031308f ? 12.92f * x : 1.055f * powf(x, 1 / 2.4f) - 0.055f;
}

static float paint(wt_aov aov, const float *v, bool hit, const range *r, int c) {
    switch (aov) {
    case WT_AOV_DEPTH:
    case WT_AOV_DISTANCE: return hit ? 1 - 0.9f * (*v - r->lowest[0]) / r->span[0] : 0;
    case WT_AOV_NORMAL:
    case WT_AOV_GEOMETRIC_NORMAL:
    case WT_AOV_GUIDE_NORMAL: return hit ? 0.5f + 0.5f * v[c] : 0;
    case WT_AOV_POSITION: return hit ? (v[c] - r->lowest[c]) / r->span[c] : 0;
    case WT_AOV_ALBEDO:
    case WT_AOV_GUIDE_ALBEDO: return encode_srgb(v[c]);
    case WT_AOV_UV: return c < 2 ? v[c] - floorf(v[c]) : 0;
    case WT_AOV_MOTION: return c < 2 ? 0.5f + 0.5f * v[c] / (fabsf(v[c]) + 8) : 0.5f;
    case WT_AOV_SAMPLES: return 3 * (0.2f + 0.8f * (*v - r->lowest[0]) / r->span[0]) - (float)c;
    default: return *v;
    }
}

static void put_pixel(uint8_t *code, const float rgb[3]) {
    for (int c = 0; c < 3; c++)
        code[c] = rgb[c] >= 1 ? 255 : rgb[c] > 0 ? (uint8_t)lrintf(255 * rgb[c]) : 0;
    code[3] = 255;
}

wt_status false_color(wt_aov aov, const wt_image *values, wt_image *codes, wt_error *error) {
    TRY(wt_image_allocate(codes, values->width, values->height, 4, WT_PIXEL_U8, error));
    const range r = range_of(values);
    const float *v = values->pixels;
    for (size_t i = 0; i < (size_t)values->width * values->height; i++, v += values->channels) {
        bool hit = false;
        for (uint32_t c = 0; c < values->channels; c++) hit |= v[c] != 0;
        float rgb[3];
        if (aov == WT_AOV_INSTANCE || aov == WT_AOV_MATERIAL)
            id_color((uint32_t)*v, rgb);
        else
            for (int c = 0; c < 3; c++) rgb[c] = paint(aov, v, hit, &r, c);
        put_pixel((uint8_t *)codes->pixels + 4 * i, rgb);
    }
    return WT_OK;
}

wt_status matte_color(const wt_matte *mattes, uint32_t width, uint32_t height, wt_image *codes,
                      wt_error *error) {
    TRY(wt_image_allocate(codes, width, height, 4, WT_PIXEL_U8, error));
    for (size_t i = 0; i < (size_t)width * height; i++) {
        float sum[3] = {0}, rgb[3];
        for (int k = 0; k < WT_MATTE_IDS; k++) {
            if (!mattes[i].ids[k]) continue;
            id_color(mattes[i].ids[k], rgb);
            for (int c = 0; c < 3; c++) sum[c] += mattes[i].shares[k] * rgb[c];
        }
        put_pixel((uint8_t *)codes->pixels + 4 * i, sum);
    }
    return WT_OK;
}

// Reading an image of any pixel type.
#ifndef WT_BASE_TEXEL_H
#define WT_BASE_TEXEL_H

#include "base/vector.h"
#include "wavetrace/image.h"

// Number `index` among all channels of all pixels. An integer's range becomes 0 to 1.
static inline float wt_image_value(const wt_image *image, size_t index) {
    if (image->type == WT_PIXEL_U8) return (float)((const uint8_t *)image->pixels)[index] / 255;
    if (image->type == WT_PIXEL_U16) return (float)((const uint16_t *)image->pixels)[index] / 65535;
    return ((const float *)image->pixels)[index];
}

// The same for a colour, which an integer image holds as sRGB.
static inline float wt_image_linear(const wt_image *image, size_t index) {
    float value = wt_image_value(image, index);
    return image->type == WT_PIXEL_F32 ? value : wt_srgb_to_linear(value);
}

static inline float wt_linear_to_srgb(float value) {
    return value <= 0.0031308f ? 12.92f * value : 1.055f * powf(value, 1 / 2.4f) - 0.055f;
}

#endif

// Pixels in host memory.
#ifndef WAVETRACE_IMAGE_H
#define WAVETRACE_IMAGE_H

#include "wavetrace/status.h"

typedef enum wt_pixel_type { WT_PIXEL_U8, WT_PIXEL_U16, WT_PIXEL_F32 } wt_pixel_type;

// Rows run from the top, tightly packed, with interleaved channels.
typedef struct wt_image {
    uint32_t width, height;
    uint32_t channels; // 1 to 4
    wt_pixel_type type;
    void *pixels; // from malloc
} wt_image;

// Allocates uninitialised pixels.
WT_API wt_status wt_image_allocate(wt_image *image, uint32_t width, uint32_t height,
                                   uint32_t channels, wt_pixel_type type, wt_error *error);
// Frees the pixels and zeroes the struct. Accepts a zeroed image.
WT_API void wt_image_release(wt_image *image);
WT_API size_t wt_image_bytes(const wt_image *image);

#endif

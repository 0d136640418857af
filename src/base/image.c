// Allocating host images.
#include "wavetrace/image.h"

#include "base/error.h"
#include "base/memory.h"

static size_t pixel_bytes(uint32_t channels, wt_pixel_type type) {
    return (size_t)channels * (type == WT_PIXEL_U8 ? 1 : type == WT_PIXEL_U16 ? 2 : 4);
}

wt_status wt_image_allocate(wt_image *image, uint32_t width, uint32_t height, uint32_t channels,
                            wt_pixel_type type, wt_error *error) {
    *image = (wt_image){0};
    if (!width || !height || channels < 1 || channels > 4 || (unsigned)type > WT_PIXEL_F32)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "no image is %ux%u with %u channels",
                       width, height, channels);
    void *pixels = wt_allocate((size_t)width * height, pixel_bytes(channels, type));
    if (!pixels)
        return wt_fail(error, WT_ERROR_OUT_OF_MEMORY, "out of host memory for a %ux%u image", width,
                       height);
    *image = (wt_image){width, height, channels, type, pixels};
    return WT_OK;
}

void wt_image_release(wt_image *image) {
    free(image->pixels);
    *image = (wt_image){0};
}

size_t wt_image_bytes(const wt_image *image) {
    return (size_t)image->width * image->height * pixel_bytes(image->channels, image->type);
}

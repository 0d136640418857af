#include "io/image/channels.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/vector.h"

static float load(const wt_image *image, size_t i) {
    if (image->type == WT_PIXEL_U8) return (float)((const uint8_t *)image->pixels)[i] / 255;
    if (image->type == WT_PIXEL_U16) return (float)((const uint16_t *)image->pixels)[i] / 65535;
    return ((const float *)image->pixels)[i];
}

static void store(const wt_image *image, size_t i, float value) {
    float unit = value > 0 ? WT_MIN(value, 1) : 0;
    if (image->type == WT_PIXEL_U8) ((uint8_t *)image->pixels)[i] = (uint8_t)lrintf(unit * 255);
    if (image->type == WT_PIXEL_U16)
        ((uint16_t *)image->pixels)[i] = (uint16_t)lrintf(unit * 65535);
    if (image->type == WT_PIXEL_F32) ((float *)image->pixels)[i] = value;
}

bool wt_image_is_grey(const wt_image *rgba) {
    for (size_t i = 0; i < (size_t)rgba->width * rgba->height * 4; i += 4)
        if (fabsf(load(rgba, i) - load(rgba, i + 2)) +
                fabsf(load(rgba, i + 1) - load(rgba, i + 2)) >
            0.2f)
            return false;
    return true;
}

bool wt_image_is_opaque(const wt_image *rgba) {
    for (size_t i = 3; i < (size_t)rgba->width * rgba->height * 4; i += 4)
        if (load(rgba, i) < 1) return false;
    return true;
}

wt_image wt_image_merged_shape(const wt_channel channels[4]) {
    wt_image shape = {.width = 1, .height = 1, .channels = 4};
    for (int c = 4; c--;) {
        const wt_image *image = channels[c].image;
        if (!image) continue;
        shape.width = WT_MAX(shape.width, image->width);
        shape.height = WT_MAX(shape.height, image->height);
        shape.type = image->type;
    }
    return shape;
}

typedef struct merging {
    const wt_channel *channels;
    const wt_image *out;
} merging;

static void merge_rows(void *context, size_t begin, size_t end) {
    const merging *job = context;
    const wt_image *out = job->out;
    for (size_t y = begin; y < end; y++) {
        for (size_t c = 0; c < 4; c++) {
            const wt_image *in = job->channels[c].image;
            size_t row = in ? (2 * y + 1) * in->height / (2 * (size_t)out->height) * in->width : 0;
            double step = in ? (double)in->width / out->width : 0;
            for (uint32_t x = 0; x < out->width; x++)
                store(
                    out, 4 * (y * out->width + x) + c,
                    in ? load(in, 4 * (row + (uint32_t)((x + 0.5) * step)) + job->channels[c].index)
                       : 1);
        }
    }
}

wt_status wt_image_merge(const wt_channel channels[4], wt_image *rgba, wt_error *error) {
    wt_image shape = wt_image_merged_shape(channels);
    WT_TRY(wt_image_allocate(rgba, shape.width, shape.height, 4, shape.type, error));
    wt_parallel_for(shape.height, 32, merge_rows, &(merging){channels, rgba});
    return WT_OK;
}

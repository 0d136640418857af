#include "io/image/decode.h"

#include "base/error.h"
#include "base/memory.h"
#include "io/image/codecs.h"
#include "io/import.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

// Any file may decode to an 8K texture. Past that, a flat grey PNG expands about 4,100 times.
enum { FREE_DECODED_BYTES = 256 << 20, MAX_EXPANSION = 8192 };

// Handed an image with this channel count, a decoder stops where it would allocate.
enum { MEASURE_ONLY = 5 };

wt_status wt_decode_check_expansion(uint64_t decoded_bytes, size_t file_bytes, wt_error *error) {
    if (decoded_bytes <= FREE_DECODED_BYTES || decoded_bytes / MAX_EXPANSION <= file_bytes)
        return WT_OK;
    return wt_fail(error, WT_ERROR_LIMIT,
                   "%zu bytes claim to decode to %" PRIu64 " MiB; past %d MiB, the limit is %d "
                   "times the file's size",
                   file_bytes, decoded_bytes >> 20, FREE_DECODED_BYTES >> 20, MAX_EXPANSION);
}

wt_status wt_decode_allocate(wt_image *rgba, int64_t width, int64_t height, wt_pixel_type type,
                             size_t file_bytes, wt_error *error) {
    if (width < 1 || height < 1)
        return wt_fail(error, WT_ERROR_INVALID_DATA, "its size is %" PRId64 "x%" PRId64, width,
                       height);
    if (width > WT_MAX_IMAGE_SIDE || height > WT_MAX_IMAGE_SIDE ||
        width * height > WT_MAX_IMAGE_PIXELS)
        return wt_fail(error, WT_ERROR_LIMIT,
                       "its size is %" PRId64 "x%" PRId64
                       "; the limits are %d pixels a side and %d in all",
                       width, height, WT_MAX_IMAGE_SIDE, WT_MAX_IMAGE_PIXELS);
    wt_image shape = {(uint32_t)width, (uint32_t)height, 4, type, NULL};
    WT_TRY(wt_decode_check_expansion(wt_image_bytes(&shape), file_bytes, error));
    if (rgba->channels == MEASURE_ONLY) {
        *rgba = shape;
        return WT_ERROR_CANCELLED;
    }
    return wt_image_allocate(rgba, shape.width, shape.height, 4, type, error);
}

wt_status wt_decode_fail_truncated(wt_error *error) {
    return wt_fail(error, WT_ERROR_INVALID_DATA, "the file is truncated");
}

typedef struct codec {
    const char *name, *signature;
    size_t offset;
    wt_decoder *decode; // null for a format that is only recognised
} codec;

static const codec *recognise(const uint8_t *bytes, size_t size) {
    static const codec tga = {"TGA", "", 0, wt_tga_decode};
    static const codec codecs[] = {
        {"PNG", "\x89PNG", 0, wt_png_decode},
        {"JPEG", "\xFF\xD8\xFF", 0, wt_jpeg_decode},
        {"WebP", "WEBP", 8, wt_webp_decode},
        {"BMP", "BM", 0, wt_bmp_decode},
        {"Radiance", "#?", 0, wt_radiance_decode},
        {"EXR", "v/1\x01", 0, wt_exr_decode},
        {"PFM", "PF", 0, wt_pfm_decode},
        {"PFM", "Pf", 0, wt_pfm_decode},
        {"KTX", "\xABKTX", 0, NULL},
        {"DDS", "DDS ", 0, NULL},
        {"TIFF", "II*", 0, NULL},
        {"TIFF", "MM", 0, NULL},
        {"GIF", "GIF8", 0, NULL},
        {"Photoshop", "8BPS", 0, NULL},
        {"AVIF", "ftypavif", 4, NULL},
    };
    for (const codec *c = codecs; c < codecs + WT_COUNT(codecs); c++) {
        size_t length = strlen(c->signature);
        if (size >= c->offset + length && !memcmp(bytes + c->offset, c->signature, length))
            return c;
    }
    return wt_tga_is_plausible(bytes, size) ? &tga : NULL;
}

wt_status wt_image_decode(const void *bytes, size_t size, wt_image *rgba, wt_error *error) {
    *rgba = (wt_image){0};
    const codec *format = recognise(bytes, size);
    if (!format || !format->decode)
        return wt_fail(error, WT_ERROR_UNSUPPORTED,
                       "%s%s, not a PNG, JPEG, WebP, TGA, BMP, Radiance, EXR or PFM image",
                       format ? "its format is "
                       : size ? "its format is unknown"
                              : "it is empty",
                       format ? format->name : "");
    errno = 0;
    wt_status status = format->decode(bytes, size, rgba, error);
    // The libraries report some failed allocations as they do a damaged file.
    if (status == WT_ERROR_INVALID_DATA && errno == ENOMEM) status = wt_fail_memory(error);
    if (status != WT_OK) wt_image_release(rgba);
    return wt_error_context(error, status, "%s", format->name);
}

wt_status wt_image_measure(const void *bytes, size_t size, size_t *decoded_bytes, wt_error *error) {
    const codec *format = recognise(bytes, size);
    wt_image shape = {.channels = MEASURE_ONLY};
    if (format && format->decode) format->decode(bytes, size, &shape, &(wt_error){0});
    // Without a size, decoding fails as early, and gives the message.
    if (shape.channels != 4) WT_TRY(wt_image_decode(bytes, size, &shape, error));
    *decoded_bytes = wt_image_bytes(&shape);
    wt_image_release(&shape);
    return WT_OK;
}

wt_status wt_image_load(const char *path, wt_image *image, wt_error *error) {
    *image = (wt_image){0};
    wt_file file;
    wt_status status = wt_file_open(path, &file, error);
    if (status == WT_OK) status = wt_image_decode(file.bytes, file.size, image, error);
    wt_file_close(&file);
    return wt_error_context(error, status, "%s", path);
}

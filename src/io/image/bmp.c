// Reading uncompressed Windows bitmaps.
#include "base/error.h"
#include "io/bytes.h"
#include "io/image/codecs.h"

#include <stdlib.h>

enum { FILE_HEADER = 14, INFO_HEADER = 40, MASKS = FILE_HEADER + INFO_HEADER };
enum { PLAIN = 0, BIT_FIELDS = 3 };

// A channel with no bits is full.
static uint8_t extract(uint32_t pixel, uint32_t mask) {
    return mask ? (uint8_t)(((uint64_t)(pixel & mask) * 255 + mask / 2) / mask) : 255;
}

wt_status wt_bmp_decode(const uint8_t *bytes, size_t size, wt_image *rgba, wt_error *error) {
    if (size < MASKS) return wt_decode_fail_truncated(error);
    size_t data = wt_load_u32(bytes + 10, false), header = wt_load_u32(bytes + 14, false);
    int64_t height = (int32_t)wt_load_u32(bytes + 22, false); // negative runs from the top
    uint32_t bits = wt_load_u16(bytes + 28, false), method = wt_load_u32(bytes + 30, false);
    bool indexed = bits == 1 || bits == 4 || bits == 8, masked = bits == 16 || bits == 32;
    if (header < INFO_HEADER || !(indexed || masked || bits == 24) ||
        !(method == PLAIN || (method == BIT_FIELDS && masked)))
        return wt_fail(error, WT_ERROR_UNSUPPORTED,
                       "only uncompressed Windows bitmaps are read; save it as PNG");
    WT_TRY(wt_decode_allocate(rgba, (int32_t)wt_load_u32(bytes + 18, false), llabs(height),
                              WT_PIXEL_U8, size, error));
    size_t stride = ((size_t)rgba->width * bits + 31) / 32 * 4, palette = FILE_HEADER + header;
    if (data + stride * rgba->height > size) return wt_decode_fail_truncated(error);
    size_t mask_count = method == PLAIN ? 0 : header >= INFO_HEADER + 16 ? 4 : 3;
    if (data < palette || data < MASKS + 4 * mask_count)
        return wt_fail(error, WT_ERROR_INVALID_DATA, "its pixels overlap its header");

    uint32_t masks[4] = {0xFF0000, 0xFF00, 0xFF, 0};
    if (bits == 16) memcpy(masks, (uint32_t[]){0x7C00, 0x3E0, 0x1F}, 12);
    memcpy(masks, bytes + MASKS, 4 * mask_count);
    uint8_t *out = rgba->pixels;
    for (size_t y = 0; y < rgba->height; y++) {
        const uint8_t *row = bytes + data + (height < 0 ? y : rgba->height - 1 - y) * stride;
        for (size_t x = 0; x < rgba->width; x++, out += 4) {
            const uint8_t *in = row + x * bits / 8;
            if (indexed) {
                size_t entry = *in >> (8 - bits - x * bits % 8) & ((1u << bits) - 1);
                if (palette + 4 * entry + 4 > data)
                    return wt_fail(error, WT_ERROR_INVALID_DATA, "a pixel is outside its palette");
                in = bytes + palette + 4 * entry;
            }
            if (masked) {
                uint32_t pixel = bits == 16 ? wt_load_u16(in, false) : wt_load_u32(in, false);
                for (int c = 0; c < 4; c++) out[c] = extract(pixel, masks[c]);
            } else {
                memcpy(out, (uint8_t[]){in[2], in[1], in[0], 255}, 4);
            }
        }
    }
    return WT_OK;
}

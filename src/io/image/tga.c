// Reading Truevision TGA: palette, true colour or grey, plain or run-length coded.
#include "base/error.h"
#include "io/bytes.h"
#include "io/image/codecs.h"

enum { HEADER_BYTES = 18, PALETTE = 1, TRUE_COLOR = 2, GREY = 3, RUN_LENGTH = 8 };
enum { ALPHA_BITS = 15, FROM_RIGHT = 16, FROM_TOP = 32 };

static bool is_color_depth(int bits) {
    return bits == 15 || bits == 16 || bits == 24 || bits == 32;
}

bool wt_tga_is_plausible(const uint8_t *bytes, size_t size) {
    if (size < HEADER_BYTES || bytes[1] > 1 || (bytes[1] && !is_color_depth(bytes[7])) ||
        bytes[17] >= 64)
        return false;
    int kind = bytes[2] & ~RUN_LENGTH, bits = bytes[16];
    if (kind == TRUE_COLOR) return is_color_depth(bits);
    return (kind == GREY || (kind == PALETTE && bytes[1])) && (bits == 8 || bits == 16);
}

static void read_color(const uint8_t *in, size_t size, uint8_t *out) {
    for (int c = 0; c < 3; c++)
        out[c] = size == 2
                     ? (uint8_t)(((wt_load_u16(in, false) >> (10 - 5 * c) & 31) * 255 + 15) / 31)
                     : in[2 - c];
    out[3] = size == 4 ? in[3] : 255;
}

wt_status wt_tga_decode(const uint8_t *bytes, size_t size, wt_image *rgba, wt_error *error) {
    WT_TRY(wt_decode_allocate(rgba, wt_load_u16(bytes + 12, false), wt_load_u16(bytes + 14, false),
                              WT_PIXEL_U8, size, error));
    int kind = bytes[2] & ~RUN_LENGTH, layout = bytes[17];
    size_t first_entry = wt_load_u16(bytes + 3, false),
           entries = bytes[1] ? wt_load_u16(bytes + 5, false) : 0;
    size_t entry_bytes = (bytes[7] + 7u) / 8, pixel_bytes = (bytes[16] + 7u) / 8;
    size_t palette = HEADER_BYTES + bytes[0], at = palette + entries * entry_bytes;
    size_t left = bytes[2] & RUN_LENGTH ? 0 : SIZE_MAX; // pixels in this packet
    bool run = false, any_alpha = false;
    uint8_t color[4] = {0}, *pixels = rgba->pixels;
    for (size_t y = 0; y < rgba->height; y++) {
        uint8_t *row = pixels + (layout & FROM_TOP ? y : rgba->height - 1 - y) * rgba->width * 4;
        for (size_t x = 0; x < rgba->width; x++, left--) {
            if (!left || !run) {
                if (at + !left + pixel_bytes > size) return wt_decode_fail_truncated(error);
                if (!left) {
                    run = bytes[at] & 128;
                    left = (bytes[at++] & 127u) + 1;
                }
                const uint8_t *in = bytes + at;
                at += pixel_bytes;
                if (kind == PALETTE) {
                    size_t entry = (pixel_bytes == 2 ? wt_load_u16(in, false) : *in) - first_entry;
                    if (entry >= entries)
                        return wt_fail(error, WT_ERROR_INVALID_DATA,
                                       "a pixel is outside its palette");
                    read_color(bytes + palette + entry * entry_bytes, entry_bytes, color);
                } else if (kind == GREY) {
                    memset(color, in[0], 3);
                    color[3] = pixel_bytes == 2 ? in[1] : 255;
                } else {
                    read_color(in, pixel_bytes, color);
                }
                any_alpha |= color[3] != 0;
            }
            memcpy(row + 4 * (layout & FROM_RIGHT ? rgba->width - 1 - x : x), color, 4);
        }
    }
    // Writers often forget to declare alpha; it is padding only if it is also zero throughout.
    if (!any_alpha && !(layout & ALPHA_BITS))
        for (size_t i = 3, end = wt_image_bytes(rgba); i < end; i += 4) pixels[i] = 255;
    return WT_OK;
}

// Reading and writing portable float maps: a text header, then rows from the bottom.
#include "base/error.h"
#include "io/bytes.h"
#include "io/image/codecs.h"
#include "io/text.h"

#include <math.h>
#include <stdio.h>

wt_status wt_pfm_decode(const uint8_t *bytes, size_t size, wt_image *rgba, wt_error *error) {
    size_t channels = bytes[1] == 'F' ? 3 : 1;
    wt_text text = wt_text_open(bytes + 2, size - 2);
    int64_t width, height;
    double scale; // only its sign counts: it gives the byte order
    if (!wt_text_take_integer(&text, &width) || !wt_text_take_integer(&text, &height) ||
        !wt_text_take_number(&text, &scale) || !(fabs(scale) > 0) || text.at == text.end)
        return wt_fail(error, WT_ERROR_INVALID_DATA, "its header is damaged");
    WT_TRY(wt_decode_allocate(rgba, width, height, WT_PIXEL_F32, size, error));
    size_t row_bytes = rgba->width * channels * 4, data_bytes = row_bytes * rgba->height;
    // One space ends the header. The CR of a CRLF shows in the size of what is left.
    if (wt_text_size(text) >= data_bytes + 2 && !memcmp(text.at, "\r\n", 2)) text.at++;
    text.at++;
    if (wt_text_size(text) < data_bytes) return wt_decode_fail_truncated(error);
    float *out = rgba->pixels;
    for (size_t y = rgba->height; y--;) {
        const char *in = text.at + y * row_bytes;
        for (size_t x = 0; x < rgba->width; x++, in += 4 * channels, out += 4) {
            for (size_t c = 0; c < 3; c++)
                out[c] = wt_load_f32(in + (channels == 3 ? 4 * c : 0), scale > 0);
            out[3] = 1;
        }
    }
    return WT_OK;
}

wt_status wt_pfm_encode(const wt_image_output *picture, const wt_output *output, wt_error *error) {
    const wt_image *image = picture->layers[0].image;
    char header[64];
    size_t offset = (size_t)snprintf(header, sizeof header, "P%c\n%u %u\n-1.0\n",
                                     image->channels == 3 ? 'F' : 'f', image->width, image->height);
    WT_TRY(wt_output_write(output, 0, header, offset, error));
    size_t row_bytes = wt_image_bytes(image) / image->height;
    for (size_t y = image->height; y--; offset += row_bytes)
        WT_TRY(wt_output_write(output, offset, (const char *)image->pixels + y * row_bytes,
                               row_bytes, error));
    return WT_OK;
}

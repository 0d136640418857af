// Reading Radiance pictures (.hdr): three mantissas and a shared exponent a pixel.
#include "base/error.h"
#include "base/memory.h"
#include "io/image/codecs.h"
#include "io/text.h"

#include <math.h>
#include <string.h>

// A direction in which the file runs through the picture.
typedef struct axis {
    bool vertical, reversed;
    int64_t size;
} axis;

static bool take_axis(wt_text *line, axis *a) {
    wt_text word = wt_text_take_word(line);
    a->vertical = wt_text_is(word, "-Y") || wt_text_is(word, "+Y");
    a->reversed = wt_text_is(word, "+Y") || wt_text_is(word, "-X");
    return (a->vertical || a->reversed || wt_text_is(word, "+X")) &&
           wt_text_take_integer(line, &a->size);
}

// EXPOSURE lines are skipped, as in the programs that make and show environment maps.
static wt_status take_header(wt_text *text, axis *outer, axis *inner, wt_error *error) {
    for (wt_text line; line = wt_text_trim(wt_text_take_line(text)), line.at < line.end;)
        if (wt_text_is(line, "FORMAT=32-bit_rle_xyze"))
            return wt_fail(error, WT_ERROR_UNSUPPORTED, "its colours are XYZ; save it as RGB");
    wt_text line = wt_text_take_line(text);
    if (!take_axis(&line, outer) || !take_axis(&line, inner) || outer->vertical == inner->vertical)
        return wt_fail(error, WT_ERROR_INVALID_DATA, "its header gives no size");
    return WT_OK;
}

static const uint8_t *take_bytes(wt_text *text, size_t count) {
    if (wt_text_size(*text) < count) return NULL;
    text->at += count;
    return (const uint8_t *)text->at - count;
}

// Each channel in turn, as runs and literals.
static bool take_planar_row(wt_text *text, uint8_t *row, size_t length) {
    for (size_t channel = 0; channel < 4; channel++) {
        for (size_t x = 0; x < length;) {
            const uint8_t *code = take_bytes(text, 1);
            if (!code || !*code) return false;
            bool run = *code > 128;
            size_t count = run ? *code - 128u : *code;
            const uint8_t *values = take_bytes(text, run ? 1 : count);
            if (!values || count > length - x) return false;
            for (size_t i = 0; i < count; i++) row[4 * x++ + channel] = values[run ? 0 : i];
        }
    }
    return true;
}

// Whole pixels. Mantissas of (1, 1, 1) repeat the last pixel, with one more byte of count each.
static bool take_flat_row(wt_text *text, uint8_t *row, size_t length) {
    for (size_t x = 0, shift = 0; x < length;) {
        const uint8_t *pixel = take_bytes(text, 4);
        if (!pixel) return false;
        bool repeat = !memcmp(pixel, "\1\1\1", 3);
        size_t count = repeat ? (size_t)pixel[3] << shift : 1;
        if (repeat && (!x || shift > 16 || count > length - x)) return false;
        for (; count--; x++) memcpy(row + 4 * x, repeat ? row + 4 * x - 4 : pixel, 4);
        shift = repeat ? shift + 8 : 0;
    }
    return true;
}

static bool take_row(wt_text *text, uint8_t *row, size_t length) {
    const uint8_t *head = (const uint8_t *)text->at;
    if (length < 8 || wt_text_size(*text) < 4 || head[0] != 2 || head[1] != 2 || head[2] & 128)
        return take_flat_row(text, row, length);
    text->at += 4;
    return (size_t)(head[2] << 8 | head[3]) == length && take_planar_row(text, row, length);
}

wt_status wt_radiance_decode(const uint8_t *bytes, size_t size, wt_image *rgba, wt_error *error) {
    wt_text text = wt_text_open(bytes, size);
    axis outer, inner;
    WT_TRY(take_header(&text, &outer, &inner, error));
    WT_TRY(wt_decode_allocate(rgba, outer.vertical ? inner.size : outer.size,
                              outer.vertical ? outer.size : inner.size, WT_PIXEL_F32, size, error));
    float scales[256] = {0};
    for (int e = 1; e < 256; e++) scales[e] = ldexpf(1, e - 136);
    size_t rows = (size_t)outer.size, length = (size_t)inner.size, done = 0;
    size_t outer_step = outer.vertical ? rgba->width : 1,
           inner_step = outer.vertical ? 1 : rgba->width;
    uint8_t *row = wt_allocate_zeroed(length, 4);
    if (!row) return wt_fail_memory(error);
    for (; done < rows && take_row(&text, row, length); done++) {
        size_t start = (outer.reversed ? rows - 1 - done : done) * outer_step;
        for (size_t i = 0; i < length; i++) {
            float *out = (float *)rgba->pixels +
                         4 * (start + (inner.reversed ? length - 1 - i : i) * inner_step);
            // No half step is added, so that black stays black and a stored 1 reads 1.
            for (size_t c = 0; c < 3; c++) out[c] = (float)row[4 * i + c] * scales[row[4 * i + 3]];
            out[3] = 1;
        }
    }
    free(row);
    if (done == rows) return WT_OK;
    return wt_fail(error, WT_ERROR_INVALID_DATA, "row %zu is damaged or truncated", done);
}

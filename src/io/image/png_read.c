// Reading PNG through libpng.
#include "base/error.h"
#include "io/image/codecs.h"

#include <png.h>
#include <string.h>

typedef struct source {
    const uint8_t *bytes;
    size_t size, offset;
} source;

static void read_bytes(png_structp png, png_bytep out, size_t count) {
    source *from = png_get_io_ptr(png);
    if (count > from->size - from->offset) png_error(png, "the file is truncated");
    memcpy(out, from->bytes + from->offset, count);
    from->offset += count;
}

static void on_error(png_structp png, png_const_charp message) {
    wt_error_set(png_get_error_ptr(png), WT_ERROR_INVALID_DATA, "%s", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message) {
    (void)png, (void)message;
}

static wt_status read_pixels(png_structp png, png_infop info, size_t size, wt_image *rgba,
                             wt_error *error) {
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    // Skips every chunk that does not define pixels: gamma, profiles and compressed text.
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, info);
    bool deep = png_get_bit_depth(png, info) == 16;
    WT_TRY(wt_decode_allocate(rgba, png_get_image_width(png, info), png_get_image_height(png, info),
                              deep ? WT_PIXEL_U16 : WT_PIXEL_U8, size, error));
    png_set_expand(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 0xFFFF, PNG_FILLER_AFTER);
    png_set_swap(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    size_t stride = wt_image_bytes(rgba) / rgba->height;
    if (png_get_rowbytes(png, info) != stride) png_error(png, "its rows do not expand to RGBA");
    for (int pass = 0; pass < passes; pass++)
        for (uint32_t y = 0; y < rgba->height; y++)
            png_read_row(png, (png_bytep)rgba->pixels + y * stride, NULL);
    return WT_OK;
}

static wt_status read_guarded(png_structp png, png_infop info, size_t size, wt_image *rgba,
                              wt_error *error) {
    if (setjmp(png_jmpbuf(png))) return WT_ERROR_INVALID_DATA;
    return read_pixels(png, info, size, rgba, error);
}

wt_status wt_png_decode(const uint8_t *bytes, size_t size, wt_image *rgba, wt_error *error) {
    source from = {bytes, size, 0};
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, error, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, &from, read_bytes);
    wt_status status = info ? read_guarded(png, info, size, rgba, error) : wt_fail_memory(error);
    png_destroy_read_struct(&png, &info, NULL);
    return status;
}

// Reading and writing JPEG through libjpeg-turbo.
#include "base/error.h"
#include "io/image/codecs.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <jpeglib.h>

#include <jerror.h>

// Each scan of a progressive file costs a pass over the picture; encoders write about ten.
enum { MAX_SCANS = 100, QUALITY = 95 };

typedef struct guard {
    struct jpeg_error_mgr manager;
    jmp_buf escape;
    wt_error *error;
    wt_status status;
} guard;

static _Noreturn void escape(j_common_ptr codec, wt_status status) {
    guard *g = (guard *)codec->err;
    g->status = status;
    longjmp(g->escape, 1);
}

static void on_error(j_common_ptr codec) {
    wt_error *error = ((guard *)codec->err)->error;
    if (codec->err->msg_code == JERR_OUT_OF_MEMORY) escape(codec, wt_fail_memory(error));
    if (codec->err->msg_code == JWRN_JPEG_EOF) escape(codec, wt_decode_fail_truncated(error));
    char message[JMSG_LENGTH_MAX];
    codec->err->format_message(codec, message);
    escape(codec, wt_fail(error, WT_ERROR_INVALID_DATA, "%s", message));
}

// After these warnings the library would invent pixels. Others, such as padding between markers,
// are common and harmless.
static void on_message(j_common_ptr codec, int level) {
    int code = codec->err->msg_code;
    if (level < 0 && (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER ||
                      code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC))
        on_error(codec);
}

static void on_progress(j_common_ptr codec) {
    if (((j_decompress_ptr)codec)->input_scan_number > MAX_SCANS)
        escape(codec, wt_fail(((guard *)codec->err)->error, WT_ERROR_LIMIT,
                              "it has more than %d scans", MAX_SCANS));
}

static struct jpeg_error_mgr *start_guard(guard *g, wt_error *error) {
    g->error = error;
    jpeg_std_error(&g->manager);
    g->manager.error_exit = on_error;
    g->manager.emit_message = on_message;
    return &g->manager;
}

// Adobe's programs store the complement of each ink.
static void convert_inks(uint8_t *row, size_t width, bool complemented) {
    int flip = complemented ? 0 : 255;
    for (uint8_t *pixel = row; pixel < row + 4 * width; pixel += 4) {
        for (int c = 0; c < 3; c++)
            pixel[c] = (uint8_t)(((pixel[c] ^ flip) * (pixel[3] ^ flip) + 127) / 255);
        pixel[3] = 255;
    }
}

static wt_status decompress(j_decompress_ptr codec, const uint8_t *bytes, size_t size,
                            wt_image *rgba, wt_error *error) {
    guard *g = (guard *)codec->err;
    struct jpeg_progress_mgr progress = {.progress_monitor = on_progress};
    if (setjmp(g->escape)) return g->status;
    jpeg_create_decompress(codec);
    codec->progress = &progress;
    jpeg_mem_src(codec, bytes, size);
    jpeg_read_header(codec, TRUE);
    WT_TRY(wt_decode_allocate(rgba, codec->image_width, codec->image_height, WT_PIXEL_U8, size,
                              error));
    if (codec->out_color_space != JCS_CMYK) codec->out_color_space = JCS_EXT_RGBA;
    jpeg_start_decompress(codec);
    while (codec->output_scanline < rgba->height) {
        JSAMPROW row = (uint8_t *)rgba->pixels + (size_t)codec->output_scanline * rgba->width * 4;
        jpeg_read_scanlines(codec, &row, 1);
        if (codec->out_color_space == JCS_CMYK)
            convert_inks(row, rgba->width, codec->saw_Adobe_marker);
    }
    return WT_OK;
}

wt_status wt_jpeg_decode(const uint8_t *bytes, size_t size, wt_image *rgba, wt_error *error) {
    guard g;
    struct jpeg_decompress_struct codec = {.err = start_guard(&g, error)};
    wt_status status = decompress(&codec, bytes, size, rgba, error);
    jpeg_destroy_decompress(&codec);
    return status;
}

typedef struct destination {
    struct jpeg_destination_mgr manager;
    const wt_output *output;
    uint64_t offset;
    uint8_t buffer[1 << 16];
} destination;

static void reset_buffer(j_compress_ptr codec) {
    destination *to = (destination *)codec->dest;
    to->manager.next_output_byte = to->buffer;
    to->manager.free_in_buffer = sizeof to->buffer;
}

static void write_buffer(j_compress_ptr codec) {
    destination *to = (destination *)codec->dest;
    size_t size = sizeof to->buffer - to->manager.free_in_buffer;
    wt_status status =
        wt_output_write(to->output, to->offset, to->buffer, size, ((guard *)codec->err)->error);
    if (status != WT_OK) escape((j_common_ptr)codec, status);
    to->offset += size;
    reset_buffer(codec);
}

static boolean write_full_buffer(j_compress_ptr codec) {
    codec->dest->free_in_buffer = 0; // the library may not have stored its own count yet
    write_buffer(codec);
    return TRUE;
}

static wt_status compress(j_compress_ptr codec, const wt_image_output *picture, destination *to) {
    const wt_image *image = picture->layers[0].image;
    guard *g = (guard *)codec->err;
    if (setjmp(g->escape)) return g->status;
    jpeg_create_compress(codec);
    codec->dest = &to->manager;
    codec->image_width = image->width;
    codec->image_height = image->height;
    codec->input_components = (int)image->channels;
    codec->in_color_space = image->channels == 4 ? JCS_EXT_RGBX : JCS_RGB;
    jpeg_set_defaults(codec);
    jpeg_set_quality(codec, QUALITY, TRUE);
    codec->comp_info[0].h_samp_factor = codec->comp_info[0].v_samp_factor = 1; // full chroma
    jpeg_start_compress(codec, TRUE);
    if (picture->comment)
        jpeg_write_marker(codec, JPEG_COM, (const JOCTET *)picture->comment,
                          (unsigned)strnlen(picture->comment, 255));
    for (size_t y = 0; y < image->height; y++) {
        JSAMPROW row = (uint8_t *)image->pixels + y * image->width * image->channels;
        jpeg_write_scanlines(codec, &row, 1);
    }
    jpeg_finish_compress(codec);
    return WT_OK;
}

wt_status wt_jpeg_encode(const wt_image_output *picture, const wt_output *output, wt_error *error) {
    guard g;
    destination to = {.manager = {.init_destination = reset_buffer,
                                  .empty_output_buffer = write_full_buffer,
                                  .term_destination = write_buffer},
                      .output = output};
    struct jpeg_compress_struct codec = {.err = start_guard(&g, error)};
    wt_status status = compress(&codec, picture, &to);
    jpeg_destroy_compress(&codec);
    return status;
}

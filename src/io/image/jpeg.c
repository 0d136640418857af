// Reading and writing JPEG through libjpeg-turbo.
#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/vector.h"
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

// Each strip of rows is compressed as a picture of its own, with the standard tables. In the file
// it is one restart interval, under the first strip's header.
enum { STRIP_BLOCKS = 4096, BLOCK_SIDE = 8, MARKER_FRAME = 0xc0, MARKER_SCAN = 0xda };

typedef struct strip {
    struct jpeg_destination_mgr manager;
    WT_ARRAY(uint8_t) bytes;
} strip;

typedef struct encoding {
    const wt_image_output *picture;
    uint32_t strip_rows;
    strip *strips;
} encoding;

static boolean grow_buffer(j_compress_ptr codec) {
    strip *to = (strip *)codec->dest;
    size_t used = to->bytes.capacity;
    if (!wt_array_reserve(&to->bytes, used + (1 << 16)))
        escape((j_common_ptr)codec, wt_fail_memory(((guard *)codec->err)->error));
    to->manager.next_output_byte = to->bytes.items + used;
    to->manager.free_in_buffer = to->bytes.capacity - used;
    return TRUE;
}

static void open_buffer(j_compress_ptr codec) {
    grow_buffer(codec);
}

static void close_buffer(j_compress_ptr codec) {
    strip *to = (strip *)codec->dest;
    to->bytes.count = to->bytes.capacity - to->manager.free_in_buffer;
}

static wt_status compress(j_compress_ptr codec, const encoding *job, size_t index) {
    const wt_image_output *picture = job->picture;
    const wt_image *image = picture->layers[0].image;
    guard *g = (guard *)codec->err;
    if (setjmp(g->escape)) return g->status;
    jpeg_create_compress(codec);
    size_t top = index * job->strip_rows;
    codec->dest = &job->strips[index].manager;
    codec->image_width = image->width;
    codec->image_height = (JDIMENSION)WT_MIN(job->strip_rows, image->height - top);
    codec->input_components = (int)image->channels;
    codec->in_color_space = image->channels == 4 ? JCS_EXT_RGBX : JCS_RGB;
    jpeg_set_defaults(codec);
    jpeg_set_quality(codec, QUALITY, TRUE);
    codec->comp_info[0].h_samp_factor = codec->comp_info[0].v_samp_factor = 1; // full chroma
    codec->restart_in_rows = (int)job->strip_rows / BLOCK_SIDE;
    jpeg_start_compress(codec, TRUE);
    if (picture->comment)
        jpeg_write_marker(codec, JPEG_COM, (const JOCTET *)picture->comment,
                          (unsigned)strnlen(picture->comment, 255));
    for (size_t y = top; y < top + codec->image_height; y++) {
        JSAMPROW row = (uint8_t *)image->pixels + y * image->width * image->channels;
        jpeg_write_scanlines(codec, &row, 1);
    }
    jpeg_finish_compress(codec);
    return WT_OK;
}

static wt_status encode_strip(void *context, size_t index, wt_error *error) {
    const encoding *job = context;
    job->strips[index].manager = (struct jpeg_destination_mgr){.init_destination = open_buffer,
                                                               .empty_output_buffer = grow_buffer,
                                                               .term_destination = close_buffer};
    guard g;
    struct jpeg_compress_struct codec = {.err = start_guard(&g, error)};
    wt_status status = compress(&codec, job, index);
    jpeg_destroy_compress(&codec);
    return status;
}

static uint8_t *next_segment(uint8_t *segment) {
    return segment + 2 + (segment[2] << 8 | segment[3]);
}

static uint8_t *find_segment(const strip *s, uint8_t marker) {
    uint8_t *segment = s->bytes.items + 2;
    while (segment[1] != marker) segment = next_segment(segment);
    return segment;
}

static wt_status join_strips(strip *strips, size_t count, uint32_t height, const wt_output *output,
                             wt_error *error) {
    uint8_t *frame = find_segment(strips, MARKER_FRAME);
    frame[5] = (uint8_t)(height >> 8);
    frame[6] = (uint8_t)height;
    for (size_t i = 0, offset = 0; i < count; i++) {
        strip *s = &strips[i];
        uint8_t *begin = i ? next_segment(find_segment(s, MARKER_SCAN)) : s->bytes.items;
        uint8_t *end = s->bytes.items + s->bytes.count;
        if (i + 1 < count) end[-1] = (uint8_t)(JPEG_RST0 + i % 8); // in place of the picture's end
        WT_TRY(wt_output_write(output, offset, begin, (size_t)(end - begin), error));
        offset += (size_t)(end - begin);
    }
    return WT_OK;
}

wt_status wt_jpeg_encode(const wt_image_output *picture, const wt_output *output, wt_error *error) {
    const wt_image *image = picture->layers[0].image;
    uint64_t block_rows = wt_divide_up(STRIP_BLOCKS, wt_divide_up(image->width, BLOCK_SIDE));
    encoding job = {picture, (uint32_t)block_rows * BLOCK_SIDE, NULL};
    size_t count = wt_divide_up(image->height, job.strip_rows);
    if (!(job.strips = wt_allocate_zeroed(count, sizeof *job.strips))) return wt_fail_memory(error);
    wt_status status = wt_parallel_tasks(count, encode_strip, &job, error);
    if (status == WT_OK) status = join_strips(job.strips, count, image->height, output, error);
    for (size_t i = 0; i < count; i++) free(job.strips[i].bytes.items);
    free(job.strips);
    return status;
}

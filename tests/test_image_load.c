// Every picture format decodes to the values that were stored, and a broken file is refused.
#include "io/image/decode.h"
#include "support/scratch.h"
#include "support/test.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <jpeglib.h>
#include <openexr.h>
#include <png.h>
#include <webp/encode.h>
#include <zlib.h>

#define LITERAL(text) text, sizeof(text) - 1

static wt_image image;

// Loads a good file into `image`, and checks that its first half is refused.
static void load(const void *bytes, size_t size, uint32_t width, uint32_t height,
                 wt_pixel_type type) {
    wt_image_release(&image);
    assert_int_not_equal(wt_image_decode(bytes, size / 2, &image, NULL), WT_OK);
    assert_null(image.pixels);
    scratch_write("picture.img", bytes, size);
    assert_ok(wt_image_load("picture.img", &image, &test_error));
    assert_int_equal(image.width, width);
    assert_int_equal(image.height, height);
    assert_int_equal(image.channels, 4);
    assert_int_equal(image.type, type);
}

static double code_at(size_t i) {
    if (image.type == WT_PIXEL_F32) return ((float *)image.pixels)[i];
    return image.type == WT_PIXEL_U8 ? ((uint8_t *)image.pixels)[i] : ((uint16_t *)image.pixels)[i];
}

#define assert_pixel(index, tolerance, ...)                                                        \
    for (size_t c = 0; c < 4; c++)                                                                 \
    assert_near(code_at(4 * (size_t)(index) + c), ((double[]){__VA_ARGS__})[c], tolerance)

// Sample i of the 5x3 picture is i * `step`, wrapped to its depth. Entry 1 and grey 1 are clear.
static char *make_png(int type, int depth, int interlace, unsigned step, size_t *size) {
    char *bytes;
    FILE *file = open_memstream(&bytes, size);
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_IHDR(png, info, 5, 3, depth, type, interlace, 0, 0);
    png_set_gAMA(png, info, 1);
    png_color palette[256];
    for (int i = 0; i < 256; i++) palette[i] = (png_color){(png_byte)i, (png_byte)(255 - i), 7};
    if (type == PNG_COLOR_TYPE_PALETTE) png_set_PLTE(png, info, palette, 1 << depth);
    if (type == PNG_COLOR_TYPE_PALETTE) png_set_tRNS(png, info, (png_byte[]){255, 0}, 2, NULL);
    if (type == PNG_COLOR_TYPE_GRAY) png_set_tRNS(png, info, NULL, 0, &(png_color_16){.gray = 1});
    png_write_info(png, info);
    png_set_packing(png);
    png_byte rows[3][40];
    size_t samples = 5 * (size_t)png_get_channels(png, info);
    for (size_t i = 0; i < 3 * samples; i++) {
        unsigned value = (unsigned)i * step % (1u << depth);
        if (depth == 16) png_save_uint_16(&rows[i / samples][i % samples * 2], value);
        if (depth < 16) rows[i / samples][i % samples] = (png_byte)value;
    }
    png_write_image(png, (png_bytep[]){rows[0], rows[1], rows[2]});
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
    fclose(file);
    return bytes;
}

static void check_png(int type, size_t channels, int depth, int interlace) {
    size_t size;
    unsigned step = depth == 16 ? 32897 : 37, most = (1u << depth) - 1,
             full = depth == 16 ? 65535 : 255;
    char *bytes = make_png(type, depth, interlace, step, &size);
    load(bytes, size, 5, 3, depth == 16 ? WT_PIXEL_U16 : WT_PIXEL_U8);
    free(bytes);
    for (size_t i = 0; i < 15; i++) {
        double s[4], scale = type == PNG_COLOR_TYPE_PALETTE ? 1 : (double)full / most;
        for (size_t c = 0; c < 4; c++) s[c] = (double)((i * channels + c) * step & most) * scale;
        double alpha = channels % 2 == 0                ? s[channels - 1]
                       : channels == 1 && s[0] == scale ? 0
                                                        : full;
        if (type == PNG_COLOR_TYPE_PALETTE) s[1] = 255 - s[0], s[2] = 7;
        if (!(type & PNG_COLOR_MASK_COLOR)) s[1] = s[2] = s[0];
        assert_pixel(i, 0, s[0], s[1], s[2], alpha);
    }
}

static void png_of_every_kind_keeps_its_codes(void **state) {
    (void)state;
    for (int depth = 1; depth <= 16; depth *= 2) {
        for (int interlace = 0; interlace < 2; interlace++) {
            check_png(PNG_COLOR_TYPE_GRAY, 1, depth, interlace);
            if (depth < 16) check_png(PNG_COLOR_TYPE_PALETTE, 1, depth, interlace);
            if (depth < 8) continue;
            check_png(PNG_COLOR_TYPE_GA, 2, depth, interlace);
            check_png(PNG_COLOR_TYPE_RGB, 3, depth, interlace);
            check_png(PNG_COLOR_TYPE_RGBA, 4, depth, interlace);
        }
    }
}

static void load_jpeg(J_COLOR_SPACE given, J_COLOR_SPACE stored, int channels, bool progressive) {
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct codec = {.err = jpeg_std_error(&errors)};
    unsigned char *bytes = NULL, row[16 * 4];
    unsigned long size = 0;
    jpeg_create_compress(&codec);
    jpeg_mem_dest(&codec, &bytes, &size);
    codec.image_width = codec.image_height = 16;
    codec.input_components = channels;
    codec.in_color_space = given;
    jpeg_set_defaults(&codec);
    jpeg_set_colorspace(&codec, stored);
    jpeg_set_quality(&codec, 100, TRUE);
    if (progressive) jpeg_simple_progression(&codec);
    jpeg_start_compress(&codec, TRUE);
    for (int i = 0; i < 16 * channels; i++)
        row[i] = (unsigned char[]){200, 100, 50, 128}[i % channels];
    for (int y = 0; y < 16; y++) jpeg_write_scanlines(&codec, &(JSAMPROW){row}, 1);
    jpeg_finish_compress(&codec);
    jpeg_destroy_compress(&codec);
    wt_image cut;
    assert_fails(wt_image_decode(bytes, size - 4, &cut, &test_error), WT_ERROR_INVALID_DATA,
                 "JPEG: the file is truncated");
    load(bytes, size, 16, 16, WT_PIXEL_U8);
    free(bytes);
}

static void jpeg_of_every_kind_keeps_its_colour(void **state) {
    (void)state;
    for (int progressive = 0; progressive < 2; progressive++) {
        load_jpeg(JCS_RGB, JCS_YCbCr, 3, progressive);
        assert_pixel(100, 1, 200, 100, 50, 255);
        load_jpeg(JCS_GRAYSCALE, JCS_GRAYSCALE, 1, progressive);
        assert_pixel(100, 1, 200, 200, 200, 255);
        load_jpeg(JCS_CMYK, JCS_CMYK, 4, progressive);
        assert_pixel(100, 1, 100, 50, 25, 255);
        load_jpeg(JCS_CMYK, JCS_YCCK, 4, progressive);
        assert_pixel(100, 1, 100, 50, 25, 255);
    }
}

static void webp_keeps_its_alpha_apart(void **state) {
    (void)state;
    uint8_t *bytes;
    size_t size =
        WebPEncodeLosslessRGBA((uint8_t[]){1, 2, 3, 255, 200, 100, 50, 128}, 2, 1, 8, &bytes);
    load(bytes, size, 2, 1, WT_PIXEL_U8);
    assert_pixel(1, 0, 200, 100, 50, 128);
    WebPFree(bytes);
}

static void tga_is_read_in_either_direction(void **state) {
    (void)state;
    load(LITERAL("\0\0\2\0\0\0\0\0\0\0\0\0\1\0\2\0\30\0"
                 "\1\2\3\4\5\6"),
         1, 2, WT_PIXEL_U8);
    assert_pixel(0, 0, 6, 5, 4, 255);
    // A run of three that crosses a row, then one literal; from the top.
    load(LITERAL("\0\0\12\0\0\0\0\0\0\0\0\0\2\0\2\0\40\50"
                 "\202\1\2\3\4\0\5\6\7\10"),
         2, 2, WT_PIXEL_U8);
    assert_pixel(2, 0, 3, 2, 1, 4);
    assert_pixel(3, 0, 7, 6, 5, 8);
    // An id, and a 16-bit palette that starts at entry 4.
    load(LITERAL("\1\1\1\4\0\2\0\20\0\0\0\0\2\0\1\0\10\0"
                 "i"
                 "\37\0\0\174"
                 "\5\4"),
         2, 1, WT_PIXEL_U8);
    assert_pixel(0, 0, 255, 0, 0, 255);
    assert_pixel(1, 0, 0, 0, 255, 255);
    load(LITERAL("\0\0\2\0\0\0\0\0\0\0\0\0\1\0\1\0\40\0"
                 "\1\2\3\0"),
         1, 1, WT_PIXEL_U8);
    assert_pixel(0, 0, 3, 2, 1, 255);
    load(LITERAL("\0\0\3\0\0\0\0\0\0\0\0\0\2\0\1\0\10\20"
                 "\1\2"),
         2, 1, WT_PIXEL_U8);
    assert_pixel(0, 0, 2, 2, 2, 255);
}

// `table` is a palette or masks. The picture is 2x2, so each row of `pixels` takes 4 or 8 bytes.
static void load_bmp(int32_t height, int32_t bits, int32_t method, const char *table,
                     size_t table_size, const char *pixels) {
    int32_t fields[] = {0, 0, 54 + (int32_t)table_size, 40, 2, height, bits << 16 | 1, method};
    char bytes[100] = "BM";
    size_t pixel_bytes = bits > 16 ? 16 : 8;
    memcpy(bytes + 2, fields, sizeof fields);
    memcpy(bytes + 54, table, table_size);
    memcpy(bytes + 54 + table_size, pixels, pixel_bytes);
    load(bytes, 54 + table_size + pixel_bytes, 2, 2, WT_PIXEL_U8);
}

static void bmp_rows_are_padded(void **state) {
    (void)state;
    load_bmp(2, 24, 0, LITERAL(""), "\1\2\3\4\5\6..\7\10\11\12\13\14..");
    assert_pixel(1, 0, 12, 11, 10, 255);
    load_bmp(-2, 32, 0, LITERAL(""), "\1\2\3\0\4\5\6\0........");
    assert_pixel(1, 0, 6, 5, 4, 255);
    load_bmp(2, 1, 0, LITERAL("\1\2\3\0\4\5\6\0"), "\0...\100...");
    assert_pixel(0, 0, 3, 2, 1, 255);
    assert_pixel(1, 0, 6, 5, 4, 255);
    load_bmp(-2, 16, 3, LITERAL("\0\370\0\0\340\7\0\0\37\0\0\0"), "\340\7......");
    assert_pixel(0, 0, 0, 255, 0, 255);
}

static void radiance_is_read_flat_and_run_length_coded(void **state) {
    (void)state;
    load(LITERAL("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 8\n"
                 "\2\2\0\10"
                 "\210\200"
                 "\206\100\2\0\40"
                 "\210\0"
                 "\210\201"),
         8, 1, WT_PIXEL_F32);
    assert_pixel(0, 0, 1, 0.5, 0, 1);
    assert_pixel(7, 0, 1, 0.25, 0, 1);
    load(LITERAL("#?RGBE\r\n\r\n+Y 2 -X 3\r\n"
                 "\200\0\0\202\1\1\1\2"
                 "\0\200\0\201\11\11\11\0\0\0\200\200"),
         3, 2, WT_PIXEL_F32);
    assert_pixel(0, 0, 0, 0, 0.5, 1);
    assert_pixel(1, 0, 0, 0, 0, 1);
    assert_pixel(3, 0, 2, 0, 0, 1);
    load(LITERAL("#?RGBE\n\n+X 2 -Y 1\n"
                 "\200\0\0\202\0\200\0\201"),
         2, 1, WT_PIXEL_F32);
    assert_pixel(1, 0, 0, 1, 0, 1);
}

static void pfm_is_read_in_either_byte_order(void **state) {
    (void)state;
    load(LITERAL("Pf\r\n1 2\r\n1.0\r\n"
                 "\77\200\0\0\100\0\0\0"),
         1, 2, WT_PIXEL_F32);
    assert_pixel(0, 0, 2, 2, 2, 1);
    load(LITERAL("PF 1 1 -1\n"
                 "\0\0\200\77\0\0\0\100\0\0\0\0"),
         1, 1, WT_PIXEL_F32);
    assert_pixel(0, 0, 1, 2, 0, 1);
}

// Half floats in one 20x12 chunk or in tiles of 16, placed at (2, 1) in a 24x12 picture. R is
// x / 32, G is y / 32 and B is 4.
static void write_exr(exr_compression_t compression, bool tiled,
                      const exr_attr_chromaticities_t *primaries) {
    exr_context_t file;
    int part, rows = 16;
    assert_false(exr_start_write(&file, "a.exr", EXR_WRITE_FILE_DIRECTLY, NULL));
    assert_false(exr_add_part(file, "a", tiled ? EXR_STORAGE_TILED : EXR_STORAGE_SCANLINE, &part));
    assert_false(exr_initialize_required_attr_simple(file, 0, 24, 12, compression));
    assert_false(
        exr_set_data_window(file, 0, &(exr_attr_box2i_t){{.x = 2, .y = 1}, {.x = 21, .y = 12}}));
    if (tiled)
        assert_false(
            exr_set_tile_descriptor(file, 0, 16, 16, EXR_TILE_ONE_LEVEL, EXR_TILE_ROUND_DOWN));
    if (primaries) assert_false(exr_attr_set_chromaticities(file, 0, "chromaticities", primaries));
    for (int c = 0; c < 3; c++)
        assert_false(exr_add_channel(file, 0, (char[]){"BGR"[c], 0}, EXR_PIXEL_HALF, 0, 1, 1));
    assert_false(exr_write_header(file));
    if (!tiled) assert_false(exr_get_scanlines_per_chunk(file, 0, &rows));
    float pixels[3][12][20];
    for (int y = 0; y < 12; y++)
        for (int x = 0; x < 20; x++)
            pixels[0][y][x] = 4, pixels[1][y][x] = (float)y / 32, pixels[2][y][x] = (float)x / 32;
    for (int y = 0; y < 12; y += rows) {
        for (int x = 0; x < 20; x += tiled ? 16 : 20) {
            exr_chunk_info_t chunk;
            exr_encode_pipeline_t pipeline = {.pipe_size = sizeof pipeline};
            assert_false(tiled ? exr_write_tile_chunk_info(file, 0, x / 16, 0, 0, 0, &chunk)
                               : exr_write_scanline_chunk_info(file, 0, y + 1, &chunk));
            assert_false(exr_encoding_initialize(file, 0, &chunk, &pipeline));
            for (int c = 0; c < 3; c++) {
                exr_coding_channel_info_t *channel = &pipeline.channels[c];
                channel->encode_from_ptr = (const uint8_t *)&pixels[c][y][x];
                channel->user_data_type = EXR_PIXEL_FLOAT;
                channel->user_bytes_per_element = 4;
                channel->user_pixel_stride = 4;
                channel->user_line_stride = sizeof pixels[0][0];
            }
            assert_false(exr_encoding_choose_default_routines(file, 0, &pipeline));
            assert_false(exr_encoding_run(file, 0, &pipeline));
            exr_encoding_destroy(file, &pipeline);
        }
    }
    assert_false(exr_finish(&file));
    size_t size;
    char *bytes = scratch_read("a.exr", &size);
    load(bytes, size, 24, 12, WT_PIXEL_F32);
    free(bytes);
}

static void exr_of_every_compression_fills_its_window(void **state) {
    (void)state;
    for (exr_compression_t compression = 0; compression <= EXR_COMPRESSION_DWAB; compression++) {
        for (int tiled = 0; tiled < 2; tiled++) {
            write_exr(compression, tiled, NULL);
            double tolerance = compression >= EXR_COMPRESSION_B44 ? 0.05 : 0;
            assert_pixel(1, 0, 0, 0, 0, 0);
            assert_pixel(24 * 11 + 21, tolerance, 19 / 32.0, 10 / 32.0, 4, 1);
            assert_pixel(24 * 7 + 10, tolerance, 8 / 32.0, 6 / 32.0, 4, 1);
        }
    }
}

// The expected matrix is the published one from ACEScg to linear Rec. 709.
static void exr_primaries_become_rec_709(void **state) {
    (void)state;
    write_exr(EXR_COMPRESSION_ZIP, false,
              &(exr_attr_chromaticities_t){0.713f, 0.293f, 0.165f, 0.83f, 0.128f, 0.044f, 0.32168f,
                                           0.33767f});
    assert_pixel(24 * 9 + 18, 2e-3, 0.5 * 1.70505 - 0.25 * 0.62179 - 4 * 0.08326,
                 -0.5 * 0.13026 + 0.25 * 1.1408 - 4 * 0.01055,
                 -0.5 * 0.024 - 0.25 * 0.12897 + 4 * 1.15297, 1);
    write_exr(
        EXR_COMPRESSION_ZIP, false,
        &(exr_attr_chromaticities_t){0.64f, 0.33f, 0.3f, 0.6f, 0.15f, 0.06f, 0.3127f, 0.329f});
    assert_pixel(24 * 9 + 18, 0, 0.5, 0.25, 4, 1);
}

static void claims_past_the_limits_are_refused(void **state) {
    (void)state;
    wt_image_release(&image);
    assert_fails(wt_image_decode(LITERAL("#?RGBE\n\n-Y 1 +X 32769\n"), &image, &test_error),
                 WT_ERROR_LIMIT, "32769x1");
    assert_fails(wt_image_decode(LITERAL("PF 32768 32768 -1\n"), &image, &test_error),
                 WT_ERROR_LIMIT, "in all");
    assert_fails(wt_image_decode(LITERAL("PF 0 4 -1\n"), &image, &test_error),
                 WT_ERROR_INVALID_DATA, "0x4");
    size_t size;
    png_bytep bytes = (png_bytep)make_png(PNG_COLOR_TYPE_RGB, 8, 0, 1, &size);
    png_save_uint_32(bytes + 16, 16384);
    png_save_uint_32(bytes + 20, 16384);
    png_save_uint_32(bytes + 29, (png_uint_32)crc32(0, bytes + 12, 17));
    assert_fails(wt_image_decode(bytes, size, &image, &test_error), WT_ERROR_LIMIT, "1024 MiB");
    free(bytes);
}

static void other_files_are_named(void **state) {
    (void)state;
    scratch_write_text("a.png", "DDS and more");
    assert_fails(wt_image_load("a.png", &image, &test_error), WT_ERROR_UNSUPPORTED,
                 "a.png: its format is DDS");
    scratch_write_text("a.png", "");
    assert_fails(wt_image_load("a.png", &image, &test_error), WT_ERROR_UNSUPPORTED, "empty");
    assert_fails(wt_image_load("b.png", &image, &test_error), WT_ERROR_NOT_FOUND, "b.png");
    assert_fails(wt_image_load(".", &image, &test_error), WT_ERROR_IO, "regular file");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(png_of_every_kind_keeps_its_codes),
        scratch_test(jpeg_of_every_kind_keeps_its_colour),
        scratch_test(webp_keeps_its_alpha_apart),
        scratch_test(tga_is_read_in_either_direction),
        scratch_test(bmp_rows_are_padded),
        scratch_test(radiance_is_read_flat_and_run_length_coded),
        scratch_test(pfm_is_read_in_either_byte_order),
        scratch_test(exr_of_every_compression_fills_its_window),
        scratch_test(exr_primaries_become_rec_709),
        scratch_test(claims_past_the_limits_are_refused),
        scratch_test(other_files_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

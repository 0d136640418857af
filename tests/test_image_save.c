// Saved pictures read back as they were, and a failed save changes nothing.
#include "support/scratch.h"
#include "support/test.h"
#include "wavetrace/image_file.h"

#include <openexr.h>
#include <png.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static wt_image noise(uint32_t width, uint32_t height, uint32_t channels, wt_pixel_type type) {
    wt_image image;
    assert_ok(wt_image_allocate(&image, width, height, channels, type, &test_error));
    uint64_t seed = width;
    for (size_t i = 0; i < (size_t)width * height * channels; i++) {
        // The second half is flat, so that both stored and compressed chunks occur.
        double value = i < (size_t)width * height * channels / 2 ? test_random(&seed) : 0.25;
        if (type == WT_PIXEL_U8)
            ((uint8_t *)image.pixels)[i] = (uint8_t)(value * 256);
        else
            ((float *)image.pixels)[i] = (float)((value - 0.1) * 1e6);
    }
    return image;
}

static void assert_reads_back(const char *path, const wt_image *saved) {
    wt_image image;
    assert_ok(wt_image_load(path, &image, &test_error));
    assert_int_equal(image.width, saved->width);
    assert_int_equal(image.height, saved->height);
    assert_int_equal(image.type, saved->type);
    size_t size = image.type == WT_PIXEL_U8 ? 1 : 4;
    for (size_t i = 0; i < (size_t)image.width * image.height; i++)
        for (size_t c = 0; c < 3; c++)
            assert_memory_equal(
                (char *)image.pixels + (4 * i + c) * size,
                (char *)saved->pixels + (saved->channels * i + c % saved->channels) * size, size);
    wt_image_release(&image);
}

static void assert_holds(const char *path, const char *text) {
    char *contents = scratch_read(path, NULL);
    assert_string_equal(contents, text);
    free(contents);
}

static void lossless_formats_keep_every_bit(void **state) {
    (void)state;
    const uint32_t sizes[][2] = {{1, 1}, {301, 467}, {3, 2100}, {5000, 2}};
    const struct {
        const char *path;
        uint32_t channels;
        wt_pixel_type type;
    } cases[] = {{"a.png", 4, WT_PIXEL_U8},  {"b.PNG", 3, WT_PIXEL_U8},
                 {"c.pfm", 1, WT_PIXEL_F32}, {"d %s.Pfm", 3, WT_PIXEL_F32},
                 {"e.exr", 1, WT_PIXEL_F32}, {"図.exr", 3, WT_PIXEL_F32},
                 {"g.EXR", 4, WT_PIXEL_F32}};
    for (size_t s = 0; s < 4; s++) {
        for (size_t i = 0; i < 7; i++) {
            wt_image image = noise(sizes[s][0], sizes[s][1], cases[i].channels, cases[i].type);
            assert_ok(wt_image_save(cases[i].path, &image, &test_error));
            assert_reads_back(cases[i].path, &image);
            wt_image_release(&image);
        }
    }
    assert_int_equal(scratch_count(), 7);
}

static void png_strips_form_one_checked_stream(void **state) {
    (void)state;
    wt_image image = noise(400, 500, 3, WT_PIXEL_U8);
    assert_ok(wt_image_save("a.png", &image, &test_error));
    png_image png = {.version = PNG_IMAGE_VERSION};
    assert_true(png_image_begin_read_from_file(&png, "a.png"));
    assert_int_equal(png.format, PNG_FORMAT_RGB);
    assert_true(png_image_finish_read(&png, NULL, image.pixels, 0, NULL));
    assert_int_equal(png.warning_or_error, 0);
    wt_image_release(&image);
}

static void pfm_rows_run_from_the_bottom(void **state) {
    (void)state;
    assert_ok(
        wt_image_save("a.pfm", &(wt_image){1, 2, 1, WT_PIXEL_F32, (float[]){1, 2}}, &test_error));
    size_t size;
    char *bytes = scratch_read("a.pfm", &size);
    assert_int_equal(size, 20);
    assert_memory_equal(bytes, "Pf\n1 2\n-1.0\n\0\0\0\x40\0\0\x80\x3F", 20);
    free(bytes);
}

// The second size has more strips than there are restart markers.
static void jpeg_is_close(void **state) {
    (void)state;
    const uint32_t sizes[][2] = {{400, 300}, {4099, 651}};
    for (size_t s = 0; s < 2; s++) {
        wt_image image = noise(sizes[s][0], sizes[s][1], 4, WT_PIXEL_U8), back;
        assert_ok(wt_image_save("a.JPEG", &image, &test_error));
        assert_ok(wt_image_load("a.JPEG", &back, &test_error));
        assert_int_equal(back.height, image.height);
        double sum = 0;
        for (size_t i = 0; i < wt_image_bytes(&image); i++)
            if (i % 4 < 3) sum += abs(((uint8_t *)image.pixels)[i] - ((uint8_t *)back.pixels)[i]);
        assert_near(sum / (image.width * image.height * 3), 0, 3);
        wt_image_release(&image);
        wt_image_release(&back);
    }
}

static void exr_layers_are_named(void **state) {
    (void)state;
    wt_image color = noise(33, 40, 3, WT_PIXEL_F32), depth = noise(33, 40, 1, WT_PIXEL_F32);
    wt_image_layer layers[] = {{.image = &color, .name = "normal", .channels = "XYZ"},
                               {.image = &color, .name = NULL, .channels = NULL},
                               {.image = &depth, .name = "depth", .channels = "Z"},
                               {.image = &depth, .name = "depth", .channels = "Z"}};
    assert_ok(wt_image_save_all(
        &(wt_image_output){.path = "a.exr", .layers = layers, .layer_count = 3}, 1, &test_error));
    assert_reads_back("a.exr", &color);
    exr_context_t file;
    const exr_attr_chlist_t *list;
    assert_int_equal(exr_start_read(&file, "a.exr", NULL), EXR_ERR_SUCCESS);
    assert_int_equal(exr_get_channels(file, 0, &list), EXR_ERR_SUCCESS);
    const char *names[] = {"B", "G", "R", "depth.Z", "normal.X", "normal.Y", "normal.Z"};
    assert_int_equal(list->num_channels, 7);
    for (int i = 0; i < 7; i++) {
        assert_string_equal(list->entries[i].name.str, names[i]);
        assert_int_equal(list->entries[i].pixel_type, EXR_PIXEL_FLOAT);
    }
    exr_finish(&file);

    wt_image_layer named = {.image = &color, .name = "View.Combined", .channels = NULL};
    assert_ok(wt_image_save_all(
        &(wt_image_output){.path = "a.exr", .layers = &named, .layer_count = 1}, 1, &test_error));
    assert_reads_back("a.exr", &color);
    assert_fails(
        wt_image_save_all(&(wt_image_output){.path = "a.exr", .layers = layers, .layer_count = 4},
                          1, &test_error),
        WT_ERROR_INVALID_ARGUMENT, "a.exr: two channels are named \"depth.Z\"");
    assert_fails(
        wt_image_save_all(&(wt_image_output){.path = "a.pfm", .layers = layers, .layer_count = 2},
                          1, &test_error),
        WT_ERROR_INVALID_ARGUMENT, "cannot hold 2 layers");
    assert_fails(wt_image_save("a.png", &color, &test_error), WT_ERROR_INVALID_ARGUMENT, "bytes");
    wt_image_release(&color);
    wt_image_release(&depth);
}

static void outputs_are_checked_without_a_trace(void **state) {
    (void)state;
    assert_ok(wt_image_check_output("a.png", &test_error));
    assert_ok(wt_file_check_output("a.json", &test_error));
    assert_int_equal(scratch_count(), 0);
    assert_fails(wt_image_check_output("a.tiff", &test_error), WT_ERROR_INVALID_ARGUMENT, ".png");
    assert_fails(wt_image_check_output("no/a.png", &test_error), WT_ERROR_IO,
                 "no/a.png: cannot write: its folder does not exist");
    assert_int_equal(mkdir("b.png", 0777), 0);
    assert_fails(wt_image_check_output("b.png", &test_error), WT_ERROR_IO, "a folder");
    assert_int_equal(mkfifo("c.png", 0666), 0);
    assert_fails(wt_image_check_output("c.png", &test_error), WT_ERROR_IO, "not a regular file");
    assert_int_equal(symlink("d.png", "d.png"), 0);
    assert_fails(wt_image_check_output("d.png", &test_error), WT_ERROR_IO, "symbolic links");
}

static void one_failure_replaces_no_file(void **state) {
    (void)state;
    wt_image image = noise(4, 4, 3, WT_PIXEL_F32);
    wt_image_layer layer = {.image = &image};
    scratch_write_text("a.pfm", "old");
    wt_image_output outputs[] = {{.path = "a.pfm", .layers = &layer, .layer_count = 1},
                                 {.path = "b.exr", .layers = &layer, .layer_count = 1},
                                 {.path = "no/c.pfm", .layers = &layer, .layer_count = 1}};
    assert_fails(wt_image_save_all(outputs, 3, &test_error), WT_ERROR_IO, "no/c.pfm");
    assert_holds("a.pfm", "old");
    assert_int_equal(scratch_count(), 1);
    assert_ok(wt_image_save_all(outputs, 2, &test_error));
    assert_reads_back("a.pfm", &image);
    assert_reads_back("b.exr", &image);
    wt_image_release(&image);
}

static void a_full_disk_leaves_the_old_file(void **state) {
    (void)state;
    const char *paths[] = {"a.png", "a.jpg", "a.pfm", "a.exr"};
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    signal(SIGXFSZ, SIG_IGN);
    for (size_t i = 0; i < 4; i++) {
        wt_image image = noise(64, 64, 3, i < 2 ? WT_PIXEL_U8 : WT_PIXEL_F32);
        scratch_write_text(paths[i], "old");
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, usual.rlim_max});
        wt_status status = wt_image_save(paths[i], &image, &test_error);
        setrlimit(RLIMIT_FSIZE, &usual);
        assert_fails(status, WT_ERROR_IO, "cannot write: File too large");
        assert_holds(paths[i], "old");
        assert_int_equal(scratch_count(), i + 1);
        wt_image_release(&image);
    }
}

static void links_and_permissions_survive(void **state) {
    (void)state;
    scratch_write_text("real/a.json", "old");
    assert_int_equal(chmod("real/a.json", 0640), 0);
    assert_int_equal(symlink("real/a.json", "a.json"), 0);
    assert_int_equal(symlink("new.json", "real/dangling.json"), 0);
    mode_t usual = umask(002);
    assert_ok(wt_file_save("a.json", "one", 3, &test_error));
    assert_ok(wt_file_save("real/dangling.json", "two", 3, &test_error));
    umask(usual);
    assert_holds("real/a.json", "one");
    assert_holds("real/new.json", "two");
    struct stat status;
    assert_true(stat("real/a.json", &status) == 0 && (status.st_mode & 0777) == 0640);
    assert_true(stat("real/new.json", &status) == 0 && (status.st_mode & 0777) == 0664);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(lossless_formats_keep_every_bit),
        scratch_test(png_strips_form_one_checked_stream),
        scratch_test(pfm_rows_run_from_the_bottom),
        scratch_test(jpeg_is_close),
        scratch_test(exr_layers_are_named),
        scratch_test(outputs_are_checked_without_a_trace),
        scratch_test(one_failure_replaces_no_file),
        scratch_test(a_full_disk_leaves_the_old_file),
        scratch_test(links_and_permissions_survive),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

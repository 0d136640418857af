// Tone maps, exposure and metering, on films filled by hand.
#include "base/memory.h"
#include "base/vector.h"
#include "render/renderer.h"
#include "support/gpu.h"
#include "wavetrace/display.h"

enum { WIDTH = 131, HEIGHT = 67, PIXELS = WIDTH * HEIGHT }; // no multiple of a workgroup

static wt_renderer renderer;
static wt_vec4 *film;
static wt_image picture;

static int set_up(void **state) {
    (void)state;
    renderer.device = test_device();
    renderer.settings.width = WIDTH;
    renderer.settings.height = HEIGHT;
    renderer.film = test_buffer(NULL, PIXELS * sizeof *film);
    film = renderer.film.mapped;
    return wt_commands_create(renderer.device, &renderer.commands, &test_error);
}

static int tear_down(void **state) {
    (void)state;
    wt_commands_destroy(renderer.commands);
    wt_buffer_release(&renderer.film);
    wt_image_release(&picture);
    return 0;
}

static wt_vec4 grey(double value) {
    return (wt_vec4){(float)value, (float)value, (float)value, NAN};
}

static const uint8_t *display(wt_tonemap tonemap, float exposure) {
    wt_image_release(&picture);
    assert_ok(wt_renderer_display(&renderer, tonemap, exposure, &picture, &test_error));
    assert_true(picture.width == WIDTH && picture.height == HEIGHT && picture.channels == 4);
    return picture.pixels;
}

static double code_of(double linear) {
    return 255 * (linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055);
}

static void with_no_tone_map_every_code_comes_back(void **state) {
    (void)state;
    for (int i = 0; i < PIXELS; i++)
        film[i] = (wt_vec4){wt_srgb_to_linear((float)(i % 256) / 255) / 8, -1, INFINITY, NAN};
    const uint8_t *codes = display(WT_TONEMAP_NONE, 3);
    for (int i = 0; i < PIXELS; i++)
        assert_memory_equal(codes + 4 * i, ((uint8_t[]){i % 256, 0, 255, 255}), 4);
}

static void neutral_shows_a_base_colour_under_white_light(void **state) {
    (void)state;
    uint64_t seed = 5;
    for (int i = 0; i < PIXELS; i++)
        for (int c = 0; c < 3; c++)
            ((float *)&film[i])[c] = (float)(0.08 + 0.72 * test_random(&seed));
    film[0] = grey(0.04);
    film[1] = (wt_vec4){1, 0, 0, 0};
    const uint8_t *codes = display(WT_TONEMAP_NEUTRAL, 0);
    for (int i = 2; i < PIXELS; i++)
        for (int c = 0; c < 3; c++)
            assert_near(codes[4 * i + c], code_of(((float *)&film[i])[c] - 0.04), 0.6);
    assert_near(codes[0], code_of(0.01), 0.6);
    assert_near(codes[4], code_of(0.88), 0.6);
    assert_near(codes[5], code_of(0.88 * (1 - 1 / 1.018)), 0.6);
}

static void grey_stays_grey_and_rises_from_black_to_white(void **state) {
    (void)state;
    const double middle[] = {[WT_TONEMAP_NEUTRAL] = 0.14,
                             [WT_TONEMAP_ACES] = 0.1056,
                             [WT_TONEMAP_AGX] = pow(0.5, 2.2),
                             [WT_TONEMAP_NONE] = 0.18};
    for (int i = 0; i < PIXELS; i++) film[i] = grey(0.18 * exp2((i - 4000) / 200.0));
    film[0] = grey(0);
    film[PIXELS - 1] = grey(3e38);
    for (wt_tonemap tonemap = 0; tonemap < WT_COUNT(middle); tonemap++) {
        const uint8_t *codes = display(tonemap, 0);
        assert_int_equal(codes[0], 0);
        assert_near(codes[4 * 4000], code_of(middle[tonemap]), 0.6);
        assert_int_equal(codes[4 * (PIXELS - 1)], 255);
        for (int i = 1; i < PIXELS; i++) {
            assert_near(codes[4 * i] - codes[4 * i - 4], 0.5, 0.5);
            assert_near(codes[4 * i + 2], codes[4 * i], 1);
        }
    }
}

static float meter(void) {
    float exposure;
    assert_ok(wt_renderer_meter(&renderer, &exposure, &test_error));
    return exposure;
}

static void the_meter_exposes_the_subject(void **state) {
    (void)state;
    for (int i = 0; i < PIXELS; i++) film[i] = grey(0);
    assert_near(meter(), 0, 0);
    for (int i = 0; i < PIXELS; i++) film[i] = grey(0.18 * 1024);
    assert_near(meter(), -10, 1e-3);
    // Neither a lamp in view nor a dark background moves it.
    for (int i = 0; i < PIXELS; i++) {
        int row = i / WIDTH;
        if (row < 2) film[i] = grey(1e9);
        if (row > 30) film[i] = grey(row > 50 ? 0 : 1e-3);
    }
    assert_near(meter(), -10, 0.05);
}

static void wrong_arguments_are_refused(void **state) {
    (void)state;
    wt_image image;
    assert_fails(wt_renderer_display(&renderer, WT_TONEMAP_NONE, NAN, &image, &test_error),
                 WT_ERROR_INVALID_ARGUMENT, "exposure");
    assert_fails(wt_renderer_display(&renderer, (wt_tonemap)9, 0, &image, &test_error),
                 WT_ERROR_INVALID_ARGUMENT, "tone map");
    static wt_renderer fresh;
    assert_fails(wt_renderer_display(&fresh, WT_TONEMAP_NONE, 0, &image, &test_error),
                 WT_ERROR_INVALID_ARGUMENT, "commit");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_no_tone_map_every_code_comes_back),
        cmocka_unit_test(neutral_shows_a_base_colour_under_white_light),
        cmocka_unit_test(grey_stays_grey_and_rises_from_black_to_white),
        cmocka_unit_test(the_meter_exposes_the_subject),
        cmocka_unit_test(wrong_arguments_are_refused),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}

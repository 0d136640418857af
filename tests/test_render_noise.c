// The variance output, and adaptive sampling.
#include "support/scenery.h"

static wt_image read_output(wt_renderer *renderer, wt_aov aov) {
    wt_image image;
    assert_ok(wt_renderer_read(renderer, aov, &image, &test_error));
    return image;
}

// A veil, seen square on, that fills the picture from column `left` on. Each camera ray finds its
// `radiance` with probability `chance`, with no stratification, and otherwise black.
static void add_veil(test_stage *stage, uint32_t left, float radiance, float chance) {
    wt_material_desc veil = scenery_emitter(radiance);
    veil.alpha_mode = WT_ALPHA_BLEND;
    veil.base_color[3] = chance;
    stage->camera.projection = WT_PROJECTION_ORTHOGRAPHIC;
    stage->camera.half_height = 0.5f * (float)stage->settings.height; // a pixel is a metre
    stage->settings.bounces = 0;
    test_add(stage, test_square(stage), veil,
             scenery_at(left - 0.5 * stage->settings.width + 1024, 0, 0, 1024));
}

static void the_variance_is_that_of_the_mean_however_samples_are_batched(void **state) {
    (void)state;
    test_stage stage = test_stage_begin(40);
    add_veil(&stage, 8, 3, 0.25f);
    wt_image plain = test_render(&stage, 32), variance;
    wt_renderer *renderer = scenery_commit(&stage);
    assert_fails(wt_renderer_read(renderer, WT_AOV_VARIANCE, &variance, &test_error),
                 WT_ERROR_INVALID_ARGUMENT, "not asked for");
    wt_renderer_destroy(renderer);

    stage.settings.variance = true;
    renderer = scenery_commit(&stage);
    assert_true(scenery_identical(&plain, scenery_continue(renderer, 32)));
    variance = read_output(renderer, WT_AOV_VARIANCE);
    for (uint32_t y = 0; y < 40; y++)
        for (uint32_t x = 0; x < 40; x++) {
            double mean = test_pixel(&plain, x, y)[1];
            assert_near(test_pixel(&variance, x, y)[1], mean * (3 - mean) / 31, 1e-6);
        }
    assert_within(test_mean(&variance, -1), 0.8 * 9 * 0.25 * 0.75 / 32, 0.03);

    assert_ok(
        wt_renderer_commit(renderer, stage.scene, &stage.camera, &stage.settings, &test_error));
    assert_ok(wt_renderer_render(renderer, 1, (wt_progress){0}, &test_error));
    assert_true(scenery_range(read_output(renderer, WT_AOV_VARIANCE)).y == 0);
    assert_ok(wt_renderer_render(renderer, 31, (wt_progress){0}, &test_error));
    assert_true(scenery_identical(&variance, read_output(renderer, WT_AOV_VARIANCE)));
    wt_renderer_destroy(renderer);
    wt_image_release(&variance);
    wt_image_release(&plain);
    test_stage_end(&stage);
}

static bool stop_at_once(void *user, double fraction) {
    (void)user, (void)fraction;
    return false;
}

// Each pixel must hold just what an even render has after that pixel's number of samples.
static void check_against_even_renders(test_stage *stage, const wt_image *picture,
                                       const wt_image *counts) {
    stage->settings.noise_threshold = 0;
    wt_renderer *renderer = scenery_commit(stage);
    uint32_t checked = 0;
    for (uint32_t done = 0, n = 16; checked < counts->width * counts->height; done = n, n *= 2) {
        assert_true(n <= 1024);
        wt_image even = scenery_continue(renderer, n - done);
        for (uint32_t y = 0; y < counts->height; y++)
            for (uint32_t x = 0; x < counts->width; x++) {
                if (*test_pixel(counts, x, y) != (float)n) continue;
                assert_true(*test_pixel(picture, x, y) == *test_pixel(&even, x, y));
                checked++;
            }
        wt_image_release(&even);
    }
    wt_renderer_destroy(renderer);
}

static void quiet_blocks_stop_and_the_rest_reach_the_threshold(void **state) {
    (void)state;
    test_stage stage = test_stage_begin(20);
    stage.settings.width = 90; // the last blocks overhang
    add_veil(&stage, 48, 1, 0.5f);
    stage.settings.noise_threshold = 0.075f;
    wt_renderer *renderer = scenery_commit(&stage);
    wt_image picture = scenery_continue(renderer, 100000);
    wt_image counts = read_output(renderer, WT_AOV_SAMPLES);
    wt_render_stats stats = wt_renderer_stats(renderer);
    wt_renderer_destroy(renderer);
    assert_true(stats.converged);
    assert_near(stats.mean_samples, test_mean(&counts, 0), 1e-9);
    assert_near((double)stats.rays, stats.mean_samples * 90 * 20, 0.5);
    // A sample's relative deviation is 1, which asks for 1 / 0.075^2 = 178 samples.
    assert_true(*test_pixel(&counts, 0, 0) == 16 && *test_pixel(&counts, 70, 10) == 256);
    assert_true(*test_pixel(&counts, 47, 10) > 16); // black, but beside noise
    double squared = 0;
    for (uint32_t y = 0; y < 20; y++)
        for (uint32_t x = 48; x < 90; x++) squared += pow(*test_pixel(&picture, x, y) / 0.5 - 1, 2);
    assert_true(sqrt(squared / (42 * 20)) < 0.075);
    assert_within(stats.noise, sqrt(squared / (90 * 20)), 0.15);

    // Neither the schedule, nor the batches, nor interruptions change a decision.
    stage.settings.schedule = WT_SCHEDULE_WAVEFRONT;
    stage.settings.pool_size = 5 * 128;
    renderer = scenery_commit(&stage);
    while (!wt_renderer_stats(renderer).converged)
        assert_fails(
            wt_renderer_render(renderer, 50, (wt_progress){stop_at_once, NULL}, &test_error),
            WT_ERROR_CANCELLED, "cancelled");
    assert_true(scenery_identical(&picture, read_output(renderer, WT_AOV_COLOR)));
    wt_image depth = read_output(renderer, WT_AOV_DEPTH);
    assert_near(*test_pixel(&depth, 89, 19), 5, 1e-4);
    wt_renderer_destroy(renderer);

    stage.settings.schedule = WT_SCHEDULE_AUTO;
    stage.settings.pool_size = 0;
    check_against_even_renders(&stage, &picture, &counts);
    wt_image_release(&depth);
    wt_image_release(&counts);
    wt_image_release(&picture);
    test_stage_end(&stage);
}

// One path in 1,000 finds light, so after 16 samples one block in eight has seen none. Stopping
// those would darken the picture by 13 %.
static void rare_light_is_not_lost_at_any_exposure(void **state) {
    (void)state;
    for (int stops = -20; stops <= 20; stops += 40) {
        test_stage stage = test_stage_begin(64);
        add_veil(&stage, 0, ldexpf(1000, stops), 0.001f);
        stage.settings.noise_threshold = 0.1f;
        double mean = test_render_mean(&stage, 256);
        stage.settings.noise_threshold = 0;
        assert_within(mean, test_render_mean(&stage, 256), 0.03);
        test_stage_end(&stage);
    }
}

static void the_least_and_the_most_samples_hold(void **state) {
    (void)state;
    test_stage stage = test_stage_begin(8);
    stage.settings.width = 64;
    add_veil(&stage, 48, 1, 0.5f);
    stage.settings.noise_threshold = 0.01f;
    stage.settings.min_samples = 20;
    wt_renderer *renderer = scenery_commit(&stage);
    assert_ok(wt_renderer_render(renderer, 100, (wt_progress){0}, &test_error));
    wt_vec2 range = scenery_range(read_output(renderer, WT_AOV_SAMPLES));
    assert_true(range.x == 32 && range.y == 100 && !wt_renderer_stats(renderer).converged);
    stage.settings.noise_threshold = NAN;
    assert_fails(
        wt_renderer_commit(renderer, stage.scene, &stage.camera, &stage.settings, &test_error),
        WT_ERROR_INVALID_ARGUMENT, "noise threshold");
    wt_renderer_destroy(renderer);
    test_check_validation();
    test_stage_end(&stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_variance_is_that_of_the_mean_however_samples_are_batched),
        cmocka_unit_test(quiet_blocks_stop_and_the_rest_reach_the_threshold),
        cmocka_unit_test(rare_light_is_not_lost_at_any_exposure),
        cmocka_unit_test(the_least_and_the_most_samples_hold),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

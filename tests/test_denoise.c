// The denoiser's guides, and what the denoiser does to a picture.
#include "support/scenery.h"
#include "support/scratch.h"
#include "wavetrace/denoise.h"
#include "wavetrace/image_file.h"

// Orthographic, with a metre to the pixel.
static test_stage flat_stage(uint32_t width, uint32_t height) {
    test_stage stage = test_stage_begin(height);
    stage.settings.width = width;
    stage.settings.guides = true;
    test_look(&stage, XYZ(0, 0, 100), XYZ(0, 0, 0), 40);
    stage.camera.projection = WT_PROJECTION_ORTHOGRAPHIC;
    stage.camera.half_height = 0.5f * (float)height;
    return stage;
}

// The mean of one channel over the middle of the `cell`th 8 columns.
static double cell_mean(const wt_image *image, uint32_t cell, uint32_t channel) {
    double sum = 0;
    for (uint32_t i = 0; i < 16; i++)
        sum += test_pixel(image, 8 * cell + 2 + i % 4, 2 + i / 4)[channel];
    return sum / 16;
}

static void guides_look_through_glass_and_into_mirrors(void **state) {
    test_stage stage = flat_stage(48, 8), *s = &stage;
    stage.settings.traversal = scenery_traversal(state);
    stage.settings.pool_size = 256;
    wt_material_desc gold = scenery_mirror(), brushed = scenery_mirror();
    gold.base_color[2] = brushed.base_color[2] = 0.5f;
    brushed.roughness = 0.5f;
    wt_mesh_id square = test_square(s);
    test_add(s, square, test_lambert(0.6f), scenery_at(0, 0, -10, 30));
    test_add(s, square, test_lambert(0.4f), scenery_turn(scenery_at(0, 50, 0, 30), 0, 90));
    test_add(s, test_cube(s), test_glass(1.5f), scenery_at(-12, 0, 0, 3));
    test_add(s, square, scenery_window(1.5f), scenery_at(-4, 0, 0, 3));
    test_add(s, square, gold, scenery_turn(scenery_at(4, 0, 0, 3.5), 0, -45));
    test_add(s, square, brushed, scenery_turn(scenery_at(12, 0, 0, 3.5), 0, -45));
    test_add(s, square, scenery_emitter(3), scenery_at(20, 0, 0, 3.5));
    wt_renderer *renderer = scenery_commit(s);
    wt_guides g;
    assert_ok(wt_renderer_read_guides(renderer, &g, &test_error));

    assert_near(cell_mean(&g.albedo, 0, 0), 0.6, 1e-5);
    assert_near(cell_mean(&g.normal, 0, 2), 1, 1e-5);
    assert_near(cell_mean(&g.albedo, 1, 0), 0.6 * 0.96 / 1.04, 0.02); // the slab's transmittance
    assert_near(cell_mean(&g.albedo, 2, 0), 0.6 * 0.96, 0.02);
    assert_near(cell_mean(&g.albedo, 3, 0), 0.4, 0.005); // the ceiling, in the mirror's colour
    assert_near(cell_mean(&g.albedo, 3, 2), 0.2, 0.005);
    assert_near(cell_mean(&g.normal, 3, 1), -1, 1e-5);
    assert_near(cell_mean(&g.albedo, 4, 2), 0.5, 0.05); // rough metal shows itself
    assert_near(cell_mean(&g.normal, 4, 1), sqrt(0.5), 1e-5);
    assert_near(cell_mean(&g.emission, 5, 0), 3, 1e-5);
    assert_near(*test_pixel(&g.emission, 40, 4), 1.5, 1e-5); // half covered
    assert_near(cell_mean(&g.emission, 0, 0), 0, 0);
    wt_guides_release(&g);
    wt_renderer_destroy(renderer);
    test_check_validation();
    test_stage_end(s);
}

// A wall of fine checks, unevenly lit by a lamp that is out of view.
static test_stage noisy_wall(uint32_t width, float lamp) {
    test_stage stage = flat_stage(width, 32), *s = &stage;
    wt_mesh_id square = test_square(s);
    test_add(s, square, test_lambert(0.6f), scenery_at(0, 0, 0, 400));
    for (int i = 0; i < 4; i++)
        test_add(s, square, test_lambert(0.3f),
                 test_place(XYZ(0, 6 * i - 9.5, 0.01), XYZ(400, 0.5, 1)));
    test_add(s, square, scenery_emitter(lamp), test_place(XYZ(0, 60, 40), XYZ(400, 20, 1)));
    stage.settings.bounces = 1;
    return stage;
}

static wt_status slide(void *user, double fraction, wt_camera_desc *camera, wt_error *error) {
    (void)error;
    *camera = ((const test_stage *)user)->camera;
    camera->transform.m[1][3] += 6 * fraction;
    return WT_OK;
}

static void guides_are_blurred_by_motion_as_the_picture_is(void **state) {
    (void)state;
    test_stage stage = noisy_wall(16, 1);
    wt_renderer *renderer = scenery_commit(&stage);
    assert_ok(wt_renderer_expose(renderer, stage.scene, (wt_shutter){slide, &stage}, 32,
                                 (wt_progress){0}, &test_error));
    wt_image albedo;
    assert_ok(wt_renderer_read(renderer, WT_AOV_GUIDE_ALBEDO, &albedo, &test_error));
    for (uint32_t y = 16; y < 24; y++) assert_near(*test_pixel(&albedo, 8, y), 0.55, 0.03);
    wt_image_release(&albedo);
    wt_renderer_destroy(renderer);
    test_stage_end(&stage);
}

static void require_denoiser(void) {
#ifndef WT_HAS_OIDN
    assert_fails(wt_denoise_check(&test_error), WT_ERROR_UNSUPPORTED, "denoising is unavailable");
    skip();
#endif
}

static wt_image render_with_guides(const test_stage *stage, uint32_t samples, wt_guides *guides) {
    wt_renderer *renderer = scenery_commit(stage);
    wt_image picture = scenery_continue(renderer, samples);
    assert_ok(wt_renderer_read_guides(renderer, guides, &test_error));
    wt_renderer_destroy(renderer);
    return picture;
}

static wt_image render_denoised(const test_stage *stage, uint32_t samples) {
    wt_guides guides;
    wt_image picture = render_with_guides(stage, samples, &guides);
    assert_ok(wt_denoise(&picture, &guides, (wt_progress){0}, &test_error));
    wt_guides_release(&guides);
    return picture;
}

// Releases `picture`.
static double relative_error(const wt_image *truth, wt_image picture, double scale) {
    double sum = 0;
    const float *a = truth->pixels, *b = picture.pixels;
    size_t count = wt_image_bytes(truth) / sizeof *a;
    for (size_t i = 0; i < count; i++) sum += pow(b[i] / scale / a[i] - 1, 2);
    wt_image_release(&picture);
    return sqrt(sum / (double)count);
}

static void noise_goes_and_detail_stays_in_any_units(void **state) {
    (void)state;
    require_denoiser();
    test_stage stage = noisy_wall(48, 1);
    wt_image truth = test_render(&stage, 256);
    double noisy = relative_error(&truth, test_render(&stage, 4), 1);
    test_stage_end(&stage);
    for (int stops = -20; stops <= 20; stops += 20) {
        stage = noisy_wall(48, ldexpf(1, stops));
        assert_true(relative_error(&truth, render_denoised(&stage, 4), ldexp(1, stops)) <
                    noisy / 2);
        test_stage_end(&stage);
    }
    wt_image_release(&truth);
}

static void one_dazzling_pixel_stays_where_it_is(void **state) {
    (void)state;
    require_denoiser();
    test_stage stage = noisy_wall(192, 4);
    stage.settings.light_tree = WT_SWITCH_OFF;
    stage.settings.estimator = WT_ESTIMATOR_BSDF; // so that another lamp changes no other sample
    wt_image plain = render_denoised(&stage, 8);
    wt_material_desc lamp = scenery_emitter(1e6f);
    lamp.double_sided = false;
    test_add(&stage, test_square(&stage), lamp, scenery_at(-87.5, -0.5, 0.02, 0.5));
    wt_image picture = render_denoised(&stage, 8);
    assert_within(*test_pixel(&picture, 8, 16), 1e6, 1e-5);
    double near = 0, far = 0;
    for (uint32_t y = 0; y < 32; y++)
        for (uint32_t x = 0; x < 192; x++) {
            double change = fabsf(*test_pixel(&picture, x, y) / *test_pixel(&plain, x, y) - 1);
            if (x >= 128) far = fmax(far, change);
            if (x != 8 || y != 16) near = fmax(near, change);
        }
    assert_true(near < 0.2 && far < 0.001);

    wt_image_layer layer = {.image = &picture, .half = true};
    wt_image_output file = {.path = "a.exr", .layers = &layer, .layer_count = 1};
    assert_ok(wt_image_save_all(&file, 1, &test_error));
    wt_image saved;
    assert_ok(wt_image_load("a.exr", &saved, &test_error));
    assert_true(isfinite(test_mean(&saved, -1)));
    assert_true(scenery_range(saved).y == 65504);
    wt_image_release(&picture);
    wt_image_release(&plain);
    test_stage_end(&stage);
}

static bool refuse(void *user, double fraction) {
    (void)user, (void)fraction;
    return false;
}

static void a_failure_leaves_the_picture_and_the_denoiser_as_they_were(void **state) {
    (void)state;
    require_denoiser();
    test_stage stage = noisy_wall(1, 1);
    wt_guides guides;
    wt_image picture = render_with_guides(&stage, 4, &guides);
    assert_fails(wt_denoise(&picture, &guides, (wt_progress){refuse, NULL}, &test_error),
                 WT_ERROR_CANCELLED, "cancelled");
    assert_fails(wt_denoise(&picture, &(wt_guides){0}, (wt_progress){0}, &test_error),
                 WT_ERROR_INVALID_ARGUMENT, "same size");
    assert_true(scenery_identical(&picture, test_render(&stage, 4)));
    assert_ok(wt_denoise(&picture, &guides, (wt_progress){0}, &test_error));
    assert_true(scenery_identical(&picture, render_denoised(&stage, 4)));
    wt_guides_release(&guides);
    wt_image_release(&picture);
    test_stage_end(&stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scenery_test_on(guides_look_through_glass_and_into_mirrors, " (compute)", 0),
        scenery_test_on(guides_look_through_glass_and_into_mirrors, " (pipeline)", 2),
        cmocka_unit_test(guides_are_blurred_by_motion_as_the_picture_is),
        cmocka_unit_test(noise_goes_and_detail_stays_in_any_units),
        scratch_test(one_dazzling_pixel_stays_where_it_is),
        cmocka_unit_test(a_failure_leaves_the_picture_and_the_denoiser_as_they_were),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Rendering with the neural radiance cache: what it learns, how it follows edits, and its repair.
#include "render/renderer.h"
#include "support/scenery.h"

enum { SIZE = 24, PIXELS = SIZE * SIZE };

// Few paths, and the arithmetic that a CPU does sooner.
static void use_cache(test_stage *stage) {
    stage->settings.nrc = true;
    stage->settings.nrc_plain = wt_device_get_info(test_device())->type == WT_DEVICE_CPU;
    stage->settings.nrc_paths = 256;
    stage->settings.nrc_warm_up = 48;
    stage->settings.traversal = WT_TRAVERSAL_COMPUTE;
    stage->settings.schedule = WT_SCHEDULE_MEGAKERNEL;
}

// The inside of a glowing box of albedo 0.8, whose radiance is 5 times its emission.
static test_stage furnace(double size, float emission) {
    test_stage stage = test_stage_begin(SIZE);
    wt_material_desc wall = test_lambert(0.8f);
    wall.emission[0] = wall.emission[1] = wall.emission[2] = emission;
    test_add(&stage, test_cube(&stage), wall, scenery_at(0, 0, 0, size));
    test_look(&stage, XYZ(0.1 * size, 0.2 * size, 0.5 * size), XYZ(0, 0, 0), 70);
    use_cache(&stage);
    return stage;
}

static wt_light_desc lamp_at(double x, float intensity) {
    return scenery_light(WT_LIGHT_POINT, intensity, XYZ(x, 0.3, 0));
}

// A pale room with a red block, and a lamp to its left.
static test_stage room(wt_light_id *lamp) {
    test_stage stage = test_stage_begin(SIZE);
    wt_material_desc red = test_lambert(0.2f);
    red.base_color[0] = 0.8f;
    test_add(&stage, test_cube(&stage), test_lambert(0.75f), scenery_at(0, 0, 0, 1));
    test_add(&stage, test_cube(&stage), red, test_place(XYZ(0, -0.2, -0.3), XYZ(0.1, 0.8, 0.7)));
    *lamp = scenery_add_light(&stage, lamp_at(-0.5, 1));
    test_look(&stage, XYZ(0, 0, 0.95), XYZ(0, 0, 0), 80);
    use_cache(&stage);
    return stage;
}

static wt_image traced(test_stage stage, uint32_t samples) {
    stage.settings.nrc = false;
    stage.settings.debug_view = WT_DEBUG_NONE;
    stage.settings.seed += samples;
    return test_render(&stage, samples);
}

// The root of the mean squared relative error. Releases `image`.
static double error_of(const wt_image *truth, wt_image image) {
    const float *t = truth->pixels, *x = image.pixels;
    double sum = 0, dark = 0.1 * test_mean(truth, -1);
    for (int i = 0; i < 3 * PIXELS; i++) sum += pow((x[i] - t[i]) / (t[i] + dark), 2);
    wt_image_release(&image);
    return sqrt(sum / (3 * PIXELS));
}

static double mean_of(wt_image image) {
    double mean = test_mean(&image, -1);
    wt_image_release(&image);
    return mean;
}

// Renders further frames, and returns the last. That one has enough samples for smooth edges.
static wt_image play(wt_renderer *renderer, const test_stage *stage, int frames) {
    for (int i = 1;; i++) {
        assert_ok(wt_renderer_next_frame(renderer, stage->scene, &stage->camera, &stage->settings,
                                         &test_error));
        if (i == frames) return scenery_continue(renderer, 8);
        assert_ok(wt_renderer_render(renderer, 1, (wt_progress){0}, &test_error));
    }
}

static void learns_light_of_every_depth(void **state) {
    test_stage stage = furnace(1, 1);
    stage.settings.traversal = scenery_traversal(state);
    stage.settings.schedule = WT_SCHEDULE_WAVEFRONT;
    stage.settings.time_stages = true;
    assert_within(test_render_mean(&stage, 8), 5, 0.02);
    for (wt_stage s = WT_STAGE_NRC_PATHS; s <= WT_STAGE_NRC_QUERY; s++)
        assert_true(stage.stats.stage_ms[s] > 0);
    test_stage_end(&stage);
}

static void uses_cooperative_matrices_unless_told_not_to(void **state) {
    (void)state;
    if (!wt_device_get_traits(test_device()).matrix.m) skip();
    test_stage stage = furnace(1, 1);
    stage.settings.nrc_warm_up = 16;
    stage.settings.nrc_plain = false;
    double cooperative = test_render_mean(&stage, 4);
    assert_true(stage.stats.cooperative_matrices);
    stage.settings.nrc_plain = true;
    assert_within(test_render_mean(&stage, 4), cooperative, 0.01);
    assert_false(stage.stats.cooperative_matrices);
    test_stage_end(&stage);
}

static void needs_no_particular_units(void **state) {
    (void)state;
    const float scales[][2] = {{1e-4f, 1e9f}, {1e5f, 1e-9f}};
    for (size_t i = 0; i < WT_COUNT(scales); i++) {
        test_stage stage = furnace(scales[i][0], scales[i][1]);
        assert_within(test_render_mean(&stage, 8), 5 * scales[i][1], 0.02);
        test_stage_end(&stage);
    }
}

static void keeps_a_low_bounce_limit(void **state) {
    (void)state;
    test_stage stage = furnace(1, 1);
    stage.settings.nrc_warm_up = 40;
    const uint32_t limits[] = {0, 1, 2, 6};
    for (size_t i = 0; i < WT_COUNT(limits); i++) {
        uint32_t bounces = limits[i];
        stage.settings.bounces = bounces;
        assert_within(test_render_mean(&stage, 8), 5 * (1 - pow(0.8, bounces + 1)), 0.02);
    }
    test_stage_end(&stage);
}

static void ends_paths_early_with_less_noise(void **state) {
    (void)state;
    wt_light_id lamp;
    test_stage stage = room(&lamp);
    wt_image truth = traced(stage, 1024);
    wt_renderer *renderer = scenery_commit(&stage);
    assert_within(mean_of(scenery_continue(renderer, 32)), test_mean(&truth, -1), 0.03);
    double cached = error_of(&truth, play(renderer, &stage, 1));
    assert_true(cached < 0.7 * error_of(&truth, traced(stage, 8)));
    // Three rays a sample and a few more in corners. A training path has seven, and a pass one
    // round.
    assert_uint_in_range(wt_renderer_stats(renderer).rays, 2 * 8 * PIXELS,
                         8 * (4 * PIXELS + 7 * 256));
    wt_renderer_destroy(renderer);
    wt_image_release(&truth);
    test_stage_end(&stage);
}

static void no_path_ends_in_it_below_its_footprint(void **state) {
    (void)state;
    wt_light_id lamp;
    test_stage stage = room(&lamp);
    stage.settings.nrc_warm_up = 1;
    stage.settings.nrc_footprint = 1e6f;
    wt_image cached = test_render(&stage, 4);
    stage.settings.nrc = false;
    assert_true(scenery_agreement(&cached, test_render(&stage, 4), 1e-4) > 0.98);
    wt_image_release(&cached);
    test_stage_end(&stage);
}

// The debug view shows the cache alone, so these tests see nothing but what it has learnt.
static void follows_a_lamp_that_moves_and_brightens(void **state) {
    (void)state;
    wt_light_id lamp;
    test_stage stage = room(&lamp);
    stage.settings.debug_view = WT_DEBUG_CACHE;
    wt_renderer *renderer = scenery_commit(&stage);
    wt_image truth = traced(stage, 256);
    assert_near(error_of(&truth, scenery_continue(renderer, 8)), 0, 0.2);
    wt_image_release(&truth);

    wt_light_desc light = lamp_at(0.5, 1);
    assert_ok(wt_scene_set_light(stage.scene, lamp, &light, &test_error));
    truth = traced(stage, 256);
    assert_true(error_of(&truth, play(renderer, &stage, 1)) > 0.5); // it was kept
    assert_near(error_of(&truth, play(renderer, &stage, 72)), 0, 0.2);

    light.intensity = 1e4f;
    assert_ok(wt_scene_set_light(stage.scene, lamp, &light, &test_error));
    assert_within(mean_of(play(renderer, &stage, 24)), 1e4 * test_mean(&truth, -1), 0.1);
    wt_image_release(&truth);
    wt_renderer_destroy(renderer);
    test_stage_end(&stage);
}

static void a_commit_forgets_and_repeats(void **state) {
    (void)state;
    wt_light_id lamp;
    test_stage stage = room(&lamp);
    stage.settings.nrc_warm_up = 4;
    wt_renderer *renderer = scenery_commit(&stage);
    wt_image first = scenery_continue(renderer, 1);
    assert_false(scenery_identical(&first, play(renderer, &stage, 2)));
    assert_ok(
        wt_renderer_commit(renderer, stage.scene, &stage.camera, &stage.settings, &test_error));
    assert_true(scenery_identical(&first, scenery_continue(renderer, 1)));
    wt_image_release(&first);
    wt_renderer_destroy(renderer);
    test_stage_end(&stage);
}

// All ones is a NaN both as a float and as a half.
static void spoil(const wt_buffer *buffer, uint64_t bytes) {
    wt_commands *commands;
    assert_ok(wt_commands_create(test_device(), &commands, &test_error));
    assert_ok(wt_commands_begin(commands, &test_error));
    wt_commands_fill(commands, buffer, 0, bytes ? bytes : buffer->bytes, UINT32_MAX);
    assert_ok(wt_commands_run(commands, &test_error));
    wt_commands_destroy(commands);
}

static void recovers_from_nan(void **state) {
    (void)state;
    wt_light_id lamp;
    test_stage stage = room(&lamp);
    stage.settings.debug_view = WT_DEBUG_CACHE;
    stage.settings.nrc_warm_up = 8;
    wt_image truth = traced(stage, 256);
    wt_renderer *renderer = scenery_commit(&stage);
    const wt_nrc_network *n = &renderer->nrc.network;
    const wt_buffer *victims[] = {&n->trained, &n->averaged, &n->quads, &n->scales};
    mean_of(scenery_continue(renderer, 1));
    // First one weight, then everything that it knows.
    for (int all = 0; all < 2; all++) {
        for (size_t i = 0; i < (all ? WT_COUNT(victims) : 1); i++) spoil(victims[i], all ? 0 : 4);
        assert_true(scenery_range(play(renderer, &stage, 1)).x >= 0);
        assert_int_equal(wt_renderer_stats(renderer).invalid_samples, 0);
        assert_near(error_of(&truth, play(renderer, &stage, 56)), 0, 0.2);
    }
    wt_image_release(&truth);
    wt_renderer_destroy(renderer);
    test_stage_end(&stage);
}

// For one frame a narrow beam of 1e30 candela lights a spot that a few training samples find.
static void recovers_from_very_bright_samples(void **state) {
    (void)state;
    wt_light_id lamp;
    test_stage stage = room(&lamp);
    stage.settings.debug_view = WT_DEBUG_CACHE;
    wt_image truth = traced(stage, 256);
    wt_renderer *renderer = scenery_commit(&stage);
    assert_near(error_of(&truth, scenery_continue(renderer, 8)), 0, 0.2);
    const float cones[] = {0.25f, 1.5f}; // then one that nearly all of them find
    for (size_t i = 0; i < WT_COUNT(cones); i++) {
        wt_light_desc beam = scenery_light(WT_LIGHT_SPOT, 1e30f, XYZ(-0.8, 0, 0.5));
        beam.inner_cone_radians = 0.9f * cones[i];
        beam.outer_cone_radians = cones[i];
        wt_light_id id = scenery_add_light(&stage, beam);
        assert_true(scenery_range(play(renderer, &stage, 1)).x >= 0);
        wt_gpu_nrc_survey surveys[256 / WT_NRC_ROWS * WT_NRC_VOTERS];
        assert_ok(wt_buffer_download(&renderer->nrc.surveys, surveys, sizeof surveys, &test_error));
        int dazzled = 0;
        for (size_t j = 0; j < WT_COUNT(surveys); j++) dazzled += surveys[j].found > 1e20;
        assert_true(dazzled > 0);
        assert_ok(wt_scene_remove_light(stage.scene, id, &test_error));
        assert_near(error_of(&truth, play(renderer, &stage, 48)), 0, 0.2);
    }
    wt_image_release(&truth);
    wt_renderer_destroy(renderer);
    test_stage_end(&stage);
}

// Thin and solid glass, cut-outs, metal and an environment, in tiles, with the light's parts.
static void keeps_the_mean_of_a_varied_scene(void **state) {
    (void)state;
    test_stage stage = scenery_gallery(SIZE, SIZE);
    double truth = mean_of(traced(stage, 512));
    use_cache(&stage);
    stage.settings.macro_tiles = 4;
    stage.settings.aovs = 1u << WT_AOV_DIFFUSE;
    wt_renderer *renderer = scenery_commit(&stage);
    double mean = mean_of(scenery_continue(renderer, 128)), parts = 0;
    assert_within(mean, truth, 0.02);
    for (wt_aov aov = WT_AOV_DIFFUSE; aov <= WT_AOV_EMISSION; aov++) {
        wt_image part;
        assert_ok(wt_renderer_read(renderer, aov, &part, &test_error));
        parts += mean_of(part);
    }
    assert_within(parts, mean, 1e-4);
    wt_renderer_destroy(renderer);
    test_stage_end(&stage);
}

// Only photons can bring a lamp's light through the glass ball that it sits in. The cache must
// learn from them, or the room would lack all but its first bounce.
static void learns_from_photons(void **state) {
    (void)state;
    wt_light_id lamp;
    test_stage stage = room(&lamp);
    test_add(&stage, test_shape(&stage, WT_SHAPE_SPHERE), test_glass(1.5f),
             scenery_at(-0.5, 0.3, 0, 0.2));
    stage.settings.photons = 8192;
    double truth = mean_of(traced(stage, 64));
    assert_true(truth > 0.1);
    assert_within(test_render_mean(&stage, 64), truth, 0.05);
    test_stage_end(&stage);
}

static void works_under_the_temporal_denoiser(void **state) {
    (void)state;
    test_stage stage = furnace(1, 1);
    stage.settings.temporal_denoiser = true;
    wt_renderer *renderer = scenery_commit(&stage);
    wt_vec2 range = scenery_range(play(renderer, &stage, 4));
    assert_within(range.x, 5, 0.1);
    assert_within(range.y, 5, 0.1);
    wt_renderer_destroy(renderer);
    test_stage_end(&stage);
}

static void refuses_bad_settings(void **state) {
    (void)state;
    test_stage stage = furnace(1, 1);
    wt_renderer *renderer;
    assert_ok(wt_renderer_create(test_device(), &renderer, &test_error));
    wt_render_settings bad[] = {stage.settings, stage.settings, stage.settings};
    const char *const messages[] = {"footprint", "training paths", "needs --nrc"};
    bad[0].nrc_footprint = NAN;
    bad[1].nrc_paths = WT_MAX_NRC_PATHS + 1;
    bad[2].nrc = false;
    bad[2].debug_view = WT_DEBUG_CACHE;
    for (size_t i = 0; i < WT_COUNT(bad); i++)
        assert_fails(wt_renderer_commit(renderer, stage.scene, &stage.camera, &bad[i], &test_error),
                     WT_ERROR_INVALID_ARGUMENT, messages[i]);
    wt_renderer_destroy(renderer);
    test_stage_end(&stage);
}

int main(void) {
    test_optimise_kernels();
    const struct CMUnitTest tests[] = {
        scenery_test_on_each_traversal(learns_light_of_every_depth),
        cmocka_unit_test(uses_cooperative_matrices_unless_told_not_to),
        cmocka_unit_test(needs_no_particular_units),
        cmocka_unit_test(keeps_a_low_bounce_limit),
        cmocka_unit_test(ends_paths_early_with_less_noise),
        cmocka_unit_test(no_path_ends_in_it_below_its_footprint),
        cmocka_unit_test(follows_a_lamp_that_moves_and_brightens),
        cmocka_unit_test(a_commit_forgets_and_repeats),
        cmocka_unit_test(recovers_from_nan),
        cmocka_unit_test(recovers_from_very_bright_samples),
        cmocka_unit_test(keeps_the_mean_of_a_varied_scene),
        cmocka_unit_test(learns_from_photons),
        cmocka_unit_test(works_under_the_temporal_denoiser),
        cmocka_unit_test(refuses_bad_settings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

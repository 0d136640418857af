// The program's options for sequences: --preset, --warm-up and the scalers.
#include "support/program.h"
#include "wavetrace/options.h"

#define GREY                                                                                       \
    "{'pbrMetallicRoughness': {'baseColorFactor': [0.5, 0.5, 0.5, 1], 'metallicFactor': 0}}"
#define SLIDE                                                                                      \
    "'animations': [{'samplers': [{'input': 2, 'output': 3}], 'channels': [{'sampler': 0, "        \
    "'target': {'node': 0, 'path': 'translation'}}]}]"
#define VIEW "a.gltf --size 50x30 --look-from 0,0,2 --look-at 0,0,0 --fov 90 "
#define REALTIME "render " VIEW "--preset realtime "

static void set(wt_options *options, const char *name, const char *text) {
    assert_ok(wt_options_set(options, WT_COMMAND_RENDER, name, text, &test_error));
}

static void given_options_override_the_preset_in_any_order(void **state) {
    (void)state;
    const wt_options usual = wt_options_defaults(WT_COMMAND_RENDER);
    wt_render_settings preset = wt_render_defaults();
    wt_render_use_realtime_preset(&preset);
    wt_options options = usual;
    set(&options, "spp", "256"); // the default, and still given
    set(&options, "preset", "realtime");
    set(&options, "bounces", "2");
    assert_int_equal(options.samples, 256);
    assert_int_equal(options.render.bounces, 2);
    assert_int_equal(options.denoiser, WT_DENOISER_TEMPORAL);
    assert_true(options.render.ray_budget == preset.ray_budget);
    set(&options, "render-scale", "0.5");
    assert_true(options.render.ray_budget == 0);
    set(&options, "preset", "none");
    assert_int_equal(options.render.bounces, 2);
    assert_int_equal(options.denoiser, WT_DENOISER_NONE);
    assert_true(options.render.render_scale == 0.5f);
}

static void a_warm_up_stands_for_the_frames_before_the_first(void **state) {
    (void)state;
    program_write_scene("a.gltf", GREY, SLIDE);
    program_run(0, REALTIME "--frames 0:3 -o all#.pfm");
    program_run(0, REALTIME "--frames 3:3 --warm-up 3 -o warm#.pfm");
    program_run(0, REALTIME "--frames 3:3 -o cold#.pfm");
    assert_true(program_files_match("all3.pfm", "warm3.pfm"));
    assert_false(program_files_match("all3.pfm", "cold3.pfm"));
    const wt_image *picture = program_picture("warm3.pfm");
    assert_int_equal(picture->width, 50);
    assert_int_equal(picture->height, 30);
}

static void bench_times_the_finished_frame(void **state) {
    (void)state;
    program_write_scene("a.gltf", GREY, SLIDE);
    program_run(0, "bench " VIEW "--preset realtime --runs 2 --warm-up 0 --json b.json");
    const json_t *rows = json_object_get(program_json("b.json"), "results");
    assert_int_equal(json_array_size(rows), 1);
    const json_t *stages = json_object_get(json_array_get(rows, 0), "stage_ms");
    assert_true(program_number(stages, "denoise") > 0 && program_number(stages, "scale") > 0);
}

static void options_that_cannot_go_together_are_named(void **state) {
    (void)state;
    program_write_scene("a.gltf", GREY, SLIDE);
    program_run(2, REALTIME "--transparent -o a.png");
    program_said("--transparent cannot go with --denoiser temporal, which --preset realtime sets");
    program_run(2, "render " VIEW "--scaler temporal --shutter 0.1 -o a.png");
    program_said("--shutter cannot go with --scaler temporal");
    program_run(2, "render " VIEW "--render-scale 0.5 --aov alpha -o a.exr");
    program_said("--aov that averages the samples cannot go with --render-scale");
    program_run(2, REALTIME "--render-scale 0.5 --aov alpha -o a.exr");
    program_said("--aov that averages the samples cannot go with --render-scale\n");
    program_run(2, "render " VIEW "--render-scale 2 -o a.exr");
    program_run(2, "bench " VIEW "--denoiser oidn");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(given_options_override_the_preset_in_any_order),
        scratch_test(a_warm_up_stands_for_the_frames_before_the_first),
        scratch_test(bench_times_the_finished_frame),
        scratch_test(options_that_cannot_go_together_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

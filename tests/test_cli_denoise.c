// The program's options about noise: adaptive sampling, its outputs and the denoiser.
#include "support/gpu.h"
#include "support/program.h"
#include "wavetrace/job_live.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define GREY                                                                                       \
    "{'pbrMetallicRoughness': {'baseColorFactor': [0.5, 0.5, 0.5, 1], 'metallicFactor': 0}}"
#define SLIDE                                                                                      \
    "'animations': [{'samplers': [{'input': 2, 'output': 3}], 'channels': [{'sampler': 0, "        \
    "'target': {'node': 0, 'path': 'translation'}}]}]"
#define RENDER "render a.gltf --size 64x16 --look-from 0,0,2 --look-at 0,0,0 --fov 90 "

static void require_denoiser(void) {
#ifndef WT_HAS_OIDN
    skip();
#endif
}

static bool same_files(const char *a, const char *b) {
    size_t a_size, b_size;
    char *a_bytes = scratch_read(a, &a_size), *b_bytes = scratch_read(b, &b_size);
    bool same = a_size == b_size && memcmp(a_bytes, b_bytes, a_size) == 0;
    free(a_bytes);
    free(b_bytes);
    return same;
}

static void a_threshold_stops_the_render_and_says_where(void **state) {
    (void)state;
    program_write_scene("a.gltf", GREY, SLIDE);
    program_run(0, RENDER "-o a.pfm --spp 1000000 --noise-threshold 0.02 --aov samples,variance "
                          "--stats s.json --size 128x16 --min-spp 8");
    program_said("samples a pixel on average");
    const json_t *stats = program_json("s.json");
    double most = program_number(stats, "spp");
    assert_true(program_number(stats, "noise") < 0.02 && most < 100000);
    assert_true(program_number(stats, "mean_spp") < most);
    assert_near(program_pixel(program_picture("a.samples.pfm"), 63, 8, 0), most, 0);
    assert_true(program_pixel(program_picture("a.variance.pfm"), 63, 8, 0) > 0);
    program_run(0, RENDER "-o a.pfm --spp 4 --noise-threshold 0.05");
    program_said("too few");
    program_run(2, RENDER "-o a.pfm --noise-threshold -1");
}

// The spread of the pixels in the middle of the square, which is evenly lit.
static double roughness(const char *path) {
    const wt_image *picture = program_picture(path);
    double sum = 0;
    for (uint32_t y = 6; y < 10; y++)
        for (uint32_t x = 30; x < 34; x++)
            sum += fabs(program_pixel(picture, x, y, 1) - program_pixel(picture, x - 1, y, 1));
    return sum;
}

static void a_denoised_sequence_matches_its_frames_rendered_alone(void **state) {
    (void)state;
    require_denoiser();
    program_write_scene("a.gltf", GREY, SLIDE);
    program_run(0,
                RENDER "--spp 2 --denoiser oidn --aov guide-normal -o s#.png --frames 0:2 --fps 4");
    program_run(0, RENDER "--spp 2 --denoiser oidn --aov guide-normal -o one.png --time 0.25");
    assert_true(same_files("s1.png", "one.png") && !same_files("s1.png", "s2.png"));
    assert_true(same_files("s1.guide-normal.exr", "one.guide-normal.exr"));
    program_run(0, RENDER "--spp 2 -o noisy.png");
    assert_true(roughness("s0.png") < roughness("noisy.png") / 3);
    program_run(0, RENDER "--spp 2 -o noisy.pfm");
    program_run(0, RENDER "--spp 2 -o clean.exr --denoiser oidn");
    assert_true(roughness("clean.exr") < roughness("noisy.pfm") / 3);
}

static void a_picture_that_is_saved_by_hand_is_denoised_too(void **state) {
    (void)state;
    require_denoiser();
    program_write_scene("a.gltf", GREY, SLIDE);
    wt_options options = wt_options_defaults(WT_COMMAND_RENDER);
    options.output = "whole.pfm";
    options.samples = 2;
    options.render.width = options.render.height = 16;
    options.denoiser = WT_DENOISER_OIDN;
    wt_job *job;
    wt_renderer *renderer;
    assert_ok(wt_job_open("a.gltf", &options, &job, &test_error));
    assert_ok(wt_renderer_create(test_device(), &renderer, &test_error));
    assert_ok(wt_job_render(job, renderer, (wt_progress){0}, &(wt_job_result){0}, &test_error));
    assert_ok(wt_job_save(job, renderer, "saved.pfm", 0, &test_error));
    wt_renderer_destroy(renderer);
    wt_job_destroy(job);
    assert_true(same_files("saved.pfm", "whole.pfm"));
    test_check_validation();
}

static bool remove_folder(void *user, double fraction) {
    (void)fraction;
    rmdir(user);
    return true;
}

static void a_frame_that_fails_while_the_next_renders_ends_the_sequence(void **state) {
    (void)state;
    require_denoiser();
    program_write_scene("a.gltf", GREY, SLIDE);
    assert_int_equal(mkdir("gone", 0700), 0);
    wt_options options = wt_options_defaults(WT_COMMAND_RENDER);
    options.output = "gone/#.pfm";
    options.frames.count = 3;
    options.samples = 1;
    options.render.width = options.render.height = 8;
    options.denoiser = WT_DENOISER_OIDN;
    wt_job *job;
    wt_renderer *renderer;
    wt_job_result result;
    assert_ok(wt_job_open("a.gltf", &options, &job, &test_error));
    assert_ok(wt_renderer_create(test_device(), &renderer, &test_error));
    assert_fails(
        wt_job_render(job, renderer, (wt_progress){remove_folder, "gone"}, &result, &test_error),
        WT_ERROR_IO, "gone/0.pfm");
    assert_int_equal(result.frames, 0);
    wt_renderer_destroy(renderer);
    wt_job_destroy(job);
    test_check_validation();
}

static void a_transparent_background_stays_empty(void **state) {
    (void)state;
    require_denoiser();
    program_write_scene("a.gltf", GREY, SLIDE);
    // This covers half of column 36.
#define SHIFTED RENDER "--spp 64 --transparent --denoiser oidn --env 1,1,1 --time 0.03125 -o "
    program_run(0, SHIFTED "a.pfm");
    const wt_image *picture = program_picture("a.pfm");
    assert_near(program_pixel(picture, 36, 8, 1) / program_pixel(picture, 32, 8, 1), 0.5, 0.05);
    assert_near(program_pixel(picture, 37, 8, 1), 0, 0);
    program_run(0, SHIFTED "a.png");
    picture = program_picture("a.png");
    assert_near(program_pixel(picture, 36, 8, 1), program_pixel(picture, 32, 8, 1), 8);
    assert_near(program_pixel(picture, 36, 8, 3), 127.5, 1);
    assert_near(program_pixel(picture, 37, 8, 3), 0, 0);

    // The only sample of some pixels misses what their guides hit.
    program_run(0, SHIFTED "a.exr --spp 1");
    picture = program_picture("a.exr");
    for (uint32_t i = 0; i < 64 * 16; i++)
        if (program_pixel(picture, i % 64, i / 64, 3) == 0)
            assert_near(program_pixel(picture, i % 64, i / 64, 1), 0, 0);
}

static void an_interrupted_render_is_not_denoised_and_can_be_merged(void **state) {
    (void)state;
    require_denoiser();
    program_write_scene("a.gltf", GREY, SLIDE);
    program_interrupt(130, RENDER "-o a.exr --spp 4000000000 --denoiser oidn", " left");
    program_run(0, "merge a.partial.exr -o b.exr");
    assert_int_equal(program_picture("b.exr")->width, 64);
}

// Modules are sought beside the library, so a copy of it elsewhere has none.
static void a_missing_module_is_named_before_anything_renders(void **state) {
    (void)state;
    char path[PATH_MAX], library[PATH_MAX + 32];
    assert_non_null(realpath("/proc/self/exe", path));
    snprintf(library, sizeof library, "%.*s/../lib/libwavetrace.so",
             (int)(strrchr(path, '/') - path), path);
    size_t size;
    char *bytes = scratch_read(library, &size);
    scratch_write("libwavetrace.so.0", bytes, size);
    free(bytes);
    program_write_scene("a.gltf", GREY, SLIDE);
    // The copy finds its dependencies where this program found them.
    Dl_info dependency;
    assert_true(dladdr(dlsym(RTLD_DEFAULT, "json_loads"), &dependency));
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s",
             (int)(strrchr(dependency.dli_fname, '/') - dependency.dli_fname),
             dependency.dli_fname);
    setenv("LD_LIBRARY_PATH", folder, 1);
    setenv("LD_PRELOAD", "./libwavetrace.so.0", 1);
    program_run(1, RENDER "-o a.png --spp 4000000000 --denoiser oidn");
    unsetenv("LD_PRELOAD");
    unsetenv("LD_LIBRARY_PATH");
    program_said("denoising is unavailable");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_threshold_stops_the_render_and_says_where),
        scratch_test(a_denoised_sequence_matches_its_frames_rendered_alone),
        scratch_test(a_picture_that_is_saved_by_hand_is_denoised_too),
        scratch_test(a_frame_that_fails_while_the_next_renders_ends_the_sequence),
        scratch_test(a_transparent_background_stays_empty),
        scratch_test(an_interrupted_render_is_not_denoised_and_can_be_merged),
        scratch_test(a_missing_module_is_named_before_anything_renders),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

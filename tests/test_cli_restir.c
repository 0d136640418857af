// --restir and --debug-view, as a user gives them.
#include "support/program.h"

#define RENDER "render --size 32x16 --look-from 0,0,2 --look-at 0,0,0 --fov 90 --bounces 1 "
#define GREY                                                                                       \
    "{'pbrMetallicRoughness': {'baseColorFactor': [0.5, 0.5, 0.5, 1], 'metallicFactor': 0}, "      \
    "'extensions': {'KHR_materials_specular': {'specularFactor': 0}}}"
// A directional light of pi lux that shines straight at the square.
#define SUN                                                                                        \
    "'extensions': {'KHR_lights_punctual': {'lights': [{'type': 'directional', 'intensity': "      \
    "3.14159265}]}}, 'scenes': [{'nodes': [0, 1]}], 'nodes': [{'mesh': 0}, {'extensions': "        \
    "{'KHR_lights_punctual': {'light': 0}}}]"

static void check_colour(const char *path, uint32_t x, int red, int green, int blue) {
    const wt_image *picture = program_picture(path);
    const int expected[] = {red, green, blue};
    for (uint32_t channel = 0; channel < 3; channel++)
        assert_near(program_pixel(picture, x, 8, channel), expected[channel], 1);
}

static double gpu_bytes(const char *arguments) {
    program_run(0, arguments);
    return program_number(program_json("s.json"), "gpu_bytes");
}

static void the_mode_may_be_left_out(void **state) {
    (void)state;
    program_write_scene("a.gltf", GREY, SUN);
#define LARGE RENDER "-o a.pfm --stats s.json --spp 2 --size 512x256 --macro-tiles 3 --aov alpha "
    double plain = gpu_bytes(LARGE "a.gltf"), reused = gpu_bytes(LARGE "--restir a.gltf");
    assert_true(reused - plain > 300.0 * 512 * 256 && reused - plain < 800.0 * 512 * 256);
    assert_near(program_pixel(program_picture("a.pfm"), 256, 128, 0), 0.5, 0.004);
    assert_near(program_pixel(program_picture("a.alpha.pfm"), 256, 128, 0), 1, 0);
    assert_near(program_pixel(program_picture("a.alpha.pfm"), 2, 128, 0), 0, 0);
    program_run(2, RENDER "a.gltf -o a.pfm --restir=all");
    program_said("--restir takes one of off, di, gi, pt");
    program_run(2, RENDER "a.gltf -o a.pfm --restir --restir-m-cap 256");
    program_said("from 0 to 255");
}

static void the_denoiser_takes_it_in_tiles(void **state) {
    (void)state;
    program_write_scene("a.gltf", GREY, SUN);
#define DENOISED RENDER "a.gltf --restir=di --spp 1 --warm-up 3 --denoiser temporal "
    program_run(0, DENOISED "-o whole.pfm");
    assert_near(program_pixel(program_picture("whole.pfm"), 16, 8, 0), 0.5, 0.01);
    program_run(0, DENOISED "-o tiled.pfm --macro-tiles 3");
    assert_true(program_files_match("whole.pfm", "tiled.pfm"));
}

static void what_cannot_go_with_it_is_named(void **state) {
    (void)state;
    program_write_scene("a.gltf", GREY, SUN);
    program_run(2, RENDER "a.gltf -o a.pfm --restir --noise-threshold 0.1");
    program_said("--restir cannot go with --noise-threshold");
    program_run(2, RENDER "a.gltf -o a.pfm --restir --aov diffuse");
    program_said("--restir cannot go with --aov diffuse");
    program_run(2, RENDER "a.gltf -o a.pfm --restir --estimator bsdf");
    program_said("--restir cannot go with --estimator");
    program_run(2, RENDER "a.gltf -o a.pfm --debug-view archetype");
    program_said("write .png or .jpg");
    program_run(2, RENDER "a.gltf -o a.png --debug-view light");
    program_said("needs --restir");
    program_run(2, RENDER "-o a.png --restir DI a.gltf --debug-view indirect-m");
    program_said("needs --restir=gi or --restir=pt");
    program_run(2, RENDER "a.gltf -o a.png --traversal query --debug-view traversal-cost");
    program_said("needs --traversal compute");
}

static void views_are_drawn_after_tone_mapping(void **state) {
    (void)state;
    program_write_scene("a.gltf", GREY, SUN);
#define VIEW RENDER "a.gltf -o a.png --traversal compute --exposure -5 --spp 4 --debug-view "
    program_run(0, VIEW "archetype");
    check_colour("a.png", 16, 0, 255, 0);
    check_colour("a.png", 2, 0, 0, 0);
    program_run(0, VIEW "path-length");
    check_colour("a.png", 16, 0, 0, 255);
    check_colour("a.png", 2, 0, 0, 0);
    program_run(0, VIEW "traversal-cost");
    assert_true(program_pixel(program_picture("a.png"), 16, 8, 2) > 0);
    program_run(0, VIEW "direct-m --restir=di"); // each of the 4 samples is a frame
    check_colour("a.png", 16, 0, 255, 255);
    check_colour("a.png", 2, 0, 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(the_mode_may_be_left_out),
        scratch_test(the_denoiser_takes_it_in_tiles),
        scratch_test(what_cannot_go_with_it_is_named),
        scratch_test(views_are_drawn_after_tone_mapping),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

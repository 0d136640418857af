// The pictures that the program writes: size, camera, lighting, exposure, AOVs and sequences.
#include "base/vector.h"
#include "support/program.h"
#include "wavetrace/image_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SLIDE                                                                                      \
    "'animations': [{'samplers': [{'input': 2, 'output': 3}], 'channels': [{'sampler': 0, "        \
    "'target': {'node': 0, 'path': 'translation'}}]}]"

// Renders a.gltf with the given options.
static const wt_image *render(const char *options) {
    char arguments[512];
    snprintf(arguments, sizeof arguments, "render a.gltf -o a.pfm --spp 4 %s", options);
    program_run(0, arguments);
    return program_picture("a.pfm");
}

// The pixels that the lamp covers, with nothing behind it.
typedef struct patch {
    double area;
    uint32_t left, right, top, bottom;
} patch;

static patch find_lamp(const wt_image *picture) {
    patch p = {0, UINT32_MAX, 0, UINT32_MAX, 0};
    for (uint32_t y = 0; y < picture->height; y++)
        for (uint32_t x = 0; x < picture->width; x++) {
            double share = program_pixel(picture, x, y, 1);
            if (share == 0) continue;
            p = (patch){p.area + share, WT_MIN(p.left, x), WT_MAX(p.right, x), WT_MIN(p.top, y), y};
        }
    return p;
}

static void the_size_follows_the_camera_and_keeps_its_vertical_field(void **state) {
    (void)state;
    program_write_scene("a.gltf", PROGRAM_LAMP, PROGRAM_CAMERA);
    const wt_image *picture = render("--spp 1");
    program_said("camera 0 \"wide\"");
    assert_true(picture->width == 1920 && picture->height == 240);
    assert_near(find_lamp(picture).area, 120 * 120, 2);
    for (uint32_t c = 0; c < 3; c++)
        assert_near(program_pixel(picture, 960, 120, c), 2.0 / (1 << c), 1e-6);
    assert_near(find_lamp(render("--size 20x32 --camera wide")).area, 16 * 16, 0.5);
    assert_near(find_lamp(render("--size 8x8 --camera rig")).area, 4 * 4, 0.5);
}

static void the_camera_options_place_a_camera(void **state) {
    (void)state;
    program_write_scene("a.gltf", PROGRAM_LAMP, PROGRAM_CAMERA);
    patch p = find_lamp(render("--size 64x32 --look-from -1,1,4 --look-at -1,1,0 --fov 90"));
    assert_near(p.area, 8 * 8, 0.5);
    assert_true(p.left == 32 && p.top == 16);
    assert_near(find_lamp(render("--size 32x32 --view-height 8")).area, 8 * 8, 0.5);
    // A lens focuses on the square unless it is told otherwise.
    p = find_lamp(render("--size 32x32 --aperture-radius 0.5"));
    assert_true(p.left == 8 && p.right == 23);
    p = find_lamp(render("--size 32x32 --aperture-radius 0.5 --focus-distance 1"));
    assert_true(p.left < 7 && p.right > 24);
}

static void a_scene_with_no_camera_is_framed_whole(void **state) {
    (void)state;
    program_write_scene("a.gltf", PROGRAM_LAMP,
                        "'nodes': [{'mesh': 0, 'translation': [900, 0, -50], 'scale': [9, 3, 1]}]");
    const char *const views[] = {"--env none --size 64x36", "--env none --size 36x64 --fov 100",
                                 "--env none --size 48x48 --orthographic"};
    for (int i = 0; i < 3; i++) {
        const wt_image *picture = render(views[i]);
        program_said("no camera");
        patch p = find_lamp(picture);
        assert_true(p.left > 0 && p.right + 1 < picture->width);
        assert_true(p.top > 0 && p.bottom + 1 < picture->height);
        assert_true(p.right - p.left > 0.8 * picture->width);
    }
}

static void only_a_model_gets_the_studio(void **state) {
    (void)state;
    program_write_scene("a.gltf", PROGRAM_LAMP, PROGRAM_CAMERA);
    assert_near(program_pixel(render("--size 8x8"), 0, 0, 0), 0, 0);
    program_said("a lit scene");
    assert_near(program_pixel(render("--size 8x8 --env 1,2,3 --env-intensity 2"), 0, 0, 2), 6,
                1e-5);

    program_write_scene("a.gltf", PROGRAM_LAMP, "");
    assert_true(program_pixel(render("--size 16x8"), 0, 0, 0) > 0.1);
    program_said("studio");
    program_write_scene("a.gltf", "{'emissiveFactor': [1, 1, 1]}", PROGRAM_CAMERA);
    assert_true(program_pixel(render("--size 16x8"), 0, 0, 0) > 0.1);
    assert_near(program_pixel(render("--size 16x8 --env none"), 0, 0, 0), 0, 0);
}

static void the_environment_turns_counter_clockwise(void **state) {
    (void)state;
    program_write_scene("a.gltf", PROGRAM_LAMP, PROGRAM_CAMERA);
    float columns[2][8] = {{1, 1, 1, 1, 5, 5, 5, 5}, {1, 1, 1, 1, 5, 5, 5, 5}}; // +X is bright
    assert_ok(wt_image_save("sky.pfm", &(wt_image){8, 2, 1, WT_PIXEL_F32, columns}, &test_error));
#define AWAY "--env sky.pfm --size 1x1 --fov 1 --look-from 0,9,0 --look-at 0,9,-1 --env-rotation "
    assert_near(program_pixel(render(AWAY "90"), 0, 0, 0), 5, 0.01);
    assert_near(program_pixel(render(AWAY "-90"), 0, 0, 0), 1, 0.01);
}

static void aovs_go_into_layers_or_beside_the_picture(void **state) {
    (void)state;
    program_write_scene("a.gltf", PROGRAM_LAMP, PROGRAM_CAMERA);
    render("--size 8x8 --aov depth,normal");
    const wt_image *depth = program_picture("a.depth.pfm");
    assert_near(program_pixel(depth, 2, 5, 0), 2, 1e-5);
    assert_near(program_pixel(depth, 0, 0, 0), 0, 0);
    assert_near(program_pixel(program_picture("a.normal.pfm"), 4, 4, 2), 1, 1e-3);

    size_t files = scratch_count(), size;
    program_run(0, "render a.gltf -o b.EXR --size 8x8 --spp 1 --aov depth,normal --exposure 3");
    assert_int_equal(scratch_count(), files + 1);
    assert_near(program_pixel(program_picture("b.EXR"), 4, 4, 0), 2, 1e-6);
    char *exr = scratch_read("b.EXR", &size);
    assert_true(memmem(exr, size, "depth.Z", 8) && memmem(exr, size, "normal.Y", 9));
    free(exr);

    program_run(0, "render a.gltf -o c.jpg --size 8x8 --spp 1 --aov depth");
    assert_near(program_pixel(program_picture("c.depth.exr"), 4, 4, 0), 2, 1e-5);
}

static void a_sequence_has_a_file_for_each_frame(void **state) {
    (void)state;
    program_write_scene("a.gltf", PROGRAM_LAMP, PROGRAM_CAMERA ", " SLIDE);
    size_t files = scratch_count();
    program_run(0, "render a.gltf -o f_####.pfm --size 64x16 --spp 4 --frames 1:3 --fps 4");
    assert_int_equal(scratch_count(), files + 3);
    assert_int_equal(find_lamp(program_picture("f_0001.pfm")).left, 32);
    assert_int_equal(find_lamp(program_picture("f_0003.pfm")).left, 40);
    assert_int_equal(find_lamp(render("--size 64x16 --time 0.5")).left, 36);

    // With no camera, one view holds the square from the first frame to the last.
    program_write_scene("a.gltf", PROGRAM_LAMP, SLIDE);
    program_run(0, "render a.gltf -o #.pfm --size 64x32 --spp 4 --frames 0:1 --fps 1 --env none");
    patch first = find_lamp(program_picture("0.pfm")), last = find_lamp(program_picture("1.pfm"));
    assert_true(first.left > 0 && first.right < last.left && last.right < 63 && last.area > 0);
}

// The square, 2 m wide, goes 1 m while the shutter is open, so its row is a trapezium.
static void assert_smeared(const wt_image *picture, double center) {
    for (uint32_t x = 0; x < 64; x++) {
        double mean = 0, metres = (x - 31.5) / 4;
        for (uint32_t y = 4; y < 12; y++) mean += program_pixel(picture, x, y, 1) / 8;
        assert_near(mean, WT_CLAMP(1.5 - fabs(metres - center), 0, 1), 0.03);
    }
}

static void the_shutter_blurs_objects_and_cameras(void **state) {
    (void)state;
    program_write_scene("a.gltf", PROGRAM_LAMP, PROGRAM_CAMERA ", " SLIDE);
    assert_smeared(render("--size 64x16 --spp 64 --time 0.5 --shutter 0.25 --aov depth"), 2);
    const wt_image *depth = program_picture("a.depth.pfm");
    for (uint32_t x = 0; x < 64; x++)
        assert_near(program_pixel(depth, x, 8, 0), x >= 36 && x < 44 ? 2 : 0, 1e-5);

    program_write_scene(
        "a.gltf", PROGRAM_LAMP,
        "'cameras': [{'type': 'perspective', 'perspective': {'yfov': 1.5707963, 'znear': 0.1}}], "
        "'nodes': [{'children': [1]}, {'camera': 0, 'translation': [0, 0, 2]}, {'mesh': "
        "0}], " SLIDE);
    program_run(0,
                "render a.gltf -o #.pfm --size 64x16 --spp 64 --frames 1:2 --fps 4 --shutter 0.25");
    assert_smeared(program_picture("1.pfm"), -1);
    assert_smeared(program_picture("2.pfm"), -2);

    program_write_scene("a.gltf", PROGRAM_LAMP, PROGRAM_CAMERA);
    assert_near(find_lamp(render("--size 64x16 --shutter 1")).area, 8 * 8, 0.5);
    program_said("--shutter blurs nothing");
}

// The square slides away from a lamp of 50,000 candela, so it darkens under one exposure.
static void bright_lights_are_metered_once(void **state) {
    (void)state;
    program_write_scene(
        "a.gltf", "{'pbrMetallicRoughness': {'metallicFactor': 0}}",
        SLIDE ", 'extensionsUsed': ['KHR_lights_punctual'], 'extensions': {'KHR_lights_punctual': "
              "{'lights': [{'type': 'point', 'intensity': 50000}]}}, 'nodes': [{'mesh': 0}, "
              "{'translation': [0, 0, 4], 'extensions': {'KHR_lights_punctual': {'light': 0}}}]");
#define VIEW " --size 48x16 --spp 2 --look-from 0,0,2 --look-at 0,0,0 --fov 90 --tonemap none"
    program_run(0, "render a.gltf -o #.png --frames 0:1 --fps 1 --stats s.json" VIEW);
    program_said("--exposure");
    assert_near(program_number(program_json("s.json"), "exposure"), log2(0.18 * WT_PI * 16 / 50000),
                0.3);
    assert_near(program_pixel(program_picture("0.png"), 24, 8, 1), 118, 8);
    assert_near(program_pixel(program_picture("1.png"), 40, 8, 1), 73, 10);
    program_run(0, "render a.gltf -o a.png --exposure 0" VIEW);
    assert_near(program_pixel(program_picture("a.png"), 24, 8, 1), 255, 0);

    program_write_scene("a.gltf", PROGRAM_LAMP, PROGRAM_CAMERA);
    program_run(0, "render a.gltf -o a.png" VIEW);
    assert_near(program_pixel(program_picture("a.png"), 24, 8, 2), 187.5, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(the_size_follows_the_camera_and_keeps_its_vertical_field),
        scratch_test(the_camera_options_place_a_camera),
        scratch_test(a_scene_with_no_camera_is_framed_whole),
        scratch_test(only_a_model_gets_the_studio),
        scratch_test(the_environment_turns_counter_clockwise),
        scratch_test(aovs_go_into_layers_or_beside_the_picture),
        scratch_test(a_sequence_has_a_file_for_each_frame),
        scratch_test(the_shutter_blurs_objects_and_cameras),
        scratch_test(bright_lights_are_metered_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

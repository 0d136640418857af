// The files that hold the further outputs, and cameras from and to files.
#include "support/program.h"
#include "wavetrace/image_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define RENDER "render a.gltf --spp 4 "
#define SLIDE                                                                                      \
    "'animations': [{'samplers': [{'input': 2, 'output': 3}], 'channels': [{'sampler': 0, "        \
    "'target': {'node': 0, 'path': 'translation'}}]}]"

static double pixel_of(const char *path, uint32_t x, uint32_t y, uint32_t channel) {
    return program_pixel(program_picture(path), x, y, channel);
}

static void assert_same_bytes(const char *a, const char *b) {
    size_t sizes[2];
    char *bytes[2] = {scratch_read(a, &sizes[0]), scratch_read(b, &sizes[1])};
    assert_int_equal(sizes[0], sizes[1]);
    assert_memory_equal(bytes[0], bytes[1], sizes[0]);
    free(bytes[0]);
    free(bytes[1]);
}

static double matrix_item(const char *path, const char *key, size_t index) {
    json_t *data = json_object_get(json_object_get(program_json(path), key), "data");
    assert_true(index < json_array_size(data));
    return json_number_value(json_array_get(data, index));
}

static void ids_come_with_their_names_in_any_order_of_options(void **state) {
    (void)state;
    program_write_scene("a.gltf", PROGRAM_LAMP, "'nodes': [{'mesh': 0, 'name': '\\u677f %s'}]");
    program_run(0,
                RENDER "-o a.exr --env none --aov instance,uv,depth --size 8x8 --look-from 0,0,2");
    program_run(0,
                RENDER "-o b.exr --env none --look-from 0,0,2 --size 8x8 --aov depth,uv,instance");
    assert_same_bytes("a.exr", "b.exr");
    json_t *row = json_array_get(json_object_get(program_json("a.ids.json"), "instances"), 0);
    assert_near(program_number(row, "id"), 1, 0);
    assert_near(program_number(row, "material"), 1, 0);
    assert_string_equal(json_string_value(json_object_get(row, "name")), "\u677f %s");
}

static void a_camera_that_was_written_gives_the_same_view(void **state) {
    (void)state;
    program_write_scene("a.gltf", PROGRAM_LAMP, PROGRAM_CAMERA);
    program_run(0, RENDER "-o a.pfm --size 16x8 --aov position --write-camera --intrinsics 8,4,3,5 "
                          "--extrinsics 1,0,0,0.5,0,-1,0,0,0,0,-1,2");
    assert_near(matrix_item("a.camera.json", "camera_matrix", 2), 3, 1e-5);
    assert_near(matrix_item("a.camera.json", "translation_vector", 0), 0.5, 1e-9);
    program_run(0, RENDER "-o b.pfm --aov position --camera-path a.camera.json");
    program_run(0, RENDER "-o c.pfm --aov position --camera-path a.camera.json --size 48x24");
    for (uint32_t c = 0; c < 2; c++) {
        double expected = c ? 0.5 : 0.25;
        assert_near(pixel_of("a.position.pfm", 6, 4, c), expected, 1e-5);
        assert_near(pixel_of("b.position.pfm", 6, 4, c), expected, 1e-5);
        assert_near(pixel_of("c.position.pfm", 19, 13, c), expected, 1e-5);
    }
}

static void motion_leads_to_the_next_view_or_frame(void **state) {
    (void)state;
    program_write_scene("a.gltf", PROGRAM_LAMP, PROGRAM_CAMERA ", " SLIDE);
    scratch_write_text("path.json", "\xef\xbb\xbf[{},\r\n{\"rotation_matrix\": [[1,0,0], [0,-1,0], "
                                    "[0,0,-1]], \"translation_vector\": [0,1,2]}]");
    program_run(0, RENDER "-o v#.pfm --size 8x8 --aov motion --camera-path path.json --time 0");
    assert_near(pixel_of("v0.motion.pfm", 4, 4, 0), 0, 1e-4);
    assert_near(pixel_of("v0.motion.pfm", 4, 4, 1), 2, 1e-4);
    assert_near(pixel_of("v1.motion.pfm", 4, 6, 1), 0, 0);
    program_run(0, RENDER "-o f#.png --size 8x8 --aov motion --frames 0:1 --fps 8");
    assert_near(pixel_of("f1.motion.exr", 4, 4, 0), 1, 1e-4);
    assert_near(pixel_of("f1.motion.exr", 0, 0, 0), 0, 0);
}

static void a_turntable_goes_round_and_keeps_the_model_in_view(void **state) {
    (void)state;
    program_write_scene("a.gltf", PROGRAM_LAMP, "'nodes': [{'mesh': 0, 'translation': [5, 0, 0]}]");
    program_run(0, RENDER
                "-o t#.pfm --env none --size 8x8 --turntable 4 --look-from 5,0,3 --write-camera");
    // From (8, 0, 0), looking along -X.
    assert_near(matrix_item("t1.camera.json", "rotation_matrix", 6), -1, 1e-9);
    assert_near(matrix_item("t1.camera.json", "translation_vector", 2), 8, 1e-9);
    assert_int_equal(access("t3.pfm", F_OK), 0);
    assert_int_not_equal(access("t4.pfm", F_OK), 0);
    program_run(0, RENDER "-o u#.pfm --env none --size 16x16 --turntable 9 --frames 8:8");
    const wt_image *picture = program_picture("u8.pfm");
    assert_near(program_pixel(picture, 8, 8, 1), 1, 1e-6);
    for (uint32_t i = 0; i < 16; i++)
        assert_near(program_pixel(picture, 0, i, 1) + program_pixel(picture, i, 15, 1), 0, 0);
}

static void a_wrong_camera_is_refused_with_its_cause(void **state) {
    (void)state;
    program_write_scene("a.gltf", PROGRAM_LAMP, PROGRAM_CAMERA);
    const char *const files[][2] = {
        {"[]", "no view"},
        {"[{}, {}]", "####"},
        {"[{},\n", "line 2"},
        {"[{}, {\"lookat\": [0, 0, 0]}]", "path.json: view 1: the key \"lookat\""},
        {"{\"camera_matrix\": [1, 0, 0, 0, 1, 0, 0, 0, 1]}", "image_width"},
        {"{\"look_at\": [1, 2]}", "look_at must hold 3"},
        {"{\"distortion_coefficients\": [0.1, 0, 0, 0]}", "must all be 0"},
        {"{\"rotation_matrix\": [1,0,0,0,1,0,0,0,-1], \"translation_vector\": [0,0,0]}",
         "rotation"},
    };
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        scratch_write_text("path.json", files[i][0]);
        program_run(1, RENDER "-o a.pfm --camera-path path.json");
        program_said(files[i][1]);
    }
    program_run(2, RENDER "-o a.pfm --intrinsics 1,1,0,0");
    program_run(2, RENDER "-o a.pfm --intrinsics 0,1,0,0 --size 8x8");
    program_run(2, RENDER "-o a.pfm --extrinsics 2,0,0,0,0,2,0,0,0,0,2,0");
    program_run(2, RENDER "-o a.pfm --turntable 2");
    assert_int_not_equal(access("a.pfm", F_OK), 0);
}

static void a_half_float_file_holds_no_infinity(void **state) {
    (void)state;
    float values[] = {1e6f, 0.5f, -1e30f, 0.1f, 65519, 2};
    wt_image image = {2, 1, 3, WT_PIXEL_F32, values};
    wt_image_layer layer = {.image = &image, .half = true};
    wt_image_output file = {.path = "a.exr", .layers = &layer, .layer_count = 1};
    assert_ok(wt_image_save_all(&file, 1, &test_error));
    const double expected[] = {65504, 0.5, -65504, 1638.0 / 16384, 65504, 2};
    for (uint32_t i = 0; i < 6; i++)
        assert_near(pixel_of("a.exr", i / 3, 0, i % 3), expected[i], 0);
}

static void a_transparent_picture_is_premultiplied_in_exr_and_straight_in_png(void **state) {
    (void)state;
    program_write_scene("a.gltf", PROGRAM_LAMP, PROGRAM_CAMERA);
    // The square's edge halves the pixel (1, 2).
    program_run(0, RENDER "-o a.exr --size 6x6 --transparent --half --aov cryptomatte");
    program_run(0, RENDER "-o a.png --size 6x6 --transparent --aov cryptomatte --tonemap none");
    assert_near(pixel_of("a.exr", 1, 2, 1), 0.5, 1e-3);
    assert_near(pixel_of("a.exr", 1, 2, 3), 0.5, 1e-3);
    assert_near(pixel_of("a.png", 1, 2, 1), 255, 0);
    assert_near(pixel_of("a.png", 1, 2, 3), 127.5, 0.5);
    assert_near(pixel_of("a.png", 0, 0, 3), 0, 0);
    assert_near(pixel_of("a.png", 3, 3, 3), 255, 0);
    for (int i = 0; i < 2; i++) {
        size_t size;
        char *exr = scratch_read(i ? "a.exr" : "a.cryptomatte.exr", &size);
        assert_non_null(memmem(exr, size, "cryptomatte/3ae39a5/conversion", 31));
        assert_non_null(memmem(exr, size, "CryptoMaterial02.A\0\2", 20)); // of 32-bit floats
        free(exr);
    }
    program_run(2, RENDER "-o a.jpg --transparent");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(ids_come_with_their_names_in_any_order_of_options),
        scratch_test(a_camera_that_was_written_gives_the_same_view),
        scratch_test(motion_leads_to_the_next_view_or_frame),
        scratch_test(a_turntable_goes_round_and_keeps_the_model_in_view),
        scratch_test(a_wrong_camera_is_refused_with_its_cause),
        scratch_test(a_half_float_file_holds_no_infinity),
        scratch_test(a_transparent_picture_is_premultiplied_in_exr_and_straight_in_png),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

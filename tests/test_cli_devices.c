// The program on several devices, with the options that keep or use the film's sums.
#include "support/gpu.h"
#include "support/program.h"

#include <stdio.h>
#include <stdlib.h>

#define RENDER "render a.gltf --size 150x70 --look-from 0,0,2 --look-at 0,0,0 --fov 90 "

static void write_scene(void) {
    program_write_scene("a.gltf", "{'pbrMetallicRoughness': {'metallicFactor': 0}}", "");
}

static void a_checkpoint_moves_between_one_device_and_several(void **state) {
    (void)state;
    write_scene();
    program_run(0, RENDER "-o one.pfm --spp 6");
    program_run(0, RENDER "-o a.pfm --spp 2 --checkpoint saved");
    program_run(0, RENDER "-o a.pfm --spp 4 --checkpoint saved --devices 0,0 --mgpu-mode tile "
                          "--mgpu-transfer host --stats s.json");
    program_said("sends its results by host memory");
    const json_t *second = json_array_get(json_object_get(program_json("s.json"), "devices"), 1);
    assert_true(program_number(second, "share") > 0);
    assert_string_equal(json_string_value(json_object_get(second, "route")), "host");
    program_run(0, RENDER "-o a.pfm --spp 6 --checkpoint saved");
    program_said("at 4 of 6 samples");
    assert_true(program_files_match("one.pfm", "a.pfm"));
}

static void the_denoiser_gets_the_same_picture(void **state) {
    (void)state;
#ifndef WT_HAS_OIDN
    skip();
#endif
    write_scene();
    program_run(0, RENDER "-o one.pfm --spp 2 --denoiser oidn");
    program_run(0, RENDER "-o a.pfm --spp 2 --denoiser oidn --devices 0,0 --mgpu-mode tile");
    assert_true(program_files_match("one.pfm", "a.pfm"));
}

static void wrong_lists_are_named(void **state) {
    (void)state;
    write_scene();
    program_run(2, RENDER "-o a.pfm --devices 0,,1");
    program_said("--devices: \"0,,1\" is no list of devices");
    program_run(2, RENDER "-o a.pfm --devices 0,0 --device 0");
    program_said("not both");
    program_run(1, RENDER "-o a.pfm --devices 0,77");
    program_said("no device matches \"77\"");
    scratch_write_text("jobs.jsonl", "{\"scene\": \"a.gltf\", \"output\": \"a.pfm\"}");
    program_run(1, "batch jobs.jsonl --journal none --devices 0,77");
    program_said("no device matches \"77\"");
    assert_int_equal(scratch_count(), 3); // the inputs
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_checkpoint_moves_between_one_device_and_several),
        scratch_test(the_denoiser_gets_the_same_picture), scratch_test(wrong_lists_are_named)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

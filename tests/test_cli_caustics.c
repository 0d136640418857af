// `--caustics` from outside, and what it is used with.
#include "support/program.h"

#include <string.h>

#define RENDER "render a.gltf --size 16x16 --look-from 0,0,1 --look-at 0,0,0 --fov 20 "

// A sun of 100 lux shines through one face of solid glass, onto a floor of albedo 0.01.
static void write_scene(void) {
    program_write_scene(
        "a.gltf",
        "{'pbrMetallicRoughness': {'baseColorFactor': [0.01, 0.01, 0.01, 1], 'metallicFactor': 0},"
        " 'extensions': {'KHR_materials_specular': {'specularFactor': 0}}},"
        "{'pbrMetallicRoughness': {'metallicFactor': 0, 'roughnessFactor': 0}, 'extensions': {"
        " 'KHR_materials_transmission': {'transmissionFactor': 1},"
        " 'KHR_materials_volume': {'thicknessFactor': 1}}}",
        "'meshes': [{'primitives': [{'attributes': {'POSITION': 0}, 'indices': 1, 'material': 0}]},"
        " {'primitives': [{'attributes': {'POSITION': 0}, 'indices': 1, 'material': 1}]}],"
        "'extensions': {'KHR_lights_punctual': {'lights': [{'type': 'directional',"
        " 'intensity': 100}]}},"
        "'nodes': [{'mesh': 0}, {'mesh': 1, 'translation': [0, 0, 2]},"
        " {'extensions': {'KHR_lights_punctual': {'light': 0}}}]");
}

static double irradiance(const char *path) {
    const wt_image *picture = program_picture(path);
    double sum = 0;
    for (uint32_t i = 0; i < 256; i++) sum += program_pixel(picture, i % 16, i / 16, 0);
    return sum / 256 * 3.14159265 / 0.01;
}

static void render_uses_photons_by_itself_and_says_so(void **state) {
    (void)state;
    write_scene();
    program_run(0, RENDER "--spp 64 -o auto.pfm --stats stats.json");
    program_said("using photons");
    assert_near(irradiance("auto.pfm"), 96, 1.5);
    assert_true(program_number(program_json("stats.json"), "photons") > 0);

    program_run(0, RENDER "--spp 4 -o off.pfm --caustics=off");
    assert_null(strstr(program_err, "photons"));
    assert_true(irradiance("off.pfm") == 0);
    program_run(0, RENDER "--spp 1 -o bare.pfm --bounces 1 --caustics");
    program_said("--caustics traces no photons");
    program_run(2, RENDER "-o bad.pfm --caustics=maybe");
    program_said("off, auto, on");

    program_run(0, "bench a.gltf --size 16x16 --runs 1 --warm-up 0 --traversal auto "
                   "--schedule megakernel --json bench.json");
    json_t *row = json_array_get(json_object_get(program_json("bench.json"), "results"), 0);
    assert_true(program_number(row, "photons") == 0);
}

static void checkpoints_and_ranges_add_up(void **state) {
    (void)state;
    write_scene();
    program_run(0, RENDER "--spp 12 -o whole.pfm");
    program_run(0, RENDER "--spp 5 -o first.exr --checkpoint state");
    program_run(0, RENDER "--spp 12 -o resumed.pfm --checkpoint state");
    assert_true(program_files_match("whole.pfm", "resumed.pfm"));
    program_run(0, RENDER "--spp 7 --sample-offset 5 -o second.exr");
    program_run(0, "merge first.exr second.exr -o merged.pfm");
    double whole = irradiance("whole.pfm");
    assert_near(irradiance("merged.pfm"), whole, 1e-5 * whole);
}

static void adaptive_sampling_stops_with_photons(void **state) {
    (void)state;
    write_scene();
    program_run(0, RENDER "--spp 4096 --noise-threshold 0.04 -o a.pfm --stats stats.json");
    assert_true(program_number(program_json("stats.json"), "mean_spp") < 2048);
    assert_near(irradiance("a.pfm"), 96, 1.5);
}

int main(void) {
    const struct CMUnitTest tests[] = {scratch_test(render_uses_photons_by_itself_and_says_so),
                                       scratch_test(checkpoints_and_ranges_add_up),
                                       scratch_test(adaptive_sampling_stops_with_photons)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

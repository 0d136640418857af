// `render --overrides`, and the files that it reads.
#include "support/program.h"
#include "wavetrace/overrides.h"

#include <stdlib.h>
#include <string.h>

#define RENDER "render a.gltf --size 8x8 --spp 1 --env none --overrides o.json "
#define GLOW "{'name': '\\u677f/1', 'emissiveFactor': [1, 1, 1]}"

static void write_overrides(const char *path, const char *quoted) {
    char *text = strdup(quoted);
    for (char *c = text; *c; c++)
        if (*c == '\'') *c = '"';
    scratch_write_text(path, text);
    free(text);
}

static double centre(const char *overrides, uint32_t channel) {
    write_overrides("o.json", overrides);
    program_run(0, RENDER "-o a.pfm");
    return program_pixel(program_picture("a.pfm"), 4, 4, channel);
}

static void values_are_replaced_by_name_or_index(void **state) {
    (void)state;
    program_write_scene("a.gltf", GLOW, PROGRAM_CAMERA);
    assert_near(centre("{}", 1), 1, 0);
    assert_near(
        centre("\xef\xbb\xbf{\r\n'materials': {'\u677f/1': {'emission': [1, 2, 3]}}}\r\n", 1), 2,
        0);
    assert_near(centre("{'materials': {'0': {'emission': [1, 2, 3]}}}", 2), 3, 0);
    assert_near(centre("{'instances': {'0': {'visible': false}}}", 0), 0, 0);
}

static void a_checkpoint_knows_its_overrides(void **state) {
    (void)state;
    program_write_scene("a.gltf", GLOW, PROGRAM_CAMERA);
    write_overrides("o.json", "{'materials': {'0': {'emission': [1, 2, 3]}}}");
    program_run(0, RENDER "-o a.pfm --checkpoint c");
    write_overrides("o.json", "{'materials': {'0': {'emission': [1, 2, 4]}}}");
    program_run(1, RENDER "-o a.pfm --checkpoint c");
    program_run(1, RENDER "-o a.pfm --stats o.json");
    program_said("--overrides reads this file");
}

static void faults_name_the_file_and_the_object(void **state) {
    (void)state;
    program_write_scene("a.gltf", GLOW, PROGRAM_CAMERA);
    const char *const cases[][2] = {
        {"", "o.json: line 1"},
        {"[]", "o.json: it must hold a JSON object"},
        {"{'material': {}}", "\"material\" is none of materials"},
        {"{'materials': {'x': {}}}", "o.json: no material \"x\": it has material 0 \"\u677f/1\""},
        {"{'lights': {'0': {}}}", "no light \"0\": it has none"},
        {"{'materials': {'0': 1}}", "materials \"0\": it must be an object"},
        {"{'materials': {'0': {'colour': 1}}}", "\"colour\" is none of: base_color"},
        {"{'materials': {'0': {'base_color': [1, 1]}}}", "base_color takes 3 numbers"},
        {"{'materials': {'0': {'roughness': 2}}}", "\u677f/1\": roughness is 2"},
        {"{'materials': {'0': {'metallic': 1e300}}}", "metallic is not finite"},
        {"{'materials': {'0': {'base_color_texture': 0}}}", "takes a path"},
        {"{'materials': {'0': {'base_color_texture': 't.png'}}}", "material \"0\": t.png"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_overrides("o.json", cases[i][0]);
        program_run(1, RENDER "-o a.pfm");
        program_said(cases[i][1]);
    }
}

static void what_is_saved_reads_back_exactly(void **state) {
    (void)state;
    wt_scene *scene;
    assert_ok(wt_scene_create(&scene, &test_error));
    const char *names[] = {"/World/A/Paint", "/World/B/Paint", "/World/Wood", "/World/Wood"};
    wt_material_desc desc = wt_material_defaults();
    desc.base_color[3] = 0.5f;
    for (int i = 0; i < 4; i++) {
        desc.name = names[i];
        assert_ok(wt_scene_add_material(scene, &desc, NULL, &test_error));
    }
    const wt_property *color = wt_property_find(WT_OBJECT_MATERIAL, "base_color");
    const double values[] = {0.1f, 1 / 3.0f, 1e-20f};
    wt_overrides *overrides;
    assert_ok(wt_overrides_open(NULL, &overrides, &test_error));
    // The value that was set last wins, whatever it was called.
    assert_ok(wt_overrides_set(overrides, "Wood", color, (double[]){0, 0, 0}, 3, &test_error));
    assert_ok(wt_overrides_set(overrides, "3", color, (double[]){0, 0, 0}, 3, &test_error));
    assert_ok(wt_overrides_set(overrides, "Wood", color, values, 3, &test_error));
    wt_image texel = {1, 1, 4, WT_PIXEL_F32, (float[]){0.2140f, 0, 1, 0.2f}};
    assert_ok(wt_overrides_set_texture(overrides, "0", &texel, &test_error));
    scratch_write_text("a b/keep", "");
    assert_ok(wt_overrides_save(overrides, "a b/o.json", &test_error));
    wt_overrides_destroy(overrides);

    assert_ok(wt_overrides_open("a b/o.json", &overrides, &test_error));
    assert_ok(wt_overrides_apply(overrides, scene, &test_error));
    for (uint32_t i = 2; i < 4; i++) {
        const float *found =
            wt_scene_get_material(scene, wt_scene_material_at(scene, i))->base_color;
        for (int c = 0; c < 4; c++) assert_near(found[c], c < 3 ? values[c] : 0.5, 0);
    }
    const wt_material_desc *first = wt_scene_get_material(scene, wt_scene_material_at(scene, 0));
    assert_memory_equal(wt_scene_get_image(scene, first->textures[0].image)->pixels,
                        ((uint8_t[]){127, 0, 255, 51}), 4);
    assert_ok(wt_overrides_set(overrides, "Paint", color, values, 3, &test_error));
    assert_fails(wt_overrides_apply(overrides, scene, &test_error), WT_ERROR_INVALID_ARGUMENT,
                 "\"Paint\" may be \"/World/A/Paint\" or \"/World/B/Paint\"");
    assert_int_equal(wt_scene_count(scene).images, 1);
    wt_overrides_destroy(overrides);
    wt_scene_destroy(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(values_are_replaced_by_name_or_index),
        scratch_test(a_checkpoint_knows_its_overrides),
        scratch_test(faults_name_the_file_and_the_object),
        scratch_test(what_is_saved_reads_back_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

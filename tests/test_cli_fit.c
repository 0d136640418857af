// `wavetrace fit`: its targets, its files and its refusals.
#include "support/gpu.h"
#include "support/program.h"
#include "support/usd.h"
#include "wavetrace/image_file.h"

#include <unistd.h>

#define PAINT                                                                                      \
    "{'name': 'paint', 'pbrMetallicRoughness': {'metallicFactor': 0, 'roughnessFactor': 0.5}}"
// A camera and a point light, both 1 m from the square, which fills the view.
#define SETTING                                                                                    \
    "'cameras': [{'name': 'a=b', 'type': 'perspective', 'perspective': {'yfov': 1.2, 'znear': "    \
    "0.1}}], 'extensions': {'KHR_lights_punctual': {'lights': [{'name': 'bulb', 'type': 'point', " \
    "'intensity': 20}]}}, 'nodes': [{'mesh': 0}, {'camera': 0, 'translation': [0, 0, 1], "         \
    "'extensions': {'KHR_lights_punctual': {'light': 0}}}]"
#define TARGET "render a.gltf --overrides true.json --size 16x16 --spp 16 "
#define FIT "fit a.gltf -o f.json --spp 4 --material paint "

static const double TRUE_VALUES[] = {0.6, 0.3, 0.15, 0.35, 0.4};

static int enter(void **state) {
    scratch_enter(state);
    program_write_scene("a.gltf", PAINT, SETTING);
    scratch_write_text("true.json",
                       "{\"materials\": {\"paint\": {\"base_color\": [0.6, 0.3, 0.15], "
                       "\"roughness\": 0.35, \"metallic\": 0.4}}}");
    return 0;
}
#define fit_test(test) cmocka_unit_test_setup_teardown(test, enter, scratch_leave)

static json_t *entry_of(const char *path, const char *section, const char *name) {
    return json_object_get(json_object_get(program_json(path), section), name);
}

static double item_of(json_t *entry, const char *key, size_t index) {
    assert_int_equal(json_array_size(json_object_get(entry, key)), 3);
    return json_number_value(json_array_get(json_object_get(entry, key), index));
}

static void assert_recovered(const char *arguments, double tolerance) {
    program_run(0, arguments);
    assert_null(strstr(program_err, "do not settle"));
    json_t *entry = entry_of("f.json", "materials", "paint");
    assert_int_equal(json_object_size(entry), 3);
    for (size_t i = 0; i < 3; i++)
        assert_near(item_of(entry, "base_color", i), TRUE_VALUES[i], tolerance);
    assert_near(program_number(entry, "roughness"), TRUE_VALUES[3], tolerance);
    assert_near(program_number(entry, "metallic"), TRUE_VALUES[4], tolerance);
}

static void a_fit_renders_as_its_target(void **state) {
    (void)state;
    program_run(0, TARGET "-o t=1.exr");
    assert_recovered(FIT "--view a=b=t=1.exr", 0.01);
    program_said("step 1: loss ");
    program_run(0, "render a.gltf --overrides f.json --size 16x16 --spp 16 -o b.pfm");
    double expected = program_pixel(program_picture("t=1.exr"), 6, 7, 0);
    assert_near(program_pixel(program_picture("b.pfm"), 6, 7, 0), expected, 0.01 * expected);
    assert_int_equal(rename("f.json", "first.json"), 0);
    program_run(0, FIT "--view 0=t=1.exr --quiet");
    assert_null(strstr(program_err, "loss"));
    assert_true(program_files_match("f.json", "first.json"));
}

static void tone_maps_and_exposures_are_undone(void **state) {
    (void)state;
    const char *const looks[] = {"-o t.png", "-o t.png --tonemap aces --exposure -2.5",
                                 "-o t.png --tonemap agx", "-o t.png --tonemap none --exposure -2"};
    for (size_t i = 0; i < sizeof looks / sizeof *looks; i++) {
        char arguments[256];
        snprintf(arguments, sizeof arguments, TARGET "%s", looks[i]);
        program_run(0, arguments);
        assert_recovered(FIT "--spp 64 --view 0=t.png", 0.02);
    }
    // A copy has lost the note of how it was made.
    assert_ok(wt_image_save("bare.png", program_picture("t.png"), &test_error));
    assert_recovered(FIT "--spp 64 --view 0=bare.png --tonemap none --exposure -2", 0.02);
    program_run(0, "fit a.gltf -o f.json --spp 4 --material paint --parameters roughness --view "
                   "0=bare.png --tonemap none --overrides true.json");
    const char *said = strstr(program_err, "--exposure ");
    assert_non_null(said);
    assert_near(strtod(said + strlen("--exposure "), NULL), -2, 0.02);

    program_run(0, "render a.gltf --overrides true.json --size 48x48 --spp 4 -o t.jpg");
    assert_recovered("fit a.gltf -o f.json --spp 1 --material paint --view 0=t.jpg", 0.02);
}

static void a_colour_against_an_unknown_exposure_is_warned_of(void **state) {
    (void)state;
    program_run(0, TARGET "-o t.png");
    program_run(0, FIT "--spp 64 --view 0=t.png --exposure auto");
    program_said("the targets do not settle the base colour of material \"paint\"");
    program_said("the targets do not settle the exposure of view 0");
}

static void masked_and_broken_pixels_do_not_count(void **state) {
    (void)state;
    program_run(0, TARGET "-o t.pfm");
    const wt_image *picture = program_picture("t.pfm");
    float values[16 * 16][4];
    uint8_t codes[16 * 16][3];
    memcpy(values, picture->pixels, sizeof values);
    for (size_t i = 0; i < 16 * 16; i++) {
        memset(codes[i], i % 16 < 6 ? 0 : 255, 3);
        if (i % 16 < 6) values[i][1] = 1e4f;
    }
    values[28][0] = NAN;
    values[44][2] = 50;
    values[44][3] = 0;
    assert_ok(wt_image_save("t.exr", &(wt_image){16, 16, 4, WT_PIXEL_F32, values}, &test_error));
    assert_ok(wt_image_save("m.png", &(wt_image){16, 16, 3, WT_PIXEL_U8, codes}, &test_error));
    assert_recovered(FIT "--view 0=t.exr --mask a=b=m.png", 0.02);
}

static void a_light_is_fitted_and_earlier_overrides_are_kept(void **state) {
    (void)state;
    program_run(0, TARGET "-o t.pfm");
    json_t *start = program_json("true.json");
    json_object_set_new(start, "lights", json_pack("{s{sf}}", "bulb", "intensity", 0.01));
    assert_int_equal(json_dump_file(start, "f.json", 0), 0);
    program_run(0, "fit a.gltf -o f.json --spp 4 --light bulb --view 0=t.pfm --overrides f.json");
    assert_near(program_number(entry_of("f.json", "lights", "bulb"), "intensity"), 20, 0.2);
    assert_near(program_number(entry_of("f.json", "materials", "paint"), "metallic"), 0.4, 0);
}

static void an_interrupted_fit_is_saved_beside_the_output(void **state) {
    (void)state;
    program_run(0, TARGET "-o t.pfm");
    scratch_write_text("f.json", "mine");
    program_interrupt(130, FIT "--view 0=t.pfm --steps 1000000 --tolerance 0", "step 32:");
    program_said("f.partial.json");
    char *text = scratch_read("f.json", NULL);
    assert_string_equal(text, "mine");
    free(text);
    assert_near(item_of(entry_of("f.partial.json", "materials", "paint"), "base_color", 0), 0.6,
                0.02);
}

static void faults_list_what_exists(void **state) {
    (void)state;
    program_run(0, TARGET "-o t.pfm");
    program_run(0, TARGET "-o wide.pfm --size 20x16");
    assert_int_equal(symlink("t.pfm", "link.json"), 0);
    const struct {
        int status;
        const char *arguments, *said;
    } cases[] = {
        {1, FIT "--view 0=t.pfm --material wood",
         "a.gltf: no material \"wood\": it has material 0 \"paint\""},
        {1, FIT "--view 0=t.pfm --light sun", "no light \"sun\": it has light 0 \"bulb\""},
        {1, FIT "--view top=t.pfm", "a.gltf: no camera \"top\": it has camera 0 \"a=b\""},
        {1, FIT "--view 0=t.pfm --view 0=wide.pfm", "the targets are t.pfm 16x16, wide.pfm 20x16"},
        {1, FIT "--view 0=t.pfm --size 8x8", "t.pfm is 16x16, but --size is 8x8"},
        {1, FIT "--view 0=t.pfm --mask 0=wide.pfm",
         "wide.pfm is 20x16, but its target t.pfm is 16x16"},
        {1, FIT "--view 0=gone.png", "gone.png"},
        {1, FIT "--view 0=t.pfm --texture paint", "\"paint\": none of its meshes has texture"},
        {1, FIT "--view 0=t.pfm --light environment", "no environment"},
        {1, FIT "--view 0=t.pfm -o link.json", "the fit reads this file"},
        {1, FIT "--view 0=t.pfm -o gone/f.json", "gone/f.json"},
        {2, FIT "--view t.pfm", "CAMERA=IMAGE"},
        {2, FIT, "--view"},
        {2, FIT "--view 0=t.pfm -o a.gltf", "-o FILE.json"},
        {2, FIT "--view 0=t.pfm --indirect-clamp 1", "--indirect-clamp"},
        {2, "fit a.gltf -o f.json --view 0=t.pfm", "--material"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        program_run(cases[i].status, cases[i].arguments);
        program_said(cases[i].said);
    }
    assert_int_not_equal(access("f.json", F_OK), 0);
    assert_recovered(FIT "--view 0=t.pfm --view 0=wide.pfm --any-size", 0.02);
}

// A USD material is one of the scene's for each way that it is used, here with one side and two.
static void a_usd_material_takes_a_texture_by_its_short_name(void **state) {
    (void)state;
    const char *stage =
        "def Mesh 'A' (apiSchemas = ['MaterialBindingAPI']) {" USD_SQUARE USD_SQUARE_UVS USD_BOUND
        "}\n"
        "def Mesh 'B' (apiSchemas = ['MaterialBindingAPI']) {" USD_SQUARE USD_SQUARE_UVS USD_BOUND
        "bool doubleSided = 1\n" USD_MOVE(" = (2, 0, 0)") "}\n" USD_MATERIAL(
            "color3f inputs:diffuseColor.connect = </M/T.outputs:rgb>",
            USD_TEXTURE("T", "t.tga", USD_REPEAT));
    usd_write("a.usda", "", stage);
    const uint32_t texels[] = {0xff2060c0, 0xffc08040, 0xff808080, 0xff40c040};
    usd_write_image("t.tga", 2, 2, texels);
#define USD_VIEW "a.usda --env 1,1,1 --look-from 1,0,3 --look-at 1,0,0 "
    program_run(0, "render " USD_VIEW "--size 32x16 --spp 64 -o t.exr");
    usd_write_image("t.tga", 2, 2, (uint32_t[]){~0u, ~0u, ~0u, ~0u});
    program_run(0, "fit " USD_VIEW "--view 0=t.exr --texture M --spp 4 --steps 60 -o f.json");
    json_t *name = json_object_get(entry_of("f.json", "materials", "M"), "base_color_texture");
    assert_string_equal(json_string_value(name), "f.texture0.png");
    for (uint32_t i = 0; i < 4 * 3; i++)
        assert_near(program_pixel(program_picture("f.texture0.png"), i / 3 % 2, i / 6, i % 3),
                    texels[i / 3] >> 8 * (i % 3) & 255, 4);
    program_run(0, "render " USD_VIEW "--size 32x16 --spp 64 -o b.exr --overrides f.json");
    for (uint32_t x = 6; x < 32; x += 20) {
        double expected = program_pixel(program_picture("t.exr"), x, 4, 2);
        assert_near(program_pixel(program_picture("b.exr"), x, 4, 2), expected, 0.02);
    }
}

int main(void) {
    test_optimise_kernels();
    const struct CMUnitTest tests[] = {
        fit_test(a_fit_renders_as_its_target),
        fit_test(tone_maps_and_exposures_are_undone),
        fit_test(a_colour_against_an_unknown_exposure_is_warned_of),
        fit_test(masked_and_broken_pixels_do_not_count),
        fit_test(a_light_is_fitted_and_earlier_overrides_are_kept),
        fit_test(an_interrupted_fit_is_saved_beside_the_output),
        fit_test(faults_list_what_exists),
        fit_test(a_usd_material_takes_a_texture_by_its_short_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

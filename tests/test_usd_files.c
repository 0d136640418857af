// USD composition, the files that a stage may reach, its faults, and the sample stages.
#include "support/usd.h"
#include "wavetrace/options.h"

#include <sys/stat.h>
#include <unistd.h>

#define TEXTURED(file)                                                                             \
    USD_MATERIAL("color3f inputs:diffuseColor.connect = </M/T.outputs:rgb>",                       \
                 USD_TEXTURE("T", file, ""))                                                       \
    "def Mesh 'A' {" USD_SQUARE USD_SQUARE_UVS USD_BOUND "}"

static void without_the_module_usd_is_refused_plainly(void **state) {
    (void)state;
#ifdef WT_HAS_USD
    skip();
#endif
    assert_fails(model_load("a.usda", "#usda 1.0\n"), WT_ERROR_UNSUPPORTED, "USD is not supported");
}

static void variants_are_chosen_in_order(void **state) {
    (void)state;
    usd_write(
        "part.usda", "defaultPrim = 'P'",
        "def Cube 'P' (variantSets = 'size') {\n"
        "variantSet 'size' = { 'big' { double size = 8\n}\n 'small' { double size = 1\n}\n}\n}");
    usd_write("a.usda", "",
              "def 'A' (variantSets = 'kind'\n variants = { string kind = 'gone' }) {\n"
              "variantSet 'kind' = { 'gone' (payload = @gone.usda@) {}\n 'box' (payload = "
              "@part.usda@) {}\n}\n}");
    wt_options options = wt_options_defaults(WT_COMMAND_INFO);
    assert_ok(wt_options_set(&options, WT_COMMAND_INFO, "variant", "/A:kind=box", &test_error));
    assert_ok(wt_options_set(&options, WT_COMMAND_INFO, "variant", "/A:size=big", &test_error));
    assert_ok(model_open("a.usda", &options.load));
    assert_near(wt_scene_measure(model_scene).upper[0], 4, 0);
    assert_int_equal(wt_asset_count(model_asset, WT_ASSET_VARIANTS), 4);
    static const char *const wrong[][2] = {{"/A:size=huge", "the set has big, small"},
                                           {"/A:colour=red", "no such set"},
                                           {"/B b:size=big", "no such prim"},
                                           {"big", "PRIM:SET=NAME"}};
    for (int i = 0; i < 4; i++) {
        options.load.variant = wrong[i][0];
        assert_fails(model_open("a.usda", &options.load), WT_ERROR_NOT_FOUND, wrong[i][1]);
    }
}

static void what_is_missing_needs_allow_missing(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"", "def 'A' (references = @gone.usda@) {}", "/A: \"gone.usda\": no such file"},
        {"", "def 'A' (payload = @gone.usdc@) {}", "/A: \"gone.usdc\": no such file"},
        {"subLayers = [@gone.usd@]", "", "\"gone.usd\": no such file"},
        {"", "def 'A' (references = </Nothing>) {}", "</Nothing>"},
        {"", "def 'A' (references = @https://example.invalid/a.usd@) {}", "never opened"},
        {"", TEXTURED("gone.png"), "\"gone.png\": no such file"},
        {"", TEXTURED("gone.<UDIM>.png"), "\"gone.1001.png\": no such file"},
        {"",
         "def Cube 'A' (clips = { dictionary default = { asset[] assetPaths = [@gone.usda@]\n"
         "string primPath = '/A'\n double2[] active = [(0,0)]\n}\n}) {}",
         "value clip \"gone.usda\""},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_fails(usd_load(cases[i][0], cases[i][1]), WT_ERROR_NOT_FOUND, cases[i][2]);
        assert_non_null(strstr(test_error.message, "--allow-missing"));
        wt_load_options options = wt_load_defaults();
        options.allow_missing = true;
        assert_ok(model_open("a.usda", &options));
        assert_non_null(strstr(model_ignored(), cases[i][2]));
        options.strict = true;
        assert_fails(model_open("a.usda", &options), WT_ERROR_UNSUPPORTED, "--strict");
    }
}

static void the_asset_root_confines_layers_and_textures(void **state) {
    (void)state;
    usd_write("out/b.usda", "defaultPrim = 'B'", "def Cube 'B' {}");
    usd_write_image("out/t.tga", 1, 1, (uint32_t[]){0xffffffff});
    usd_write("in/a.usda", "", "");
    assert_int_equal(symlink("../out/b.usda", "in/link.usda"), 0);
    static const char *const cases[][2] = {{"", "def 'A' (references = @../out/b.usda@) {}"},
                                           {"", "def 'A' (payload = @link.usda@) {}"},
                                           {"subLayers = [@../out/b.usda@]", ""},
                                           {"", TEXTURED("../out/t.tga")}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        usd_write("in/a.usda", cases[i][0], cases[i][1]);
        wt_load_options options = wt_load_defaults();
        assert_ok(model_open("in/a.usda", &options));
        assert_int_equal(wt_scene_count(model_scene).instances, 1);
        options.asset_root = "in";
        options.allow_missing = true;
        assert_fails(model_open("in/a.usda", &options), WT_ERROR_INVALID_DATA, "--asset-root");
    }
    assert_int_equal(mkfifo("pipe.usda", 0600), 0);
    assert_fails(usd_load("subLayers = [@pipe.usda@]", ""), WT_ERROR_IO, "not a regular file");
}

static void names_are_read_as_people_save_them(void **state) {
    (void)state;
    usd_write("Pièces [1]/B.USDA", "defaultPrim = 'B'",
              "def 'B' (references = @./c d.usd@</C>) {}");
    usd_write("Pièces [1]/c d.usd", "", "def Cube 'C' {}");
    usd_write("Pièces [1]/A.Usda", "", "def 'A' (references = @b.usda@) {}");
    assert_ok(model_open("Pièces [1]/A.Usda", NULL));
    assert_int_equal(wt_scene_count(model_scene).instances, 1);
    assert_ok(model_load("crlf.usda", "\xef\xbb\xbf#usda 1.0\r\ndef Cube \"A\"\r\n{\r\n}\r\n"));
    assert_int_equal(wt_scene_count(model_scene).instances, 1);
    assert_fails(model_load("cr.usda", "#usda 1.0\rdef Cube \"A\"\r{\r}\r"), WT_ERROR_INVALID_DATA,
                 "carriage returns alone");
    assert_fails(usd_load("", "def 'A' (references = @cr.usda@</A>) {}"), WT_ERROR_INVALID_DATA,
                 "cr.usda: its lines end in");
}

static void an_open_asset_does_not_hide_a_changed_layer(void **state) {
    (void)state;
    usd_write("a.usda", "", "def Cube 'A' { double size.timeSamples = {0: 2, 1: 4}\n}");
    wt_asset *first;
    assert_ok(wt_asset_open("a.usda", NULL, &first, &test_error));
    assert_ok(usd_load("", "def Cube 'A' { double size = 10\n}"));
    assert_near(wt_scene_measure(model_scene).upper[0], 5, 0);
    assert_ok(wt_asset_set_time(first, 1, &test_error));
    assert_near(wt_scene_measure(wt_asset_scene(first)).upper[0], 2, 0);
    wt_asset_destroy(first);
}

static void value_clips_play_after_the_load(void **state) {
    (void)state;
    usd_write("0.usda", "", "def Cube 'A' { double size.timeSamples = {0: 2}\n}");
    usd_write("1.usda", "", "def Cube 'A' { double size.timeSamples = {1: 6}\n}");
    usd_write("all.usda", "", "def Cube 'A' { double size\n}");
    assert_ok(usd_load(
        "", "def Cube 'A' (clips = { dictionary default = { string primPath = '/A'\n"
            "asset[] assetPaths = [@0.usda@, @1.usda@]\n asset manifestAssetPath = @all.usda@\n"
            "double2[] active = [(0,0), (1,1)]\n}\n}) {}"));
    assert_ok(wt_asset_set_time(model_asset, 1, &test_error));
    assert_near(wt_scene_measure(model_scene).upper[0], 3, 0);
}

static void a_broken_stage_names_its_fault(void **state) {
    (void)state;
    usd_write("bad.usda", "", "def Cube {");
    static const char *const cases[][3] = {
        {"", "def Cube {", "a.usda:7:"},
        {"", "def 'A' (references = @bad.usda@) {}", "/A: \"bad.usda\": not a valid layer"},
        {"subLayers = [@a.usda@]", "", "ycle"},
        {"", "def 'A' (references = </B>) {}\n def 'B' (references = </A>) {}", "ycle"},
        {"metersPerUnit = 0", "", "metersPerUnit"},
        {"",
         "def Mesh 'A' { point3f[] points = [(0,0,0)]\n int[] faceVertexCounts = [3]\n"
         "int[] faceVertexIndices = [0,0,5]\n}",
         "/A: index 5, but only 1 points"},
        {"",
         "def Mesh 'A' { point3f[] points = [(0,0,0)]\n int[] faceVertexCounts = [4, -1]\n"
         "int[] faceVertexIndices = [0,0,0]\n}",
         "/A: faceVertexCounts"},
        {"",
         "def PointInstancer 'I' { rel prototypes = </I/A>\n def Cube 'A' {}\n"
         "int[] protoIndices = [3]\n point3f[] positions = [(0,0,0)]\n}",
         "/I: prototype 3, but only 1"},
        {"", "def Cube 'A' {" USD_MOVE(" = (nan,0,0)") "}", "\"/A\": its transform is not finite"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_fails(usd_load(cases[i][0], cases[i][1]), WT_ERROR_INVALID_DATA, cases[i][2]);
        assert_null(strstr(test_error.message, "wavetrace:"));
    }
    for (const char **path = (const char *[]){"a.usd", "a.usdc", "a.usdz", NULL}; *path; path++) {
        assert_fails(model_load(*path, "PXR-USDC and no more"), WT_ERROR_INVALID_DATA, *path);
        assert_fails(model_load(*path, ""), WT_ERROR_INVALID_DATA, *path);
    }
}

static void what_has_no_effect_is_listed(void **state) {
    (void)state;
    usd_write_image("t.tga", 1, 1, (uint32_t[]){0xffffffff});
    usd_write_image("t.1001.tga", 1, 1, (uint32_t[]){0xffffffff});
    usd_write("b.usda", "", "def Material 'M' {}\n def Cube 'B' {" USD_BOUND "}");
    static const char *const cases[][3] = {
        {"upAxis = 'X'", "", "upAxis \"X\""},
        {"", "def Cube 'A' {" USD_BOUND "}", "/A: its material:binding"},
        {"", "def 'A' (references = @b.usda@</B>) {}", "/A: its material:binding"},
        {"", "def Mesh 'A' {" USD_SQUARE "def GeomSubset 'S' {" USD_BOUND "}\n}", "materialBind"},
        {"", "def Mesh 'A' { int[] faceVertexCounts = [3]\n}", "/A: a mesh that lacks"},
        {"", TEXTURED("t.tga") "\ndef Cube 'B' {" USD_BOUND "}", "/B: all but the centre"},
        {"",
         TEXTURED("t.<UDIM>.tga") "\ndef Mesh 'B' {" USD_SQUARE USD_BOUND
                                  "texCoord2f[] primvars:st = [(0,0), (1.5,0), (1.5,1), (0,1)] "
                                  "(interpolation = 'vertex')\n}",
         "/B: the parts of faces"},
        {"",
         USD_MATERIAL("float inputs:ior.connect = </M/T.outputs:r>", "") "def Cube 'A' {" USD_BOUND
                                                                         "}",
         "connection of inputs:ior"},
        {"", "def SphereLight 'A' { float inputs:radius = 0\n}", "/A: a light of no size"},
        {"", "def RectLight 'A' { float inputs:shadow:distance = 1\n}", "its shadows"},
        {"", "def Camera 'A' { float exposure:iso = 400\n}", "--exposure"},
        {"", "def Camera 'A' { double shutter:close = 0.5\n}", "--shutter"},
        {"", "def RenderSettings 'A' {}", "/A: render settings"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_ok(usd_load(cases[i][0], cases[i][1]));
        if (!strstr(model_ignored(), cases[i][2])) fail_msg("%zu: %s", i, model_ignored());
    }
    assert_ok(
        usd_load("", TEXTURED("t.<UDIM>.tga") "\ndef Cube 'B' { rel material:binding = None\n}\n"
                                              "def Cube 'C' { rel material:binding\n}\n def Mesh "
                                              "'D' {}\n def Camera 'E' {}\n def DomeLight 'F' {}"));
    assert_string_equal(model_ignored(), "");
    assert_ok(usd_load("", TEXTURED("t.tga") "\ndef Cube 'B' {" USD_BOUND "}"));
    assert_floats(model_mesh(1)->uvs[0], 0.5f, 0.5f);
}

static void the_sample_stages_load(void **state) {
    (void)state;
    usd_write("a.usda", "", "");
    FILE *sources = fopen(WT_SHARED_DIRECTORY "/SOURCES.tsv", "r");
    if (!sources) {
        skip();
        return;
    }
    int count = 0;
    for (char line[2048], path[4096]; fgets(line, sizeof line, sources);) {
        if (strncmp(line, "usd/", 4) != 0) continue;
        snprintf(path, sizeof path, WT_SHARED_DIRECTORY "/%.*s", (int)strcspn(line, "\t"), line);
        wt_load_options options = wt_load_defaults();
        options.allow_missing = strstr(line, "MISSING");
        options.subdivision = 1;
        options.time = 0.5;
        assert_ok(model_open(path, &options));
        assert_true(wt_scene_count(model_scene).instances > 0);
        count++;
    }
    fclose(sources);
    assert_true(count > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(without_the_module_usd_is_refused_plainly),
        scratch_test(variants_are_chosen_in_order),
        scratch_test(what_is_missing_needs_allow_missing),
        scratch_test(the_asset_root_confines_layers_and_textures),
        scratch_test(names_are_read_as_people_save_them),
        scratch_test(an_open_asset_does_not_hide_a_changed_layer),
        scratch_test(value_clips_play_after_the_load),
        scratch_test(a_broken_stage_names_its_fault),
        scratch_test(what_has_no_effect_is_listed),
        scratch_test(the_sample_stages_load),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

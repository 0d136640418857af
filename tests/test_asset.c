// What all importers share: spellings of paths, which files may be read, and progress.
#include "base/memory.h"
#include "base/module.h"
#include "io/import.h"
#include "support/gltf.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// The triangle, inline, for a file that needs no other.
#define INLINE_TRIANGLE                                                                            \
    "'asset':{'version':'2.0'},'buffers':[{'uri':'%s','byteLength':36}],'bufferViews':[{'buffer':" \
    "0,"                                                                                           \
    "'byteLength':36}],'accessors':[{'bufferView':0,'componentType':5126,'type':'VEC3','count':3}" \
    "]," TRIANGLE
static const char triangle_uri[] =
    "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA";

static wt_status open_with(const char *buffer, const char *image) {
    char json[2048];
    snprintf(json, sizeof json,
             "{" INLINE_TRIANGLE ",'images':[{'uri':'%s'}],'textures':[{'source':0}],"
             "'materials':[{'emissiveTexture':{'index':0}}]}",
             buffer ? buffer : triangle_uri, image);
    gltf_write_json("root/scene/a.gltf", json);
    return gltf_open("root/scene/a.gltf");
}

static void assert_finds(const char *uri, uint8_t code) {
    assert_ok(open_with(NULL, uri));
    const wt_image *image =
        wt_scene_get_image(gltf_scene, gltf_material(0)->textures[WT_TEXTURE_EMISSIVE].image);
    assert_int_equal(*(const uint8_t *)image->pixels, code);
}

static void uris_are_decoded_once_and_read_as_windows_would(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"a b.png", "a%20b.png"},
        {"a%20b.png", "a%2520b.png"},
        {"50% c.png", "50% c.png"},
        {"木é.png", "%E6%9C%A8\\u00e9.png"},
        {"a+b#1.png", "./a+b#1.png"},
        {"Maps/Wood.PNG", "maps\\\\wood.png"},
        {"oak.png", "C:\\\\Users\\\\me\\\\oak.png"},
        {"elm.png", "file:///home/nobody/models/elm.png"},
        {"../textures/a.png", "../textures/a.png"},
    };
    char path[64];
    for (size_t i = 0; i < WT_COUNT(cases); i++) {
        snprintf(path, sizeof path, "root/scene/%s", cases[i][0]);
        gltf_write_pixel(path, (uint8_t)i);
    }
    for (size_t i = 0; i < WT_COUNT(cases); i++) assert_finds(cases[i][1], (uint8_t)i);
}

static void other_spellings_of_a_file_load_alike(void **state) {
    (void)state;
    gltf_triangle();
    const char *names[] = {"A.GLB", "b c.GlTf", "модель.glb"};
    for (int i = 0; i < 3; i++) {
        gltf_write(names[i],
                   "'materials':[{}],\r\n\t'scene':null," TRIANGLE_MESH ",'nodes':[{'mesh':0.0}]");
        assert_ok(gltf_open(names[i]));
        assert_corner(0, 1, 1, 0, 0);
    }
    assert_int_equal(rename("A.GLB", "binary.gltf"), 0);
    assert_ok(gltf_open("binary.gltf"));
    char json[1024];
    snprintf(json, sizeof json, "\xef\xbb\xbf{" INLINE_TRIANGLE ",'materials':[{}]}\r\n",
             triangle_uri);
    gltf_write_json("bom.gltf", json);
    assert_ok(gltf_open("bom.gltf"));
    assert_corner(0, 2, 0, 1, 0);
    gltf_write_json("a.fbx", json);
    assert_fails(gltf_open("a.fbx"), WT_ERROR_UNSUPPORTED, ".gltf .glb");
    assert_fails(gltf_open("gone.glb"), WT_ERROR_NOT_FOUND, "no such file");
}

static void a_missing_texture_needs_permission(void **state) {
    (void)state;
    assert_fails(open_with(NULL, "gone.png"), WT_ERROR_NOT_FOUND,
                 "image 0: \"gone.png\": no such file (--allow-missing");
    assert_fails(open_with(NULL, "https://textures.invalid/a.png"), WT_ERROR_NOT_FOUND,
                 "never opened");
    gltf_options.allow_missing = true;
    assert_ok(open_with(NULL, "gone.png"));
    assert_ignored(2, "gone.png");
    assert_int_equal(gltf_material(0)->textures[WT_TEXTURE_EMISSIVE].image.generation, 0);
    scratch_write_text("root/scene/bad.png", "\x89PNG, but broken");
    assert_fails(open_with(NULL, "bad.png"), WT_ERROR_INVALID_DATA, "image 0");
}

static void only_regular_files_are_read(void **state) {
    (void)state;
    gltf_write_pixel("root/scene/folder.png/a.png", 1);
    assert_int_equal(mkfifo("root/scene/pipe.png", 0600), 0);
    assert_fails(open_with(NULL, "folder.png"), WT_ERROR_IO, "not a regular file");
    assert_fails(open_with(NULL, "pipe.png"), WT_ERROR_IO, "not a regular file");
    assert_fails(gltf_open("root/scene/pipe.png"), WT_ERROR_IO, "not a regular file");
}

static void outside_the_folder_only_assets_are_read(void **state) {
    (void)state;
    scratch_write("root/scene-2/data.bin", (float[9]){0}, 36);
    gltf_write_pixel("root/scene/a.png", 1);
    gltf_write_pixel("root/private", 2);
    scratch_write_text("root/text.png", "not for other eyes");
    assert_int_equal(symlink("../scene-2/data.bin", "root/scene/link.bin"), 0);
    assert_int_equal(symlink("../private", "root/scene/link.png"), 0);
    assert_fails(open_with("../scene-2/data.bin", "a.png"), WT_ERROR_INVALID_DATA, "--asset-root");
    assert_fails(open_with("link.bin", "a.png"), WT_ERROR_INVALID_DATA, "no raw buffer");
    assert_fails(open_with("../text.png", "a.png"), WT_ERROR_INVALID_DATA, "no raw buffer");
    assert_fails(open_with(NULL, "../private"), WT_ERROR_INVALID_DATA, "extension");
    assert_fails(open_with(NULL, "link.png"), WT_ERROR_INVALID_DATA, "extension");
    assert_fails(open_with(NULL, "../text.png"), WT_ERROR_UNSUPPORTED, "format is unknown");
    gltf_options.asset_root = "root";
    assert_ok(open_with("link.bin", "link.png"));
}

static void an_asset_root_confines_everything(void **state) {
    (void)state;
    gltf_write_pixel("root/inside.png", 1);
    gltf_write_pixel("root-2/outside.png", 2);
    assert_int_equal(symlink("../root-2", "root/door"), 0);
    gltf_options.asset_root = "root/";
    gltf_options.allow_missing = true;
    assert_finds("../inside.png", 1);
    // A file that is not there gets the same answer as one that is.
    const char *escapes[] = {"../../root-2/outside.png", "../door/outside.png",
                             "..%2F..%2Froot-2/outside.png", "..\\\\DOOR\\\\outside.png",
                             "../../root-2/gone.png"};
    for (size_t i = 0; i < WT_COUNT(escapes); i++)
        assert_fails(open_with(NULL, escapes[i]), WT_ERROR_INVALID_DATA,
                     "outside the --asset-root");
    gltf_options.asset_root = "root-2";
    assert_fails(open_with(NULL, "../inside.png"), WT_ERROR_INVALID_DATA,
                 "a.gltf: it lies outside");
    gltf_options.asset_root = "nowhere";
    assert_fails(open_with(NULL, "../inside.png"), WT_ERROR_NOT_FOUND,
                 "the asset root \"nowhere\"");
}

static void the_ignored_list_is_bounded(void **state) {
    (void)state;
    char names[8192] = "";
    for (int i = 0, used = 0; i < 500; i++)
        used += snprintf(names + used, sizeof names - used, ",'X_%d'", i);
    assert_ok(gltf_load("'extensionsUsed':[%s]", names + 1));
    assert_ignored(WT_MAX_IGNORED + 1, "more, which is not listed");
}

typedef struct watcher {
    double last, stop_at;
} watcher;

static bool watch(void *user, double fraction) {
    watcher *w = user;
    w->last = fraction >= w->last ? fraction : NAN;
    return fraction < w->stop_at;
}

static void progress_rises_to_one_and_can_cancel(void **state) {
    (void)state;
    gltf_write_pixel("root/scene/a.png", 1);
    watcher w = {0, 2};
    gltf_options.progress = (wt_progress){watch, &w};
    assert_ok(open_with(NULL, "a.png"));
    assert_near(w.last, 1, 0);
    w = (watcher){0, 0};
    assert_fails(open_with(NULL, "a.png"), WT_ERROR_CANCELLED, "cancelled");
    assert_true(w.last < 1);
}

static void a_git_lfs_pointer_is_named(void **state) {
    (void)state;
    const char *pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n";
    scratch_write_text("root/scene/a.png", pointer);
    scratch_write_text("a.obj", pointer);
    assert_fails(open_with(NULL, "a.png"), WT_ERROR_INVALID_DATA, "Git LFS");
    assert_fails(gltf_open("a.obj"), WT_ERROR_INVALID_DATA, "Git LFS");
}

static void a_string_may_be_padded_with_zeros(void **state) {
    (void)state;
    gltf_write_pixel("root/scene/a.png", 7);
    assert_finds("a.png\\u0000\\u0000", 7);
}

static void a_module_that_was_not_built_says_how_to_build_it(void **state) {
    (void)state;
    void *symbol;
    assert_fails(wt_module_symbol("absent", "wt_absent", &symbol, &test_error),
                 WT_ERROR_UNSUPPORTED, "absent module is missing (`make` builds it");
    assert_null(symbol);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        gltf_test(uris_are_decoded_once_and_read_as_windows_would),
        gltf_test(other_spellings_of_a_file_load_alike),
        gltf_test(a_missing_texture_needs_permission),
        gltf_test(only_regular_files_are_read),
        gltf_test(outside_the_folder_only_assets_are_read),
        gltf_test(an_asset_root_confines_everything),
        gltf_test(the_ignored_list_is_bounded),
        gltf_test(progress_rises_to_one_and_can_cancel),
        gltf_test(a_git_lfs_pointer_is_named),
        gltf_test(a_string_may_be_padded_with_zeros),
        gltf_test(a_module_that_was_not_built_says_how_to_build_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

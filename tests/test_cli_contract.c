// The program from outside: exit statuses, messages, Ctrl-C, and the commands that report.
#include "base/memory.h"
#include "support/program.h"
#include "wavetrace/options.h"

#include <string.h>
#include <unistd.h>

static void assert_file_holds(const char *path, const char *text) {
    char *contents = scratch_read(path, NULL);
    assert_string_equal(contents, text);
    free(contents);
}

static const char *text_of(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    assert_non_null(text);
    return text;
}

static void wrong_usage_exits_2_and_writes_nothing(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"", "Usage"},
        {"paint a.gltf", "paint"},
        {"render -o a.png", "name a scene"},
        {"render a.gltf", "-o FILE"},
        {"render a.gltf b.gltf -o a.png", "b.gltf"},
        {"render a.gltf -o a.gif", "a.gif"},
        {"render a.gltf -o a.png --sp 4", "--sp"},
        {"render a.gltf -o a.png --spp", "--spp"},
        {"render a.gltf -o a.png --spp -4", "whole number"},
        {"render a.gltf -o a.png --traversal=%s", "auto, query, pipeline, compute, not \"%s\""},
        {"render a.gltf -o a.png --frames 0:9", "####"},
        {"render a.gltf -o a.png --stats a.png", "--stats"},
        {"render a.gltf -o a.png --stats -", "/dev/stdout"},
        {"bench --json a.GLB b.glb", "a.GLB"},
        {"render a.gltf -o a.png --env 0.5", "R,G,B"},
        {"info a.gltf --spp 4", "--spp"},
        {"devices a.gltf", "a.gltf"},
        {"bench a.gltf --sweep sort=none;colour=red", "colour"},
        {"bench a.gltf --sweep bounces=1,variant=red", "cannot change"},
    };
    for (size_t i = 0; i < WT_COUNT(cases); i++) {
        program_run(2, cases[i][0]);
        program_said(cases[i][1]);
        assert_string_equal(program_out, "");
    }
    assert_int_equal(scratch_count(), 0);
}

static void help_lists_every_option(void **state) {
    (void)state;
    const char *const calls[] = {"render --help", "info -h",  "help devices",
                                 "bench --help",  "batch -h", "merge -h"};
    for (uint32_t c = 0; c < WT_COUNT(calls); c++) {
        program_run(0, calls[c]);
        const wt_option *option;
        for (uint32_t i = 0; (option = wt_option_at(i)); i++)
            if (option->commands >> c & 1) assert_non_null(strstr(program_out, option->name));
    }
    program_run(0, "--version");
    assert_non_null(strstr(program_out, wt_version()));
}

static void a_failure_exits_1_and_keeps_the_old_picture(void **state) {
    (void)state;
    program_write_scene("a.gltf", PROGRAM_LAMP, PROGRAM_CAMERA);
    program_write_scene("range.gltf", "{}", "'nodes': [{'name': 'table', 'mesh': 7}]");
    scratch_write_text("cut.gltf", "{\"asset\": {");
    scratch_write_text("a.png", "old");
    scratch_write_text("f7.png/in_a_folder", "");
    size_t files = scratch_count();
    const char *const cases[][2] = {
        {"render absent.gltf -o a.png", "absent.gltf"},
        {"render cut.gltf -o a.png --stats s.json", "cut.gltf"},
        {"render range.gltf -o a.png", "table"},
        {"render a.gltf -o a.png --env absent.hdr", "absent.hdr"},
        {"render a.gltf -o a.png --camera 1", "a.gltf: no camera \"1\""},
        {"render a.gltf -o a.png --variant red", "red"},
        {"render a.gltf -o a.png --device abacus", "abacus"},
        {"render a.gltf -o a.png --asset-root absent", "absent"},
        // The outputs are checked before the scene is even opened.
        {"render cut.gltf -o nowhere/a.png", "nowhere/a.png"},
        {"render cut.gltf -o a.png --stats nowhere/s.json", "nowhere/s.json"},
        {"render cut.gltf -o f#.png --frames 0:9", "f7.png"},
        {"bench cut.gltf --json nowhere/b.json", "nowhere/b.json"},
        {"bench cut.gltf", "cut.gltf"},
        {"info cut.gltf --json", "cut.gltf"},
    };
    for (size_t i = 0; i < WT_COUNT(cases); i++) {
        program_run(1, cases[i][0]);
        program_said(cases[i][1]);
        assert_string_equal(program_out, "");
    }
    assert_file_holds("a.png", "old");
    assert_int_equal(scratch_count(), files);
}

static void ctrl_c_saves_the_samples_so_far(void **state) {
    (void)state;
    program_write_scene("a.gltf", PROGRAM_LAMP, PROGRAM_CAMERA);
    scratch_write_text("a.pfm", "old");
    size_t files = scratch_count();
    program_interrupt(130, "render a.gltf -o a.pfm --size 8x8 --spp 4000000000 --stats s.json",
                      " left");
    program_said("Rendering [");
    program_said("a.partial.pfm");
    assert_file_holds("a.pfm", "old");
    assert_int_equal(scratch_count(), files + 1);
    assert_near(program_pixel(program_picture("a.partial.pfm"), 4, 4, 0), 2, 1e-5);
}

static void stats_hold_the_contracts_keys(void **state) {
    (void)state;
    program_write_scene("a.gltf", PROGRAM_LAMP, PROGRAM_CAMERA ", 'extensionsUsed': ['ACME_fog']");
    program_validates = false; // so that it ends as it does for users, with nothing released
    program_run(0, "render a.gltf -o a.png --size 8x4 --spp 3 --bounces 0 --exposure -2 "
                   "--traversal compute --schedule wavefront --stats s.json");
    program_validates = true;
    program_said("ACME_fog");
    assert_null(strchr(program_err, '\r')); // no bar without a terminal
    const json_t *stats = program_json("s.json");
    assert_true(*text_of(stats, "device"));
    assert_string_equal(text_of(stats, "traversal"), "compute");
    assert_string_equal(text_of(stats, "schedule"), "wavefront");
    assert_near(program_number(stats, "triangles"), 2, 0);
    assert_near(program_number(stats, "instances"), 1, 0);
    assert_near(program_number(stats, "rays"), 8 * 4 * 3, 0);
    assert_near(program_number(stats, "exposure"), -2, 0);
    const char *const positive[] = {"load_ms", "build_ms", "compile_ms", "render_ms",
                                    "queue_bytes"};
    for (size_t i = 0; i < WT_COUNT(positive); i++)
        assert_true(program_number(stats, positive[i]) > 0);
    assert_true(program_number(stats, "gpu_bytes") > program_number(stats, "queue_bytes"));
    assert_true(program_number(json_object_get(stats, "stage_ms"), "shade") >= 0);
    assert_int_equal(json_array_size(json_object_get(stats, "ignored")), 1);

    program_run(1, "render a.gltf -o b.png --strict");
    program_said("ACME_fog");
    assert_int_not_equal(access("b.png", F_OK), 0);
}

static void info_describes_the_file(void **state) {
    (void)state;
    program_write_scene("a.gltf", "{'emissiveTexture': {'index': 0}}",
                        PROGRAM_CAMERA
                        ", 'textures': [{'source': 0}], 'images': [{'uri': 'x.png'}]");
    program_run(1, "info a.gltf");
    program_said("--allow-missing");
    program_run(0, "info a.gltf --allow-missing");
    assert_non_null(strstr(program_out, "wide"));
    program_run(0, "info --json --allow-missing a.gltf");
    const json_t *info = program_json(NULL);
    assert_near(program_number(info, "triangles"), 2, 0);
    assert_true(json_is_false(json_object_get(info, "lit")));
    assert_near(program_number(json_array_get(json_object_get(info, "cameras"), 0), "fov"), 90,
                1e-3);
    assert_true(json_array_size(json_object_get(info, "ignored")) >= 1);
}

static void devices_can_be_chosen_by_index(void **state) {
    (void)state;
    program_write_scene("a.gltf", PROGRAM_LAMP, PROGRAM_CAMERA);
    program_run(0, "devices --json");
    const char *name = text_of(json_array_get(program_json(NULL), 0), "name");
    program_run(0, "devices");
    assert_non_null(strstr(program_out, name));
    program_run(0, "render a.gltf -o a.pfm --size 1x1 --spp 1 --device 0");
    program_said(name);
    program_run(0, "render a.gltf -o a.pfm --size 1x1 --spp 1 --quiet");
    assert_string_equal(program_err, "");
}

static void bench_gives_a_row_for_each_variant(void **state) {
    (void)state;
    program_write_scene("a.gltf", PROGRAM_LAMP, PROGRAM_CAMERA);
    program_run(0, "bench a.gltf --size 16x16 --bounces 0 --runs 3 --warm-up 0 --traversal compute "
                   "--json b.json --sweep look-from=0,0,1,fov=20,schedule=megakernel");
    assert_non_null(strstr(program_out, "look-from=0,0,1,fov=20"));
    const json_t *rows = json_object_get(program_json("b.json"), "results");
    const char *const schedules[] = {"wavefront", "megakernel", "megakernel"};
    assert_int_equal(json_array_size(rows), WT_COUNT(schedules));
    for (size_t i = 0; i < WT_COUNT(schedules); i++) {
        const json_t *row = json_array_get(rows, i);
        assert_string_equal(text_of(row, "schedule"), schedules[i]);
        assert_near(program_number(row, "rays"), 16 * 16, 0);
        assert_near(program_number(row, "rays_per_second") * program_number(row, "render_ms"),
                    16 * 16 * 1e3, 1);
        // The square fills a quarter of the file's view, and all of the variant's.
        assert_near(program_number(row, "mean"), 3.5 / 3 * (i == 2 ? 1 : 0.25), 1e-3);
    }
}

static void no_input_is_overwritten(void **state) {
    (void)state;
    static const char picture[] = "PF\n1 1\n-1\nAAAAAAAAAAAA";
    program_write_scene("a.gltf", PROGRAM_LAMP, PROGRAM_CAMERA);
    scratch_write_text(
        "b.obj", "mtllib b.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
    scratch_write_text("b.mtl", "newmtl m\nmap_Kd b.pfm\n");
    scratch_write_text("b.pfm", picture);
    assert_int_equal(symlink("b.pfm", "link.depth.pfm"), 0);
    const char *const cases[] = {
        "render b.obj -o ./b.pfm --size 1x1",
        "render b.obj -o link.pfm --aov depth --size 1x1",
        "render a.gltf -o b.pfm --env b.pfm --size 1x1",
        "render a.gltf -o a.pfm --stats square.bin --size 1x1",
    };
    for (size_t i = 0; i < WT_COUNT(cases); i++) {
        program_run(1, cases[i]);
        program_said("not overwritten");
    }
    assert_file_holds("b.pfm", picture);
}

static void a_closed_pipe_does_not_stop_a_render(void **state) {
    (void)state;
    program_write_scene("a.gltf", PROGRAM_LAMP, PROGRAM_CAMERA);
    program_run_unheard(0, "render a.gltf -o a.pfm --size 8x8 --spp 1");
    assert_near(program_pixel(program_picture("a.pfm"), 4, 4, 0), 2, 1e-5);
}

static void samples_that_overflow_are_reported(void **state) {
    (void)state;
    program_write_scene("a.gltf", "{'emissiveFactor': [3e38, 3e38, 3e38]}", PROGRAM_CAMERA);
    program_run(0, "render a.gltf -o a.pfm --size 8x8 --spp 4 --env 3e38,3e38,3e38 --quiet");
    program_said("counted as black");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(wrong_usage_exits_2_and_writes_nothing),
        scratch_test(help_lists_every_option),
        scratch_test(a_failure_exits_1_and_keeps_the_old_picture),
        scratch_test(ctrl_c_saves_the_samples_so_far),
        scratch_test(stats_hold_the_contracts_keys),
        scratch_test(info_describes_the_file),
        scratch_test(devices_can_be_chosen_by_index),
        scratch_test(bench_gives_a_row_for_each_variant),
        scratch_test(no_input_is_overwritten),
        scratch_test(a_closed_pipe_does_not_stop_a_render),
        scratch_test(samples_that_overflow_are_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

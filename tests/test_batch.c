// `wavetrace batch` from outside: its files, its messages, and what a second run does.
#include "base/memory.h"
#include "support/program.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BATCH "batch jobs.jsonl --size 16x16 --spp 2"
#define JOB(output, more) "{'scene': 'a.gltf', 'output': '" output "'" more "}\n"

// Takes ' for ".
static void write_jobs(const char *text) {
    char copy[4096];
    snprintf(copy, sizeof copy, "%s", text);
    for (char *quote = copy; (quote = strchr(quote, '\''));) *quote = '"';
    scratch_write_text("jobs.jsonl", copy);
}

static int enter(void **state) {
    scratch_enter(state);
    program_write_scene("a.gltf", "{}", "");
    return 0;
}

#define batch_test(test) cmocka_unit_test_setup_teardown(test, enter, scratch_leave)

static void an_array_of_jobs_gets_one_message(void **state) {
    (void)state;
    write_jobs("\n [\n" JOB("1.png", "") "]");
    program_run(1, BATCH);
    program_said("it is a JSON array; write one object a line");
    assert_null(strstr(program_err, "not JSON"));
}

static void a_job_gives_the_bits_of_render(void **state) {
    (void)state;
    program_write_scene("b.gltf", "{'pbrMetallicRoughness': {'roughnessFactor': 0.4}}", "");
    write_jobs("\xef\xbb\xbf" JOB(
        "1.png",
        ", 'seed': 7, 'stats': '1.json', 'fov': null") " \r\n"
                                                       "{'scene': 'b.gltf', 'output': '2 %s.pfm', "
                                                       "'size': [24, 8], 'spp': '5', 'subscene': "
                                                       "0, 'look_from': [0.1, 1, 3], 'strict': "
                                                       "true}\r"
                                                       "{'scene': 'a.gltf', 'output': '3_#.exr', "
                                                       "'frames': [1, 2], 'aov': ['depth']}");
    program_run(0, BATCH " --jobs 3");
    program_said("3 jobs: 3 rendered, 0 skipped, 0 failed");
    assert_near(program_number(program_json("1.json"), "spp"), 2, 0);
    program_run(0, "render a.gltf -o r.png --size 16x16 --spp 2 --seed 7");
    assert_true(program_files_match("1.png", "r.png"));
    program_run(0, "render b.gltf -o r.pfm --size 24x8 --spp 5 --look-from 0.1,1,3");
    assert_true(program_files_match("2 %s.pfm", "r.pfm"));
    program_run(0, "render a.gltf -o r_#.exr --size 16x16 --spp 2 --frames 1:2 --aov depth");
    assert_true(program_files_match("3_2.exr", "r_2.exr"));
}

static void a_bad_job_is_named_and_the_rest_go_on(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"{'scene': 'a.gltf',\n", ":1: not JSON"},
        {"[1]\n", ":2: a job is an object"},
        {JOB("x.png", ", 'colour': 1"), ":3: unknown key \"colour\""},
        {JOB("x.png", ", 'spp': 1.5"), ":4: --spp takes a whole number"},
        {JOB("x.png", ", 'spp': {}"), ":5: \"spp\" takes text"},
        {JOB("x.png", ", 'device': 0"), ":6: one device serves all jobs"},
        {JOB("x.gif", ""), ":7: x.gif"},
        {JOB("no/x.png", ""), ":8: no/x.png: cannot write"},
        {"{'scene': 'gone.glb', 'output': 'y.png'}\n", ":9: gone.glb: no such file"},
        {JOB("z.png", ", 'camera': 'top'"), ":10: a.gltf: no camera"},
        {JOB("good.png", ""), "1 rendered, 0 skipped, 11 failed"},
        {JOB("./good.png", ", 'seed': 1"), ":12: ./good.png: line 11 writes it too"},
    };
    char text[2048] = "";
    for (size_t i = 0, length = 0; i < WT_COUNT(cases); i++)
        length += (size_t)snprintf(text + length, sizeof text - length, "%s", cases[i][0]);
    write_jobs(text);
    size_t before = scratch_count();
    program_run(1, BATCH);
    for (size_t i = 0; i < WT_COUNT(cases); i++) program_said(cases[i][1]);
    assert_int_equal(program_picture("good.png")->width, 16);
    assert_int_equal(scratch_count(), before + 2); // and the journal

    program_run(1, "batch gone.jsonl");
    program_said("gone.jsonl: cannot read");
    program_run(1, BATCH " --journal a.gltf");
    program_said("a.gltf: it is no journal");
    program_run(2, BATCH " -o x.png");
}

static void no_job_replaces_the_labels_or_frames_of_another(void **state) {
    (void)state;
    scratch_write_text("views.json", "[{\"fov\": 30}, {\"fov\": 40}]");
    const char *const cases[][3] = {
        {JOB("a.png", ", 'aov': 'instance'"), JOB("a.exr", ", 'aov': 'material'"), "a.ids.json"},
        {JOB("b.png", ", 'aov': 'depth'"), JOB("b.jpg", ", 'aov': 'depth'"), "b.depth.exr"},
        {JOB("c#.png", ", 'turntable': 2"), JOB("c1.png", ""), "c1.png"},
        {JOB("d#.png", ", 'camera-path': 'views.json'"), JOB("d1.png", ""), "d1.png"},
        {JOB("e##.png", ", 'frames': [9, 10]"), JOB("e#.png", ", 'frames': [9, 10]"), "e10.png"},
        {JOB("f.png", ", 'checkpoint': 'sums'"), JOB("g.png", ", 'checkpoint': 'sums'"), "sums"},
    };
    char text[2048] = "";
    for (size_t i = 0, length = 0; i < WT_COUNT(cases); i++)
        length +=
            (size_t)snprintf(text + length, sizeof text - length, "%s%s", cases[i][0], cases[i][1]);
    write_jobs(text);
    program_run(1, BATCH);
    program_said("6 rendered, 0 skipped, 6 failed");
    for (size_t i = 0; i < WT_COUNT(cases); i++) {
        snprintf(text, sizeof text, ":%zu: %s: line %zu writes it too", 2 * i + 2, cases[i][2],
                 2 * i + 1);
        program_said(text);
    }
}

static void expect(const char *arguments, const char *counts) {
    program_run(0, arguments);
    program_said(counts);
}

static void a_second_run_renders_only_what_changed(void **state) {
    (void)state;
    scratch_write("sky.pfm", "Pf\n1 1\n-1\n\0\0\0\x3f", 14);
    write_jobs(JOB("1.pfm", ", 'aov': 'depth'") JOB("2.png", ", 'env': 'sky.pfm'"));
    expect(BATCH, "2 rendered");
    expect(BATCH " --device none", "0 rendered, 2 skipped"); // so no device is opened

    program_write_scene("a.gltf", "{}", ""); // the same contents, with new times
    write_jobs(JOB("2.png", ", 'seed': 0, 'env': 'sky.pfm'") JOB("1.pfm", ", 'aov': 'depth'"));
    expect(BATCH, "0 rendered");
    assert_int_equal(unlink("1.depth.pfm"), 0);
    expect(BATCH, "1 rendered");
    scratch_write("sky.pfm", "Pf\n1 1\n-1\n\0\0\0\x3e", 14);
    expect(BATCH, "1 rendered");

    size_t size;
    char *buffer = scratch_read("square.bin", &size);
    buffer[0] ^= 1;
    scratch_write("square.bin", buffer, size);
    free(buffer);
    expect(BATCH, "2 rendered");
    expect(BATCH " --seed 1", "1 rendered");
    expect(BATCH, "1 rendered"); // its record is there, but its picture was replaced
    expect(BATCH " --redo", "2 rendered");

    struct stat journal;
    assert_int_equal(stat("jobs.jsonl.done", &journal), 0);
    assert_int_equal(truncate("jobs.jsonl.done", journal.st_size - 9), 0);
    expect(BATCH, "1 rendered");
    expect(BATCH, "0 rendered");
}

enum { JOBS = 24 };

static void write_many_jobs(const char *folder) {
    assert_int_equal(mkdir(folder, 0777), 0);
    FILE *file = fopen("jobs.jsonl", "w");
    assert_non_null(file);
    for (int i = 0; i < JOBS; i++)
        fprintf(file, "{\"scene\": \"a.gltf\", \"output\": \"%s/%d.pfm\", \"seed\": %d}\n", folder,
                i, i);
    fclose(file);
}

// Fails unless each picture in out/ is that of whole/. Returns the first that is missing.
static int check_pictures(void) {
    int missing = JOBS;
    for (int i = JOBS; i-- > 0;) {
        char path[32], whole[32];
        snprintf(path, sizeof path, "out/%d.pfm", i);
        snprintf(whole, sizeof whole, "whole/%d.pfm", i);
        if (access(path, F_OK) == 0)
            assert_true(program_files_match(path, whole));
        else
            missing = i;
    }
    return missing;
}

static void kills_leave_only_whole_pictures(void **state) {
    (void)state;
    write_many_jobs("whole");
    program_run(0, BATCH " --journal none");
    write_many_jobs("out");

    uint64_t seed = 1;
    for (int kills = 0, next = 0; kills < 6 && next < JOBS; kills++, next = check_pictures()) {
        char path[32];
        snprintf(path, sizeof path, "out/%d.pfm", next);
        int process = program_start(BATCH);
        program_await(process, path);
        usleep((useconds_t)(test_random(&seed) * 5000));
        program_stop(process, SIGKILL);
    }
    program_run(0, BATCH);
    assert_int_equal(check_pictures(), JOBS);
}

static void an_interrupted_batch_keeps_its_finished_jobs(void **state) {
    (void)state;
    write_jobs(JOB("1.png", "") JOB("2.png", ", 'spp': 4000000000"));
    size_t before = scratch_count();
    int process = program_start(BATCH " --jobs 1");
    program_await(process, "1.png");
    program_run(1, BATCH);
    program_said("another batch is using this journal");
    assert_int_equal(program_stop(process, SIGTERM), 130);
    program_interrupt(130, BATCH, "1 of 2 jobs");
    assert_int_equal(scratch_count(), before + 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {batch_test(an_array_of_jobs_gets_one_message),
                                       batch_test(a_job_gives_the_bits_of_render),
                                       batch_test(a_bad_job_is_named_and_the_rest_go_on),
                                       batch_test(no_job_replaces_the_labels_or_frames_of_another),
                                       batch_test(a_second_run_renders_only_what_changed),
                                       batch_test(kills_leave_only_whole_pictures),
                                       batch_test(an_interrupted_batch_keeps_its_finished_jobs)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

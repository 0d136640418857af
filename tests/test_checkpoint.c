// --checkpoint and --time-limit from outside.
#include "support/gpu.h"
#include "support/program.h"
#include "wavetrace/job.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// Many tiles, so that a pause finds some of them ahead.
#define RENDER "render a.gltf --size 64x48 --macro-tiles 7 --aov variance "
#define SAVED RENDER "-o a.exr --checkpoint saved "

static void a_broken_render_gives_the_same_bits(void **state) {
    (void)state;
    program_write_scene("a.gltf", "{}", "");
    uint64_t seed = 1;
    for (int i = 0; i < 4; i++) {
        int process = program_start(SAVED "--spp 1000000 --checkpoint-interval 0");
        program_await(process, "saved");
        usleep((useconds_t)(test_random(&seed) * 300000));
        if (i) program_stop(process, SIGKILL);
        if (!i) assert_int_equal(program_stop(process, SIGTERM), 130);
    }
    program_run(0, SAVED "--spp 1000000 --time-limit 0.001 --stats stats.json");
    program_said("resuming saved");
    program_said("the time limit came");
    int samples = (int)program_number(program_json("stats.json"), "spp");
    char arguments[256];
    for (int more = 0; more <= 3; more += 3) {
        snprintf(arguments, sizeof arguments, RENDER "-o whole.exr --spp %d", samples + more);
        program_run(0, arguments);
        snprintf(arguments, sizeof arguments, SAVED "--spp %d", samples + 3);
        if (more) program_run(0, arguments);
        assert_true(program_files_match("a.exr", "whole.exr"));
    }
}

static void an_interruption_saves_between_intervals(void **state) {
    (void)state;
    program_write_scene("a.gltf", "{}", "");
    program_interrupt(130, SAVED "--spp 1000000", "Rendering");
    program_run(0, SAVED "--spp 1000000 --time-limit 0.001");
    program_said("resuming saved");
}

static void expect_refusal(int status, const char *arguments, const char *cause) {
    program_run(status, arguments);
    program_said(cause);
    assert_int_equal(access("a.exr", F_OK), -1);
}

static void what_cannot_be_resumed_is_refused(void **state) {
    (void)state;
    program_write_scene("a.gltf", "{}", "");
    program_run(0, RENDER "-o first.pfm --checkpoint saved --spp 2");
    size_t size;
    char *bytes = scratch_read("saved", &size);
    scratch_write("before", bytes, size);
    expect_refusal(2, SAVED "--noise-threshold 0.1", "cannot resume --noise-threshold");
    expect_refusal(1, SAVED "--seed 1", "other options");
    expect_refusal(1, SAVED "--spp 1", "already has 2 samples");
    expect_refusal(1, RENDER "-o a.exr --checkpoint first.pfm", "no checkpoint");
    expect_refusal(1, RENDER "-o a.exr --checkpoint no/saved", "cannot write");
    expect_refusal(2, RENDER "-o a.exr --checkpoint ./a.exr", "an output would replace it");
    expect_refusal(2, RENDER "-o a.png --checkpoint a.variance.exr", "an output would replace it");
    expect_refusal(2, SAVED "--stats saved", "an output would replace it");
    assert_true(program_files_match("saved", "before"));

    bytes[size / 2] ^= 1;
    scratch_write("saved", bytes, size);
    expect_refusal(1, SAVED, "damaged");
    program_write_scene("a.gltf", "{'name': 'other'}", "");
    expect_refusal(1, SAVED, "another scene");
    bytes[20] = 9;
    scratch_write("saved", bytes, size);
    expect_refusal(1, SAVED, "format 9");
    free(bytes);
}

typedef struct hearing {
    atomic_int inside, heard;
    atomic_bool overlapped;
} hearing;

static void hear_slowly(void *user, const char *path) {
    (void)path;
    hearing *h = user;
    if (h->inside++) h->overlapped = true;
    usleep(100000);
    h->heard++;
    h->inside--;
}

// Frame 0 is written on another thread while frame 1 is skipped.
static void a_resumed_sequence_tells_of_one_file_at_a_time(void **state) {
    (void)state;
    program_write_scene("a.gltf", "{}", "'extras': {}");
    wt_options options = wt_options_defaults(WT_COMMAND_RENDER);
    options.output = "#.pfm";
    options.checkpoint = "saved";
    options.frames.count = 2;
    options.samples = 1;
    options.render.width = options.render.height = 8;
    wt_renderer *renderer;
    assert_ok(wt_renderer_create(test_device(), &renderer, &test_error));
    for (uint32_t run = 0; run < 2; run++) {
        hearing h = {0};
        options.saved = (wt_file_observer){hear_slowly, &h};
        wt_job *job;
        wt_job_result result;
        assert_ok(wt_job_open("a.gltf", &options, &job, &test_error));
        assert_ok(wt_job_render(job, renderer, (wt_progress){0}, &result, &test_error));
        wt_job_destroy(job);
        assert_int_equal(result.skipped, run);
        assert_int_equal(h.heard, 2);
        assert_false(h.overlapped);
        assert_int_equal(unlink("0.pfm"), 0);
    }
    wt_renderer_destroy(renderer);
    test_check_validation();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(what_cannot_be_resumed_is_refused),
        scratch_test(a_broken_render_gives_the_same_bits),
        scratch_test(an_interruption_saves_between_intervals),
        scratch_test(a_resumed_sequence_tells_of_one_file_at_a_time)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

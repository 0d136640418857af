// --mpi on 1, 2 and 3 ranks of this machine.
#include "support/program.h"
#include "support/usd.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define RENDER "render a.gltf --size 70x45 --aov variance,alpha,diffuse "
#define MOVES                                                                                      \
    "'animations': [{'samplers': [{'input': 2, 'output': 3}], 'channels': [{'sampler': 0, "        \
    "'target': {'node': 0, 'path': 'translation'}}]}]"

// 0 runs the program alone. The ranks talk through shared memory.
static void use_ranks(int ranks) {
    program_launcher = "";
#ifdef WT_MPIRUN
    static char launcher[1024];
    snprintf(launcher, sizeof launcher,
             WT_MPIRUN "|--allow-run-as-root|--oversubscribe|--bind-to|none|--mca|pml|ob1|"
                       "--mca|btl|self,sm|-n|%d",
             ranks);
    if (ranks) program_launcher = launcher;
#else
    if (ranks) skip();
#endif
}

static void expect_alike(const char *path, const char *expected_path) {
    const wt_image *image = program_picture(expected_path);
    size_t count = (size_t)image->width * image->height * image->channels;
    float *expected = memcpy(malloc(count * sizeof(float)), image->pixels, count * sizeof(float));
    const float *found = program_picture(path)->pixels;
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        assert_near(found[i], expected[i], 1e-5 * fabsf(expected[i]) + 1e-7);
        sum += expected[i];
    }
    assert_true(sum > 0);
    free(expected);
}

static void expect_the_whole_picture(void) {
    expect_alike("a.pfm", "whole.pfm");
    expect_alike("a.variance.pfm", "whole.variance.pfm");
    expect_alike("a.alpha.pfm", "whole.alpha.pfm");
    expect_alike("a.diffuse.pfm", "whole.diffuse.pfm");
}

static void ranks_share_a_pictures_samples(void **state) {
    (void)state;
    program_write_scene("a.gltf", "{}", "");
    use_ranks(0);
    program_run(0, RENDER "--spp 301 --sample-offset 5 -o whole.pfm --stats whole.json");
    double rays = program_number(program_json("whole.json"), "rays");
    for (int ranks = 1; ranks <= 3; ranks++) {
        use_ranks(ranks);
        program_run(0, RENDER "--spp 301 --sample-offset 5 -o a.pfm --stats a.json --mpi");
        expect_the_whole_picture();
        assert_int_equal(program_number(program_json("a.json"), "spp"), 301);
        assert_int_equal(program_number(program_json("a.json"), "rays"), rays);
        assert_null(strstr(strstr(program_err, "wrote a.pfm") + 1, "wrote"));
        assert_int_equal(unlink("a.pfm"), 0);
    }
    program_run(0, RENDER "--spp 1 --sample-offset 5 -o a.pfm --mpi"); // two ranks have no work
    use_ranks(0);
    program_run(0, RENDER "--spp 1 --sample-offset 5 -o whole.pfm");
    expect_the_whole_picture();
}

static void a_killed_render_resumes_on_other_ranks(void **state) {
    (void)state;
    program_write_scene("a.gltf", "{}", "");
    use_ranks(3);
    int process = program_start(
        RENDER "-o a.pfm --mpi --checkpoint saved --spp 1000000 --checkpoint-interval 0.05");
    program_await(process, "saved");
    usleep(200000);
    assert_int_not_equal(program_stop(process, SIGTERM), 0);
    assert_int_equal(access("a.pfm", F_OK), -1);

    use_ranks(2);
    program_run(0, RENDER "-o a.pfm --mpi --checkpoint saved --spp 1000000 --time-limit 0.1 "
                          "--stats a.json");
    program_said("resuming saved");
    char arguments[256];
    snprintf(arguments, sizeof arguments, RENDER "-o whole.pfm --spp %d",
             (int)program_number(program_json("a.json"), "spp"));
    use_ranks(0);
    program_run(0, arguments);
    expect_the_whole_picture();
}

static void ranks_share_frames_at_the_first_ones_exposure(void **state) {
    (void)state;
    program_write_scene("a.gltf", "{}", MOVES);
#define FRAMES "render a.gltf --size 70x45 --spp 64 --frames 3:9 --fps 10 --exposure auto "
    use_ranks(0);
    program_run(0, FRAMES "-o whole#.png");
    for (int ranks = 2; ranks <= 3; ranks++) {
        use_ranks(ranks);
        program_run(0, FRAMES "-o a#.png --mpi --stats a.json");
        assert_int_equal(program_number(program_json("a.json"), "frames"), 7);
        for (int frame = 3; frame <= 9; frame++) {
            char path[32], expected[32];
            snprintf(path, sizeof path, "a%d.png", frame);
            snprintf(expected, sizeof expected, "whole%d.png", frame);
            assert_true(program_files_match(path, expected));
            assert_int_equal(unlink(path), 0);
        }
    }
}

static void a_killed_sequence_goes_on_from_its_finished_frames(void **state) {
    (void)state;
    program_write_scene("a.gltf", "{}", MOVES);
#define SEQUENCE "render a.gltf --size 70x45 --spp 64 --frames 0:39 --fps 40 --exposure auto "
#define KEPT SEQUENCE "-o a#.png --mpi --checkpoint saved --checkpoint-interval 0 --stats a.json"
    use_ranks(2);
    int process = program_start(KEPT);
    program_await(process, "saved/frame0.done");
    program_await(process, "saved/frame1.done");
    program_stop(process, SIGTERM);
    unlink("a7.png");
    use_ranks(3);
    program_run(0, KEPT);
    program_said("frames were finished already");
    assert_true(program_number(program_json("a.json"), "frames") < 40);
    use_ranks(0);
    program_run(0, SEQUENCE "-o whole#.png");
    for (int frame = 0; frame < 40; frame++) {
        char path[32], expected[32];
        snprintf(path, sizeof path, "a%d.png", frame);
        snprintf(expected, sizeof expected, "whole%d.png", frame);
        assert_true(program_files_match(path, expected));
    }
    program_run(0, KEPT);
    program_said("40 of 40 frames were finished already");
    program_run(0, KEPT " --frames 0:1 --seed 2");
    assert_int_equal(program_number(program_json("a.json"), "frames"), 2);
}

static void a_light_that_goes_out_leaves_the_exposure(void **state) {
    (void)state;
    usd_write("a.usda", "",
              "def Mesh 'A' {" USD_SQUARE "}\n"
              "def DomeLight 'Sky' {\nfloat inputs:intensity = 0.01\n}\n"
              "def DistantLight 'Sun' {\nfloat inputs:intensity = 0.1\n"
              "token visibility.timeSamples = {0: 'inherited', 1: 'invisible'}\n}\n");
#define FADE "render a.usda --size 70x45 --spp 32 --frames 0:5 --fps 1 "
    use_ranks(0);
    program_run(0, FADE "-o whole#.png");
    program_said("metered the picture");
    use_ranks(2);
    program_run(0, FADE "-o a#.png --mpi");
    for (char path[] = "a1.png"; path[1] <= '5'; path[1]++)
        assert_true(program_files_match(path, "whole1.png"));
}

static void ranks_share_a_batch_and_its_journal(void **state) {
    (void)state;
    program_write_scene("a.gltf", "{}", "");
    FILE *jobs = fopen("jobs.jsonl", "w");
    for (int i = 0; i < 9; i++)
        fprintf(jobs, "{\"scene\": \"%s.gltf\", \"output\": \"%d.pfm\", \"seed\": %d}\n",
                i == 4 ? "late" : "a", i, i);
    fclose(jobs);
#define BATCH "batch jobs.jsonl --size 70x45 --spp 64 --mpi"
    use_ranks(3);
    program_run(1, BATCH);
    program_said("jobs.jsonl:5: late.gltf");
    program_said("9 jobs: 8 rendered, 0 skipped, 1 failed");
    program_write_scene("late.gltf", "{}", "");
    assert_int_equal(unlink("7.pfm"), 0);
    use_ranks(2);
    program_run(0, BATCH);
    program_said("9 jobs: 2 rendered, 7 skipped, 0 failed");
    use_ranks(1);
    program_run(0, BATCH);
    program_said("9 jobs: 0 rendered, 9 skipped, 0 failed");
    use_ranks(0);
    program_run(0, "render a.gltf --size 70x45 --spp 64 --seed 7 -o whole.pfm");
    assert_true(program_files_match("7.pfm", "whole.pfm"));
}

static void one_ranks_fault_ends_them_all(void **state) {
    (void)state;
    program_write_scene("a.gltf", "{}", "");
    program_write_scene("b.gltf", PROGRAM_LAMP, "");
    use_ranks(2);
    program_run(1, RENDER "-o missing/a.pfm --mpi");
    program_said("missing/a.pfm");
    program_run(1, "batch missing.jsonl --mpi");
    program_said("missing.jsonl");

    char launcher[2048];
    snprintf(launcher, sizeof launcher,
             "%s|/bin/sh|-c|[ $OMPI_COMM_WORLD_RANK = 0 ] && s=a; exec \"$0\" \"$@\" ${s:-b}.gltf",
             program_launcher);
    program_launcher = launcher;
    program_run(1, "render --size 8x8 -o a.pfm --mpi");
    program_said("b.gltf: rank 1 has other input files than rank 0");
    assert_int_equal(access("a.pfm", F_OK), -1);

    use_ranks(0);
    program_run(2, RENDER "-o a.pfm --mpi --noise-threshold 0.1");
    program_said("--noise-threshold");
    program_run(2, "render a.gltf -o a.pfm --mpi --nrc");
    program_said("reuses earlier frames");
    program_run(2, "render a.gltf -o a.pfm --mpi --denoiser temporal");
    program_said("reuses earlier frames");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(ranks_share_a_pictures_samples),
        scratch_test(a_killed_render_resumes_on_other_ranks),
        scratch_test(ranks_share_frames_at_the_first_ones_exposure),
        scratch_test(a_killed_sequence_goes_on_from_its_finished_frames),
        scratch_test(a_light_that_goes_out_leaves_the_exposure),
        scratch_test(ranks_share_a_batch_and_its_journal),
        scratch_test(one_ranks_fault_ends_them_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

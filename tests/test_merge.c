// `wavetrace merge` from outside.
#include "base/memory.h"
#include "support/program.h"
#include "wavetrace/image_file.h"

#include <unistd.h>

#define RENDER "render a.gltf --size 16x12 "

static void assert_pictures_near(const char *path, const char *reference, double tolerance) {
    wt_image wanted;
    assert_ok(wt_image_load(reference, &wanted, &test_error));
    const wt_image *got = program_picture(path);
    for (uint32_t i = 0; i < 16 * 12 * 4; i++)
        assert_near(program_pixel(got, i / 4 % 16, i / 64, i % 4),
                    program_pixel(&wanted, i / 4 % 16, i / 64, i % 4), tolerance);
    wt_image_release(&wanted);
}

static void ranges_add_up_to_the_whole(void **state) {
    (void)state;
    program_write_scene("a.gltf", "{}", "");
    program_run(0, RENDER "-o 1.exr --spp 1");
    program_run(0, RENDER "-o 2.exr --spp 5 --sample-offset 1 --macro-tiles 2");
    program_run(0, RENDER "-o 3.exr --spp 2 --sample-offset 6");
    program_run(0, RENDER "-o whole.exr --spp 8");
    program_run(0, "merge 3.exr 1.exr 2.exr -o all.pfm");
    program_said("8 spp");
    assert_pictures_near("all.pfm", "whole.exr", 1e-6);

    program_run(0, "merge 1.exr 3.exr -o gap.exr");
    program_run(0, "merge gap.exr 2.exr -o all.png --exposure auto --tonemap agx");
    program_run(0, RENDER "-o whole.png --spp 8 --exposure auto --tonemap agx");
    assert_pictures_near("all.png", "whole.png", 1);
    program_run(1, "merge gap.exr 3.exr -o no.exr");
    program_said("gap.exr and 3.exr overlap from sample 6");
}

static void alpha_is_merged_too(void **state) {
    (void)state;
    program_write_scene("a.gltf", "{}", "");
    program_run(0, RENDER "--transparent -o 1.exr --spp 3");
    program_run(0, RENDER "--transparent -o 2.exr --spp 5 --sample-offset 3");
    program_run(0, RENDER "--transparent -o whole.png --spp 8");
    program_run(0, "merge 1.exr 2.exr -o all.exr");
    program_run(0, "merge all.exr -o all.png");
    assert_pictures_near("all.png", "whole.png", 1);
    assert_near(program_pixel(program_picture("all.png"), 0, 0, 3), 0, 0);
}

static void what_does_not_add_up_is_refused(void **state) {
    (void)state;
    program_write_scene("a.gltf", "{}", "");
    program_run(0, RENDER "-o a.exr --spp 2 --aov depth");
    program_run(0, RENDER "-o view.exr --spp 2 --sample-offset 2 --fov 50");
    program_run(0, RENDER "-o adaptive.exr --spp 2 --sample-offset 2 --noise-threshold 0.1");
    program_write_scene("a.gltf", "{'name': 'other'}", "");
    program_run(0, RENDER "-o scene.exr --spp 2 --sample-offset 2");
    assert_ok(wt_image_save("plain.exr", program_picture("a.exr"), &test_error));
    const char *const cases[][2] = {
        {"merge a.exr a.exr -o no.exr", "overlap"},
        {"merge a.exr -o ./a.exr", "a.exr: it has layers that the result would lack"},
        {"merge a.exr view.exr -o no.exr", "view.exr: it was rendered with other options"},
        {"merge a.exr adaptive.exr -o no.exr", "adaptive.exr: it was sampled adaptively"},
        {"merge a.exr scene.exr -o no.exr", "scene.exr: it shows another scene"},
        {"merge a.exr plain.exr -o no.exr", "plain.exr: its header has no sample range"},
        {"merge a.exr a.gltf -o no.exr", "a.gltf: "},
        {"merge a.exr gone.exr -o no.exr", "gone.exr: no such file"},
    };
    for (size_t i = 0; i < WT_COUNT(cases); i++) {
        program_run(1, cases[i][0]);
        program_said(cases[i][1]);
    }
    const char *denoised = "{\"scene\": \"1\", \"options\": \"1\", \"samples\": [[0, 2]], "
                           "\"photometric\": false, \"adaptive\": false, \"denoised\": true, "
                           "\"uneven\": false}";
    wt_image_output file = {.path = "denoised.exr",
                            .layers = &(wt_image_layer){.image = program_picture("a.exr")},
                            .layer_count = 1,
                            .attributes = &(wt_image_attribute){"wavetrace", denoised},
                            .attribute_count = 1};
    assert_ok(wt_image_save_all(&file, 1, &test_error));
    program_run(1, "merge denoised.exr -o no.exr");
    program_said("it was denoised");
    program_run(2, "merge a.exr view.exr");
    assert_int_equal(access("no.exr", F_OK), -1);
}

int main(void) {
    const struct CMUnitTest tests[] = {scratch_test(ranges_add_up_to_the_whole),
                                       scratch_test(alpha_is_merged_too),
                                       scratch_test(what_does_not_add_up_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

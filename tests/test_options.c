// The option table, and the parts of a job that need no device.
#include "base/memory.h"
#include "base/vector.h"
#include "job/job.h"
#include "support/test.h"

#include <stdio.h>
#include <string.h>

#define RENDER WT_COMMAND_RENDER

static wt_status set(wt_options *options, const char *name, const char *text) {
    return wt_options_set(options, RENDER, name, text, &test_error);
}

static void values_reach_their_fields(void **state) {
    (void)state;
    wt_options o = wt_options_defaults(RENDER);
    assert_int_equal(o.samples, 256);
    assert_true(o.render.bounces >= 256 && o.render.indirect_clamp == 0);
    const char *const settings[][2] = {
        {"size", "640X480"},         {"seed", "4294967295"},    {"look-from", "-1, 2.5,3e2"},
        {"exposure", "-1.5"},        {"aov", "normal,depth"},   {"traversal", "Compute"},
        {"schedule", "megakernel"},  {"frames", "3:7"},         {"indirect-clamp", "2.5"},
        {"tonemap", "agx"},          {"light-tree", "on"},      {"normal-maps", "primary"},
        {"estimator", "bsdf"},       {"sort", "morton"},        {"clamp-mode", "distance"},
        {"variant", "100% \"red\""}, {"allow-missing", "true"}, {"strict", NULL}};
    for (size_t i = 0; i < WT_COUNT(settings); i++)
        assert_ok(set(&o, settings[i][0], settings[i][1]));
    assert_true(o.render.width == 640 && o.render.height == 480 && o.render.seed == UINT32_MAX);
    assert_true(o.look_from[0] == -1 && o.look_from[1] == 2.5 && o.look_from[2] == 300);
    assert_true(o.exposure.metered == WT_SWITCH_OFF && o.exposure.stops == -1.5f);
    assert_int_equal(o.render.aovs, 1 << WT_AOV_DEPTH | 1 << WT_AOV_NORMAL);
    assert_true(o.render.traversal == WT_TRAVERSAL_COMPUTE && o.render.sort == WT_SORT_MORTON);
    assert_true(o.render.schedule == WT_SCHEDULE_MEGAKERNEL && o.tonemap == WT_TONEMAP_AGX);
    assert_true(o.render.light_tree == WT_SWITCH_ON && o.render.estimator == WT_ESTIMATOR_BSDF);
    assert_true(o.render.normal_maps == WT_NORMAL_MAPS_PRIMARY);
    assert_true(o.render.clamp_mode == WT_CLAMP_DISTANCE && o.render.indirect_clamp == 2.5f);
    assert_true(o.frames.first == 3 && o.frames.count == 5);
    assert_true(o.load.strict && o.load.allow_missing);
    assert_string_equal(o.load.variant, "100% \"red\"");
}

static void wrong_text_is_refused_and_changes_nothing(void **state) {
    (void)state;
    const char *const settings[][2] = {{"spp", "0"},
                                       {"spp", "-1"},
                                       {"spp", "1.5"},
                                       {"spp", "12x"},
                                       {"spp", ""},
                                       {"spp", NULL},
                                       {"seed", "4294967296"},
                                       {"size", "640"},
                                       {"size", "640x"},
                                       {"size", "0x4"},
                                       {"size", "4x32769"},
                                       {"size", "4x4x4"},
                                       {"look-at", "1,2"},
                                       {"look-at", "1,,3"},
                                       {"look-at", "1,2,nan"},
                                       {"fov", "180"},
                                       {"time", "inf"},
                                       {"aov", "depth,"},
                                       {"aov", "dep"},
                                       {"frames", "5:4"},
                                       {"exposure", "autos"},
                                       {"strict", "maybe"},
                                       {"output", ""},
                                       {"runs", "3"},
                                       {"traversal", "compute,query"}};
    wt_options options = wt_options_defaults(RENDER);
    unsigned char before[sizeof options];
    memcpy(before, &options, sizeof options);
    for (size_t i = 0; i < WT_COUNT(settings); i++) {
        assert_fails(set(&options, settings[i][0], settings[i][1]), WT_ERROR_INVALID_ARGUMENT,
                     settings[i][0]);
        assert_memory_equal(before, &options, sizeof options);
    }
}

// Text for `option` that is valid and, where it can be, different for each call.
static void make_value(const wt_option *option, uint64_t *seed, char text[128]) {
    double span = fmin(option->highest - option->lowest, 1e5), n[3];
    for (int i = 0; i < 3; i++) n[i] = fmax(option->lowest, -50) + span * test_random(seed) / 2;
    int choices = 0;
    while (option->choices && option->choices[choices]) choices++;
    if (choices)
        snprintf(text, 128, "%s", option->choices[(int)(test_random(seed) * choices)]);
    else if (option->type == WT_OPTION_FLAG || option->type == WT_OPTION_TEXT)
        snprintf(text, 128, "true");
    else if (option->type == WT_OPTION_INTEGER)
        snprintf(text, 128, "%.0f", ceil(n[0]));
    else if (option->type == WT_OPTION_SIZE || option->type == WT_OPTION_FRAMES)
        snprintf(text, 128, "%.0f%c%.0f", ceil(n[0]), option->type == WT_OPTION_SIZE ? 'x' : ':',
                 ceil(n[0] + n[1] / 2));
    else if (option->type == WT_OPTION_POINT)
        snprintf(text, 128, "%.17g,%.17g,%.17g", n[0], n[1], n[2]);
    else
        snprintf(text, 128, "%.17g", n[0]);
}

static void every_option_survives_formatting(void **state) {
    (void)state;
    uint64_t seed = 1;
    const wt_option *option;
    for (uint32_t i = 0; (option = wt_option_at(i)); i++) {
        wt_command command = option->commands & -option->commands;
        assert_ptr_equal(wt_option_find(command, option->name), option);
        for (int round = 0; round < 20; round++) {
            wt_options first, second;
            memset(&first, 0, sizeof first);
            memset(&second, 0, sizeof second);
            char text[128];
            make_value(option, &seed, text);
            assert_ok(wt_options_set(&first, command, option->name, text, &test_error));
            char formatted[128];
            assert_true(wt_options_format(&first, option, formatted, sizeof formatted));
            memcpy(text, formatted, sizeof text);
            assert_ok(wt_options_set(&second, command, option->name, text, &test_error));
            assert_memory_equal(&first, &second, sizeof first);
        }
    }
}

// A field with no row leaves four bytes that no option covers.
static void every_render_setting_is_an_option(void **state) {
    (void)state;
    bool covered[sizeof(wt_options) / 4 + 1] = {0};
    const wt_option *option;
    for (uint32_t i = 0; (option = wt_option_at(i)); i++) {
        covered[option->offset / 4] = true;
        covered[option->offset / 4 + 1] |=
            option->type == WT_OPTION_SIZE || option->type == WT_OPTION_DOUBLE;
    }
    covered[offsetof(wt_options, render.variance) / 4] = true; // it and `guides` follow --aov
    covered[offsetof(wt_options, render.temporal_denoiser) / 4] = true; // it follows --denoiser
    const size_t last = offsetof(wt_render_settings, count_lanes);      // only padding follows it
    assert_true(sizeof(wt_render_settings) - last <= _Alignof(wt_render_settings));
    for (size_t offset = 0; offset <= last; offset += 4)
        if (!covered[(offsetof(wt_options, render) + offset) / 4])
            fail_msg("no option sets byte %zu of wt_render_settings", offset);
}

static void contradictions_are_refused(void **state) {
    (void)state;
    const char *const cases[][5] = {
        {"frames", "0:1", "output", "shots#/a.png", "####"},
        {"frames", "0:0", "time", "1", "not both"},
        {"look-from", "1,2,3", "look-at", "1,2,3", "same point"},
        {"fov", "30", "view-height", "2", "orthographic"},
        {"env", "1,-1,1", "spp", "1", "negative"},
        {"spp", "2", "sample-offset", "4294967294", "add up"},
    };
    for (size_t i = 0; i < WT_COUNT(cases); i++) {
        wt_options options = wt_options_defaults(RENDER);
        options.output = "a.png";
        assert_ok(wt_options_check(&options, RENDER, &test_error));
        assert_ok(set(&options, cases[i][0], cases[i][1]));
        assert_ok(set(&options, cases[i][2], cases[i][3]));
        assert_fails(wt_options_check(&options, RENDER, &test_error), WT_ERROR_INVALID_ARGUMENT,
                     cases[i][4]);
    }
}

static void output_names_stay_text(void **state) {
    (void)state;
    wt_options options = wt_options_defaults(RENDER);
    options.output = "take#1.d/%s%n_##_###.PNG";
    wt_path path;
    assert_ok(wt_output_path(&options, 0, true, &path, &test_error));
    assert_string_equal(path.text, "take#1.d/%s%n_##_###.partial.PNG");
    options.frames.count = 2;
    assert_ok(wt_output_path(&options, 7, false, &path, &test_error));
    assert_string_equal(path.text, "take#1.d/%s%n_##_007.PNG");
    assert_ok(wt_output_path(&options, 12345, true, &path, &test_error));
    assert_string_equal(path.text, "take#1.d/%s%n_##_12345.partial.PNG");
}

// White paper that faces up reads near 1, and no side is left dark.
static void the_studio_is_grey_and_well_exposed(void **state) {
    (void)state;
    wt_image image;
    assert_ok(wt_image_studio(&image, &test_error));
    double up = 0, down = 0;
    const float *texel = image.pixels;
    for (uint32_t y = 0; y < image.height; y++)
        for (uint32_t x = 0; x < image.width; x++, texel += 4) {
            assert_true(texel[0] > 0 && texel[0] == texel[1] && texel[0] == texel[2]);
            double polar = WT_PI * (y + 0.5) / image.height;
            double weight = cos(polar) * sin(polar) * 2 * WT_PI / image.width / image.height;
            *(weight > 0 ? &up : &down) += fabs(weight) * texel[0];
        }
    assert_near(up, 1, 0.2);
    assert_true(down > 0.2);
    wt_image_release(&image);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_reach_their_fields),
        cmocka_unit_test(wrong_text_is_refused_and_changes_nothing),
        cmocka_unit_test(every_option_survives_formatting),
        cmocka_unit_test(every_render_setting_is_an_option),
        cmocka_unit_test(contradictions_are_refused),
        cmocka_unit_test(output_names_stay_text),
        cmocka_unit_test(the_studio_is_grey_and_well_exposed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// The parts of the viewer that need no window and no device.
#include "desktop.h"
#include "viewer/command.h"
#include "viewer/false_color.h"
#include "viewer/history.h"
#include "viewer/navigation.h"
#include "viewer/settings.h"

#define PAINT "{'name': 'paint'}"

static wt_options usual_options(void) {
    wt_options options = wt_options_defaults(WT_COMMAND_VIEW);
    options.render.width = 64;
    options.render.height = 32;
    return options;
}

static document *open_document(const char *path, wt_options options) {
    document *d;
    assert_ok(document_open(intern_path(path), &options, &d, &test_error));
    return d;
}

static void set(wt_options *options, const char *name, const char *text) {
    assert_ok(option_set(options, option_named(name), text, &test_error));
}

// Parses a command as the shell and then the command line would.
static wt_options parse_command(const char *command, const char **scene) {
    static char words[1 << 16];
    snprintf(words, sizeof words, "%s", shell("printf '%%s\\1' %s", command));
    wt_options options = wt_options_defaults(WT_COMMAND_RENDER);
    char *rest = words;
    assert_string_equal(strsep(&rest, "\1"), "wavetrace");
    assert_string_equal(strsep(&rest, "\1"), "render");
    *scene = strsep(&rest, "\1");
    for (const char *word; *(word = strsep(&rest, "\1"));) {
        const wt_option *option =
            wt_option_find(WT_COMMAND_RENDER, strcmp(word, "-o") == 0 ? "output" : word + 2);
        assert_non_null(option);
        const char *value = option->type == WT_OPTION_FLAG ? NULL : intern(strsep(&rest, "\1"));
        assert_ok(wt_options_set(&options, WT_COMMAND_RENDER, option->name, value, &test_error));
    }
    return options;
}

static const char *random_text(uint64_t *seed) {
    static const char letters[] = "ab '\"$`\\;&|*?~#!(){}<>=\n\t-%\xc3\xa9";
    char text[12] = "/";
    for (size_t i = 1; i + 1 < sizeof text; i++)
        text[i] = letters[(int)(test_random(seed) * (sizeof letters - 1))];
    return intern(text);
}

static void set_at_random(wt_options *options, const wt_option *option, uint64_t *seed) {
    char text[128];
    double n[3], high = fmin(option->highest, 1e3), low = fmax(option->lowest, -1e3);
    for (int i = 0; i < 3; i++) n[i] = low + test_random(seed) * (high - low);
    size_t choices = 0;
    while (option->choices && option->choices[choices]) choices++;
    if (choices)
        snprintf(text, sizeof text, "%s",
                 option->choices[(int)(test_random(seed) * (double)choices)]);
    else if (option->type == WT_OPTION_FLAG || option->type == WT_OPTION_TEXT)
        snprintf(text, sizeof text, "%s", option->value_name ? random_text(seed) : "true");
    else if (option->type == WT_OPTION_POINT)
        snprintf(text, sizeof text, "%.17g,%.17g,%.17g", n[0], n[1], n[2]);
    else if (option->type == WT_OPTION_SIZE)
        snprintf(text, sizeof text, "%.0fx%.0f", n[0], n[1]);
    else
        snprintf(text, sizeof text, option->type == WT_OPTION_INTEGER ? "%.0f" : "%.17g", n[0]);
    assert_ok(wt_options_set(options, WT_COMMAND_VIEW, option->name, intern(text), &test_error));
}

static void test_command_states_every_option_through_a_shell(void **state) {
    (void)state;
    uint64_t seed = 11;
    for (int round = 0; round < 30; round++) {
        wt_options options = wt_options_defaults(WT_COMMAND_VIEW);
        FOR_EACH_OPTION(option) {
            if (test_random(&seed) < 0.4) set_at_random(&options, option, &seed);
        }
        const char *scene = random_text(&seed), *parsed_scene;
        options.output = random_text(&seed);
        options = options_for_job(&options);
        char *command = render_command(scene, &options);
        wt_options parsed = parse_command(command, &parsed_scene);
        assert_string_equal(parsed_scene, scene);
        const wt_option *option;
        for (uint32_t i = 0; (option = wt_option_at(i)); i++)
            if (option->commands & WT_COMMAND_RENDER && strcmp(option->name, "preset") != 0 &&
                option->offset != offsetof(wt_options, render.edits) && // no option of the viewer's
                option_differs(&options, &parsed, option))
                fail_msg("--%s is lost in %s", option->name, command);
        free(command);
    }
    assert_int_equal(scratch_count(), 0);
}

static void test_options_make_way(void **state) {
    (void)state;
    wt_options o = usual_options();
    set(&o, "fov", "30");
    set(&o, "view-height", "2");
    assert_true(isnan(o.fov_degrees));
    set(&o, "variant", "/a:look=red");
    set(&o, "variant", "/b:look=red");
    set(&o, "variant", "/a:look=blue");
    assert_string_equal(o.load.earlier_variants[0], "/b:look=red");
    assert_null(o.load.earlier_variants[1]);
    assert_string_equal(o.load.variant, "/a:look=blue");
    set(&o, "preset", "realtime");
    assert_int_equal(options_for_job(&o).warm_up_frames, 31);
    set(&o, "preset", NULL);
    assert_int_equal(o.samples, 256);
    assert_int_equal(options_for_job(&o).warm_up_frames, 0);
    assert_fails(option_set(&o, option_named("spp"), "0", &test_error), WT_ERROR_INVALID_ARGUMENT,
                 "--spp");
    assert_int_equal(o.samples, 256);
}

static void test_navigation_keeps_a_valid_view(void **state) {
    (void)state;
    uint64_t seed = 5;
    wt_options o = usual_options();
    wt_camera_desc camera = wt_camera_defaults();
    wt_scene_extent box = {.instances = 1, .lower = {10, -2, 3}, .upper = {14, 1, 4}};
    navigation_take_over(&o, &camera, &box);
    for (int i = 0; i < 4000; i++) {
        double x = 8 * test_random(&seed) - 4, y = 8 * test_random(&seed) - 4;
        switch ((int)(test_random(&seed) * 7)) {
        case 0: navigation_orbit(&o, x, y); break;
        case 1: navigation_turn(&o, x, y); break;
        case 2: navigation_pan(&o, x, y); break;
        case 3: navigation_zoom(&o, exp(10 * x)); break;
        case 4: navigation_fly(&o, (vec){{x, y, x * y}}); break;
        case 5: navigation_toggle_projection(&o); break;
        default:
            navigation_frame(&o, &box, 2);
            camera = navigation_camera(&o);
            wt_calibration c = wt_camera_calibration(&camera, 200, 100);
            double reach = 0, p[3], at[2];
            for (int corner = 0; corner < 8; corner++) {
                for (int k = 0; k < 3; k++) p[k] = (corner >> k & 1 ? box.upper : box.lower)[k];
                assert_true(wt_calibration_project(&c, p, at));
                reach = fmax(reach, fmax(fabs(at[0] - 99.5) / 100, fabs(at[1] - 49.5) / 50));
            }
            assert_near(reach, 1 / 1.15, 1e-3);
        }
        assert_true(navigation_is_free(&o));
        assert_ok(wt_options_check(&o, WT_COMMAND_VIEW, &test_error));
    }
}

#define NESTED                                                                                     \
    "'nodes': [{'name': 'shelf', 'children': [1, 2, 3]}, {'name': 'book', 'mesh': 0},"             \
    "{'name': 'book', 'mesh': 0, 'children': [4]}, {'name': 'empty'}, {'name': '1', 'mesh': 0}]"

static void write_nested(const char *path) {
    program_write_scene(path, PAINT, NESTED);
    json_t *gltf = program_json(path);
    json_object_set_new(gltf, "scenes", json_pack("[{s[i]}]", "nodes", 0));
    assert_int_equal(json_dump_file(gltf, path, 0), 0);
}

static void test_outline_follows_the_nodes(void **state) {
    (void)state;
    write_nested("a.gltf");
    document *d = open_document("a.gltf", usual_options());
    char text[256] = "";
    for (const row *r = d->outline.rows; r < d->outline.rows + d->outline.row_count; r++)
        snprintf(strchr(text, '\0'), 32, "%u%s%s:%u ", r->depth, r->kind == ROW_GROUP ? "+" : "-",
                 r->label, r->end);
    assert_string_equal(text, "0+Objects:6 1+shelf:6 2-book:3 2+book:6 3-paint:5 3-1:6 "
                              "0+Materials:8 1-paint:8 ");
    assert_true(navigation_is_free(&d->options)); // it has no camera
    document_release(d);
}

static void change(edit_list **edits, wt_object_kind kind, const char *name, uint32_t index,
                   double value) {
    edit e = {.property = wt_property_find(kind, name), .index = index, .values = {value}};
    edits_change(edits, &e, 1);
}

static bool is_visible(const document *d, uint32_t index) {
    return ((const wt_instance_desc *)wt_scene_object(wt_asset_scene(d->asset), WT_OBJECT_INSTANCE,
                                                      index))
        ->visible;
}

static void assert_same_values(const document *a, const document *b) {
    const wt_property *p;
    for (uint32_t i = 0; (p = wt_property_at(i)); i++)
        for (uint32_t k = 0; k < a->outline.counts[p->kind]; k++) {
            double x[WT_MAX_PROPERTY_VALUES], y[WT_MAX_PROPERTY_VALUES];
            wt_property_read(p, wt_scene_object(wt_asset_scene(a->asset), p->kind, k), x);
            wt_property_read(p, wt_scene_object(wt_asset_scene(b->asset), p->kind, k), y);
            for (uint32_t v = 0; v < p->count; v++)
                if (x[v] != y[v]) fail_msg("%s of %u: %.17g, not %.17g", p->name, k, x[v], y[v]);
        }
}

// Two objects share a name, and a third is named as the index of one of them.
static void test_saved_edits_give_the_same_scene_and_undo_restores_it(void **state) {
    (void)state;
    write_nested("a.gltf");
    document *d = open_document("a.gltf", usual_options()),
             *fresh = open_document("a.gltf", usual_options());
    view_state now = {.options = usual_options()};
    history *h = allocate(history, 1);
    history_note(h, &now);
    uint64_t seed = 2;
    const wt_property *p;
    int steps = 0;
    for (uint32_t i = 0; (p = wt_property_at(i)); i++) {
        if (p->kind == WT_OBJECT_LIGHT) continue;
        edit e = {.property = p, .index = p->kind == WT_OBJECT_INSTANCE};
        for (uint32_t v = 0; v < p->count; v++)
            e.values[v] = p->choices                    ? 1
                          : p->type == WT_PROPERTY_FLAG ? p->kind == WT_OBJECT_MATERIAL
                                                        : fmax(p->lowest, 0) + test_random(&seed);
        edits_change(&now.edits, &e, 1);
        history_note(h, &now);
        steps++;
    }
    assert_ok(edit_layer_set(&d->layer, wt_asset_scene(d->asset), now.edits, &test_error));
    assert_true(is_visible(d, 0) && !is_visible(d, 1) && is_visible(d, 2));
    assert_ok(document_save_edits(d, now.edits, "edits.json", &test_error));
    wt_options overridden = usual_options();
    overridden.overrides = "edits.json";
    document *again = open_document("a.gltf", overridden);
    assert_same_values(d, again);

    while (history_move(h, -1, &now)) steps--;
    assert_int_equal(steps, 0);
    assert_ok(edit_layer_set(&d->layer, wt_asset_scene(d->asset), now.edits, &test_error));
    assert_same_values(d, fresh);
    while (history_move(h, 1, &now)) steps++;
    assert_ok(edit_layer_set(&d->layer, wt_asset_scene(d->asset), now.edits, &test_error));
    assert_same_values(d, again);

    history_clear(h);
    free(h);
    state_release(&now);
    document_release(again);
    document_release(fresh);
    document_release(d);
}

static void test_edits_follow_names_and_outlast_poses(void **state) {
    (void)state;
    write_nested("a.gltf");
    program_write_scene("b.gltf", PAINT,
                        "'nodes': [{'name': '1', 'mesh': 0}, {'name': 'book', 'mesh': 0}], "
                        "'animations': [{'samplers': [{'input': 2, 'output': 3}], 'channels': "
                        "[{'sampler': 0, 'target': {'node': 0, 'path': 'translation'}}]}]");
    document *a = open_document("a.gltf", usual_options()),
             *b = open_document("b.gltf", usual_options());
    edit_list *edits = NULL;
    change(&edits, WT_OBJECT_INSTANCE, "visible", 0, false);
    change(&edits, WT_OBJECT_INSTANCE, "visible", 1, false);
    change(&edits, WT_OBJECT_INSTANCE, "transform", 2, 7);
    assert_int_equal(document_carry(a, b, &edits), 1); // the second book is gone
    wt_scene *scene = wt_asset_scene(b->asset);
    assert_ok(edit_layer_set(&b->layer, scene, edits, &test_error));
    assert_true(is_visible(b, 0) && !is_visible(b, 1));

    wt_options later = b->options;
    later.load.time = 0.5;
    assert_ok(wt_job_change(b->job, &later, &test_error));
    const wt_instance_desc *moved = wt_scene_object(scene, WT_OBJECT_INSTANCE, 0);
    assert_true(moved->transform.m[0][0] == 7 && moved->transform.m[0][3] == 0);
    assert_ok(edit_layer_set(&b->layer, scene, NULL, &test_error));
    assert_ok(wt_job_pose(b->job, &test_error));
    moved = wt_scene_object(scene, WT_OBJECT_INSTANCE, 0);
    assert_true(moved->transform.m[0][0] == 1 && moved->transform.m[0][3] == 2);
    edits_release(edits);
    document_release(a);
    document_release(b);
}

static void assert_painted(wt_aov aov, uint32_t channels, float *values,
                           const uint8_t expected[9]) {
    wt_image codes;
    assert_ok(
        false_color(aov, &(wt_image){3, 1, channels, WT_PIXEL_F32, values}, &codes, &test_error));
    for (uint32_t i = 0; i < 9; i++)
        assert_near(program_pixel(&codes, i / 3, 0, i % 3), expected[i], 0.5);
    wt_image_release(&codes);
}

static void test_false_colors(void **state) {
    (void)state;
    assert_painted(WT_AOV_DEPTH, 1, (float[]){0, 2, 3},
                   (uint8_t[]){0, 0, 0, 255, 255, 255, 26, 26, 26});
    assert_painted(WT_AOV_NORMAL, 3, (float[]){0, 0, 0, 0.6f, -0.6f, 1, -1, NAN, -1},
                   (uint8_t[]){0, 0, 0, 204, 51, 255, 0, 0, 0});
    assert_painted(WT_AOV_UV, 2, (float[]){0, 0, 0.2f, 1.4f, -0.2f, 0},
                   (uint8_t[]){0, 0, 0, 51, 102, 0, 204, 0, 0});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(test_command_states_every_option_through_a_shell),
        cmocka_unit_test(test_false_colors),
        scratch_test(test_options_make_way),
        scratch_test(test_navigation_keeps_a_valid_view),
        scratch_test(test_outline_follows_the_nodes),
        scratch_test(test_saved_edits_give_the_same_scene_and_undo_restores_it),
        scratch_test(test_edits_follow_names_and_outlast_poses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

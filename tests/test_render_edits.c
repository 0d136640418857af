// A renderer that follows a scene through edits gives the picture that a new renderer gives.
#include "support/scenery.h"

#include "base/memory.h"

// The edits keep to few sets of features, since each set is a kernel to compile.
typedef struct editor {
    test_stage stage;
    wt_renderer *renderer;
    wt_image before;
    bool edited; // objects have moved unannounced, so a new renderer rounds differently
} editor;

static wt_status commit(editor *e) {
    const test_stage *s = &e->stage;
    return wt_renderer_commit(e->renderer, s->scene, &s->camera, &s->settings, &test_error);
}

static void check_edit(editor *e, const char *edit) {
    assert_ok(commit(e));
    assert_int_equal(wt_renderer_stats(e->renderer).samples, 0);
    wt_image after = scenery_continue(e->renderer, 2), depth;
    double tolerance = e->edited ? 1e-4 : 0;
    if (scenery_agreement(&after, test_render(&e->stage, 2), tolerance) < 1)
        fail_msg("%s: a new renderer gives another picture", edit);
    if (!e->edited) assert_int_equal(wt_renderer_stats(e->renderer).rays, e->stage.stats.rays);
    assert_ok(wt_renderer_read(e->renderer, WT_AOV_DEPTH, &depth, &test_error));
    assert_true(scenery_agreement(&depth, test_render_aov(&e->stage, WT_AOV_DEPTH), tolerance) ==
                1);
    wt_image_release(&depth);
    if (e->before.width != after.width)
        wt_image_release(&e->before);
    else if (scenery_identical(&after, e->before))
        fail_msg("%s: the picture did not change", edit);
    e->before = after;
}

// Changes the object that was added `index`-th, which `statement` sees as `desc`.
#define EDIT(e, kind, index, statement)                                                            \
    do {                                                                                           \
        wt_scene *scene = (e)->stage.scene;                                                        \
        wt_##kind##_id id = wt_scene_##kind##_at(scene, index);                                    \
        wt_##kind##_desc desc = *wt_scene_get_##kind(scene, id);                                   \
        statement;                                                                                 \
        assert_ok(wt_scene_set_##kind(scene, id, &desc, &test_error));                             \
        check_edit(e, #statement);                                                                 \
    } while (0)

enum { WALL, BLOCK, TWIN, VEIL, CARD }; // instances, and their materials

static test_stage build(wt_traversal traversal) {
    test_stage stage = test_stage_begin(16), *s = &stage;
    stage.settings.traversal = traversal;
    stage.settings.merge_budget = 0;
    stage.settings.light_tree = WT_SWITCH_OFF;
    wt_material_desc wall = test_lambert(0.8f), veil = test_lambert(0.5f);
    wall.textures[WT_TEXTURE_BASE_COLOR].image =
        scenery_checks(s, 4, (wt_vec4){1, 0, 0, 1}, (wt_vec4){0, 1, 1, 1});
    wall.double_sided = false;
    veil.alpha_mode = WT_ALPHA_BLEND;
    veil.base_color[3] = 0.5f;
    test_add(s, test_square(s), wall, scenery_at(0, 0, -1, 3));
    wt_mesh_id cube = test_cube(s);
    test_add(s, cube, test_lambert(0.6f), scenery_at(-1, 0, 0, 0.4));
    test_add(s, cube, test_lambert(0.6f), scenery_at(1, 0, 0, 0.4));
    test_add(s, test_square(s), veil, scenery_at(0, 1, 0, 0.5));
    test_add(s, test_square(s), test_lambert(0.7f),
             scenery_turn(scenery_at(0, -1, 0, 0.5), 1, 180));
    test_add(s, cube, scenery_emitter(2), scenery_at(1, 1, 0, 0.1));
    scenery_add_light(s, scenery_light(WT_LIGHT_POINT, 9, XYZ(0, 1, 3)));
    scenery_add_light(s, scenery_light(WT_LIGHT_RECTANGLE, 5, XYZ(-1, 1, 1)));
    test_environment(s, 0.2f);
    return stage;
}

static void edit_objects(editor *e) {
    test_stage *s = &e->stage;
    EDIT(e, instance, BLOCK, desc.transform.m[1][3] = 0.3);
    EDIT(e, instance, CARD, desc.transform.m[0][3] = 0.4);
    EDIT(e, instance, TWIN, desc.visible = false);
    EDIT(e, instance, TWIN, desc.visible = true);
    EDIT(e, instance, TWIN, desc.material = wt_scene_material_at(scene, VEIL));
    EDIT(e, instance, TWIN, desc.mesh = wt_scene_mesh_at(scene, 0));
    EDIT(e, mesh, 1, desc.triangle_count = 8);
    EDIT(e, material, BLOCK, desc.base_color[0] = 0.1f);
    EDIT(e, material, BLOCK, desc.emission[2] = 3);
    EDIT(e, material, CARD, desc.emission[0] = 3);
    EDIT(e, material, CARD, desc.double_sided = false);
    EDIT(e, material, CARD, desc.double_sided = true);
    EDIT(e, material, CARD, (desc.alpha_mode = WT_ALPHA_BLEND, desc.base_color[3] = 0.3f));
    wt_image_id image = scenery_checks(s, 2, (wt_vec4){1, 1, 0, 1}, (wt_vec4){0, 0, 1, 1});
    EDIT(e, material, WALL, desc.textures[WT_TEXTURE_BASE_COLOR].image = image);
    EDIT(e, material, WALL, desc.textures[WT_TEXTURE_BASE_COLOR].wrap_u = WT_WRAP_CLAMP);
    test_add(s, test_cube(s), test_lambert(0.3f), scenery_at(-1, -1, 0, 0.3));
    check_edit(e, "a new instance");
}

static void edit_lights(editor *e) {
    EDIT(e, light, 0, desc.transform.m[0][3] = 1);
    EDIT(e, light, 0, desc.color[1] = 0.2f);
    EDIT(e, light, 1, desc.intensity = 8);
    EDIT(e, light, 1, desc.width = 0.3f);
    EDIT(e, light, 1, desc.transform.m[2][3] = 2);
    EDIT(e, light, 1, desc.visible = false);
    EDIT(e, light, 1, desc.visible = true);
    EDIT(e, light, 0, desc.transform.m[0][3] = -1);
    scenery_add_light(&e->stage, scenery_light(WT_LIGHT_RECTANGLE, 5, XYZ(1, -1, 1)));
    check_edit(e, "a new area light");
    EDIT(e, light, 2, desc.type = WT_LIGHT_POINT);
    test_environment(&e->stage, 0.7f);
    check_edit(e, "the environment");
}

static void a_recommit_equals_a_new_renderer(void **state) {
    editor e = {.stage = build(scenery_traversal(state))};
    e.renderer = scenery_commit(&e.stage);
    check_edit(&e, "nothing");
    e.edited = true;
    edit_objects(&e);
    edit_lights(&e);
    e.stage.camera.transform.m[0][3] = 0.5;
    check_edit(&e, "the camera");
    e.stage.settings.width = 21;
    check_edit(&e, "the size");

    wt_traversal first = e.stage.settings.traversal;
    e.stage.settings.traversal = WT_TRAVERSAL_COMPUTE;
    e.stage.settings.seed = 5;
    check_edit(&e, "the seed and the traversal");
    test_stage_end(&e.stage);
    e.stage = build(first);
    e.edited = false;
    check_edit(&e, "another scene");

    wt_image_release(&e.before);
    wt_renderer_destroy(e.renderer);
    test_stage_end(&e.stage);
}

static void a_commit_that_fails_can_be_repeated(void **state) {
    (void)state;
    editor e = {.stage = build(WT_TRAVERSAL_COMPUTE)};
    assert_ok(wt_renderer_create(test_device(), &e.renderer, &test_error));
    const wt_render_settings good = e.stage.settings;
    wt_render_settings bad[] = {good, good, good, good, good, good, good, good};
    bad[0].width = 0;
    bad[1].height = WT_MAX_PICTURE_SIDE + 1;
    bad[2].bounces = WT_MAX_BOUNCES + 1;
    bad[3].indirect_clamp = NAN;
    bad[4].schedule = (wt_schedule)9;
    bad[5].sort = (wt_sort)9;
    bad[6].estimator = (wt_estimator)9;
    bad[7].refill = (wt_switch)9;
    const char *causes[] = {"0x16",     "32769", "bounces",   "clamp",
                            "schedule", "sort",  "estimator", "refill"};
    for (uint32_t i = 0; i < WT_COUNT(bad); i++) {
        e.stage.settings = bad[i];
        assert_fails(commit(&e), WT_ERROR_INVALID_ARGUMENT, causes[i]);
        assert_fails(wt_renderer_render(e.renderer, 1, (wt_progress){0}, &test_error),
                     WT_ERROR_INVALID_ARGUMENT, "no committed scene");
        e.stage.settings = good;
        e.stage.settings.seed = i;
        check_edit(&e, causes[i]);
    }
    wt_image_release(&e.before);
    wt_renderer_destroy(e.renderer);
    test_stage_end(&e.stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scenery_test_on(a_recommit_equals_a_new_renderer, " (compute)", 0),
        scenery_test_on(a_recommit_equals_a_new_renderer, " (query)", 1),
        cmocka_unit_test(a_commit_that_fails_can_be_repeated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// What an edit costs, by counters, and the ways in which edits are known to go wrong.
#include "gpu/background.h"
#include "gpu/context.h"
#include "render/renderer.h"
#include "support/scenery.h"

enum { SIZE = 32, CROWD = 3000, PANELS = 4 };

#define EDIT(stage, kind, position, change)                                                        \
    do {                                                                                           \
        wt_##kind##_id id = wt_scene_##kind##_at((stage).scene, position);                         \
        wt_##kind##_desc desc = *wt_scene_get_##kind((stage).scene, id);                           \
        change;                                                                                    \
        assert_ok(wt_scene_set_##kind((stage).scene, id, &desc, &test_error));                     \
    } while (0)

static test_stage begin(void) {
    test_stage stage = test_stage_begin(SIZE);
    stage.settings.edits = WT_EDITS_LIVE;
    stage.settings.schedule = WT_SCHEDULE_MEGAKERNEL;
    stage.settings.traversal = WT_TRAVERSAL_COMPUTE;
    stage.settings.caustics = WT_CAUSTICS_OFF;
    stage.settings.bounces = 1;
    return stage;
}

static void end(test_stage *stage, wt_renderer *renderer) {
    wt_renderer_destroy(renderer);
    test_stage_end(stage);
    test_check_validation();
}

static wt_render_stats commit(const test_stage *s, wt_renderer *renderer) {
    assert_ok(wt_renderer_commit(renderer, s->scene, &s->camera, &s->settings, &test_error));
    return wt_renderer_stats(renderer);
}

static void assert_fresh(const test_stage *stage, wt_renderer *renderer, uint32_t samples,
                         double share) {
    test_stage fresh = *stage;
    fresh.settings.edits = WT_EDITS_EXACT;
    wt_image expected = test_render(&fresh, samples);
    assert_near(scenery_agreement(&expected, scenery_continue(renderer, samples), 2e-3), 1,
                1 - share);
    wt_image_release(&expected);
}

static wt_image plain_image(uint32_t side, float red) {
    wt_image image;
    assert_ok(wt_image_allocate(&image, side, side, 4, WT_PIXEL_F32, &test_error));
    for (uint32_t i = 0; i < side * side; i++)
        ((wt_vec4 *)image.pixels)[i] = (wt_vec4){red, 1, 1, 1};
    return image;
}

static wt_image_id add_image(test_stage *stage, uint32_t side, float red) {
    wt_image image = plain_image(side, red);
    wt_image_id id;
    assert_ok(wt_scene_add_image(stage->scene, &image, &id, &test_error));
    return id;
}

// Each cube has its own material, and every hundredth glows.
static test_stage begin_crowd(void) {
    test_stage stage = begin();
    wt_mesh_id cube = test_cube(&stage);
    wt_image_id images[] = {add_image(&stage, 16, 0.5f), add_image(&stage, 128, 0.2f)};
    for (uint32_t i = 0; i < CROWD; i++) {
        wt_material_desc material = test_lambert(0.5f);
        uint32_t row = i / 50;
        material.textures[WT_TEXTURE_BASE_COLOR].image = images[i % 2];
        material.emission[0] = i % 100 == 99 ? 30 : 0;
        test_add(&stage, cube, material,
                 scenery_at(0.08 * (i % 50) - 2, 0.08 * row - 2, i % 100 == 99, 0.039));
    }
    test_add(&stage, test_ball(&stage, 8, false), test_lambert(0.5f), scenery_at(0, 0, 1, 0.3));
    scenery_add_light(&stage, scenery_light(WT_LIGHT_SPOT, 9, XYZ(1, 1, 3)));
    EDIT(stage, instance, 0, desc.moves = true);
    return stage;
}

// Also checks that the commit neither submitted nor compiled, unless it built a tree.
static void assert_cost(const test_stage *stage, wt_renderer *renderer, uint64_t most_bytes,
                        bool trees) {
    const wt_device *device = test_device();
    uint64_t submissions = device->submissions, kernels = device->kernels.count;
    wt_render_stats stats = commit(stage, renderer);
    assert_uint_in_range(stats.uploaded_bytes, 1, most_bytes);
    assert_true(renderer->world.sparse && renderer->world.placements.edits.count <= 1);
    assert_int_equal(stats.built_trees, trees);
    if (trees) return;
    assert_int_equal(device->submissions, submissions);
    assert_int_equal(device->kernels.count, kernels);
}

static void an_edit_uploads_only_what_changed(void **state) {
    (void)state;
    test_stage stage = begin_crowd();
    wt_renderer *renderer = scenery_commit(&stage);
    wt_kernels_settle(test_device());
    assert_int_equal(commit(&stage, renderer).uploaded_bytes, 0);
    EDIT(stage, material, 1234, desc.base_color[1] = 0.1f);
    assert_cost(&stage, renderer, sizeof(wt_gpu_material), false);
    EDIT(stage, material, 199, desc.emission[1] = 20);
    assert_cost(&stage, renderer, sizeof(wt_gpu_material), false);
    EDIT(stage, light, 0, desc.transform.m[0][3] = -1);
    assert_cost(&stage, renderer, 1024, false);
    wt_image image = plain_image(16, 0.9f);
    assert_ok(
        wt_scene_set_image(stage.scene, wt_scene_image_at(stage.scene, 0), &image, &test_error));
    assert_cost(&stage, renderer, sizeof(wt_vec4) * 16 * 16, false);

    EDIT(stage, instance, 77, desc.visible = false);
    assert_cost(&stage, renderer, 256, true);
    wt_instance_desc added =
        *wt_scene_get_instance(stage.scene, wt_scene_instance_at(stage.scene, 5));
    added.transform = scenery_at(1, 1, 1, 0.2);
    assert_ok(wt_scene_add_instance(stage.scene, &added, NULL, &test_error));
    assert_cost(&stage, renderer, 256, true);
    EDIT(stage, instance, 299, desc.transform.m[2][3] = 1.5); // a lamp
    assert_cost(&stage, renderer, 4096, true);
    EDIT(stage, mesh, 1, desc.triangle_count -= 8);
    assert_cost(&stage, renderer, 16384, true);
    assert_ok(
        wt_scene_remove_instance(stage.scene, wt_scene_instance_at(stage.scene, 8), &test_error));
    assert_cost(&stage, renderer, 256, true);
    assert_fresh(&stage, renderer, 32, 0.99);
    end(&stage, renderer);
}

static void rough_light_tables_are_unbiased_and_then_made_again(void **state) {
    (void)state;
    test_stage stage = begin_crowd();
    wt_renderer *renderer = scenery_commit(&stage);
    wt_kernels_settle(test_device());
    for (uint32_t i = 99; i < CROWD; i += 200)
        EDIT(stage, material, i, desc.emission[0] = 10; desc.emission[1] = 40);
    commit(&stage, renderer);
    EDIT(stage, instance, 1499, desc.transform = scenery_turn(scenery_at(-1, 1, 1, 0.1), 0, 100));
    EDIT(stage, light, 0, desc = scenery_light(WT_LIGHT_SPOT, 9, XYZ(-1, -2, 2)));
    commit(&stage, renderer);
    wt_light_set *lights = &renderer->world.lights;
    for (int pass = 0; pass < 256; pass++) {
        lights->rough_paths = 0;
        assert_ok(wt_renderer_render(renderer, 4, (wt_progress){0}, &test_error));
    }
    assert_true(lights->rough);
    wt_image rough = scenery_continue(renderer, 0), expected = test_render(&stage, 1024);
    for (int channel = 0; channel < 3; channel++)
        assert_within(test_mean(&rough, channel), test_mean(&expected, channel), 0.01);
    commit(&stage, renderer);
    assert_fresh(&stage, renderer, 32, 0.99);
    assert_false(lights->rough);
    wt_image_release(&rough);
    wt_image_release(&expected);
    end(&stage, renderer);
}

static void endless_adding_and_removing_takes_no_more_memory(void **state) {
    (void)state;
    test_stage stage = begin_crowd();
    wt_renderer *renderer = scenery_commit(&stage);
    wt_scene *scene = stage.scene;
    const wt_world *world = &renderer->world;
    for (int round = 0; round < 300; round++) {
        wt_material_desc material = test_lambert(0.5f);
        wt_image_id image = material.textures[WT_TEXTURE_BASE_COLOR].image =
            add_image(&stage, 8, 1);
        wt_instance_id id =
            test_add(&stage, test_ball(&stage, 16, false), material, scenery_at(0, 0, 1, 1));
        wt_instance_desc desc = *wt_scene_get_instance(scene, id);
        commit(&stage, renderer);
        assert_fails(wt_scene_remove_image(scene, image, &test_error), WT_ERROR_INVALID_ARGUMENT,
                     "uses it");
        assert_ok(wt_scene_remove_instance(scene, id, &test_error));
        assert_ok(wt_scene_remove_mesh(scene, desc.mesh, &test_error));
        assert_ok(wt_scene_remove_material(scene, desc.material, &test_error));
        assert_ok(wt_scene_remove_image(scene, image, &test_error));
        assert_fails(wt_scene_remove_instance(scene, id, &test_error), WT_ERROR_INVALID_ARGUMENT,
                     "stale");
        assert_fails(wt_scene_add_instance(scene, &desc, NULL, &test_error),
                     WT_ERROR_INVALID_ARGUMENT, "stale");
        if (round % 2) commit(&stage, renderer);
        assert_true(world->layout.size.triangles < 2 * 12 * CROWD);
    }
    assert_true(scene->images.count == 3 && scene->meshes.count == 3);
    assert_true(world->materials.records.count == CROWD + 2 &&
                world->placements.count == CROWD + 2);
    assert_true(world->materials.textures.uses.count == CROWD + 1 &&
                world->materials.textures.view_count == 3);
    end(&stage, renderer);
}

// Unlit panels from left to right, so that each shows its colour times its texture.
static test_stage begin_panels(void) {
    test_stage stage = begin();
    stage.camera.projection = WT_PROJECTION_ORTHOGRAPHIC;
    stage.camera.half_height = PANELS;
    wt_mesh_id square = test_square(&stage);
    for (uint32_t i = 0; i < PANELS; i++) {
        wt_material_desc material = test_lambert(1);
        material.model = WT_MATERIAL_UNLIT;
        if (i < PANELS - 1)
            material.textures[WT_TEXTURE_BASE_COLOR].image =
                add_image(&stage, 2, 0.125f * (float)(i + 1));
        test_add(&stage, square, material, scenery_at(2.0 * i + 1 - PANELS, 0, 0, 1));
    }
    wt_environment_desc sky = wt_environment_defaults();
    sky.image = add_image(&stage, 4, 0.75f);
    sky.color[0] = 1;
    assert_ok(wt_scene_set_environment(stage.scene, &sky, &test_error));
    scenery_add_light(&stage, scenery_light(WT_LIGHT_POINT, 1, XYZ(0, 0, 2)));
    return stage;
}

static void assert_panels(const test_stage *stage, wt_renderer *renderer,
                          const float reds[PANELS]) {
    commit(stage, renderer);
    wt_image image = scenery_continue(renderer, 1);
    for (uint32_t i = 0; i < PANELS; i++)
        assert_near(*test_pixel(&image, SIZE / PANELS * i + 4, SIZE / 2), reds[i], 1e-5);
    assert_near(*test_pixel(&image, 0, 0), 0.75, 1e-5); // the environment's image
    wt_image_release(&image);
}

static void edits_reach_their_own_object_and_no_other(void **state) {
    (void)state;
    test_stage stage = begin_panels();
    wt_renderer *renderer = scenery_commit(&stage);
    // An edit of factors keeps the textures, and gives none where there was none.
    for (uint32_t i = 0; i < PANELS; i++) EDIT(stage, material, i, desc.base_color[0] = 0.5f);
    assert_panels(&stage, renderer, (float[]){0.0625f, 0.125f, 0.1875f, 0.5f});
    // A hidden object shifts no material, and keeps what was done to its own.
    EDIT(stage, instance, 0, desc.visible = false);
    EDIT(stage, material, 0, desc.base_color[0] = 0.25f);
    EDIT(stage, material, 2, desc.base_color[0] = 1);
    assert_panels(&stage, renderer, (float[]){0.75f, 0.125f, 0.375f, 0.5f});
    EDIT(stage, instance, 0, desc.visible = true);
    // An edit of a light keeps the environment.
    EDIT(stage, light, 0, desc.intensity = 5);
    assert_panels(&stage, renderer, (float[]){0.03125f, 0.125f, 0.375f, 0.5f});
    // Images and their materials may change in either order.
    for (uint32_t order = 0; order < 2; order++) {
        wt_image_id added = add_image(&stage, 3, 0);
        wt_image image = plain_image(5, 0.25f);
        if (order) assert_ok(wt_scene_set_image(stage.scene, added, &image, &test_error));
        EDIT(stage, material, 1 + 2 * order, desc.textures[WT_TEXTURE_BASE_COLOR].image = added);
        commit(&stage, renderer);
        if (!order) assert_ok(wt_scene_set_image(stage.scene, added, &image, &test_error));
    }
    assert_panels(&stage, renderer, (float[]){0.03125f, 0.125f, 0.375f, 0.125f});
    end(&stage, renderer);
}

static void every_added_spot_shines_from_its_own_point(void **state) {
    (void)state;
    enum { SPOTS = 100 }; // more than a fixed array would hold
    test_stage stage = begin();
    stage.camera.vertical_fov_radians = 1e-3f;
    stage.settings.light_tree = WT_SWITCH_OFF;
    test_add(&stage, test_square(&stage), test_lambert(0.5f), scenery_at(0, 0, 0, 1));
    wt_light_desc spot = scenery_light(WT_LIGHT_SPOT, 1, XYZ(0, 0, 2));
    for (int i = 0; i < 2; i++) scenery_add_light(&stage, spot);
    wt_renderer *renderer = scenery_commit(&stage);
    for (int i = 2; i < SPOTS; i++) scenery_add_light(&stage, spot);
    // Neither its cone nor a radius, which only area lights have, may move it.
    for (uint32_t i = 0; i < SPOTS; i++)
        EDIT(stage, light, i, desc.inner_cone_radians = 0.26f; desc.radius = 15);
    commit(&stage, renderer);
    wt_vec2 range = scenery_range(scenery_continue(renderer, 4));
    assert_within(range.x, SPOTS * 0.5 / (4 * WT_PI), 1e-3);
    assert_within(range.y, SPOTS * 0.5 / (4 * WT_PI), 1e-3);
    end(&stage, renderer);
}

// Long slanting strips, which the tree cuts into many leaves, between a floor and a grazing sun.
static void check_strips(uint32_t count) {
    test_stage stage = begin();
    wt_mesh_id square = test_square(&stage);
    test_add(&stage, square, test_lambert(0.8f), scenery_at(0, 0, -1, 3));
    for (uint32_t i = 0; i < count; i++) {
        wt_transform strip =
            test_place(XYZ(0, 4.0 * i / count - 2, 0.003 * (i % 7)), XYZ(3, 0.02, 1));
        test_add(&stage, square, test_lambert(0.5f),
                 scenery_turn(scenery_turn(strip, 2, 45 + i % 5), 1, 10));
    }
    scenery_add_light(&stage, scenery_light(WT_LIGHT_DIRECTIONAL, 9, XYZ(2, 2, 1)));
    wt_renderer *renderer = scenery_commit(&stage);
    for (uint32_t i = 1; i <= count; i++)
        EDIT(stage, material, i, desc.alpha_mode = WT_ALPHA_BLEND; desc.base_color[3] = 0.3f);
    assert_false(commit(&stage, renderer).built_trees);
    assert_fresh(&stage, renderer, 4, 0.995);
    end(&stage, renderer);
}

// Rays pass dozens of sheets, which are cut into leaves at the small things among them.
static void check_sheets(void) {
    enum { SHEETS = 40, CRUMBS = 600 };
    test_stage stage = begin();
    wt_mesh_id square = test_square(&stage);
    test_add(&stage, square, test_lambert(0.8f), scenery_at(0, 0, -1, 3));
    for (uint32_t i = 0; i < SHEETS + CRUMBS; i++) {
        wt_transform sheet = scenery_turn(scenery_at(0, 0, 1 + 0.01 * i, 3), 1, 30);
        wt_transform crumb =
            scenery_at(sin(i * 1.3) * 2.5, sin(i * 2.9) * 2.5, 1.2 + sin(i) * 1.5, 0.01);
        test_add(&stage, square, test_lambert(0), i < SHEETS ? scenery_turn(sheet, 0, 20) : crumb);
    }
    scenery_add_light(&stage, scenery_light(WT_LIGHT_DIRECTIONAL, 60, XYZ(-1, 1, 2)));
    test_look(&stage, XYZ(0, 0, -0.5), XYZ(0, 0, -1), 120);
    wt_renderer *renderer = scenery_commit(&stage);
    for (uint32_t i = 1; i <= SHEETS; i++)
        EDIT(stage, material, i, desc.alpha_mode = WT_ALPHA_BLEND; desc.base_color[3] = 0.05f);
    assert_false(commit(&stage, renderer).built_trees);
    assert_fresh(&stage, renderer, 2, 0.995);
    end(&stage, renderer);
}

static void what_turns_translucent_dims_a_shadow_once(void **state) {
    (void)state;
    check_strips(30);  // which spatial splits cut
    check_strips(200); // which are chopped
    check_sheets();
}

static void a_new_lobe_does_not_wait_for_its_kernels(void **state) {
    (void)state;
    test_stage stage = begin();
    stage.settings.edits = WT_EDITS_PREPARED;
    stage.settings.bounces = 3;
    test_add(&stage, test_square(&stage), test_lambert(0.5f), scenery_at(0, 0, -1, 3));
    test_add(&stage, test_ball(&stage, 12, true), test_lambert(0.7f), scenery_at(0, 0, 0, 1));
    scenery_add_light(&stage, scenery_light(WT_LIGHT_POINT, 9, XYZ(2, 2, 3)));
    wt_renderer *renderer = scenery_commit(&stage);
    EDIT(stage, material, 1, desc.sheen_color[0] = desc.clearcoat = desc.clearcoat_roughness = 0.5f;
         desc.double_sided = false; desc.emission[1] = 0.2f);
    wt_render_stats stats = commit(&stage, renderer);
    assert_true(stats.standing_in && !stats.built_trees);
    // The general kernels give the same picture, if they are held on to.
    renderer->live.standing_in = false;
    assert_fresh(&stage, renderer, 4, 0.99);
    renderer->live.standing_in = true;
    wt_kernels_settle(test_device());
    assert_ok(wt_renderer_render(renderer, 1, (wt_progress){0}, &test_error));
    assert_false(wt_renderer_stats(renderer).standing_in);
    assert_false(commit(&stage, renderer).standing_in);
    assert_fresh(&stage, renderer, 4, 0.99);

    // With a lobe less, the last frame's kernels stand in.
    const wt_kernel *last = renderer->program.roles[WT_ROLE_MEGAKERNEL].kernel;
    EDIT(stage, material, 1, desc.sheen_color[0] = 0);
    assert_true(commit(&stage, renderer).standing_in);
    assert_ptr_equal(renderer->program.roles[WT_ROLE_MEGAKERNEL].kernel, last);
    stage.settings.edits = WT_EDITS_EXACT;
    assert_false(commit(&stage, renderer).standing_in);
    end(&stage, renderer);
}

static void stills_start_no_general_kernels(void **state) {
    (void)state;
    test_stage stage = begin();
    test_add(&stage, test_square(&stage), test_lambert(0.5f), scenery_at(0, 0, -1, 3));
    wt_renderer *renderer = scenery_commit(&stage);
    stage.settings.seed++;
    commit(&stage, renderer);
    assert_false(renderer->live.in_use || renderer->live.prepared);
    EDIT(stage, material, 0, desc.base_color[0] = 0.25f);
    commit(&stage, renderer);
    assert_true(renderer->live.in_use);
    assert_int_equal(renderer->live.prepared != 0,
                     wt_device_get_info(test_device())->type != WT_DEVICE_CPU);
    end(&stage, renderer);
}

static void the_casters_of_caustics_follow_edits(void **state) {
    (void)state;
    test_stage stage = begin();
    stage.settings.caustics = WT_CAUSTICS_AUTO;
    stage.settings.bounces = 2;
    wt_mesh_id cube = test_cube(&stage);
    for (int i = 0; i < 12; i++)
        test_add(&stage, cube, i % 3 ? test_lambert(0.5f) : scenery_mirror(),
                 scenery_at(i, 0, 0, 0.3));
    scenery_add_light(&stage, scenery_light(WT_LIGHT_POINT, 9, XYZ(2, 2, 3)));
    EDIT(stage, instance, 0, desc.moves = true);
    wt_renderer *renderer = scenery_commit(&stage);
    const wt_caster_set *set = &renderer->photons.casters;
    uint64_t seed = 5;
    for (int round = 0; round < 100; round++) {
        uint32_t which = 1 + (uint32_t)(11 * test_random(&seed)), listed = 0;
        double choice = test_random(&seed);
        if (choice < 0.4)
            EDIT(stage, material, which,
                 desc = desc.metallic > 0 ? test_lambert(0.5f) : scenery_mirror());
        else if (choice < 0.7)
            EDIT(stage, instance, which, desc.visible = !desc.visible);
        else
            EDIT(stage, instance, which,
                 desc.material = wt_scene_material_at(stage.scene, round % 12));
        commit(&stage, renderer);
        for (uint32_t i = 0; i < 12; i++) {
            const wt_instance_desc *instance = &stage.scene->instances.items[i];
            bool mirror = wt_scene_get_material(stage.scene, instance->material)->metallic > 0;
            assert_int_equal(((const uint32_t *)set->casting.mapped)[instance->material.index],
                             mirror);
            if (mirror && instance->visible)
                assert_int_equal(((const wt_gpu_caster *)set->casters.mapped)[listed++].instance,
                                 i);
        }
        assert_int_equal(set->count, listed);
    }
    end(&stage, renderer);
}

static void objects_are_found_by_name_and_by_number(void **state) {
    (void)state;
    test_stage stage = begin_panels();
    wt_light_id lamp = scenery_add_light(&stage, scenery_light(WT_LIGHT_DISK, 1, XYZ(0, 0, 2)));
    EDIT(stage, instance, PANELS - 1, desc.name = "Tür");
    assert_ok(
        wt_scene_remove_instance(stage.scene, wt_scene_instance_at(stage.scene, 0), &test_error));
    wt_instance_id door;
    assert_fails(wt_scene_find_instance(stage.scene, "door", &door, &test_error),
                 WT_ERROR_NOT_FOUND, "\"Tür\"");
    assert_ok(wt_scene_find_instance(stage.scene, "Tür", &door, &test_error));
    assert_int_equal(wt_scene_count(stage.scene).instances, PANELS - 1);
    assert_int_equal(wt_scene_instance_at(stage.scene, 0).index, door.index);
    assert_int_equal(wt_scene_identify(stage.scene, PANELS).instance.index, door.index);
    assert_int_equal(wt_scene_identify(stage.scene, 1).instance.generation, 0);
    assert_int_equal(wt_scene_identify(stage.scene, PANELS + 1).light.index, lamp.index);
    test_stage_end(&stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_edit_uploads_only_what_changed),
        cmocka_unit_test(rough_light_tables_are_unbiased_and_then_made_again),
        cmocka_unit_test(endless_adding_and_removing_takes_no_more_memory),
        cmocka_unit_test(edits_reach_their_own_object_and_no_other),
        cmocka_unit_test(every_added_spot_shines_from_its_own_point),
        cmocka_unit_test(what_turns_translucent_dims_a_shadow_once),
        cmocka_unit_test(a_new_lobe_does_not_wait_for_its_kernels),
        cmocka_unit_test(stills_start_no_general_kernels),
        cmocka_unit_test(the_casters_of_caustics_follow_edits),
        cmocka_unit_test(objects_are_found_by_name_and_by_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// The editable scene: ownership, ids, refused edits, stamps and measures. Needs no device.
#include "support/scenery.h"

#include "base/transform.h"
#include "scene/scene.h"

#define assert_refused(call, text) assert_fails(call, WT_ERROR_INVALID_ARGUMENT, text)

// A scene with one cube.
static int set_up(void **state) {
    static test_stage stage;
    stage = test_stage_begin(1);
    test_add(&stage, test_cube(&stage), test_lambert(0.5f), wt_transform_identity());
    *state = &stage;
    return 0;
}

static int tear_down(void **state) {
    test_stage_end(*state);
    return 0;
}

static wt_scene *scene_of(void **state) {
    return ((test_stage *)*state)->scene;
}

static void descriptors_are_copied(void **state) {
    wt_scene *scene = scene_of(state);
    char name[] = "sail";
    float positions[9] = {0, 0, 0, 1, 0, 0, 0, 2, 0};
    uint32_t indices[3] = {0, 1, 2};
    wt_mesh_desc desc = {.name = name,
                         .vertex_count = 3,
                         .triangle_count = 1,
                         .positions = positions,
                         .indices = indices};
    wt_mesh_id id;
    assert_ok(wt_scene_add_mesh(scene, &desc, &id, &test_error));
    name[0] = 't';
    positions[7] = 9;
    indices[1] = 0;
    // An object may be set from its own descriptor.
    assert_ok(wt_scene_set_mesh(scene, id, wt_scene_get_mesh(scene, id), &test_error));
    const wt_mesh_desc *kept = wt_scene_get_mesh(scene, id);
    assert_string_equal(kept->name, "sail");
    assert_true(kept->positions[7] == 2 && kept->indices[1] == 1);

    for (uint32_t i = 0; i < 100; i++) // the array moves as it grows
        assert_ok(wt_scene_add_material(
            scene, wt_scene_get_material(scene, wt_scene_material_at(scene, i)), NULL,
            &test_error));
    assert_int_equal(wt_scene_count(scene).materials, 101);
    assert_near(wt_scene_get_material(scene, wt_scene_material_at(scene, 100))->base_color[0], 0.5,
                0);
}

static void null_and_foreign_ids_are_refused(void **state) {
    wt_scene *scene = scene_of(state);
    test_stage other = test_stage_begin(1);
    wt_instance_desc instance = *wt_scene_get_instance(scene, wt_scene_instance_at(scene, 0));
    instance.mesh = test_cube(&other);
    assert_null(wt_scene_get_mesh(scene, instance.mesh));
    assert_null(wt_scene_get_mesh(scene, (wt_mesh_id){0}));
    assert_null(wt_scene_get_mesh(scene, wt_scene_mesh_at(scene, 1)));
    assert_refused(wt_scene_add_instance(scene, &instance, NULL, &test_error), "mesh id");
    wt_material_desc material = test_lambert(1);
    assert_refused(wt_scene_set_material(scene, (wt_material_id){0}, &material, &test_error),
                   "stale");
    material.textures[WT_TEXTURE_NORMAL].image =
        scenery_checks(&other, 1, (wt_vec4){0}, (wt_vec4){0});
    assert_refused(wt_scene_add_material(scene, &material, NULL, &test_error), "image id");
    test_stage_end(&other);
}

static void a_refused_edit_says_why_and_changes_nothing(void **state) {
    wt_scene *scene = scene_of(state);
    const wt_scene before = *scene;
    wt_mesh_id mesh_id = wt_scene_mesh_at(scene, 0);
    wt_mesh_desc mesh = *wt_scene_get_mesh(scene, mesh_id);
    mesh.name = "100%s";
    mesh.vertex_count = 7;
    assert_refused(wt_scene_set_mesh(scene, mesh_id, &mesh, &test_error),
                   "mesh \"100%s\": index 7, but only 7 vertices");
    mesh.vertex_count = 8;
    mesh.positions = (float[24]){[16] = INFINITY};
    assert_refused(wt_scene_add_mesh(scene, &mesh, NULL, &test_error), "position of vertex 5");
    mesh.shape = WT_SHAPE_SPHERE;
    assert_refused(wt_scene_add_mesh(scene, &mesh, NULL, &test_error), "takes no arrays");

    wt_material_desc material = test_lambert(1.5f);
    wt_material_id material_id = wt_scene_material_at(scene, 0);
    assert_refused(wt_scene_set_material(scene, material_id, &material, &test_error),
                   "base_color is 1.5, but must be at most 1");
    material = test_glass(0.5f);
    assert_refused(wt_scene_add_material(scene, &material, NULL, &test_error), "ior");
    wt_light_desc light = wt_light_defaults();
    light.intensity = NAN;
    assert_refused(wt_scene_add_light(scene, &light, NULL, &test_error), "intensity is not finite");
    wt_camera_desc camera = wt_camera_defaults();
    camera.transform.m[1][3] = INFINITY;
    assert_refused(wt_scene_add_camera(scene, &camera, NULL, &test_error), "transform");
    wt_environment_desc environment = wt_environment_defaults();
    environment.color[2] = -1;
    assert_refused(wt_scene_set_environment(scene, &environment, &test_error), "at least 0");
    wt_image image;
    assert_ok(wt_image_allocate(&image, 1, 1, 3, WT_PIXEL_U8, &test_error));
    assert_refused(wt_scene_add_image(scene, &image, NULL, &test_error), "four channels");
    assert_null(image.pixels);

    assert_memory_equal(scene->stamps, before.stamps, sizeof before.stamps);
    const wt_scene_counts counts = wt_scene_count(scene), one_cube = {0, 1, 1, 1, 0, 0};
    assert_memory_equal(&counts, &one_cube, sizeof counts);
    assert_int_equal(wt_scene_get_mesh(scene, mesh_id)->vertex_count, 8);
    assert_near(wt_scene_get_material(scene, material_id)->base_color[0], 0.5, 0);
}

static void an_edit_stamps_only_its_part(void **state) {
    test_stage *stage = *state;
    wt_scene *scene = stage->scene;
    const wt_material_desc material = test_lambert(1);
    wt_instance_desc instance = *wt_scene_get_instance(scene, wt_scene_instance_at(scene, 0));
    for (wt_scene_part part = 0; part <= WT_PART_COUNT; part++) {
        const wt_scene before = *scene;
        switch (part) {
        case WT_PART_IMAGES: scenery_checks(stage, 1, (wt_vec4){0}, (wt_vec4){0}); break;
        case WT_PART_MESHES: test_square(stage); break;
        case WT_PART_MATERIALS:
            assert_ok(wt_scene_set_material(scene, instance.material, &material, &test_error));
            break;
        case WT_PART_INSTANCES:
            assert_ok(wt_scene_add_instance(scene, &instance, NULL, &test_error));
            break;
        case WT_PART_LIGHTS: scenery_add_light(stage, wt_light_defaults()); break;
        case WT_PART_ENVIRONMENT: test_environment(stage, 1); break;
        default: assert_ok(wt_scene_add_camera(scene, &stage->camera, NULL, &test_error));
        }
        for (wt_scene_part other = 0; other < WT_PART_COUNT; other++)
            assert_int_equal(scene->stamps[other] != before.stamps[other], other == part);
    }
}

static void the_extent_counts_what_is_visible(void **state) {
    test_stage *stage = *state;
    wt_mesh_id cube = wt_scene_mesh_at(stage->scene, 0);
    test_add(stage, cube, test_lambert(1), test_place(XYZ(10, 0, 0), XYZ(-2, 3, 0.5)));
    test_add(stage, test_shape(stage, WT_SHAPE_SPHERE), test_lambert(1), scenery_at(0, 0, -5, 2));
    wt_instance_id id = test_add(stage, cube, test_lambert(1), scenery_at(0, 0, 0, 99));
    wt_instance_desc hidden = *wt_scene_get_instance(stage->scene, id);
    hidden.visible = false;
    assert_ok(wt_scene_set_instance(stage->scene, id, &hidden, &test_error));
    wt_scene_extent extent = wt_scene_measure(stage->scene);
    assert_int_equal(extent.instances, 3);
    assert_int_equal(extent.triangles, 24);
    const double lower[] = {-2, -3, -7}, upper[] = {12, 3, 1};
    for (int i = 0; i < 3; i++) {
        assert_near(extent.lower[i], lower[i], 1e-5);
        assert_near(extent.upper[i], upper[i], 1e-5);
    }
}

static void a_look_at_is_rigid_in_every_direction(void **state) {
    (void)state;
    const double targets[][3] = {{1, 2, 0}, {1, 9, 3}, {1, -9, 3}, {4, 6, 3}, {1, 2, 3}};
    for (size_t i = 0; i < WT_COUNT(targets); i++) {
        wt_transform t = wt_transform_look_at((double[]){1, 2, 3}, targets[i]);
        wt_vec3 towards = XYZ(targets[i][0] - 1, targets[i][1] - 2, targets[i][2] - 3);
        assert_near(wt_transform_determinant(&t), 1, 1e-6);
        assert_near(wt_vec3_dot(wt_transform_column(&t, 2), towards), -wt_vec3_length(towards),
                    1e-5);
        assert_near(t.m[1][0], 0, 1e-12);
        assert_true(t.m[1][1] >= 0);
    }
}

#define scene_test(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        scene_test(descriptors_are_copied),
        scene_test(null_and_foreign_ids_are_refused),
        scene_test(a_refused_edit_says_why_and_changes_nothing),
        scene_test(an_edit_stamps_only_its_part),
        scene_test(the_extent_counts_what_is_visible),
        cmocka_unit_test(a_look_at_is_rigid_in_every_direction),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

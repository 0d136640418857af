// Scenes that strain single precision or shading normals: no acne, no leak, no invalid sample.
#include "support/scenery.h"

#include "base/memory.h"
#include "base/transform.h"
#include "render/refine.h"

// A closed room with a lamp, two blocks and a sphere, carried by `world`.
static test_stage room(wt_transform world, wt_traversal traversal) {
    test_stage stage = test_stage_begin(32);
    wt_mesh_id cube = test_cube(&stage);
    const struct {
        wt_mesh_id mesh;
        wt_material_desc material;
        wt_transform transform;
    } parts[] = {
        {test_cube(&stage), test_lambert(0.7f), scenery_at(0, 0, 0, 2)},
        {test_square(&stage), scenery_emitter(9), scenery_turn(scenery_at(0, 1.99, 0, 0.6), 0, 90)},
        {cube, test_lambert(0.5f), scenery_turn(scenery_at(-1, -1.5, -1, 0.5), 1, 20)},
        {cube, test_lambert(0.9f), test_place(XYZ(1.2, -1, -1.2), XYZ(-0.3, 1, 0.2))},
        {test_shape(&stage, WT_SHAPE_SPHERE), test_lambert(0.8f), scenery_at(0.2, -1.5, -0.5, 0.5)},
    };
    for (size_t i = 0; i < WT_COUNT(parts); i++)
        test_add(&stage, parts[i].mesh, parts[i].material,
                 wt_transform_multiply(&world, &parts[i].transform));
    test_look(&stage, XYZ(0.1, 0, 1.9), XYZ(0, -0.5, 0), 90);
    stage.camera.transform = wt_transform_multiply(&world, &stage.camera.transform);
    stage.settings.merge_budget = 0;
    stage.settings.traversal = traversal;
    return stage;
}

static void a_room_is_the_same_at_any_size_and_place(void **state) {
    wt_traversal traversal = scenery_traversal(state);
    test_stage stage = room(wt_transform_identity(), traversal);
    wt_image expected = test_render(&stage, 2);
    test_stage_end(&stage);
    assert_true(test_mean(&expected, -1) > 0.1);
    const wt_transform worlds[] = {scenery_at(0, 0, 0, 0.001),    scenery_at(0, 0, 0, 1000),
                                   scenery_at(1e4, -1e4, 1e4, 1), scenery_at(1e4, 0, 0, 0.001),
                                   scenery_at(6.4e6, 0, 1e6, 1),  scenery_at(0, 0, 0, 1e-7),
                                   scenery_at(0, 0, 0, 1e8)};
    for (size_t i = 0; i < WT_COUNT(worlds); i++) {
        stage = room(worlds[i], traversal);
        double share = scenery_agreement(&expected, test_render(&stage, 2), 1e-3);
        if (share < 0.98) fail_msg("in world %zu, %g of the pixels agree", i, share);
        test_stage_end(&stage);
    }
    wt_image_release(&expected);
}

static void no_light_leaks_into_a_closed_room(void **state) {
    test_stage stage = test_stage_begin(32);
    stage.settings.traversal = scenery_traversal(state);
    wt_transform place = scenery_turn(scenery_turn(scenery_at(0, 0, 0, 3), 0, 20), 1, 35);
    test_add(&stage, test_cube(&stage), test_lambert(1), place);
    test_environment(&stage, 1);
    // The narrowest view puts every first hit within a few roundings of a corner.
    for (int i = 0; i < 4; i++) {
        test_look(&stage, XYZ(0.1, 0.2, 0.3), wt_transform_apply(&place, XYZ(1, 1, 1), 1),
                  90 * pow(0.01, i));
        assert_near(test_render_mean(&stage, 8), 0, 0);
    }
    test_stage_end(&stage);
}

// A block of 10 cm under a sun at 45 degrees, seen from above: a pixel is 1 cm.
static void a_small_block_on_a_vast_floor_has_a_clean_shadow(void **state) {
    enum { SIZE = 40 };
    for (int run = 0; run < 4; run++) {
        wt_transform world = wt_transform_identity();
        if (run % 2) world = scenery_turn(scenery_turn(world, 0, 25), 1, 40);
        wt_transform spot = scenery_at(run / 2 ? 3210 : 0, run / 2 ? -1234 : 0, 0, 1);
        spot = wt_transform_multiply(&world, &spot);
        wt_transform floor = scenery_at(0, 0, 0, 5000), block = scenery_at(0, 0, 0.05, 0.05);
        test_stage stage = test_stage_begin(SIZE);
        stage.settings.traversal = scenery_traversal(state);
        stage.settings.bounces = 1;
        test_add(&stage, test_square(&stage), test_lambert(1),
                 wt_transform_multiply(&world, &floor));
        test_add(&stage, test_cube(&stage), test_lambert(1), wt_transform_multiply(&spot, &block));
        wt_light_desc sun =
            scenery_light(WT_LIGHT_DIRECTIONAL, (float)(WT_PI * sqrt(2)), XYZ(1, 0, 1));
        sun.transform = wt_transform_multiply(&world, &sun.transform);
        scenery_add_light(&stage, sun);
        stage.camera.projection = WT_PROJECTION_ORTHOGRAPHIC;
        stage.camera.half_height = 0.2f;
        stage.camera.transform = wt_transform_multiply(&spot, &stage.camera.transform);
        wt_image image = test_render(&stage, 16);
        double lost = 0;
        for (uint32_t i = 0; i < SIZE * SIZE; i++) {
            uint32_t x = i % SIZE, y = i / SIZE;
            bool dark = x >= 5 && x < 15 && y >= 15 && y < 25;
            double error = *test_pixel(&image, x, y) - !dark;
            lost += error / 10;
            assert_near(error, 0, 0.07);
        }
        assert_near(lost, 0, 0.05); // centimetres of the shadow's length
        wt_image_release(&image);
        test_stage_end(&stage);
    }
}

static const float *vertex_of(const wt_mesh_desc *mesh, uint32_t corner, uint32_t turn) {
    return mesh->positions + 3 * (size_t)mesh->indices[corner / 3 * 3 + (corner + turn) % 3];
}

static bool same_vertex(const float *a, const float *b) {
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
}

static void a_refined_mesh_stays_closed_and_keeps_its_attributes(void **state) {
    (void)state;
    test_stage stage = test_stage_begin(1);
    wt_mesh cube = {.desc = *wt_scene_get_mesh(stage.scene, test_cube(&stage))}, fine = {0};
    cube.desc.normals = cube.desc.positions;
    wt_transform place = scenery_turn(scenery_at(1234, -5000, 77, 5000), 1, 30);
    uint32_t budget = 100;
    assert_ok(wt_mesh_refine(&cube, &place, 10, &budget, &fine, &test_error));
    assert_null(fine.desc.indices);
    budget = 2000;
    assert_ok(wt_mesh_refine(&cube, &place, 10, &budget, &fine, &test_error));
    const wt_mesh_desc *mesh = &fine.desc;
    assert_true(mesh->triangle_count > 100);
    assert_memory_equal(mesh->normals, mesh->positions, mesh->vertex_count * sizeof(wt_vec3));
    double volume = 0;
    for (uint32_t i = 0; i < 3 * mesh->triangle_count; i++) {
        int opposites = 0;
        for (uint32_t j = 0; j < 3 * mesh->triangle_count; j++)
            opposites += same_vertex(vertex_of(mesh, i, 0), vertex_of(mesh, j, 1)) &&
                         same_vertex(vertex_of(mesh, i, 1), vertex_of(mesh, j, 0));
        assert_int_equal(opposites, 1);
        wt_vec3 base =
            wt_vec3_cross(wt_vec3_load(vertex_of(mesh, i, 0)), wt_vec3_load(vertex_of(mesh, i, 1)));
        volume += wt_vec3_dot(base, wt_vec3_load(vertex_of(mesh, i, 2))) / 18;
    }
    assert_near(volume, 8, 1e-5);
    wt_mesh_release(&fine);
    test_stage_end(&stage);
}

static void a_sphere_is_hit_inside_a_close_shell(void **state) {
    for (int run = 0; run < 2; run++) {
        test_stage stage = test_stage_begin(16);
        stage.settings.traversal = scenery_traversal(state);
        test_look(&stage, XYZ(1, 2, 5), XYZ(0, 0, 0), 8);
        wt_mesh_id mesh = run ? test_ball(&stage, 24, false) : test_shape(&stage, WT_SHAPE_SPHERE);
        wt_material_desc red = test_lambert(0);
        red.emission[0] = 1;
        red.double_sided = false;
        test_add(&stage, mesh, red, scenery_at(0, 0, 0, 1));
        test_add(&stage, mesh, test_glass(1.5f), scenery_at(0, 0, 0, 1 + 4e-5));
        wt_image image = test_render(&stage, 32);
        // Radiance is divided by the index squared on its way out.
        for (uint32_t i = 0; i < 256; i++)
            assert_near(*test_pixel(&image, i % 16, i / 16), 0.96 / 2.25, 0.03);
        wt_image_release(&image);
        test_stage_end(&stage);
    }
}

static void shading_normals_leave_no_rim(void **state) {
    (void)state;
    const wt_material_desc materials[] = {scenery_mirror(), test_glass(1.5f), test_lambert(1)};
    for (size_t run = 0; run < 2 * WT_COUNT(materials); run++) {
        test_stage stage = test_stage_begin(24);
        test_look(&stage, XYZ(1, 2, 5), XYZ(0, 0, 0), 22);
        test_environment(&stage, 1);
        wt_material_desc material = materials[run / 2];
        if (run % 2)
            material.textures[WT_TEXTURE_NORMAL].image = scenery_checks(
                &stage, 1, (wt_vec4){0.98f, 0.5f, 0.63f, 1}, (wt_vec4){0.02f, 0.5f, 0.63f, 1});
        test_add(&stage, test_ball(&stage, 10, true), material, wt_transform_identity());
        wt_image image = test_render(&stage, 256);
        assert_near(test_mean(&image, -1), 1, 0.01);
        // A path that is long trapped in the glass may brighten a pixel, but none may be dark.
        int off = 0;
        for (uint32_t i = 0; i < 24 * 24; i++)
            off += fabsf(*test_pixel(&image, i % 24, i / 24) - 1) > 0.1f;
        assert_near(off, 0, 5);
        assert_near(scenery_range(image).x, 1, 0.15);
        test_stage_end(&stage);
    }
}

// Under a sun from the side, a coarse ball is lit as its normals say, right up to the terminator.
static void the_terminator_shows_no_facets(void **state) {
    (void)state;
    enum { SIZE = 64 };
    test_stage stage = test_stage_begin(SIZE);
    test_look(&stage, XYZ(0, 1, 5), XYZ(0, 0, 0), 12);
    test_add(&stage, test_ball(&stage, 12, true), test_lambert(1), wt_transform_identity());
    for (int run = 0; run < 3; run++) {
        wt_vec3 sun = wt_vec3_normalize(XYZ(1, 0.3 * run, 0.17 * run - 0.1));
        wt_light_desc light = scenery_light(WT_LIGHT_DIRECTIONAL, (float)WT_PI, sun);
        if (!run) scenery_add_light(&stage, light);
        assert_ok(wt_scene_set_light(stage.scene, wt_scene_light_at(stage.scene, 0), &light,
                                     &test_error));
        wt_image image = test_render(&stage, 8), normals = test_render_aov(&stage, WT_AOV_NORMAL);
        double worst = 0;
        for (uint32_t i = 0; i < SIZE * SIZE; i++) {
            double cosine =
                wt_vec3_dot(wt_vec3_load(test_pixel(&normals, i % SIZE, i / SIZE)), sun);
            worst = fmax(worst, fabs(*test_pixel(&image, i % SIZE, i / SIZE) - fmax(cosine, 0)));
        }
        assert_near(worst, 0, 0.03);
        wt_image_release(&normals);
        wt_image_release(&image);
    }
    test_stage_end(&stage);
}

// Each is in view, glows, and has a normal map. test_render fails on an invalid sample.
static void degenerate_geometry_gives_no_invalid_sample(void **state) {
    test_stage stage = test_stage_begin(32);
    stage.settings.traversal = scenery_traversal(state);
    stage.settings.merge_budget = 0;
    test_environment(&stage, 1);
    const float positions[] = {-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0, 0, 0, 0, 0, 1e-30f, 0};
    const float normals[] = {0, 0, 1, 0, 0, -1, 1, 0, 0, 0, 0, 0, NAN, 0, 0, 0, INFINITY, 0};
    const float zeroes[24] = {0};
    const uint32_t indices[] = {0, 1, 2, 0, 2, 3, 0, 0, 0, 0, 1, 1, 0, 4, 2, 4, 5, 1, 4, 5, 5};
    wt_mesh_desc desc = {.vertex_count = 6,
                         .triangle_count = 7,
                         .positions = positions,
                         .indices = indices,
                         .normals = normals,
                         .tangents = zeroes,
                         .uvs = {zeroes}};
    wt_mesh_id meshes[5] = {test_shape(&stage, WT_SHAPE_SPHERE), test_shape(&stage, WT_SHAPE_DISK),
                            test_ball(&stage, 6, true)};
    assert_ok(wt_scene_add_mesh(stage.scene, &desc, &meshes[3], &test_error));
    assert_ok(wt_scene_add_mesh(stage.scene, &(wt_mesh_desc){0}, &meshes[4], &test_error));
    wt_material_desc material = test_lambert(0.5f);
    material.specular = material.emission[1] = 1;
    const wt_vec4 no_direction = {0.5f, 0.5f, 0.5f, 1};
    material.textures[WT_TEXTURE_NORMAL].image =
        scenery_checks(&stage, 1, no_direction, no_direction);
    const wt_vec3 scales[] = {XYZ(0.2, 0.2, 0.2),       XYZ(0, 0, 0),        XYZ(0.2, 0.2, 0),
                              XYZ(0.2, 0, 0),           XYZ(0.2, 0.2, 1e-9), XYZ(0.2, 0.2, 1e-25),
                              XYZ(1e-30, 1e-30, 1e-30), XYZ(0.2, 1e-12, 0.2)};
    for (size_t i = 0; i < WT_COUNT(meshes) * WT_COUNT(scales); i++) {
        size_t row = i / WT_COUNT(scales), column = i % WT_COUNT(scales);
        wt_vec3 position = XYZ(0.45 * (double)column - 1.6, 0.6 * (double)row - 1, 0);
        test_add(&stage, meshes[row], material,
                 scenery_turn(test_place(position, scales[column]), 0, 20));
    }
    wt_image image = test_render(&stage, 16);
    // Whatever has an area is seen: those that are flattened along Z cover their pixels.
    for (size_t i = 0; i < 4 * WT_COUNT(scales); i++) {
        size_t row = i / WT_COUNT(scales), column = i % WT_COUNT(scales);
        double unit = 16 / (5 * tan(20 * WT_PI / 180));
        const float *pixel =
            test_pixel(&image, (uint32_t)(16 + unit * (0.45 * (double)column - 1.6)),
                       (uint32_t)(16 - unit * (0.6 * (double)row - 1)));
        bool seen = scales[column].x > 0.1 && scales[column].y > 0.1;
        if (column != 7 && seen != (pixel[1] > pixel[0] + 0.5f))
            fail_msg("mesh %zu at scale %zu is %s", row, column, seen ? "missing" : "seen");
    }
    assert_true(scenery_range(image).y < 10);
    test_stage_end(&stage);
}

static void a_scene_too_large_for_single_precision_is_refused(void **state) {
    (void)state;
    test_stage stage = test_stage_begin(4);
    wt_instance_id id =
        test_add(&stage, test_cube(&stage), test_lambert(1), scenery_at(0, 0, 0, 1e20));
    wt_instance_desc instance = *wt_scene_get_instance(stage.scene, id);
    instance.name = "sky";
    assert_ok(wt_scene_set_instance(stage.scene, id, &instance, &test_error));
    wt_renderer *renderer;
    assert_ok(wt_renderer_create(test_device(), &renderer, &test_error));
    assert_fails(
        wt_renderer_commit(renderer, stage.scene, &stage.camera, &stage.settings, &test_error),
        WT_ERROR_LIMIT, "instance \"sky\"");
    wt_renderer_destroy(renderer);
    test_stage_end(&stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scenery_test_on_each_traversal(a_room_is_the_same_at_any_size_and_place),
        scenery_test_on_each_traversal(no_light_leaks_into_a_closed_room),
        scenery_test_on_each_traversal(a_small_block_on_a_vast_floor_has_a_clean_shadow),
        cmocka_unit_test(a_refined_mesh_stays_closed_and_keeps_its_attributes),
        scenery_test_on_each_traversal(a_sphere_is_hit_inside_a_close_shell),
        cmocka_unit_test(shading_normals_leave_no_rim),
        cmocka_unit_test(the_terminator_shows_no_facets),
        scenery_test_on_each_traversal(degenerate_geometry_gives_no_invalid_sample),
        cmocka_unit_test(a_scene_too_large_for_single_precision_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

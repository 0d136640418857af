// Gradients of pictures that photons light, against differences of those pictures.
#include "support/scenery.h"
#include "wavetrace/gradient.h"

#include <stdio.h>

enum { SIZE = 16, VALUES = 3 * SIZE * SIZE, SAMPLES = 128, REPLAYS = 512 };
enum { FLOOR, GLASS, MIRROR, MATERIALS };

static double red_sum(const test_stage *stage, wt_renderer *renderer) {
    assert_ok(
        wt_renderer_commit(renderer, stage->scene, &stage->camera, &stage->settings, &test_error));
    wt_image picture = scenery_continue(renderer, SAMPLES);
    double sum = test_mean(&picture, 0) * SIZE * SIZE;
    wt_image_release(&picture);
    return sum;
}

static double red_difference(const test_stage *stage, wt_renderer *renderer, wt_material_id id) {
    const float step = 0.05f;
    wt_material_desc before = *wt_scene_get_material(stage->scene, id);
    double difference = 0;
    for (int side = -1; side <= 1; side += 2) {
        wt_material_desc desc = before;
        desc.base_color[0] += (float)side * step;
        assert_ok(wt_scene_set_material(stage->scene, id, &desc, &test_error));
        difference += side * red_sum(stage, renderer) / (2 * step);
    }
    assert_ok(wt_scene_set_material(stage->scene, id, &before, &test_error));
    return difference;
}

// The camera is under a slab of glass, which keeps the light's shadow rays from all that it sees.
static void light_that_only_photons_carry_has_its_gradient(void **state) {
    (void)state;
    test_stage stage = test_stage_begin(SIZE);
    stage.settings.bounces = 4;
    stage.settings.caustics = wt_render_defaults().caustics;
    test_look(&stage, XYZ(0, -0.2, 1), XYZ(0, 0, 0), 70);
    wt_material_desc descs[] = {test_lambert(0.6f), test_glass(1.5f), scenery_mirror()};
    descs[GLASS].base_color[0] = descs[MIRROR].base_color[0] = 0.7f;
    wt_mesh_id square = test_square(&stage), cube = test_cube(&stage);
    const wt_transform places[] = {scenery_at(0, 0, 0, 2),
                                   test_place(XYZ(0, 0, 1.5), XYZ(1.2, 1.2, 0.1)),
                                   scenery_turn(scenery_at(1, 0, 0.6, 0.7), 1, -90)};
    wt_material_gradient materials[MATERIALS];
    for (int i = 0; i < MATERIALS; i++) {
        wt_instance_id id = test_add(&stage, i == GLASS ? cube : square, descs[i], places[i]);
        materials[i] =
            (wt_material_gradient){.material = wt_scene_get_instance(stage.scene, id)->material,
                                   .parameters = WT_PARAMETER_BASE_COLOR};
    }
    wt_light_gradient light = {
        .light = scenery_add_light(&stage, scenery_light(WT_LIGHT_POINT, 9, XYZ(-1, 0, 2.5)))};
    float adjoint[VALUES];
    for (int i = 0; i < VALUES; i++) adjoint[i] = i % 3 == 0;
    wt_gradient_desc desc = {&(wt_image){SIZE, SIZE, 3, WT_PIXEL_F32, adjoint},
                             REPLAYS,
                             0,
                             materials,
                             MATERIALS,
                             &light,
                             1,
                             {0}};

    wt_renderer *renderer = scenery_commit(&stage);
    double whole = red_sum(&stage, renderer);
    wt_image longer = scenery_continue(renderer, 2);
    red_sum(&stage, renderer);
    assert_true(wt_renderer_stats(renderer).photons > 0 && whole > 10);
    assert_ok(wt_renderer_gradient(renderer, stage.scene, &desc, &test_error));
    assert_true(scenery_identical(&longer, scenery_continue(renderer, 2)));
    wt_image_release(&longer);
    assert_within(light.intensity, whole / 9, 0.02);
    for (int i = 0; i < MATERIALS; i++) {
        double expected = red_difference(&stage, renderer, materials[i].material);
        printf("material %d: differences %.3f, replay %.3f\n", i, expected,
               materials[i].base_color[0]);
        assert_true(expected > 0.02 * whole);
        assert_within(materials[i].base_color[0], expected, 0.04);
    }
    test_check_validation();
    wt_renderer_destroy(renderer);
    test_stage_end(&stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(light_that_only_photons_carry_has_its_gradient)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

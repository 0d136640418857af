// Photons from lights that camera paths can find too: both must converge to one picture.
#include "support/scenery.h"

enum { SIDE = 16, PLAIN_SAMPLES = 1024, PHOTON_SAMPLES = 512, COLORED_SAMPLES = 4096 };

// The floor is the plane z = 0. The camera looks from the side at the floor under the point
// (0, 0, 1.3), where an object of radius 1 hides the lights above it.
static test_stage begin(void) {
    test_stage stage = test_stage_begin(SIDE);
    stage.settings.traversal = WT_TRAVERSAL_COMPUTE;
    stage.settings.merge_budget = 0;
    stage.settings.photons = 1024;
    test_look(&stage, XYZ(3, 0.5, 0.8), XYZ(0, 0, 0), 7);
    test_add(&stage, test_square(&stage), test_lambert(0.7f), scenery_at(0, 0, 0, 3));
    return stage;
}

// Under the floor, a little of everything, so that all scenes share their kernels.
static void add_props(test_stage *stage) {
    wt_material_desc solid = test_glass(1.5f), thin = scenery_window(1.5f);
    solid.roughness = 0.1f;
    solid.dispersion = solid.clearcoat = 1;
    solid.textures[WT_TEXTURE_NORMAL].image =
        scenery_checks(stage, 1, (wt_vec4){0.5f, 0.5f, 1, 1}, (wt_vec4){0});
    thin.alpha_mode = WT_ALPHA_BLEND;
    thin.diffuse_transmission = 0.5f;
    wt_mesh_id ball = test_ball(stage, 4, true);
    test_add(stage, ball, solid, scenery_at(0, 0, -1, 0.01));
    test_add(stage, ball, thin, scenery_at(1, 0, -1, 0.01));
    test_add(stage, test_shape(stage, WT_SHAPE_SPHERE), test_lambert(0),
             scenery_at(2, 0, -1, 0.01));
}

static test_stage begin_under_a_lamp(void) {
    test_stage stage = begin();
    add_props(&stage);
    wt_light_desc lamp = scenery_light(WT_LIGHT_RECTANGLE, 10, XYZ(0, 0, 4));
    lamp.width = lamp.height = 1.5f;
    scenery_add_light(&stage, lamp);
    return stage;
}

static void add_ball(test_stage *stage, wt_material_desc material, uint32_t segments) {
    test_add(stage, test_ball(stage, segments, true), material,
             test_place(XYZ(0, 0, 1.3), XYZ(1.1, -1, 0.9)));
}

static double half_mean(const wt_image *image, int channel, uint32_t half) {
    wt_image part = *image;
    part.height /= 2;
    part.pixels = (void *)test_pixel(image, 0, half * part.height);
    return test_mean(&part, channel);
}

// In each channel of the whole picture, and less closely in its halves.
static void check_agreement(test_stage *stage, uint32_t samples) {
    stage->settings.caustics = WT_CAUSTICS_OFF;
    wt_image plain = test_render(stage, WT_MAX(samples, PLAIN_SAMPLES));
    stage->settings.caustics = WT_CAUSTICS_ON;
    wt_image photons = test_render(stage, samples);
    assert_true(stage->stats.photons > 0);
    for (int channel = 0; channel < 3; channel++)
        assert_within(test_mean(&photons, channel), test_mean(&plain, channel), 0.02);
    for (uint32_t half = 0; half < 2; half++)
        assert_within(half_mean(&photons, -1, half), half_mean(&plain, -1, half), 0.03);
    wt_image_release(&plain);
    wt_image_release(&photons);
}

static void check_and_end(test_stage *stage, uint32_t samples) {
    check_agreement(stage, samples);
    test_stage_end(stage);
}

static void an_area_light_through_absorbing_glass(void **state) {
    (void)state;
    test_stage stage = begin_under_a_lamp();
    wt_material_desc tinted = test_glass(1.5f);
    tinted.attenuation_color[0] = 0.6f;
    tinted.attenuation_distance = 1;
    add_ball(&stage, tinted, 32);
    check_agreement(&stage, PHOTON_SAMPLES);
    stage.settings.bounces = 3;
    check_and_end(&stage, PHOTON_SAMPLES);
}

static void shading_normals_far_from_the_facets(void **state) {
    (void)state;
    test_stage stage = begin_under_a_lamp();
    add_ball(&stage, test_glass(1.5f), 6);
    check_and_end(&stage, PHOTON_SAMPLES);

    stage = begin_under_a_lamp();
    wt_material_desc bumpy = test_glass(1.5f);
    bumpy.textures[WT_TEXTURE_NORMAL].image =
        scenery_checks(&stage, 2, (wt_vec4){0.9f, 0.6f, 0.8f, 1}, (wt_vec4){0.2f, 0.3f, 0.8f, 1});
    test_add(&stage, test_square(&stage), bumpy, scenery_at(0, 0, 1.3, 1));
    stage.settings.bounces = 2;
    check_and_end(&stage, PHOTON_SAMPLES);
}

static void mixed_lobes_alpha_and_thin_glass(void **state) {
    (void)state;
    test_stage stage = begin_under_a_lamp();
    wt_material_desc milky = test_glass(1.5f), pane = scenery_window(1.5f);
    milky.transmission = 0.7f;
    milky.diffuse_transmission = milky.clearcoat = 0.5f;
    milky.metallic = 0.1f;
    add_ball(&stage, milky, 32);
    pane.base_color[1] = 0.5f;
    pane.base_color[3] = 0.7f;
    pane.alpha_mode = WT_ALPHA_BLEND;
    for (int i = 0; i < 2; i++)
        test_add(&stage, test_square(&stage), pane, scenery_at(0, 0, 0.35 + 2 * i, 1));
    check_and_end(&stage, PHOTON_SAMPLES);
}

static void nearly_smooth_glass_round_a_liquid(void **state) {
    (void)state;
    test_stage stage = begin_under_a_lamp();
    wt_material_desc frosted = test_glass(1.5f);
    frosted.roughness = 0.18f;
    add_ball(&stage, frosted, 16);
    test_add(&stage, test_shape(&stage, WT_SHAPE_SPHERE), test_glass(1.33f),
             scenery_at(0, 0, 1.3, 0.7));
    check_and_end(&stage, PHOTON_SAMPLES);
}

static void a_spectrum_seen_through_a_prism(void **state) {
    (void)state;
    test_stage stage = begin_under_a_lamp();
    wt_material_desc flint = test_glass(1.5f);
    flint.dispersion = 5;
    add_ball(&stage, flint, 32);
    test_add(&stage, test_cube(&stage), flint,
             scenery_turn(test_place(XYZ(2.4, 0.4, 0.64), XYZ(0.05, 0.2, 0.2)), 2, 40));
    check_and_end(&stage, COLORED_SAMPLES);
}

static void reflections_off_metal_and_a_coat(void **state) {
    (void)state;
    test_stage stage = begin_under_a_lamp();
    wt_material_desc gold = scenery_mirror(), coated = test_lambert(0.2f);
    gold.base_color[2] = 0.4f;
    coated.clearcoat = 1;
    test_add(&stage, test_square(&stage), test_lambert(0), scenery_at(0.6, 0, 2, 1));
    test_add(&stage, test_square(&stage), gold, scenery_turn(scenery_at(-1, 0, 2, 1.5), 1, 90));
    test_add(&stage, test_ball(&stage, 8, true), coated, scenery_at(0, 1.5, 1, 1));
    check_and_end(&stage, PHOTON_SAMPLES);
}

static void each_shape_of_emitter(void **state) {
    (void)state;
    test_stage stage = begin();
    test_add(&stage, test_shape(&stage, WT_SHAPE_SPHERE), test_glass(1.5f),
             scenery_at(0, 0, 1.3, 1));
    // Each lights one channel, and the second scene swaps two of them for others.
    wt_light_desc sphere = scenery_light(WT_LIGHT_SPHERE, 10, XYZ(-0.8, 0, 3.5));
    wt_light_desc disk = scenery_light(WT_LIGHT_DISK, 10, XYZ(0.8, 0, 3.5));
    sphere.color[1] = sphere.color[2] = disk.color[0] = disk.color[2] = 0;
    sphere.radius = disk.radius = 0.7f;
    disk.shaping = (wt_light_shaping){.cone_radians = 0.4f, .cone_softness = 0.5f, .focus = 2};
    scenery_add_light(&stage, sphere);
    scenery_add_light(&stage, disk);
    wt_material_desc screen = scenery_emitter(10);
    screen.textures[WT_TEXTURE_EMISSIVE].image =
        scenery_checks(&stage, 2, (wt_vec4){0, 0, 1, 1}, (wt_vec4){0, 0, 0.2f, 1});
    test_add(&stage, test_square(&stage), screen, scenery_at(0, 1.4, 3.5, 0.7));
    check_and_end(&stage, COLORED_SAMPLES);
}

static void a_sun_with_a_size_and_an_environment(void **state) {
    (void)state;
    test_stage stage = begin();
    test_add(&stage, test_shape(&stage, WT_SHAPE_SPHERE), test_glass(1.5f),
             scenery_at(0, 0, 1.3, 1));
    wt_light_desc sun = scenery_light(WT_LIGHT_DIRECTIONAL, 1, XYZ(0.1, 0, 1));
    sun.angular_diameter_radians = 0.5f;
    sun.color[1] = sun.color[2] = 0;
    scenery_add_light(&stage, sun);
    wt_image sky;
    assert_ok(wt_image_allocate(&sky, 16, 8, 4, WT_PIXEL_F32, &test_error));
    for (uint32_t i = 0; i < 16 * 8; i++) // bright towards +Z
        ((wt_vec4 *)sky.pixels)[i] = (wt_vec4){0, i == 48 || i == 79 ? 10 : 0.02f, 0.1f, 1};
    wt_environment_desc environment = wt_environment_defaults();
    environment.color[0] = environment.color[1] = environment.color[2] = 1;
    assert_ok(wt_scene_add_image(stage.scene, &sky, &environment.image, &test_error));
    assert_ok(wt_scene_set_environment(stage.scene, &environment, &test_error));
    check_and_end(&stage, COLORED_SAMPLES);
}

int main(void) {
    test_optimise_kernels();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_area_light_through_absorbing_glass),
        cmocka_unit_test(shading_normals_far_from_the_facets),
        cmocka_unit_test(mixed_lobes_alpha_and_thin_glass),
        cmocka_unit_test(nearly_smooth_glass_round_a_liquid),
        cmocka_unit_test(a_spectrum_seen_through_a_prism),
        cmocka_unit_test(reflections_off_metal_and_a_coat),
        cmocka_unit_test(each_shape_of_emitter),
        cmocka_unit_test(a_sun_with_a_size_and_an_environment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

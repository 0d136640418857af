// Light through solids and windows, against closed forms.
#include "render/renderer.h"
#include "support/scenery.h"

static double fresnel(double cosine, double eta) {
    double inside = sqrt(1 - (1 - cosine * cosine) / (eta * eta));
    double s = (cosine - eta * inside) / (cosine + eta * inside);
    double p = (eta * cosine - inside) / (eta * cosine + inside);
    return (s * s + p * p) / 2;
}

// A narrow view down the Z axis, in a white environment.
static test_stage begin(void) {
    test_stage stage = test_stage_begin(16);
    test_look(&stage, XYZ(0, 0, 5), XYZ(0, 0, 0), 0.1);
    test_environment(&stage, 1);
    return stage;
}

// Between two heights. Each is wider than the last, so that no sides coincide.
static void add_slab(test_stage *stage, wt_material_desc material, double low, double high) {
    double width = 100 + wt_scene_count(stage->scene).instances;
    test_add(stage, test_cube(stage), material,
             test_place(XYZ(0, 0, (low + high) / 2), XYZ(width, width, (high - low) / 2)));
}

static wt_material_desc absorbing(float ior, float left_after_a_metre) {
    wt_material_desc material = test_glass(ior);
    for (int i = 0; i < 3; i++) material.attenuation_color[i] = left_after_a_metre;
    material.attenuation_distance = 1;
    return material;
}

static void an_interface_reflects_as_fresnel_says(void **state) {
    (void)state;
    test_stage stage = begin();
    add_slab(&stage, absorbing(1.5f, 1e-6f), -3, 0);
    for (int degrees = 0; degrees < 90; degrees += 28) {
        double angle = degrees * WT_PI / 180;
        test_look(&stage, XYZ(5 * sin(angle), 0, 5 * cos(angle)), XYZ(0, 0, 0), 0.1);
        assert_within(test_render_mean(&stage, 256), fresnel(cos(angle), 1.5), 0.01);
    }
    test_stage_end(&stage);
}

static void a_slab_absorbs_along_the_refracted_path(void **state) {
    (void)state;
    test_stage stage = begin();
    wt_material_desc glass = absorbing(1.5f, 0.5f);
    glass.attenuation_color[1] = 0.8f;
    glass.attenuation_color[2] = 1;
    add_slab(&stage, glass, -2, 0);
    for (int run = 0; run < 2; run++) {
        double cosine = run ? 0.8 : 1, sine = run ? 0.6 : 0, r = fresnel(cosine, 1.5);
        test_look(&stage, XYZ(5 * sine, 0, 5 * cosine), XYZ(0, 0, 0), 0.1);
        wt_image image = test_render(&stage, 128);
        for (int c = 0; c < 3; c++) {
            double t = pow(glass.attenuation_color[c], 2 / sqrt(1 - sine * sine / 2.25));
            assert_within(test_mean(&image, c), r + (1 - r) * (1 - r) * t / (1 - r * t), 0.01);
        }
        wt_image_release(&image);
    }
    test_stage_end(&stage);
}

// What a pile of clear interfaces reflects head-on: their odds of reflecting add up (Stokes).
static double pile(const double *indices, int count) {
    double odds = 0;
    for (int i = 1; i < count; i++) {
        double r = fresnel(1, indices[i] / indices[i - 1]);
        odds += r / (1 - r);
    }
    return odds / (1 + odds);
}

static void nested_and_overlapping_solids_have_relative_indices(void **state) {
    (void)state;
    const struct {
        struct {
            float ior, low, high;
        } slabs[3];
        double indices[8];
        int count;
    } cases[] = {
        {{{1.33f, -3, 3}, {1.5f, -1, 1}}, {1, 1.33, 1.5, 1.33, 1}, 5},
        {{{1.5f, -3, 3}, {1.5f, -1, 1}}, {1, 1.5, 1}, 3},
        {{{2, -3, 3}, {1, -1, 1}}, {1, 2, 1, 2, 1}, 5}, // a bubble
        {{{2.4f, -3, 3}, {1.33f, -2, 2}, {1.9f, -1, 1}}, {1, 2.4, 1.33, 1.9, 1.33, 2.4, 1}, 7},
        {{{2.4f, -0.1f, 3}, {1.33f, -3, 0.1f}}, {1, 2.4, 1.33, 1}, 4}, // liquid against its glass
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        test_stage stage = begin();
        test_add(&stage, test_square(&stage), test_lambert(0), scenery_at(0, 0, -4, 50));
        for (int j = 0; j < 3 && cases[i].slabs[j].ior > 0; j++)
            add_slab(&stage, test_glass(cases[i].slabs[j].ior), cases[i].slabs[j].low,
                     cases[i].slabs[j].high);
        assert_within(test_render_mean(&stage, 1024), pile(cases[i].indices, cases[i].count), 0.01);
        test_stage_end(&stage);
    }
}

static void the_inner_solid_absorbs_in_place_of_the_outer(void **state) {
    (void)state;
    test_stage stage = begin();
    add_slab(&stage, absorbing(1, 0.5f), -1, 2);
    add_slab(&stage, absorbing(1, 0.9f), -0.5, 1.5);
    assert_within(test_render_mean(&stage, 256), 0.5 * 0.81, 0.01);
    test_stage_end(&stage);
}

static void a_camera_starts_in_the_solids_around_it(void **state) {
    (void)state;
    test_stage stage = begin();
    add_slab(&stage, absorbing(1, 0.9f), 4, 7);
    add_slab(&stage, absorbing(1, 0.5f), 3, 9);
    add_slab(&stage, absorbing(1, 0.1f), 10, 11);
    assert_within(test_render_mean(&stage, 64), 0.9 * 0.5, 0.01);
    stage.camera.near_distance = 1.5f;
    assert_within(test_render_mean(&stage, 64), sqrt(0.5), 0.01);
    test_stage_end(&stage);

    // Under water, radiance is that of the sky times the index squared, through glass too.
    stage = begin();
    add_slab(&stage, test_glass(1.33f), -9, 9);
    add_slab(&stage, test_glass(1.5f), -1, 1);
    assert_within(test_render_mean(&stage, 256), 1.33 * 1.33, 0.01);
    test_stage_end(&stage);
}

static wt_uvec2 camera_media(const test_stage *stage) {
    wt_renderer *renderer;
    assert_ok(wt_renderer_create(test_device(), &renderer, &test_error));
    assert_ok(
        wt_renderer_commit(renderer, stage->scene, &stage->camera, &stage->settings, &test_error));
    wt_uvec2 media = renderer->root.camera.media;
    wt_renderer_destroy(renderer);
    return media;
}

static void only_a_closed_solid_holds_the_camera(void **state) {
    (void)state;
    test_stage stage = begin();
    wt_transform around = scenery_at(0, 0, 5, -2);
    const float positions[] = {1, 1, 1, 1, -1, -1, -1, 1, -1, -1, -1, 1};
    const uint32_t indices[] = {0, 1, 2, 0, 3, 1, 0, 2, 3, 1, 3, 2};
    wt_mesh_desc tetrahedron = {.vertex_count = 4, .positions = positions, .indices = indices};
    for (uint32_t faces = 3; faces <= 4; faces++) {
        wt_mesh_id mesh;
        tetrahedron.triangle_count = faces;
        assert_ok(wt_scene_add_mesh(stage.scene, &tetrahedron, &mesh, &test_error));
        test_add(&stage, mesh, test_glass(1.5f), around);
        assert_int_equal(camera_media(&stage).x != 0, faces == 4);
    }
    uint32_t inner = camera_media(&stage).x;
    wt_mesh_id sphere = test_shape(&stage, WT_SHAPE_SPHERE);
    test_add(&stage, sphere, test_glass(1.5f), scenery_at(0, 0, 0, 9));
    test_add(&stage, sphere, test_glass(1.5f), scenery_at(4, 4, 5, 5)); // only its box holds it
    wt_uvec2 media = camera_media(&stage);
    assert_int_equal(media.x, (inner + 1) << 16 | inner);
    assert_int_equal(media.y, 0);
    test_stage_end(&stage);
}

static void glass_in_water_reflects_by_their_ratio(void **state) {
    (void)state;
    test_stage stage = begin();
    add_slab(&stage, test_glass(1.33f), -3, 3);
    test_add(&stage, test_cube(&stage), absorbing(1.5f, 1e-6f), scenery_at(0, 0, 0, 1));
    double water = fresnel(1, 1.33), seen = test_render_mean(&stage, 4096) - water;
    assert_within(seen / ((1 - water) * (1 - water)), 0.0036, 0.03);
    test_stage_end(&stage);
}

static void glass_in_the_same_glass_is_invisible(void **state) {
    (void)state;
    test_stage stage = begin();
    test_look(&stage, XYZ(0, 0, 5), XYZ(0, 0, 0), 20);
    wt_mesh_id sphere = test_shape(&stage, WT_SHAPE_SPHERE);
    test_add(&stage, sphere, test_glass(1.5f), scenery_at(0, 0, 0, 1));
    test_add(&stage, sphere, test_lambert(0), scenery_at(0.7, 0, -2, 0.7));
    wt_image alone = test_render(&stage, 256);
    test_add(&stage, sphere, test_glass(1.5f), scenery_at(0.1, 0, 0, 0.6));
    assert_near(scenery_agreement(&alone, test_render(&stage, 256), 0.04), 1, 0);
    wt_image_release(&alone);
    test_stage_end(&stage);
}

static void an_open_solid_gives_finite_pixels(void **state) {
    (void)state;
    test_stage stage = begin();
    test_look(&stage, XYZ(1, 0, 9), XYZ(0, 0, 0), 30);
    for (int i = 0; i < 7; i++) // more than a path can be inside of
        test_add(&stage, test_square(&stage), absorbing(1.2f + 0.1f * (float)i, 0.9f),
                 scenery_turn(scenery_at(0, 0, i * 0.5, 1), 1, i == 1 ? 180 : 0));
    wt_vec2 range = scenery_range(test_render(&stage, 16));
    assert_true(range.x > 0 && range.y < 4);
    test_stage_end(&stage);
}

// The camera is under the pane. The wall is so small that no light returns to it.
static double behind_a_window(wt_light_desc light, bool glazed, wt_estimator estimator,
                              uint32_t bounces) {
    test_stage stage = test_stage_begin(16);
    test_look(&stage, XYZ(0, 0, 0.5), XYZ(0, 0, 0), 1);
    test_add(&stage, test_square(&stage), test_lambert(0.5f), scenery_at(0, 0, 0, 0.02));
    test_add(&stage, test_square(&stage), scenery_window(1.5f),
             scenery_at(0, 0, glazed ? 1 : -1, 50));
    scenery_add_light(&stage, light);
    stage.settings.estimator = estimator;
    stage.settings.bounces = bounces;
    stage.settings.persistent = WT_SWITCH_OFF;
    double mean = test_render_mean(&stage, 256);
    test_stage_end(&stage);
    return mean;
}

// glTF's thin wall is one interface.
static double pane(double cosine) {
    return 1 - fresnel(cosine, 1.5);
}

static void a_sun_shines_through_a_window_once(void **state) {
    (void)state;
    for (int run = 0; run < 4; run++) {
        wt_light_desc sun = scenery_light(WT_LIGHT_DIRECTIONAL, 2 * (float)WT_PI, XYZ(0, 0, 1));
        sun.angular_diameter_radians = run / 2 ? 0.6f : 0;
        assert_within(behind_a_window(sun, true, WT_ESTIMATOR_MIS, run % 2 ? 1 : WT_MAX_BOUNCES),
                      pane(1), 0.01);
    }
}

static void a_lamp_shines_through_a_window_once(void **state) {
    (void)state;
    wt_light_desc lamp = scenery_light(WT_LIGHT_RECTANGLE, 1, XYZ(0, 0, 1.5));
    lamp.width = lamp.height = 2;
    double bare = behind_a_window(lamp, false, WT_ESTIMATOR_MIS, 1);
    double glazed = behind_a_window(lamp, true, WT_ESTIMATOR_LIGHT, 1);
    assert_within(glazed, bare * pane(0.9), 0.01);
    assert_within(behind_a_window(lamp, true, WT_ESTIMATOR_MIS, 1), glazed, 0.005);
    assert_within(behind_a_window(lamp, true, WT_ESTIMATOR_MIS, WT_MAX_BOUNCES), glazed, 0.005);
    assert_within(behind_a_window(lamp, true, WT_ESTIMATOR_BSDF, 1), glazed, 0.01);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_interface_reflects_as_fresnel_says),
        cmocka_unit_test(a_slab_absorbs_along_the_refracted_path),
        cmocka_unit_test(nested_and_overlapping_solids_have_relative_indices),
        cmocka_unit_test(the_inner_solid_absorbs_in_place_of_the_outer),
        cmocka_unit_test(a_camera_starts_in_the_solids_around_it),
        cmocka_unit_test(only_a_closed_solid_holds_the_camera),
        cmocka_unit_test(glass_in_water_reflects_by_their_ratio),
        cmocka_unit_test(glass_in_the_same_glass_is_invisible),
        cmocka_unit_test(an_open_solid_gives_finite_pixels),
        cmocka_unit_test(a_sun_shines_through_a_window_once),
        cmocka_unit_test(a_lamp_shines_through_a_window_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

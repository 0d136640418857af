// The caustics of point, spot and sun lights against closed forms, and what repeats with them.
#include "support/scenery.h"

// So dark that what returns from the floor to the floor does not count.
static const float ALBEDO = 0.01f;

static double fresnel(double cosine, double eta) {
    double inside = sqrt(1 - (1 - cosine * cosine) / (eta * eta));
    double s = (cosine - eta * inside) / (cosine + eta * inside);
    double p = (eta * cosine - inside) / (eta * cosine + inside);
    return (s * s + p * p) / 2;
}

// Of a slab of index 1.5 in which one crossing leaves `left`, with all its inner reflections.
static double slab(double cosine, double left) {
    double r = fresnel(cosine, 1.5);
    return (1 - r) * (1 - r) * left / (1 - r * r * left * left);
}

// The floor is the plane z = 0, and the camera looks down on it from z = 1.
static test_stage begin(void) {
    test_stage stage = test_stage_begin(16);
    stage.settings.traversal = WT_TRAVERSAL_COMPUTE;
    stage.settings.photons = 1024;
    test_look(&stage, XYZ(0, 0, 1), XYZ(0, 0, 0), 20);
    test_add(&stage, test_square(&stage), test_lambert(ALBEDO), scenery_at(0, 0, 0, 50));
    // Out of the way, so that all scenes have the same materials and share their kernels.
    test_add(&stage, test_cube(&stage), test_glass(1.5f), scenery_at(0, 0, -1, 0.01));
    return stage;
}

static void add_pane(test_stage *stage, wt_material_desc material, double half_width) {
    test_add(stage, test_cube(stage), material,
             test_place(XYZ(0, 0, 2.05), XYZ(half_width, half_width, 0.05)));
}

static void add_sun(test_stage *stage, double degrees) {
    double angle = degrees * WT_PI / 180;
    scenery_add_light(stage,
                      scenery_light(WT_LIGHT_DIRECTIONAL, 1000, XYZ(sin(angle), 0, cos(angle))));
}

static double irradiance(test_stage *stage) {
    return test_render_mean(stage, 128) * WT_PI / ALBEDO;
}

static void a_sun_shines_through_a_solid_pane(void **state) {
    test_stage stage = begin();
    stage.settings.traversal = scenery_traversal(state);
    add_pane(&stage, test_glass(1.5f), 10);
    add_sun(&stage, 60);
    assert_within(irradiance(&stage), 500 * slab(0.5, 1), 0.015);
    assert_true(stage.stats.photons > 0);
    if (stage.settings.traversal == WT_TRAVERSAL_COMPUTE) {
        stage.settings.schedule = WT_SCHEDULE_WAVEFRONT;
        assert_within(irradiance(&stage), 500 * slab(0.5, 1), 0.015);
    }
    test_stage_end(&stage);
}

static void bounces_count_the_photon_s_too(void **state) {
    (void)state;
    test_stage stage = begin();
    add_pane(&stage, test_glass(3), 10);
    add_sun(&stage, 0);
    const double once = 1000 * 0.75 * 0.75;
    const double expected[] = {[2] = 0, [3] = once, [4] = once, [5] = once * (1 + 0.25 * 0.25)};
    for (uint32_t bounces = 2; bounces < 6; bounces++) {
        stage.settings.bounces = bounces;
        assert_within(irradiance(&stage), expected[bounces], 0.015);
    }
    test_stage_end(&stage);
}

static void a_pane_absorbs_and_may_be_of_any_size(void **state) {
    (void)state;
    wt_material_desc tinted = test_glass(1.5f);
    tinted.attenuation_distance = 0.1f;
    for (int i = 0; i < 3; i++) tinted.attenuation_color[i] = 0.3f;
    for (int width = 1; width < 400; width *= 15) {
        test_stage stage = begin();
        add_pane(&stage, tinted, width / 2.0);
        add_sun(&stage, 0);
        assert_within(irradiance(&stage), 1000 * slab(1, 0.3), 0.015);
        test_stage_end(&stage);
    }
}

static void caustics_show_behind_glass_in_mirrors_and_on_slopes(void **state) {
    (void)state;
    test_stage stage = begin();
    add_pane(&stage, test_glass(1.5f), 3);
    add_sun(&stage, 0);
    double lit = 1000 * slab(1, 1);
    test_look(&stage, XYZ(0, 0, 5), XYZ(0, 0, 0), 10);
    assert_within(irradiance(&stage), lit * slab(1, 1), 0.015);

    test_add(&stage, test_square(&stage), scenery_mirror(),
             scenery_turn(scenery_at(-2, 0, 1, 0.7), 1, 90));
    test_look(&stage, XYZ(-1, 0, 1.5), XYZ(-2, 0, 1), 25);
    stage.settings.photons = 0;
    assert_within(irradiance(&stage), lit, 0.03);
    stage.settings.photons = 1024;

    wt_transform slope = scenery_turn(scenery_turn(scenery_at(1, 0, 0.6, 0.5), 0, 50), 2, 35);
    test_add(&stage, test_square(&stage), test_lambert(ALBEDO), slope);
    test_look(&stage, XYZ(1, 0, 1.9), XYZ(1, 0, 0.6), 15);
    assert_within(irradiance(&stage), lit * cos(50 * WT_PI / 180), 0.015);
    test_stage_end(&stage);
}

static void a_mirror_adds_the_image_of_a_point(void **state) {
    (void)state;
    test_stage stage = begin();
    test_look(&stage, XYZ(0, 0, 1), XYZ(0, 0, 0), 5);
    test_add(&stage, test_square(&stage), scenery_mirror(), scenery_at(0, 0, 3, 2));
    wt_light_desc light = scenery_light(WT_LIGHT_POINT, 100, XYZ(0, 0, 2));
    light.range = 5;
    scenery_add_light(&stage, light);
    double direct = 100.0 / 4 * (1 - pow(0.4, 4)), image = 100.0 / 16 * (1 - pow(0.8, 4));
    assert_within(irradiance(&stage) - direct, image, 0.03);
    test_stage_end(&stage);
}

// Seen along the normal, a slab of thickness t brings a point nearer by t (1 - 1 / n).
static void a_spot_shines_through_a_pane(void **state) {
    (void)state;
    test_stage stage = begin();
    test_look(&stage, XYZ(0, 0, 1), XYZ(0, 0, 0), 5);
    test_add(&stage, test_cube(&stage), test_glass(1.5f), test_place(XYZ(0, 0, 2), XYZ(9, 9, 0.6)));
    wt_light_desc spot = scenery_light(WT_LIGHT_SPOT, 100, XYZ(0, 0, 3));
    spot.inner_cone_radians = 0.1f;
    spot.outer_cone_radians = 0.2f;
    scenery_add_light(&stage, spot);
    assert_within(irradiance(&stage), 100 * 0.96 * 0.96 / (2.6 * 2.6), 0.015);
    test_look(&stage, XYZ(1, 0, 1), XYZ(1, 0, 0), 5);
    assert_true(irradiance(&stage) < 0.02);
    test_stage_end(&stage);
}

// From the centre of a sphere, all light gets out in the end, and none is bent.
static void a_point_shines_out_of_nested_solids(void **state) {
    (void)state;
    test_stage stage = begin();
    // The view is a square of side 2, which is 2 from the light.
    test_look(&stage, XYZ(0, 0, 1), XYZ(0, 0, 0), 90);
    double bare = 100 * asin(0.2);
    wt_material_desc tinted = test_glass(1.5f);
    tinted.attenuation_distance = 0.2f;
    for (int i = 0; i < 3; i++) tinted.attenuation_color[i] = 0.5f;
    wt_mesh_id sphere = test_shape(&stage, WT_SHAPE_SPHERE);
    test_add(&stage, sphere, test_glass(1.5f), scenery_at(0, 0, 2, 0.1));
    scenery_add_light(&stage, scenery_light(WT_LIGHT_POINT, 100, XYZ(0, 0, 2)));
    assert_within(irradiance(&stage), bare, 0.02);
    test_add(&stage, sphere, tinted, scenery_at(0, 0, 2, 0.3));
    assert_within(irradiance(&stage), bare * 0.96 * 0.5 / (1 - 0.04 * 0.25), 0.02);
    test_stage_end(&stage);
}

// The mean column of one channel's light.
static double centroid(const wt_image *image, int channel) {
    double sum = 0, moment = 0;
    for (uint32_t i = 0; i < image->width * image->height; i++) {
        double value = test_pixel(image, i % image->width, i / image->width)[channel];
        sum += value;
        moment += value * (i % image->width + 0.5);
    }
    return moment / sum;
}

// Where a ray down the Z axis lands, after a level face and one at 30 degrees, 2 m above the floor.
static double landing(double ior) {
    return 2 * tan(asin(ior / 2) - WT_PI / 6);
}

static void a_prism_bends_blue_most(void **state) {
    (void)state;
    test_stage stage = begin();
    // A wedge that thickens towards +X, under a roof that keeps all other light from the floor.
    const float w = 0.02f, h = 0.01155f;
    const float corners[] = {-w, -1, h, w, -1, h, w, -1, -h, -w, 1, h, w, 1, h, w, 1, -h};
    const uint32_t indices[] = {0, 1, 4, 0, 4, 3, 1, 2, 5, 1, 5, 4,
                                0, 3, 5, 0, 5, 2, 0, 2, 1, 3, 4, 5};
    wt_mesh_desc wedge = {
        .vertex_count = 6, .triangle_count = 8, .positions = corners, .indices = indices};
    wt_mesh_id mesh;
    assert_ok(wt_scene_add_mesh(stage.scene, &wedge, &mesh, &test_error));
    wt_material_desc flint = test_glass(1.5f);
    flint.dispersion = 2;
    test_add(&stage, mesh, flint, scenery_at(0, 0, 2, 1));
    for (int side = -1; side < 2; side += 2)
        test_add(&stage, test_square(&stage), test_lambert(0), scenery_at(side * 5.02, 0, 2.1, 5));
    add_sun(&stage, 0);

    stage.settings.width = stage.settings.height = 32;
    stage.settings.bounces = 3;
    stage.camera.projection = WT_PROJECTION_ORTHOGRAPHIC;
    stage.camera.half_height = 0.2f;
    test_look(&stage, XYZ(0.7, 0, 1), XYZ(0.7, 0, 0), 20);
    wt_image image = test_render(&stage, 128);
    const double nanometres[] = {620, 542, 465}; // the mean of each channel's band
    for (int i = 0; i < 3; i++) {
        double ior = 1.5 + 0.05 * (523655 / (nanometres[i] * nanometres[i]) - 1.5168);
        assert_near(0.5 + centroid(&image, i) * 0.4 / 32, landing(ior), 0.006);
        assert_within(test_mean(&image, i) * WT_PI / ALBEDO, 1000 * 0.1 * 0.96 * 0.94, 0.03);
    }
    assert_true(centroid(&image, 0) + 1 < centroid(&image, 1));
    assert_true(centroid(&image, 1) + 1 < centroid(&image, 2));
    wt_image_release(&image);
    test_stage_end(&stage);
}

// The light that spills past the edge of a pane's image, as a share of what lands inside it.
static double spill(test_stage *stage, uint32_t first_sample) {
    stage->settings.sample_offset = first_sample;
    wt_image image = test_render(stage, 64);
    double halves[2] = {0};
    for (uint32_t i = 0; i < 256; i++) halves[i % 16 / 8] += test_pixel(&image, i % 16, i / 16)[0];
    wt_image_release(&image);
    return halves[1] / halves[0];
}

static void the_blur_shrinks_as_samples_accumulate(void **state) {
    (void)state;
    test_stage stage = begin();
    add_pane(&stage, test_glass(1.5f), 3);
    test_add(&stage, test_square(&stage), test_lambert(0), scenery_at(2, 0, 1.5, 2));
    add_sun(&stage, 0);
    double early = spill(&stage, 0), late = spill(&stage, 64 << 12);
    assert_true(early > 0.01);
    assert_near(late / early, 0.2, 0.15);
    test_stage_end(&stage);
}

static void samples_do_not_depend_on_how_they_are_batched(void **state) {
    (void)state;
    test_stage stage = begin();
    stage.settings.width = 40;
    add_pane(&stage, test_glass(1.5f), 0.3);
    add_sun(&stage, 5);
    wt_image whole = test_render(&stage, 96);
    assert_true(scenery_identical(&whole, test_render(&stage, 96)));
    stage.settings.macro_tiles = 4;
    stage.settings.pool_size = 1024;
    assert_true(scenery_identical(&whole, test_render(&stage, 96)));

    wt_image first = test_render(&stage, 48);
    stage.settings.sample_offset = 48;
    wt_image second = test_render(&stage, 48);
    float *sum = first.pixels;
    for (size_t i = 0; i < wt_image_bytes(&first) / sizeof *sum; i++)
        sum[i] = (sum[i] + ((const float *)second.pixels)[i]) / 2;
    assert_true(scenery_agreement(&whole, first, 1e-6) == 1);
    stage.settings.sample_offset = 0;
    stage.settings.seed = 1;
    assert_false(scenery_identical(&whole, test_render(&stage, 96)));
    wt_image_release(&second);
    wt_image_release(&whole);
    test_stage_end(&stage);
}

static uint32_t photons_of(const test_stage *stage) {
    wt_renderer *renderer = scenery_commit(stage);
    uint32_t photons = wt_renderer_stats(renderer).photons;
    wt_renderer_destroy(renderer);
    return photons;
}

static void photons_are_traced_only_where_they_are_needed(void **state) {
    (void)state;
    test_stage stage = begin();
    add_pane(&stage, test_glass(1.5f), 3);
    assert_int_equal(photons_of(&stage), 0);
    add_sun(&stage, 0);
    assert_true(photons_of(&stage) > 0);

    test_stage_end(&stage);

    stage = test_stage_begin(16);
    wt_material_desc brushed = scenery_mirror();
    brushed.roughness = 0.1f;
    test_add(&stage, test_square(&stage), brushed, scenery_at(0, 0, 0, 1));
    add_sun(&stage, 0);
    assert_int_equal(photons_of(&stage), 0);
    test_stage_end(&stage);
}

static void the_parts_of_the_light_hold_the_photons(void **state) {
    (void)state;
    test_stage stage = begin();
    add_pane(&stage, test_glass(1.5f), 3);
    add_sun(&stage, 0);
    stage.settings.aovs = 1u << WT_AOV_DIFFUSE | 1u << WT_AOV_EMISSION;
    wt_renderer *renderer = scenery_commit(&stage);
    wt_image color = scenery_continue(renderer, 16), part;
    assert_true(test_mean(&color, -1) > 1);
    assert_ok(wt_renderer_read(renderer, WT_AOV_DIFFUSE, &part, &test_error));
    assert_true(scenery_agreement(&color, part, 1e-4) == 1);
    assert_ok(wt_renderer_read(renderer, WT_AOV_EMISSION, &part, &test_error));
    assert_true(scenery_range(part).y == 0);
    wt_image_release(&color);
    wt_renderer_destroy(renderer);
    test_stage_end(&stage);
}

typedef struct sliding {
    test_stage *stage;
    wt_instance_id pane;
} sliding;

// The pane covers the view for the first half of the exposure.
static wt_status slide(void *user, double fraction, wt_camera_desc *camera, wt_error *error) {
    const sliding *s = user;
    wt_instance_desc pane = *wt_scene_get_instance(s->stage->scene, s->pane);
    pane.transform.m[0][3] = fraction < 0.5 ? 0 : 7;
    *camera = s->stage->camera;
    return wt_scene_set_instance(s->stage->scene, s->pane, &pane, error);
}

static void photons_follow_the_shutter(void **state) {
    (void)state;
    test_stage stage = begin();
    sliding s = {&stage, test_add(&stage, test_cube(&stage), test_glass(3),
                                  test_place(XYZ(0, 0, 2), XYZ(1, 1, 0.05)))};
    add_sun(&stage, 0);
    wt_renderer *renderer = scenery_commit(&stage);
    assert_ok(wt_renderer_expose(renderer, stage.scene, (wt_shutter){slide, &s}, 32,
                                 (wt_progress){0}, &test_error));
    wt_image image = scenery_continue(renderer, 0);
    assert_within(test_mean(&image, -1) * WT_PI / ALBEDO, 1000 * (1 + 0.75 / 1.25) / 2, 0.015);
    wt_image_release(&image);
    wt_renderer_destroy(renderer);
    test_stage_end(&stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scenery_test_on_each_traversal(a_sun_shines_through_a_solid_pane),
        cmocka_unit_test(bounces_count_the_photon_s_too),
        cmocka_unit_test(a_pane_absorbs_and_may_be_of_any_size),
        cmocka_unit_test(caustics_show_behind_glass_in_mirrors_and_on_slopes),
        cmocka_unit_test(a_mirror_adds_the_image_of_a_point),
        cmocka_unit_test(a_spot_shines_through_a_pane),
        cmocka_unit_test(a_point_shines_out_of_nested_solids),
        cmocka_unit_test(a_prism_bends_blue_most),
        cmocka_unit_test(the_blur_shrinks_as_samples_accumulate),
        cmocka_unit_test(samples_do_not_depend_on_how_they_are_batched),
        cmocka_unit_test(photons_are_traced_only_where_they_are_needed),
        cmocka_unit_test(the_parts_of_the_light_hold_the_photons),
        cmocka_unit_test(photons_follow_the_shutter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

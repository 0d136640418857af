// What a picture's numbers mean: closed forms, bounces, coverage, sides, and the biased savings.
#include "support/scenery.h"

static const double LAMBERT = 0.5 / WT_PI;

// A narrow view of a grey wall in the XY plane.
static test_stage wall_stage(void) {
    test_stage stage = test_stage_begin(8);
    test_look(&stage, XYZ(0, 0, 5), XYZ(0, 0, 0), 0.5);
    test_add(&stage, test_square(&stage), test_lambert(0.5f), scenery_at(0, 0, 0, 10));
    return stage;
}

static void a_point_light_and_a_sun(void **state) {
    (void)state;
    test_stage stage = wall_stage();
    wt_light_id id = scenery_add_light(&stage, scenery_light(WT_LIGHT_POINT, 100, XYZ(0, 0, 2)));
    assert_within(test_render_mean(&stage, 1), 3.979, 0.001);
    wt_light_desc sun = scenery_light(WT_LIGHT_DIRECTIONAL, 7, XYZ(4, 0, 3));
    assert_ok(wt_scene_set_light(stage.scene, id, &sun, &test_error));
    assert_within(test_render_mean(&stage, 1), LAMBERT * 7 * 0.6, 0.001);
    test_stage_end(&stage);
}

static test_stage glowing_box(float albedo) {
    test_stage stage = test_stage_begin(32);
    wt_material_desc wall = test_lambert(albedo);
    wall.emission[0] = wall.emission[1] = wall.emission[2] = 1;
    test_add(&stage, test_cube(&stage), wall, scenery_at(0, 0, 0, 6));
    test_look(&stage, XYZ(1, 2, 3), XYZ(-6, -6, -6), 100);
    return stage;
}

static void a_glowing_box_sums_its_bounces(void **state) {
    (void)state;
    test_stage stage = glowing_box(0.8f);
    assert_within(test_render_mean(&stage, 64), 5, 0.01);
    for (stage.settings.bounces = 0; stage.settings.bounces < 6; stage.settings.bounces++)
        assert_within(test_render_mean(&stage, 16), 5 * (1 - pow(0.8, stage.settings.bounces + 1)),
                      0.005);
    test_stage_end(&stage);
}

// A third of the light has bounced over a hundred times, and roulette must let it be found.
static void a_nearly_white_box_converges(void **state) {
    (void)state;
    test_stage stage = glowing_box(0.99f);
    assert_within(test_render_mean(&stage, 48), 100, 0.03);
    test_stage_end(&stage);
}

static void an_empty_scene_shows_its_environment(void **state) {
    test_stage stage = test_stage_begin(5);
    stage.settings.traversal = scenery_traversal(state);
    test_environment(&stage, 0.25f);
    for (wt_schedule s = WT_SCHEDULE_WAVEFRONT; s <= WT_SCHEDULE_MEGAKERNEL; s++) {
        stage.settings.schedule = s;
        assert_near(test_render_mean(&stage, 2), 0.25, 0);
        assert_int_equal(stage.stats.rays, 50);
    }
    test_environment(&stage, 0);
    assert_near(test_render_mean(&stage, 1), 0, 0);
    test_stage_end(&stage);
}

static void passing_through_alpha_is_no_bounce(void **state) {
    (void)state;
    const struct {
        wt_alpha_mode mode;
        float alpha;
        double passes;
    } cases[] = {{WT_ALPHA_BLEND, 0.25f, 0.75}, {WT_ALPHA_BLEND, 0, 1},   {WT_ALPHA_BLEND, 1, 0},
                 {WT_ALPHA_MASK, 0.49f, 1},     {WT_ALPHA_MASK, 0.5f, 0}, {WT_ALPHA_OPAQUE, 0, 0}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        // Two veils hang before the wall, so the light crosses four.
        test_stage stage = wall_stage();
        wt_material_desc veil = test_lambert(0);
        veil.alpha_mode = cases[i].mode;
        veil.base_color[3] = cases[i].alpha;
        for (int z = 1; z <= 2; z++)
            test_add(&stage, test_square(&stage), veil, scenery_at(0.1, 0, z, 3));
        scenery_add_light(&stage, scenery_light(WT_LIGHT_POINT, 9, XYZ(0, 0, 3)));
        stage.settings.bounces = 1;
        assert_within(test_render_mean(&stage, 2048), LAMBERT * pow(cases[i].passes, 4), 0.01);
        test_stage_end(&stage);
    }
}

static void only_camera_rays_skip_back_faces(void **state) {
    test_stage stage = wall_stage();
    stage.settings.traversal = scenery_traversal(state);
    scenery_add_light(&stage, scenery_light(WT_LIGHT_POINT, 32, XYZ(4, 0, 4)));
    wt_material_desc black = test_lambert(0);
    black.double_sided = false;
    wt_instance_id id = test_add(&stage, test_square(&stage), black, scenery_at(0, 0, 2, 0.5));
    wt_instance_desc card = *wt_scene_get_instance(stage.scene, id);
    const struct {
        wt_transform transform;
        bool lit;
    } cases[] = {
        {scenery_at(0, 0, 2, 0.5), false},
        {scenery_turn(scenery_at(0, 0, 2, 0.5), 1, 180), true},
        {test_place(XYZ(0, 0, 2), XYZ(-0.5, 0.5, 0.5)), false}, // a mirror keeps the front in front
        {test_place(XYZ(0, 0, 2), XYZ(0.5, 0.5, -0.5)), true},
        {scenery_at(2, 0, 2, 0.5), false}, // both sides cast a shadow
        {scenery_turn(scenery_at(2, 0, 2, 0.5), 1, 180), false},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        card.transform = cases[i].transform;
        assert_ok(wt_scene_set_instance(stage.scene, id, &card, &test_error));
        assert_within(test_render_mean(&stage, 1), cases[i].lit * LAMBERT * sqrt(0.5), 0.001);
    }
    test_stage_end(&stage);
}

static void emitters_shine_from_their_front(void **state) {
    (void)state;
    for (int run = 0; run < 8; run++) {
        bool both = run & 1, facing_wall = run & 2, mirrored = run & 4;
        test_stage stage = wall_stage();
        wt_material_desc lamp = scenery_emitter(3);
        lamp.double_sided = both;
        wt_transform place = test_place(XYZ(0, 0, 1), XYZ(mirrored ? -1 : 1, 1, 1));
        test_add(&stage, test_square(&stage), lamp, scenery_turn(place, 1, facing_wall ? 180 : 0));
        stage.settings.bounces = 0;
        assert_near(test_render_mean(&stage, 1), both || !facing_wall ? 3 : 0, 0);
        // The square fills 0.5541 of the projected hemisphere under its centre.
        test_look(&stage, XYZ(0, 0, 0.5), XYZ(0, 0, 0), 0.5);
        stage.settings.bounces = 1;
        assert_within(test_render_mean(&stage, 64), (both || facing_wall) * 1.5 * 0.5541, 0.01);
        test_stage_end(&stage);
    }
}

static void the_clamp_limits_only_indirect_light(void **state) {
    (void)state;
    // The camera sees an emitter by way of two mirrors, the second 4 m from it.
    test_stage stage = test_stage_begin(8);
    wt_mesh_id square = test_square(&stage);
    test_add(&stage, square, scenery_mirror(), scenery_at(0, 0, 0, 1));
    test_add(&stage, square, scenery_mirror(), scenery_at(0, 2, 2, 0.5));
    test_add(&stage, square, scenery_emitter(100), scenery_at(0, 2 + sqrt(8), 2 - sqrt(8), 0.5));
    test_look(&stage, XYZ(0, -3, 3), XYZ(0, 0, 0), 0.5);
    assert_within(test_render_mean(&stage, 1), 100, 0.001);
    stage.settings.indirect_clamp = 10;
    assert_within(test_render_mean(&stage, 1), 10, 0.001);
    stage.settings.clamp_mode = WT_CLAMP_DISTANCE;
    assert_within(test_render_mean(&stage, 1), 10.0 / 4, 0.001);
    test_look(&stage, XYZ(0, 1, 1), XYZ(0, 2, 2), 0.5); // by one mirror
    assert_within(test_render_mean(&stage, 1), 100, 0.001);
    test_stage_end(&stage);

    // Light samples are limited too, from the second bounce on.
    stage = glowing_box(0.5f);
    stage.settings.indirect_clamp = 1e-4f;
    assert_within(test_render_mean(&stage, 16), 1.5, 0.005);
    test_stage_end(&stage);
}

static void primary_normal_maps_end_at_a_diffuse_bounce(void **state) {
    (void)state;
    // A sun at 45 degrees lights a wall whose map turns it to face the sun. A card faces the wall.
    test_stage stage = test_stage_begin(16);
    wt_material_desc wall = test_lambert(0.5f);
    wt_vec4 tilted = {0.5f + 0.35355f, 0.5f, 0.5f + 0.35355f, 1};
    wall.textures[WT_TEXTURE_NORMAL].image = scenery_checks(&stage, 1, tilted, tilted);
    test_add(&stage, test_square(&stage), wall, scenery_at(0, 0, 0, 1000));
    test_add(&stage, test_square(&stage), test_lambert(1), scenery_at(0, 0, 1, 0.02));
    scenery_add_light(&stage, scenery_light(WT_LIGHT_DIRECTIONAL, 1, XYZ(1, 0, 1)));
    stage.settings.bounces = 2;
    for (int primary = 0; primary < 2; primary++) {
        stage.settings.normal_maps = primary ? WT_NORMAL_MAPS_PRIMARY : WT_NORMAL_MAPS_ALL;
        test_look(&stage, XYZ(0, 0, 0.5), XYZ(0, 0, 0), 1);
        assert_within(test_render_mean(&stage, 4), LAMBERT, 0.005);
        test_look(&stage, XYZ(0, 0, 0.5), XYZ(0, 0, 1), 1);
        assert_within(test_render_mean(&stage, 16), LAMBERT * (primary ? sqrt(0.5) : 1), 0.005);
    }
    test_stage_end(&stage);
}

// Stripes two pixels wide keep their contrast, however many texels they have, at any slant.
static void mip_levels_do_not_blur(void **state) {
    (void)state;
    enum { PIXELS = 16, TEXELS = 1024, STRIPE = 2 * TEXELS / PIXELS };
    for (int run = 0; run < 3; run++) {
        test_stage stage = test_stage_begin(PIXELS);
        wt_image image;
        assert_ok(wt_image_allocate(&image, TEXELS, TEXELS, 4, WT_PIXEL_F32, &test_error));
        for (int i = 0; i < 4 * TEXELS * TEXELS; i++)
            ((float *)image.pixels)[i] = (float)(i / 4 % TEXELS / STRIPE % 2);
        wt_material_desc chart = test_lambert(1);
        chart.model = WT_MATERIAL_UNLIT;
        assert_ok(wt_scene_add_image(stage.scene, &image,
                                     &chart.textures[WT_TEXTURE_BASE_COLOR].image, &test_error));
        // The second chart is seen at 80 degrees, and the third's texels are 1000 times as dense
        // along its stripes as across them.
        const float positions[] = {-1, -50, 0, 1, -50, 0, 1, 50, 0, -1, 50, 0};
        const float v = run == 2 ? 50000 : 50, uvs[] = {0, v, 1, v, 1, 0, 0, 0};
        wt_mesh_id mesh;
        assert_ok(wt_scene_add_mesh(stage.scene,
                                    &(wt_mesh_desc){.vertex_count = 4,
                                                    .triangle_count = 2,
                                                    .positions = positions,
                                                    .indices = (uint32_t[]){0, 1, 2, 0, 2, 3},
                                                    .uvs = {uvs}},
                                    &mesh, &test_error));
        test_add(&stage, mesh, chart, scenery_turn(scenery_at(0, 0, 0, 1), 0, run == 1 ? 80 : 0));
        test_look(&stage, XYZ(0, 0, 5000), XYZ(0, 0, 0), 2 * atan(1 / 5000.0) * 180 / WT_PI);
        wt_image picture = test_render(&stage, 64);
        for (uint32_t i = 0; i < PIXELS * PIXELS; i++)
            assert_near(*test_pixel(&picture, i % PIXELS, i / PIXELS), i % PIXELS >> 1 & 1, 0.03);
        wt_image_release(&picture);
        test_stage_end(&stage);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_point_light_and_a_sun),
        cmocka_unit_test(a_glowing_box_sums_its_bounces),
        cmocka_unit_test(a_nearly_white_box_converges),
        scenery_test_on_each_traversal(an_empty_scene_shows_its_environment),
        cmocka_unit_test(passing_through_alpha_is_no_bounce),
        scenery_test_on_each_traversal(only_camera_rays_skip_back_faces),
        cmocka_unit_test(emitters_shine_from_their_front),
        cmocka_unit_test(the_clamp_limits_only_indirect_light),
        cmocka_unit_test(primary_normal_maps_end_at_a_diffuse_bounce),
        cmocka_unit_test(mip_levels_do_not_blur),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

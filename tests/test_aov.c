// The outputs of each pixel's centre, and cameras in OpenCV's terms, against closed forms.
#include "base/transform.h"
#include "support/scenery.h"

#include <stdlib.h>

static wt_image read_aov(wt_renderer *renderer, wt_aov aov) {
    wt_image image;
    assert_ok(wt_renderer_read(renderer, aov, &image, &test_error));
    return image;
}

static double value_at(wt_renderer *renderer, wt_aov aov, uint32_t x, uint32_t y, int channel) {
    wt_image image = read_aov(renderer, aov);
    double value = test_pixel(&image, x, y)[channel];
    wt_image_release(&image);
    return value;
}

static void finish(wt_renderer *renderer, test_stage *stage) {
    wt_renderer_destroy(renderer);
    test_check_validation();
    test_stage_end(stage);
}

static void a_wall_has_one_depth_and_a_distance_that_grows(void **state) {
    (void)state;
    test_stage stage = test_stage_begin(101);
    test_look(&stage, XYZ(0, 0, 2), XYZ(0, 0, 0), 90);
    stage.camera.near_distance = 0.5f;
    test_add(&stage, test_square(&stage), test_lambert(0.5f), scenery_at(0, 0, 0, 3));
    wt_renderer *renderer = scenery_commit(&stage);
    wt_vec2 depths = scenery_range(read_aov(renderer, WT_AOV_DEPTH));
    assert_near(depths.x, 2, 1e-5);
    assert_near(depths.y, 2, 1e-5);
    assert_near(value_at(renderer, WT_AOV_DISTANCE, 50, 50, 0), 2, 1e-5);
    assert_near(value_at(renderer, WT_AOV_DISTANCE, 0, 50, 0), 2 * hypot(1, 100.0 / 101), 1e-5);
    finish(renderer, &stage);
}

static void a_surface_reports_its_own_values_and_the_background_zero(void **state) {
    (void)state;
    test_stage stage = test_stage_begin(8);
    test_look(&stage, XYZ(1000, 0, 2), XYZ(1000, 0, 0), 90);
    wt_material_desc paint = test_lambert(0.25f);
    paint.base_color[1] = 0.75f;
    paint.roughness = 0.375f;
    paint.metallic = 0.125f;
    wt_mesh_id square = test_square(&stage);
    test_add(&stage, square, paint, scenery_at(1000, 0, 9, 1)); // behind the camera
    test_add(&stage, square, paint, scenery_at(1000, 0, 0, 1));
    const struct {
        wt_aov aov;
        double at[3];
    } cases[] = {{WT_AOV_POSITION, {999.25, -0.25, 0}},
                 {WT_AOV_NORMAL, {0, 0, 1}},
                 {WT_AOV_GEOMETRIC_NORMAL, {0, 0, 1}},
                 {WT_AOV_ALBEDO, {0.25, 0.75, 0.25}},
                 {WT_AOV_ROUGHNESS, {0.375}},
                 {WT_AOV_METALLIC, {0.125}},
                 {WT_AOV_UV, {0.125, 0.625}},
                 {WT_AOV_INSTANCE, {2}},
                 {WT_AOV_MATERIAL, {2}}};
    wt_renderer *renderer = scenery_commit(&stage);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        wt_image image = read_aov(renderer, cases[i].aov);
        for (uint32_t c = 0; c < image.channels; c++) {
            assert_near(test_pixel(&image, 2, 4)[c], cases[i].at[c], 1e-4);
            assert_near(test_pixel(&image, 0, 0)[c], 0, 0);
        }
        wt_image_release(&image);
    }
    finish(renderer, &stage);
}

static void no_label_blends_across_an_edge(void **state) {
    (void)state;
    test_stage stage = test_stage_begin(24);
    wt_mesh_id square = test_square(&stage);
    test_add(&stage, square, scenery_emitter(0), scenery_at(0, 0, 0, 9));
    test_add(&stage, square, scenery_emitter(1), scenery_turn(scenery_at(0, 0, 4, 0.2), 2, 20));
    wt_renderer *renderer = scenery_commit(&stage);
    wt_image color = scenery_continue(renderer, 64), ids = read_aov(renderer, WT_AOV_INSTANCE);
    wt_image depths = read_aov(renderer, WT_AOV_DEPTH);
    for (uint32_t i = 0; i < 24 * 24; i++) {
        float id = *test_pixel(&ids, i % 24, i / 24), share = *test_pixel(&color, i % 24, i / 24);
        assert_true(id == 1 || id == 2);
        assert_near(*test_pixel(&depths, i % 24, i / 24), id == 1 ? 5 : 1, 1e-5);
        assert_near(share, id - 1, 0.6);
    }
    assert_near(test_mean(&ids, 0) - 1, test_mean(&color, 0), 0.01);
    wt_image_release(&color);
    wt_image_release(&ids);
    wt_image_release(&depths);
    finish(renderer, &stage);
}

static void labels_see_through_the_holes_of_a_mask(void **state) {
    (void)state;
    test_stage stage = test_stage_begin(2);
    test_look(&stage, XYZ(0, 0, 1), XYZ(0, 0, 0), 90);
    wt_material_desc fence = test_lambert(1);
    fence.alpha_mode = WT_ALPHA_MASK;
    fence.textures[WT_TEXTURE_BASE_COLOR].image =
        scenery_checks(&stage, 2, (wt_vec4){0.5f, 1, 1, 1}, (wt_vec4){1, 1, 1, 0});
    wt_mesh_id square = test_square(&stage);
    test_add(&stage, square, fence, scenery_at(0, 0, 0, 1));
    test_add(&stage, square, test_lambert(0.25f), scenery_at(0, 0, -2, 9));
    wt_renderer *renderer = scenery_commit(&stage);
    for (uint32_t x = 0; x < 2; x++) {
        assert_near(value_at(renderer, WT_AOV_INSTANCE, x, 0, 0), 1 + x, 0);
        assert_near(value_at(renderer, WT_AOV_DEPTH, x, 0, 0), x ? 3 : 1, 1e-5);
        assert_near(value_at(renderer, WT_AOV_ALBEDO, x, 0, 0), x ? 0.25 : 0.5, 1e-3);
    }
    finish(renderer, &stage);
}

// Stands near (0.3, 0.2, 5), turned about all three axes.
static wt_calibration skewed_view(wt_projection projection, double turn) {
    wt_transform frame = scenery_turn(scenery_at(0.3, 0.2, 5, 1), 0, 175);
    frame = scenery_turn(scenery_turn(frame, 1, turn), 2, 10);
    double scale = projection == WT_PROJECTION_PERSPECTIVE ? 1 : 0.2;
    wt_calibration c = {.width = 48,
                        .height = 32,
                        .projection = projection,
                        .fx = 61 * scale,
                        .fy = 52 * scale,
                        .cx = 30.25,
                        .cy = 9.5};
    assert_true(wt_transform_invert(&frame, &c.to_camera));
    return c;
}

// OpenCV's model, written out.
static void unproject(const wt_calibration *c, double x, double y, double depth, double world[3]) {
    double scale = c->projection == WT_PROJECTION_PERSPECTIVE ? depth : 1;
    double p[3] = {(x - c->cx) / c->fx * scale, (y - c->cy) / c->fy * scale, depth};
    for (int i = 0; i < 3; i++) {
        world[i] = 0;
        for (int k = 0; k < 3; k++)
            world[i] += c->to_camera.m[k][i] * (p[k] - c->to_camera.m[k][3]);
    }
}

typedef struct step {
    wt_scene *scene;
    wt_instance_id instance;
    wt_calibration view;
} step;

// The mesh doubles in width, and its instance rises.
static wt_status take_step(void *user, wt_camera_desc *camera, wt_error *error) {
    const step *s = user;
    wt_instance_desc instance = *wt_scene_get_instance(s->scene, s->instance);
    instance.transform.m[1][3] += 0.25;
    assert_ok(wt_scene_set_instance(s->scene, s->instance, &instance, &test_error));
    wt_mesh_desc mesh = *wt_scene_get_mesh(s->scene, instance.mesh);
    float positions[12];
    assert_int_equal(mesh.vertex_count, 4);
    for (int i = 0; i < 12; i++) positions[i] = mesh.positions[i] * (i % 3 ? 1.0f : 2.0f);
    mesh.positions = positions;
    assert_ok(wt_scene_set_mesh(s->scene, instance.mesh, &mesh, &test_error));
    return wt_camera_calibrate(camera, &s->view, error);
}

static void reproject(wt_projection projection) {
    test_stage stage = test_stage_begin(48);
    stage.settings.height = 32;
    wt_calibration view = skewed_view(projection, 3);
    assert_ok(wt_camera_calibrate(&stage.camera, &view, &test_error));
    stage.camera.near_distance = 0.25f;
    wt_calibration written = wt_camera_calibration(&stage.camera, 48, 32);
    step next = {stage.scene,
                 test_add(&stage, test_square(&stage), test_lambert(0.5f),
                          test_place(XYZ(0, 0, 0), XYZ(-9, 9, 9))),
                 skewed_view(projection, 7)};
    wt_renderer *renderer = scenery_commit(&stage);
    wt_image depths = read_aov(renderer, WT_AOV_DEPTH), motion;
    wt_image positions = read_aov(renderer, WT_AOV_POSITION);
    assert_ok(wt_renderer_read_motion(renderer, stage.scene, &stage.camera,
                                      (wt_advance){take_step, &next}, &motion, &test_error));
    for (uint32_t i = 0; i < 48 * 32; i++) {
        uint32_t x = i % 48, y = i / 48;
        double point[3], pixel[2];
        unproject(&view, x, y, *test_pixel(&depths, x, y), point);
        assert_near(point[2], 0, 1e-5);
        for (int c = 0; c < 3; c++) assert_near(test_pixel(&positions, x, y)[c], point[c], 2e-5);
        assert_true(wt_calibration_project(&written, point, pixel));
        assert_near(hypot(pixel[0] - x, pixel[1] - y), 0, 1e-4);
        assert_true(wt_calibration_project(&next.view, (double[]){2 * point[0], point[1] + 0.25, 0},
                                           pixel));
        const float *moved = test_pixel(&motion, x, y);
        assert_near(hypot(pixel[0] - x - moved[0], pixel[1] - y - moved[1]), 0, 1e-3);
    }
    wt_image_release(&depths);
    wt_image_release(&positions);
    wt_image_release(&motion);
    finish(renderer, &stage);
}

static void depth_intrinsics_and_motion_reproject_every_pixel(void **state) {
    (void)state;
    reproject(WT_PROJECTION_PERSPECTIVE);
    reproject(WT_PROJECTION_ORTHOGRAPHIC);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wall_has_one_depth_and_a_distance_that_grows),
        cmocka_unit_test(a_surface_reports_its_own_values_and_the_background_zero),
        cmocka_unit_test(no_label_blends_across_an_edge),
        cmocka_unit_test(labels_see_through_the_holes_of_a_mask),
        cmocka_unit_test(depth_intrinsics_and_motion_reproject_every_pixel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Where things land in the picture: cameras, analytic shapes, and the depth and normal outputs.
#include "support/scenery.h"

static void depth_is_along_the_axis_and_distance_along_the_ray(void **state) {
    (void)state;
    test_stage stage = test_stage_begin(16);
    test_look(&stage, XYZ(0, 0, 2), XYZ(0, 0, 0), 90);
    test_add(&stage, test_square(&stage), test_lambert(1), scenery_at(-10, 0, 0, 10));
    test_add(&stage, test_square(&stage), test_lambert(1), scenery_at(0, 0, 1.8, 10));
    stage.camera.near_distance = 0.25f; // which hides the second wall
    wt_image depth = test_render_aov(&stage, WT_AOV_DEPTH);
    wt_image distance = test_render_aov(&stage, WT_AOV_DISTANCE);
    wt_image normal = test_render_aov(&stage, WT_AOV_NORMAL);
    for (uint32_t i = 0; i < 256; i++) {
        uint32_t x = i % 16, y = i / 16;
        assert_near(*test_pixel(&depth, x, y), x < 8 ? 2 : 0, 1e-5);
        double aside = hypot(x - 7.5, y - 7.5) / 4;
        assert_near(*test_pixel(&distance, x, y), x < 8 ? hypot(2, aside) : 0, 1e-5);
        for (int c = 0; c < 3; c++)
            assert_near(test_pixel(&normal, x, y)[c], x < 8 && c == 2, 1e-6);
    }
    wt_image_release(&normal);
    wt_image_release(&distance);
    wt_image_release(&depth);
    test_stage_end(&stage);
}

static void a_pixel_has_one_surface_s_depth(void **state) {
    (void)state;
    enum { SIZE = 32 };
    test_stage stage = test_stage_begin(SIZE);
    test_add(&stage, test_square(&stage), test_lambert(0), scenery_at(0, 0, 0, 10));
    test_add(&stage, test_square(&stage), scenery_emitter(1),
             scenery_turn(scenery_at(0.03, 0.05, 4, 0.2), 2, 25));
    wt_image depth = test_render_aov(&stage, WT_AOV_DEPTH), colour = test_render(&stage, 64);
    for (uint32_t i = 0; i < SIZE * SIZE; i++) {
        float metres = *test_pixel(&depth, i % SIZE, i / SIZE);
        assert_near(metres, metres < 3 ? 1 : 5, 1e-5);
        float cover = *test_pixel(&colour, i % SIZE, i / SIZE);
        assert_true(metres < 3 ? cover > 0.2f : cover < 0.6f);
    }
    wt_image_release(&colour);
    wt_image_release(&depth);
    test_stage_end(&stage);
}

// An orthographic view of a mirrored ellipsoid, beside a disk that is turned 60 degrees.
static void shapes_are_exact(void **state) {
    enum { WIDTH = 48, HEIGHT = 24 };
    test_stage stage = test_stage_begin(WIDTH);
    stage.settings.height = HEIGHT;
    stage.settings.traversal = scenery_traversal(state);
    stage.camera.projection = WT_PROJECTION_ORTHOGRAPHIC;
    const wt_vec3 radii = XYZ(-0.9, 0.6, 2);
    test_add(&stage, test_shape(&stage, WT_SHAPE_SPHERE), scenery_emitter(1),
             test_place(XYZ(-1, 0.25, 0), radii));
    test_add(&stage, test_shape(&stage, WT_SHAPE_DISK), scenery_emitter(1),
             scenery_turn(scenery_at(1, 0, 0, 0.8), 0, 60));
    wt_image depth = test_render_aov(&stage, WT_AOV_DEPTH);
    wt_image normals = test_render_aov(&stage, WT_AOV_NORMAL);
    for (uint32_t i = 0; i < WIDTH * HEIGHT; i++) {
        uint32_t column = i % WIDTH, row = i / WIDTH;
        double x = (column + 0.5) / 12 - 2, y = 1 - (row + 0.5) / 12;
        double u = (x + 1) / radii.x, v = (y - 0.25) / radii.y, w = sqrt(1 - u * u - v * v);
        bool disk = hypot(x - 1, 2 * y) < 0.8;
        wt_vec3 normal = disk ? XYZ(0, -sqrt(0.75), 0.5)
                              : wt_vec3_normalize(XYZ(u / radii.x, v / radii.y, w / radii.z));
        double expected = disk ? 5 - sqrt(3) * y : isnan(w) ? 0 : 5 - w * radii.z;
        assert_near(*test_pixel(&depth, column, row), expected, 1e-4);
        for (int c = 0; c < 3; c++)
            assert_near(test_pixel(&normals, column, row)[c], normal.at[c], 1e-4);
    }
    assert_within(test_render_mean(&stage, 16), WT_PI * (0.9 * 0.6 + 0.8 * 0.4) / 8, 0.003);
    wt_image_release(&normals);
    wt_image_release(&depth);
    test_stage_end(&stage);
}

// The share of a disk of radius 1 that lies before `x`.
static double disk_share(double x) {
    x = WT_CLAMP(x, -1, 1);
    return 0.5 + (x * sqrt(1 - x * x) + asin(x)) / WT_PI;
}

// A lit edge is sharp in focus, and elsewhere spread over the lens's disk.
static void a_lens_focuses_anywhere_in_the_world(void **state) {
    (void)state;
    enum { WIDTH = 32 };
    for (int run = 0; run < 4; run++) {
        double away = run / 2 ? 5000 : 0, distance = run % 2 ? 4 : 2;
        test_stage stage = test_stage_begin(WIDTH);
        stage.settings.height = 1;
        stage.camera.transform = scenery_at(away, away, away + distance, 1);
        stage.camera.vertical_fov_radians = 0.0025f;
        stage.camera.aperture_radius = 0.1f;
        stage.camera.focus_distance = 2;
        test_add(&stage, test_square(&stage), test_lambert(1), scenery_at(away + 1, away, away, 1));
        scenery_add_light(&stage, scenery_light(WT_LIGHT_DIRECTIONAL, (float)WT_PI, XYZ(0, 0, 1)));
        wt_image image = test_render(&stage, 1024);
        for (uint32_t x = 0; x < WIDTH; x++) {
            double centre = (x + 0.5 - WIDTH / 2.0) * 0.0025 * distance;
            assert_near(*test_pixel(&image, x, 0), run % 2 ? disk_share(centre / 0.1) : centre > 0,
                        run % 2 ? 0.02 : 0.001);
        }
        wt_image_release(&image);
        test_stage_end(&stage);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(depth_is_along_the_axis_and_distance_along_the_ray),
        cmocka_unit_test(a_pixel_has_one_surface_s_depth),
        scenery_test_on_each_traversal(shapes_are_exact),
        cmocka_unit_test(a_lens_focuses_anywhere_in_the_world),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

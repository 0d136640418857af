// Rendered light against closed forms, and the estimators against each other.
#include "support/render.h"

#include "base/memory.h"
#include "base/transform.h"

enum { SIZE = 32, HALF = SIZE / 2 };
static const double ALBEDO = 0.5;

// A matte floor in the XY plane, under direct light.
static test_stage begin_floor(void) {
    test_stage stage = test_stage_begin(SIZE);
    stage.settings.bounces = 1;
    test_add(&stage, test_square(&stage), test_lambert((float)ALBEDO),
             test_place(wt_vec3_make(0, 0, 0), wt_vec3_make(20, 20, 1)));
    return stage;
}

// The irradiance at (x, y, 0) is `expected` within 1 %.
static void check_floor(test_stage *stage, float x, float y, double expected) {
    test_look(stage, wt_vec3_make(x, y - 0.1f, 0.1f), wt_vec3_make(x, y, 0), 0.5);
    assert_near(test_render_mean(stage, 16) * WT_PI / ALBEDO, expected, 0.01 * expected);
}

// Two metres above the origin, shining down.
static wt_light_desc overhead(wt_light_type type, float intensity) {
    wt_light_desc light = wt_light_defaults();
    light.type = type;
    light.intensity = intensity;
    light.transform.m[2][3] = 2;
    return light;
}

static void set_only_light(test_stage *stage, wt_light_desc light) {
    wt_light_id id = wt_scene_light_at(stage->scene, 0);
    assert_ok(id.generation ? wt_scene_set_light(stage->scene, id, &light, &test_error)
                            : wt_scene_add_light(stage->scene, &light, NULL, &test_error));
}

// Of a rectangle of unit radiance, at `height` below one of its corners.
static double under_corner(double width, double depth, double height) {
    double a = hypot(width, height), b = hypot(depth, height);
    return (width / a * atan(depth / a) + depth / b * atan(width / b)) / 2;
}

static void point_and_spot(void **state) {
    (void)state;
    test_stage stage = begin_floor();
    wt_light_desc light = overhead(WT_LIGHT_POINT, 100);
    set_only_light(&stage, light);
    check_floor(&stage, 0, 0, 25);
    light.range = 2.5f;
    set_only_light(&stage, light);
    check_floor(&stage, 0, 0, 25 * (1 - pow(0.8, 4)));
    check_floor(&stage, 1.6f, 0, 0);

    light = overhead(WT_LIGHT_SPOT, 100);
    light.inner_cone_radians = (float)(20 * WT_PI / 180);
    light.outer_cone_radians = (float)(40 * WT_PI / 180);
    set_only_light(&stage, light);
    const double cases[][2] = {{0, 1}, {19, 1}, {30, 0.3315}, {41, 0}};
    for (size_t i = 0; i < WT_COUNT(cases); i++) {
        double angle = cases[i][0] * WT_PI / 180;
        check_floor(&stage, (float)(2 * tan(angle)), 0, cases[i][1] * 25 * pow(cos(angle), 3));
    }
    test_stage_end(&stage);
}

static void suns(void **state) {
    (void)state;
    test_stage stage = begin_floor();
    wt_light_desc sun = overhead(WT_LIGHT_DIRECTIONAL, 10);
    sun.transform = wt_transform_look_at((double[]){3, 0, 4}, (double[]){0, 0, 0});
    const float diameters[] = {0, 0.0093f, 1.5f};
    for (size_t i = 0; i < WT_COUNT(diameters); i++) {
        sun.angular_diameter_radians = diameters[i];
        set_only_light(&stage, sun);
        check_floor(&stage, 0, 0, 8);
    }
    test_stage_end(&stage);
}

static void area_lights(void **state) {
    (void)state;
    test_stage stage = begin_floor();
    wt_light_desc light = overhead(WT_LIGHT_SPHERE, 3);
    light.radius = 1.5f;
    set_only_light(&stage, light);
    check_floor(&stage, 0, 0, 3 * WT_PI * 2.25 / 4);
    check_floor(&stage, 4, 0, 3 * WT_PI * 2.25 / 20 * 2 / sqrt(20));

    light.type = WT_LIGHT_DISK;
    set_only_light(&stage, light);
    check_floor(&stage, 0, 0, 3 * WT_PI * 2.25 / (2.25 + 4));

    light.type = WT_LIGHT_RECTANGLE;
    light.width = 3;
    set_only_light(&stage, light);
    check_floor(&stage, 0, 0, 3 * 4 * under_corner(1.5, 0.5, 2));
    check_floor(&stage, 6, 0.5f, 3 * (under_corner(7.5, 1, 2) - under_corner(4.5, 1, 2)));
    light.transform.m[0][0] = -2; // mirrored, and still shining down
    set_only_light(&stage, light);
    check_floor(&stage, 0, 0, 3 * 4 * under_corner(3, 0.5, 2));
    light.transform = wt_transform_look_at((double[]){0, 0, 2}, (double[]){0, 0, 9});
    set_only_light(&stage, light);
    check_floor(&stage, 0, 0, 0);
    test_stage_end(&stage);
}

// Float texels, all of `value`.
static wt_vec4 *add_image(test_stage *stage, uint32_t width, uint32_t height, float value,
                          wt_image_id *id) {
    wt_image image;
    assert_ok(wt_image_allocate(&image, width, height, 4, WT_PIXEL_F32, &test_error));
    wt_vec4 *texels = image.pixels;
    for (uint32_t i = 0; i < width * height; i++) texels[i] = (wt_vec4){value, value, value, 1};
    assert_ok(wt_scene_add_image(stage->scene, &image, id, &test_error));
    return texels;
}

static wt_material_desc glow(float radiance) {
    wt_material_desc material = test_lambert(0);
    material.emission[0] = material.emission[1] = material.emission[2] = radiance;
    material.double_sided = false;
    return material;
}

// Its left half has `radiance`, and its right half a quarter of that.
static wt_material_desc two_tone_glow(test_stage *stage, float radiance) {
    wt_material_desc material = glow(radiance);
    wt_texture *texture = &material.textures[WT_TEXTURE_EMISSIVE];
    texture->filter = WT_FILTER_NEAREST;
    wt_vec4 *texels = add_image(stage, 64, 1, 0.25f, &texture->image);
    for (int i = 0; i < 32; i++) texels[i] = (wt_vec4){1, 1, 1, 1};
    return material;
}

static void textured_instances(void **state) {
    (void)state;
    test_stage stage = begin_floor();
    // Two panels meet above the origin: one with its bright half there, and one with its dim half.
    wt_mesh_id panel = test_square(&stage);
    wt_material_desc material = two_tone_glow(&stage, 4);
    test_add(&stage, panel, material, test_place(wt_vec3_make(1, 0, 1), wt_vec3_make(1, 1, -1)));
    material.alpha_mode = WT_ALPHA_BLEND;
    material.base_color[3] = 0.5f;
    test_add(&stage, panel, material, test_place(wt_vec3_make(-2, 0, 1), wt_vec3_make(2, -1, -1)));
    double one = under_corner(1, 1, 1), two = under_corner(2, 1, 1), four = under_corner(4, 1, 1);
    double expected = 2 * (4 * one + (two - one)) + 0.5 * 2 * (two + 4 * (four - two));
    check_floor(&stage, 0, 0, expected);
    stage.settings.estimator = WT_ESTIMATOR_LIGHT;
    check_floor(&stage, 0, 0, expected);
    test_stage_end(&stage);
}

static void a_turned_environment(void **state) {
    (void)state;
    test_stage stage = begin_floor();
    // One bright texel on the equator, 30 degrees towards +X from the image's centre.
    enum { WIDTH = 258, HEIGHT = 129 };
    wt_environment_desc sky = {.color = {2, 2, 2}, .rotation = wt_transform_identity()};
    add_image(&stage, WIDTH, HEIGHT, 0.25f, &sky.image)[HEIGHT / 2 * WIDTH + 150] =
        (wt_vec4){1e5f, 1e5f, 1e5f, 1};
    double sun = 2e5 * (2 * WT_PI / WIDTH) * (WT_PI / HEIGHT);
    // The image's centre faces -Z (below the floor), then +X, then +Z.
    const double cases[][3] = {{0, -1, 0}, {1, 0, 0.5}, {0, 1, sqrt(0.75)}};
    for (size_t i = 0; i < WT_COUNT(cases); i++) {
        sky.rotation =
            wt_transform_look_at((double[]){0, 0, 0}, (double[]){cases[i][0], 0, cases[i][1]});
        assert_ok(wt_scene_set_environment(stage.scene, &sky, &test_error));
        check_floor(&stage, 0, 0, 0.5 * WT_PI + sun * cases[i][2]);
    }
    test_stage_end(&stage);
}

// Every kind of light that a ray can hit, over a matte floor and a glossy ball.
static test_stage begin_gallery(void) {
    test_stage stage = begin_floor();
    stage.settings.bounces = 3;
    test_look(&stage, wt_vec3_make(0, -3, 1), wt_vec3_make(0, -1, 0), 35);
    wt_material_desc gloss = wt_material_defaults(), veil = two_tone_glow(&stage, 6);
    gloss.roughness = 0.4f;
    test_add(&stage, test_ball(&stage, 12, true), gloss,
             test_place(wt_vec3_make(0.3f, -0.8f, 0.3f), wt_vec3_make(0.3f, 0.3f, 0.3f)));
    test_add(&stage, test_ball(&stage, 8, false), glow(4),
             test_place(wt_vec3_make(-1.6f, -1, 0.8f), wt_vec3_make(-0.5f, 0.6f, 0.5f)));
    test_add(&stage, test_shape(&stage, WT_SHAPE_SPHERE), veil,
             test_place(wt_vec3_make(1.7f, -1.3f, 0.7f), wt_vec3_make(0.5f, 0.9f, 0.4f)));
    test_add(&stage, test_shape(&stage, WT_SHAPE_DISK), veil,
             test_place(wt_vec3_make(0, -2, 1.4f), wt_vec3_make(0.7f, -0.5f, 1)));
    veil.double_sided = true;
    test_add(&stage, test_square(&stage), veil,
             test_place(wt_vec3_make(-1, 1, 1.5f), wt_vec3_make(0.8f, 0.8f, 1)));
    set_only_light(&stage, overhead(WT_LIGHT_RECTANGLE, 5));
    wt_light_desc sun = overhead(WT_LIGHT_DIRECTIONAL, 2);
    sun.transform = wt_transform_look_at((double[]){1, -2, 1}, (double[]){0, 0, 0});
    sun.angular_diameter_radians = 0.8f;
    assert_ok(wt_scene_add_light(stage.scene, &sun, NULL, &test_error));
    wt_environment_desc sky = {.color = {1, 1, 1}, .rotation = wt_transform_identity()};
    add_image(&stage, 8, 4, 0.1f, &sky.image)[15] = (wt_vec4){6, 6, 6, 1};
    assert_ok(wt_scene_set_environment(stage.scene, &sky, &test_error));
    return stage;
}

static double quarter_mean(const wt_image *image, uint32_t quarter) {
    double sum = 0;
    for (uint32_t i = 0; i < HALF * HALF; i++)
        sum += test_pixel(image, quarter % 2 * HALF + i % HALF, quarter / 2 * HALF + i / HALF)[1];
    return sum / (HALF * HALF);
}

static void every_estimator_gives_one_picture(void **state) {
    (void)state;
    test_stage stage = begin_gallery();
    stage.settings.estimator = WT_ESTIMATOR_BSDF;
    wt_image reference = test_render(&stage, 256);
    const int cases[][3] = {{WT_ESTIMATOR_MIS, WT_SWITCH_ON, 1},
                            {WT_ESTIMATOR_LIGHT, WT_SWITCH_ON, 1},
                            {WT_ESTIMATOR_MIS, WT_SWITCH_OFF, 1},
                            {WT_ESTIMATOR_MIS, WT_SWITCH_OFF, 3}};
    for (size_t i = 0; i < WT_COUNT(cases); i++) {
        stage.settings.estimator = (wt_estimator)cases[i][0];
        stage.settings.light_tree = (wt_switch)cases[i][1];
        stage.settings.light_candidates = (uint32_t)cases[i][2];
        wt_image image = test_render(&stage, 256);
        assert_near(test_mean(&image, -1), test_mean(&reference, -1),
                    0.01 * test_mean(&reference, -1));
        for (uint32_t quarter = 0; quarter < 4; quarter++) {
            double expected = quarter_mean(&reference, quarter);
            assert_near(quarter_mean(&image, quarter), expected, 0.025 * expected);
        }
        wt_image_release(&image);
    }
    wt_image_release(&reference);
    test_stage_end(&stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(point_and_spot),       cmocka_unit_test(suns),
        cmocka_unit_test(area_lights),          cmocka_unit_test(textured_instances),
        cmocka_unit_test(a_turned_environment), cmocka_unit_test(every_estimator_gives_one_picture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Sampling of the environment and of suns.
#include "support/light_rig.h"

#include "base/transform.h"

enum { POINTS = 100000 };
static const double Z_LIMIT = 4.5;

// Returns the grey texels, which start at `value`. They must be set before the next update.
static wt_vec4 *add_map(light_rig *rig, uint32_t width, uint32_t height, float value) {
    wt_image image;
    assert_ok(wt_image_allocate(&image, width, height, 4, WT_PIXEL_F32, &test_error));
    wt_vec4 *texels = image.pixels;
    for (uint32_t i = 0; i < width * height; i++) texels[i] = (wt_vec4){value, value, value, 1};
    wt_environment_desc environment = {.color = {1, 1, 1}, .rotation = wt_transform_identity()};
    assert_ok(wt_scene_add_image(rig->scene, &image, &environment.image, &test_error));
    assert_ok(wt_scene_set_environment(rig->scene, &environment, &test_error));
    return texels;
}

static void turn_map(light_rig *rig, double x, double y, double z) {
    wt_environment_desc environment = rig->scene->environment;
    environment.rotation = wt_transform_look_at((double[]){0, 0, 0}, (double[]){x, y, z});
    assert_ok(wt_scene_set_environment(rig->scene, &environment, &test_error));
}

static void add_sun(light_rig *rig, wt_vec3 towards, float lux, float diameter_radians) {
    wt_light_desc sun = wt_light_defaults();
    sun.type = WT_LIGHT_DIRECTIONAL;
    sun.intensity = lux;
    sun.angular_diameter_radians = diameter_radians;
    sun.transform =
        wt_transform_look_at((double[]){towards.x, towards.y, towards.z}, (double[]){0, 0, 0});
    assert_ok(wt_scene_add_light(rig->scene, &sun, NULL, &test_error));
}

static light_probe look(light_rig *rig, float x, float y, float z) {
    light_probe probe = {.direction = wt_vec3_normalize(wt_vec3_make(x, y, z)), .light = WT_NONE};
    light_rig_ask(rig, &probe, 1, false);
    return probe;
}

static void check_density(light_rig *rig) {
    light_rig_update(rig, WT_SWITCH_AUTO);
    light_probe *points = wt_allocate_zeroed(POINTS, sizeof *points);
    for (light_probe *p = points; p < points + POINTS; p++) {
        p->direction = p->target = light_rig_direction(rig);
        p->light = WT_NONE;
        p->pdf = (float)(4 * WT_PI / POINTS);
    }
    double z = light_rig_chi_square(rig, points, POINTS, 0);
    free(points);
    if (!(z < Z_LIMIT)) fail_msg("chi-square z = %g", z);
}

static void maps_follow_their_density(void **state) {
    light_rig *rig = *state;
    const uint32_t sizes[][2] = {{2, 1}, {1, 3}, {7, 5}, {4, 64}, {200, 100}};
    for (size_t s = 0; s < WT_COUNT(sizes); s++) {
        wt_vec4 *texels = add_map(rig, sizes[s][0], sizes[s][1], 0);
        for (uint32_t i = 0; i < sizes[s][0] * sizes[s][1]; i++)
            texels[i].y = (float)(0.01 + 5 * pow(test_random(&rig->random), 3));
        if (s % 2 == 0) turn_map(rig, 1, 0.5, -0.3);
        check_density(rig);
        assert_near(rig->set.gpu.environment.share, 1, 0);
        light_probe *drawn = light_rig_draw(rig, 1000);
        for (const light_probe *p = drawn + 8; p < drawn + 1000; p++)
            assert_near(p->radiance.y, p->escaped.y, 0.02);
        free(drawn);
    }
}

static void suns_follow_their_density(void **state) {
    light_rig *rig = *state;
    add_sun(rig, wt_vec3_make(0, 1, 0), 1, 1.2f);
    check_density(rig);
    add_sun(rig, wt_vec3_make(0.2f, -1, 0), 5, 2);
    add_sun(rig, wt_vec3_make(1, 0, 0), 2, 0);
    wt_light_desc bulb = wt_light_defaults();
    assert_ok(wt_scene_add_light(rig->scene, &bulb, NULL, &test_error));
    check_density(rig);
    rig->normal = wt_vec3_make(0, 1, 0);
    check_density(rig);
}

static void a_sun_of_any_size_gives_its_lux(void **state) {
    light_rig *rig = *state;
    rig->normal = wt_vec3_make(0, 1, 0);
    const float diameters[] = {0, 1e-6f, 0.0093f, 1, (float)WT_PI};
    for (size_t i = 0; i < WT_COUNT(diameters); i++) {
        if (i) rig->scene->lights.items[i - 1].visible = false;
        add_sun(rig, rig->normal, 7, diameters[i]);
        light_rig_update(rig, WT_SWITCH_AUTO);
        assert_near(light_rig_irradiance(rig, 40000).mean, 7, 0.07);
        double sine = sinf(diameters[i] / 2), radiance = i < 2 ? 0 : 7 / (WT_PI * sine * sine);
        assert_near(look(rig, 0, 1, 0).escaped.y, radiance, 1e-4 * radiance);
        assert_near(look(rig, 0, 1, 0).unreached.y, 0, 0);
    }
}

static void a_one_texel_sun_converges_at_once(void **state) {
    light_rig *rig = *state;
    enum { WIDTH = 1024, HEIGHT = 512, ROW = 150 };
    add_map(rig, WIDTH, HEIGHT, 0.5f)[ROW * WIDTH + WIDTH - 1].y = 1e7f;
    light_rig_update(rig, WT_SWITCH_AUTO);
    rig->normal = wt_vec3_make(0, 1, 0);
    double polar = WT_PI * (ROW + 0.5) / HEIGHT;
    double expected = 1e7 * (2 * WT_PI / WIDTH) * (WT_PI / HEIGHT) * sin(polar) * cos(polar);
    light_estimate found = light_rig_irradiance(rig, 1000);
    assert_near(found.mean, expected, 1e-3 * expected);
    assert_near(sqrt(found.variance), 0, 0.01 * expected);
    assert_near(look(rig, 1, 0, 0).unreached.y, 0.5, 1e-6);
}

static void a_map_is_oriented_and_turned_without_a_rebuild(void **state) {
    light_rig *rig = *state;
    wt_vec4 *texels = add_map(rig, 64, 32, 0);
    for (int i = 0; i < 64 * 32; i++) {
        int row = i / 64;
        texels[i] = (wt_vec4){((float)(i % 64) + 0.5f) / 64, ((float)row + 0.5f) / 32, 0, 1};
    }
    light_rig_update(rig, WT_SWITCH_AUTO);
    assert_near(look(rig, 0, 0, -1).escaped.x, 0.5, 1e-4);
    assert_near(look(rig, 1, 0, 0).escaped.x, 0.75, 1e-4);
    assert_near(look(rig, 1, 1, 0).escaped.y, 0.25, 1e-4);
    assert_near(look(rig, 0, 1, 0).escaped.y, 0.5 / 32, 1e-4);
    assert_near(look(rig, 0, -1, 0).escaped.y, 31.5 / 32, 1e-4);
    assert_near(look(rig, 0, 0, 1).escaped.x, 0.5, 1e-3); // the seam blends both edges

    texels[0].z = texels[1].z = 9; // behind the scene's back, to see whether they are read again
    turn_map(rig, 1, 0, 0);
    light_rig_update(rig, WT_SWITCH_AUTO);
    assert_near(look(rig, 1, 0, 0).escaped.x, 0.5, 1e-4);
    assert_near(look(rig, 0, 0, 1).escaped.x, 0.75, 1e-4);
    assert_near(look(rig, -0.01f, 1, -0.001f).escaped.z, 0, 0);
}

static void bad_texels_count_as_black(void **state) {
    light_rig *rig = *state;
    wt_vec4 *texels = add_map(rig, 8, 4, NAN);
    for (int i = 0; i < 8; i++) texels[i] = (wt_vec4){-5, -INFINITY, -0.001f, 1};
    light_rig_update(rig, WT_SWITCH_AUTO);
    assert_near(light_rig_irradiance(rig, 64).mean, 0, 0);
    assert_near(wt_vec3_length(look(rig, 0.1f, 0.7f, 0.3f).escaped), 0, 0);
    add_map(rig, 8, 4, NAN)[12].y = INFINITY;
    check_density(rig);
}

static void a_constant_environment_is_left_to_the_bsdf(void **state) {
    light_rig *rig = *state;
    wt_environment_desc environment = {.color = {1, 2, 3}, .rotation = wt_transform_identity()};
    assert_ok(wt_scene_set_environment(rig->scene, &environment, &test_error));
    rig->normal = wt_vec3_make(0, 1, 0);
    for (int as_map = 0; as_map < 2; as_map++) {
        light_rig_update(rig, WT_SWITCH_AUTO);
        assert_near(light_rig_irradiance(rig, 64).mean, 0, 0);
        assert_near(look(rig, 1, 2, 3).unreached.y, 2, 1e-6);
        add_map(rig, 16, 8, 2);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        light_rig_test(maps_follow_their_density),
        light_rig_test(suns_follow_their_density),
        light_rig_test(a_sun_of_any_size_gives_its_lux),
        light_rig_test(a_one_texel_sun_converges_at_once),
        light_rig_test(a_map_is_oriented_and_turned_without_a_rebuild),
        light_rig_test(bad_texels_count_as_black),
        light_rig_test(a_constant_environment_is_left_to_the_bsdf),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

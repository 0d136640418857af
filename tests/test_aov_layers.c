// The outputs that take samples: alpha, the shadow catcher, the parts of the light and mattes.
#include "job/cryptomatte.h"
#include "support/scenery.h"
#include "wavetrace/display.h"

#include <stdlib.h>
#include <string.h>

static wt_image read_aov(wt_renderer *renderer, wt_aov aov) {
    wt_image image;
    assert_ok(wt_renderer_read(renderer, aov, &image, &test_error));
    return image;
}

static double mean_of(wt_renderer *renderer, wt_aov aov) {
    wt_image image = read_aov(renderer, aov);
    double mean = test_mean(&image, -1);
    wt_image_release(&image);
    return mean;
}

static wt_renderer *render(const test_stage *stage, uint32_t samples) {
    wt_renderer *renderer = scenery_commit(stage);
    assert_ok(wt_renderer_render(renderer, samples, (wt_progress){0}, &test_error));
    test_check_validation();
    return renderer;
}

// One pixel, with a narrow view.
static test_stage begin_pixel(wt_vec3 from) {
    test_stage stage = test_stage_begin(1);
    test_look(&stage, from, XYZ(0, 0, 0), 0.1);
    return stage;
}

static void a_half_covered_pixel_is_premultiplied_on_film_and_straight_on_display(void **state) {
    (void)state;
    test_stage stage = begin_pixel(XYZ(0, 0, 5));
    test_environment(&stage, 1);
    test_add(&stage, test_square(&stage), test_lambert(1), scenery_at(1, 0, 0, 1));
    stage.settings.transparent = true;
    wt_renderer *renderer = render(&stage, 1); // a lone sample takes another way to the film
    assert_near(mean_of(renderer, WT_AOV_COLOR), mean_of(renderer, WT_AOV_ALPHA), 1e-5);
    for (int i = 0; i < 15; i++)
        assert_ok(wt_renderer_render(renderer, 1, (wt_progress){0}, &test_error));
    assert_near(mean_of(renderer, WT_AOV_ALPHA), 0.5, 1e-6);
    assert_near(mean_of(renderer, WT_AOV_COLOR), 0.5, 1e-5);
    wt_image shown;
    assert_ok(wt_renderer_display(renderer, WT_TONEMAP_NONE, -1, &shown, &test_error));
    const uint8_t *pixel = shown.pixels;
    assert_near(pixel[0], 187.5, 0.5); // sRGB's code for 1 at half the exposure
    assert_near(pixel[3], 127.5, 0.5);
    wt_image_release(&shown);
    assert_fails(wt_renderer_read(renderer, WT_AOV_DIFFUSE, &shown, &test_error),
                 WT_ERROR_INVALID_ARGUMENT, "not asked for");
    wt_renderer_destroy(renderer);
    test_stage_end(&stage);
}

static void the_catcher_s_alpha_is_the_share_of_light_that_is_blocked(void **state) {
    (void)state;
    test_stage stage = begin_pixel(XYZ(0, 0.5, 5));
    // A disk of radius 1 at height 2 hides 1 / (1 + 4) of the sky, and all of the sun.
    test_add(&stage, test_shape(&stage, WT_SHAPE_DISK), test_lambert(1),
             scenery_turn(scenery_at(0, 2, 0, 1), 0, 90));
    test_environment(&stage, 1);
    scenery_add_light(&stage, scenery_light(WT_LIGHT_DIRECTIONAL, (float)WT_PI, XYZ(0.01, 1, 0)));
    // This one is lower than the disk, and as bright at the origin as the sky and the sun together.
    scenery_add_light(&stage, scenery_light(WT_LIGHT_POINT, (float)(2 * WT_PI), XYZ(0, 1, 1e-3)));
    stage.settings.shadow_catcher = true;
    wt_renderer *renderer = render(&stage, 4096);
    assert_near(mean_of(renderer, WT_AOV_ALPHA), (0.2 + 1) / 4, 0.004);
    assert_near(mean_of(renderer, WT_AOV_COLOR), 0, 0);
    wt_renderer_destroy(renderer);

    stage.settings.ground_height = 1; // above the camera
    renderer = render(&stage, 4);
    assert_near(mean_of(renderer, WT_AOV_ALPHA), 0, 0);
    wt_renderer_destroy(renderer);
    test_stage_end(&stage);
}

static void a_glossy_lamp_s_parts_follow_its_lobes(void **state) {
    (void)state;
    test_stage stage = begin_pixel(XYZ(0, 0, 5));
    wt_material_desc paint = test_lambert(0.5f);
    paint.specular = 1;
    paint.roughness = 0.3f;
    paint.emission[0] = paint.emission[1] = paint.emission[2] = 3;
    test_add(&stage, test_square(&stage), paint, scenery_at(0, 0, 0, 1));
    test_environment(&stage, 1);
    // Far from the highlight, with an irradiance of pi.
    scenery_add_light(&stage,
                      scenery_light(WT_LIGHT_DIRECTIONAL, (float)(2 * WT_PI), XYZ(sqrt(3), 0, 1)));
    stage.settings.aovs = 1u << WT_AOV_DIFFUSE;
    wt_renderer *renderer = render(&stage, 4096);
    assert_near(mean_of(renderer, WT_AOV_EMISSION), 3, 1e-5);
    assert_near(mean_of(renderer, WT_AOV_DIFFUSE), 2 * 0.5 * 0.96, 0.01);
    assert_near(mean_of(renderer, WT_AOV_SPECULAR), 0.042, 0.004);
    wt_renderer_destroy(renderer);
    test_stage_end(&stage);
}

static void parts_sum_to_an_unchanged_picture_however_it_is_batched(void **state) {
    (void)state;
    test_stage stage = scenery_gallery(40, 24);
    stage.settings.schedule = WT_SCHEDULE_WAVEFRONT;
    wt_image plain = test_render(&stage, 8), parts[3];
    stage.settings.aovs = 1u << WT_AOV_SPECULAR;
    wt_renderer *renderer = render(&stage, 8);
    assert_true(scenery_identical(&plain, read_aov(renderer, WT_AOV_COLOR)));
    for (int i = 0; i < 3; i++) parts[i] = read_aov(renderer, WT_AOV_DIFFUSE + i);
    for (size_t i = 0; i < (size_t)40 * 24 * 3; i++) {
        double sum = 0, whole = ((const float *)plain.pixels)[i];
        for (int k = 0; k < 3; k++) sum += fabsf(((const float *)parts[k].pixels)[i]);
        assert_near(sum, whole, 1e-5 * whole);
    }
    wt_renderer_destroy(renderer);
    stage.settings.macro_tiles = 4;
    renderer = render(&stage, 3);
    assert_ok(wt_renderer_render(renderer, 5, (wt_progress){0}, &test_error));
    for (int i = 0; i < 3; i++) {
        assert_true(test_mean(&parts[i], -1) > 0);
        assert_true(scenery_identical(&parts[i], read_aov(renderer, WT_AOV_DIFFUSE + i)));
        wt_image_release(&parts[i]);
    }
    wt_renderer_destroy(renderer);
    wt_image_release(&plain);
    test_stage_end(&stage);
}

// The values are those of the reference MurmurHash3.
static void names_hash_as_cryptomatte_specifies(void **state) {
    (void)state;
    assert_int_equal(wt_cryptomatte_id("CryptoObject"), 0x3ae39a58);
    assert_int_equal(wt_cryptomatte_id("bunny"), 0x13851a76);
    assert_int_equal(wt_cryptomatte_id("\u677f %s"), 0x84c0a88f);
    assert_int_equal(wt_cryptomatte_id("n17"), 0x000738c5 ^ 1u << 23);
    assert_int_equal(wt_cryptomatte_id("n535"), 0xff8d97ef ^ 1u << 23);
}

static void add_named(test_stage *stage, wt_mesh_id mesh, const char *name, double x, double y) {
    wt_material_desc material = test_lambert(1);
    material.name = "paint";
    wt_instance_id id = test_add(stage, mesh, material, scenery_at(x, y, 0, 1));
    wt_instance_desc instance = *wt_scene_get_instance(stage->scene, id);
    instance.name = name;
    assert_ok(wt_scene_set_instance(stage->scene, id, &instance, &test_error));
}

static void assert_rank(const float *rank, const char *name, double share) {
    uint32_t id;
    memcpy(&id, rank, sizeof id);
    assert_int_equal(id, name ? wt_cryptomatte_id(name) : 0);
    assert_near(rank[1], share, 1e-6);
}

static void mattes_rank_each_name_by_its_coverage(void **state) {
    (void)state;
    test_stage stage = begin_pixel(XYZ(0, 0, 5));
    wt_mesh_id square = test_square(&stage);
    add_named(&stage, square, NULL, 1, 1); // each covers a quarter of the pixel
    add_named(&stage, square, "bunny", -1, 1);
    add_named(&stage, square, "bunny", 1, -1);
    stage.settings.aovs = 1u << WT_AOV_CRYPTOMATTE;
    wt_renderer *renderer = render(&stage, 64);
    wt_image layers[WT_CRYPTOMATTE_LAYERS];
    wt_cryptomatte header = {0};
    assert_ok(wt_cryptomatte_read(renderer, stage.scene, 1, 1, layers, &header, &test_error));
    assert_rank(test_pixel(&layers[0], 0, 0), "bunny", 0.5);
    assert_rank(test_pixel(&layers[0], 0, 0) + 2, "instance_1", 0.25);
    assert_rank(test_pixel(&layers[1], 0, 0), NULL, 0);
    assert_rank(test_pixel(&layers[3], 0, 0), "paint", 0.75);
    assert_string_equal(header.attributes[3].name, "cryptomatte/3ae39a5/manifest");
    assert_non_null(strstr(header.attributes[3].text, "\"bunny\":\"13851a76\""));
    for (int i = 0; i < WT_CRYPTOMATTE_LAYERS; i++) wt_image_release(&layers[i]);
    wt_cryptomatte_release(&header);
    wt_renderer_destroy(renderer);
    test_stage_end(&stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_half_covered_pixel_is_premultiplied_on_film_and_straight_on_display),
        cmocka_unit_test(the_catcher_s_alpha_is_the_share_of_light_that_is_blocked),
        cmocka_unit_test(a_glossy_lamp_s_parts_follow_its_lobes),
        cmocka_unit_test(parts_sum_to_an_unchanged_picture_however_it_is_batched),
        cmocka_unit_test(names_hash_as_cryptomatte_specifies),
        cmocka_unit_test(mattes_rank_each_name_by_its_coverage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

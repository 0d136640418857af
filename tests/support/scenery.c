#include "support/scenery.h"

const wt_traversal scenery_traversals[] = {WT_TRAVERSAL_COMPUTE, WT_TRAVERSAL_QUERY,
                                           WT_TRAVERSAL_PIPELINE};

wt_traversal scenery_traversal(void **state) {
    wt_traversal traversal = *(const wt_traversal *)*state;
    const wt_device_info *info = wt_device_get_info(test_device());
    if ((traversal == WT_TRAVERSAL_QUERY && !info->has_query) ||
        (traversal == WT_TRAVERSAL_PIPELINE && !info->has_pipeline))
        skip();
    return traversal;
}

wt_transform scenery_at(double x, double y, double z, double scale) {
    return (wt_transform){{{scale, 0, 0, x}, {0, scale, 0, y}, {0, 0, scale, z}}};
}

wt_transform scenery_turn(wt_transform transform, int axis, double degrees) {
    double cosine = cos(degrees * WT_PI / 180), sine = sin(degrees * WT_PI / 180);
    double *u = transform.m[(axis + 1) % 3], *v = transform.m[(axis + 2) % 3];
    for (int i = 0; i < 3; i++) {
        double turned = cosine * u[i] - sine * v[i];
        v[i] = sine * u[i] + cosine * v[i];
        u[i] = turned;
    }
    return transform;
}

wt_material_desc scenery_emitter(float radiance) {
    wt_material_desc material = test_lambert(0);
    material.emission[0] = material.emission[1] = material.emission[2] = radiance;
    return material;
}

wt_material_desc scenery_mirror(void) {
    wt_material_desc material = wt_material_defaults();
    material.roughness = 0;
    material.double_sided = true;
    return material;
}

wt_material_desc scenery_window(float ior) {
    wt_material_desc material = test_glass(ior);
    material.volume = false;
    return material;
}

wt_light_desc scenery_light(wt_light_type type, float intensity, wt_vec3 from) {
    wt_light_desc light = wt_light_defaults();
    light.type = type;
    light.intensity = intensity;
    light.transform = wt_transform_look_at((double[3]){from.x, from.y, from.z}, (double[3]){0});
    return light;
}

wt_light_id scenery_add_light(test_stage *stage, wt_light_desc light) {
    wt_light_id id;
    assert_ok(wt_scene_add_light(stage->scene, &light, &id, &test_error));
    return id;
}

wt_image_id scenery_checks(test_stage *stage, uint32_t side, wt_vec4 even, wt_vec4 odd) {
    wt_image image;
    assert_ok(wt_image_allocate(&image, side, side, 4, WT_PIXEL_F32, &test_error));
    for (uint32_t i = 0; i < side * side; i++)
        ((wt_vec4 *)image.pixels)[i] = (i / side + i % side) % 2 ? odd : even;
    wt_image_id id;
    assert_ok(wt_scene_add_image(stage->scene, &image, &id, &test_error));
    return id;
}

test_stage scenery_gallery(uint32_t width, uint32_t height) {
    test_stage stage = test_stage_begin(width), *s = &stage;
    stage.settings.height = height;
    stage.settings.merge_budget = 0;
    stage.settings.caustics = WT_CAUSTICS_OFF;
    stage.settings.traversal = WT_TRAVERSAL_COMPUTE;
    stage.settings.schedule = WT_SCHEDULE_MEGAKERNEL;
    test_look(s, XYZ(0.1, 0.6, 5), XYZ(0, 0, 0), 45);
    wt_mesh_id square = test_square(s), ball = test_ball(s, 12, true), cube = test_cube(s);
    wt_mesh_id sphere = test_shape(s, WT_SHAPE_SPHERE), disk = test_shape(s, WT_SHAPE_DISK);

    wt_material_desc checked = test_lambert(0.9f), blended = test_lambert(0.7f);
    checked.textures[WT_TEXTURE_BASE_COLOR].image =
        scenery_checks(s, 4, (wt_vec4){1, 0.5f, 0.2f, 1}, (wt_vec4){0.2f, 0.5f, 1, 0});
    wt_material_desc masked = checked, one_sided = test_lambert(0.6f), metal = scenery_mirror();
    wt_material_desc tinted = test_glass(1.5f), coated = test_lambert(0.4f);
    masked.alpha_mode = WT_ALPHA_MASK;
    blended.alpha_mode = WT_ALPHA_BLEND;
    blended.base_color[3] = 0.4f;
    one_sided.double_sided = false;
    metal.roughness = 0.5f;
    tinted.attenuation_color[0] = 0.5f;
    tinted.attenuation_distance = 1;
    coated.clearcoat = 1;

    test_add(s, test_square(s), checked, scenery_turn(scenery_at(0, -1.6, 0, 4), 0, -90));
    test_add(s, test_square(s), one_sided, scenery_at(0, 0, -2, 3));
    test_add(s, test_square(s), one_sided, scenery_turn(scenery_at(0.6, 0.5, 3, 0.3), 1, 180));
    test_add(s, test_square(s), masked, scenery_at(1.3, -0.9, 1.2, 0.45));
    test_add(s, test_cube(s), tinted, scenery_turn(scenery_at(0, -1, 0.6, 0.4), 1, 30));
    test_add(s, square, masked, scenery_turn(scenery_at(-1.2, 1.2, 0.8, 0.5), 0, -30));
    test_add(s, square, blended, scenery_turn(scenery_at(0, 1.2, 0.8, 0.5), 0, -30));
    test_add(s, square, scenery_window(1.5f), scenery_turn(scenery_at(-1, 0, 1.5, 0.6), 1, 20));
    test_add(s, square, one_sided, test_place(XYZ(-0.3, 0.5, 3), XYZ(0.2, 0.2, -0.2)));
    test_add(s, ball, one_sided, test_place(XYZ(-1.2, 0, 0), XYZ(-0.5, 0.3, 0.6)));
    test_add(s, ball, metal, scenery_turn(test_place(XYZ(1.3, 0, 0), XYZ(0.3, 0.6, 0.4)), 2, 40));
    test_add(s, cube, coated,
             scenery_turn(test_place(XYZ(-1.3, -1.1, 0), XYZ(.4, -.3, .2)), 1, 50));
    test_add(s, cube, scenery_emitter(4), scenery_at(1.6, 1.6, -1, 0.2));
    test_add(s, sphere, test_glass(1.33f), scenery_at(0, 0.1, 0, 0.5));
    test_add(s, sphere, masked, test_place(XYZ(1.2, 1, 0), XYZ(-0.5, 0.3, 0.4)));
    test_add(s, disk, one_sided, scenery_at(-0.4, -0.3, 2, 0.3));
    test_add(s, disk, checked, scenery_turn(scenery_at(0.7, -0.4, -1, 0.5), 1, 150));
    scenery_add_light(s, scenery_light(WT_LIGHT_POINT, 20, XYZ(-1, 3, 3)));
    test_environment(s, 0.3f);
    return stage;
}

wt_renderer *scenery_commit(const test_stage *stage) {
    wt_renderer *renderer;
    assert_ok(wt_renderer_create(test_device(), &renderer, &test_error));
    assert_ok(
        wt_renderer_commit(renderer, stage->scene, &stage->camera, &stage->settings, &test_error));
    return renderer;
}

wt_image scenery_continue(wt_renderer *renderer, uint32_t samples) {
    wt_image image;
    assert_ok(wt_renderer_render(renderer, samples, (wt_progress){0}, &test_error));
    assert_ok(wt_renderer_read(renderer, WT_AOV_COLOR, &image, &test_error));
    test_check_validation();
    return image;
}

double scenery_agreement(const wt_image *expected, wt_image image, double tolerance) {
    assert_int_equal(wt_image_bytes(expected), wt_image_bytes(&image));
    size_t count = (size_t)image.width * image.height, agreeing = 0;
    const float *a = expected->pixels, *b = image.pixels;
    for (size_t pixel = 0; pixel < count; pixel++) {
        bool agrees = true;
        for (size_t i = pixel * image.channels; i < (pixel + 1) * image.channels; i++)
            agrees &= fabsf(a[i] - b[i]) <= tolerance * WT_MAX(a[i], 1);
        agreeing += agrees;
    }
    wt_image_release(&image);
    return (double)agreeing / (double)count;
}

bool scenery_identical(const wt_image *expected, wt_image image) {
    return scenery_agreement(expected, image, 0) == 1;
}

wt_vec2 scenery_range(wt_image image) {
    wt_vec2 range = {INFINITY, -INFINITY};
    for (size_t i = 0; i < wt_image_bytes(&image) / sizeof(float); i++) {
        float value = ((const float *)image.pixels)[i];
        assert_true(isfinite(value));
        range = (wt_vec2){WT_MIN(range.x, value), WT_MAX(range.y, value)};
    }
    wt_image_release(&image);
    return range;
}

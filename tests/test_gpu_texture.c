// What kernels read from textures: formats, colour decoding, samplers and mipmaps.
#include "base/vector.h"
#include "gpu/context.h"
#include "support/gpu.h"

static wt_bindings *bind_one(wt_image image, bool srgb, wt_texture_view view) {
    wt_texture_source source = {&image, srgb, .mipmaps = true};
    wt_bindings *bindings;
    assert_ok(wt_bindings_create(test_device(), &source, 1, &view, 1, &bindings, &test_error));
    return bindings;
}

static wt_vec4 sample(const wt_bindings *bindings, uint32_t view, float u, float v, float level) {
    wt_buffer buffer = test_buffer(&(wt_vec4){u, v, level, (float)view}, sizeof(wt_vec4));
    test_run(&(test_launch){.shader = "gpu_sample",
                            .bindings = bindings,
                            .push = &buffer.address,
                            .push_bytes = sizeof buffer.address});
    wt_vec4 value = *(wt_vec4 *)buffer.mapped;
    wt_buffer_release(&buffer);
    return value;
}

static wt_vec4 sample_once(wt_image image, bool srgb, float level) {
    wt_bindings *bindings = bind_one(image, srgb, (wt_texture_view){0});
    wt_vec4 value = sample(bindings, 0, 0.5f, 0.5f, level);
    wt_bindings_destroy(bindings);
    return value;
}

static void colour_is_decoded_but_alpha_and_data_are_not(void **state) {
    (void)state;
    uint8_t bytes[] = {128, 128, 128, 128};
    uint16_t shorts[] = {32896, 32896, 32896, 32896};
    const wt_image images[] = {{1, 1, 4, WT_PIXEL_U8, bytes}, {1, 1, 4, WT_PIXEL_U16, shorts}};
    for (size_t i = 0; i < WT_COUNT(images); i++) {
        wt_vec4 colour = sample_once(images[i], true, 0);
        assert_near(colour.z, 0.2159, 1e-3);
        assert_near(colour.w, 0.5020, 1e-3);
        assert_near(sample_once(images[i], false, 0).x, 0.5020, 1e-3);
    }
    shorts[1]++;
    wt_vec4 data = sample_once(images[1], false, 0);
    assert_near(data.y - data.x, 1.0 / 65535, 1e-6);
}

static void floats_keep_their_range_and_precision(void **state) {
    (void)state;
    float texel[] = {1e6f, 1.0001f, 1e-9f, 0.5f};
    wt_vec4 value = sample_once((wt_image){1, 1, 4, WT_PIXEL_F32, texel}, true, 0);
    assert_near(value.x, 1e6, 1);
    assert_near(value.y, 1.0001, 1e-6);
    assert_near(value.z, 1e-9, 1e-15);
}

static void mipmaps_average_linear_light(void **state) {
    (void)state;
    uint8_t bytes[2 * 8 * 4] = {0};
    uint16_t shorts[2 * 8 * 4] = {0};
    for (size_t texel = 0; texel < 4; texel++) { // a quarter of the image is red
        bytes[4 * texel] = UINT8_MAX;
        shorts[4 * texel] = UINT16_MAX;
    }
    assert_near(sample_once((wt_image){8, 2, 4, WT_PIXEL_U8, bytes}, true, 3).x, 0.25, 0.01);
    assert_near(sample_once((wt_image){8, 2, 4, WT_PIXEL_U16, shorts}, true, 3).x, 0.25, 1e-3);
}

// Red is the column and green the row.
static wt_image coordinate_image(uint32_t width, uint32_t height) {
    wt_image image;
    assert_ok(wt_image_allocate(&image, width, height, 4, WT_PIXEL_F32, &test_error));
    for (uint32_t y = 0; y < height; y++)
        for (uint32_t x = 0; x < width; x++)
            ((wt_vec4 *)image.pixels)[y * width + x] = (wt_vec4){(float)x, (float)y, 0, 1};
    return image;
}

static void each_view_has_its_own_sampler(void **state) {
    (void)state;
    wt_image image = coordinate_image(4, 4);
    wt_texture_view views[19];
    for (uint32_t i = 0; i < 18; i++) views[i] = (wt_texture_view){0, i % 3, i / 3 % 3, i / 9};
    views[18] = (wt_texture_view){0};
    wt_bindings *bindings;
    assert_ok(wt_bindings_create(test_device(), &(wt_texture_source){.image = &image}, 1, views,
                                 WT_COUNT(views), &bindings, &test_error));
    wt_image_release(&image);
    // The lookup is a quarter of a texel past the centre of texel 5.
    const double expected[2][3] = {
        [WT_FILTER_LINEAR] =
            {[WT_WRAP_REPEAT] = 1.25, [WT_WRAP_CLAMP] = 3, [WT_WRAP_MIRROR] = 1.75},
        [WT_FILTER_NEAREST] = {[WT_WRAP_REPEAT] = 1, [WT_WRAP_CLAMP] = 3, [WT_WRAP_MIRROR] = 2}};
    for (uint32_t i = 0; i < WT_COUNT(views); i++) {
        wt_vec4 value = sample(bindings, i, 5.75f / 4, 5.75f / 4, 0);
        assert_near(value.x, expected[views[i].filter][views[i].wrap_u], 0.01);
        assert_near(value.y, expected[views[i].filter][views[i].wrap_v], 0.01);
    }
    wt_bindings_destroy(bindings);
}

static void an_image_larger_than_the_staging_ring_arrives_whole(void **state) {
    (void)state;
    enum { WIDTH = 1001, HEIGHT = 601 };
    wt_image image = coordinate_image(WIDTH, HEIGHT);
    wt_bindings *bindings = bind_one(image, false, (wt_texture_view){.filter = WT_FILTER_NEAREST});
    wt_image_release(&image);
    for (int y = 0; y < HEIGHT; y += 40) {
        wt_vec4 value =
            sample(bindings, 0, ((float)y + 400.5f) / WIDTH, ((float)y + 0.5f) / HEIGHT, 0);
        assert_near(value.x, y + 400, 0);
        assert_near(value.y, y, 0);
    }
    wt_vec4 mean = sample(bindings, 0, 0.5f, 0.5f, 20);
    assert_near(mean.x, 500, 2);
    assert_near(mean.y, 300, 2);
    wt_bindings_destroy(bindings);
}

static void what_the_device_cannot_hold_is_refused(void **state) {
    (void)state;
    wt_device *device = test_device();
    uint8_t texel[4] = {0};
    const wt_image good = {1, 1, 4, WT_PIXEL_U8, texel}, wide = {1 << 20, 1, 4, WT_PIXEL_U8, texel};
    const wt_texture_source sources[] = {{.image = &good}, {.image = &wide}};
    wt_bindings *bindings;
    assert_fails(wt_bindings_create(device, sources, 2, NULL, 0, &bindings, &test_error),
                 WT_ERROR_LIMIT, "texture image 1: it has 1048576x1 pixels");
    assert_null(bindings);

    uint32_t most = device->adapter.max_textures;
    wt_texture_view *views = wt_allocate_zeroed(most + 1, sizeof *views);
    assert_non_null(views);
    assert_fails(wt_bindings_create(device, sources, 1, views, most + 1, &bindings, &test_error),
                 WT_ERROR_LIMIT, "textures");
    texel[0] = UINT8_MAX;
    assert_ok(wt_bindings_create(device, sources, 1, views, most, &bindings, &test_error));
    assert_near(sample(bindings, most - 1, 0.5f, 0.5f, 0).x, 1, 1e-6);
    wt_bindings_destroy(bindings);
    free(views);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(colour_is_decoded_but_alpha_and_data_are_not),
        cmocka_unit_test(floats_keep_their_range_and_precision),
        cmocka_unit_test(mipmaps_average_linear_light),
        cmocka_unit_test(each_view_has_its_own_sampler),
        cmocka_unit_test(an_image_larger_than_the_staging_ring_arrives_whole),
        cmocka_unit_test(what_the_device_cannot_hold_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Many views in the background, and the picture in an application's own image and buffer.
#include "gpu/context.h"
#include "support/scenery.h"
#include "wavetrace/views.h"

#include <string.h>

enum { WIDTH = 21, HEIGHT = 13, PIXELS = WIDTH * HEIGHT, VIEWS = 5, SAMPLES = 3 };

static test_stage begin(wt_camera_desc cameras[VIEWS]) {
    test_stage stage = test_stage_begin(WIDTH);
    stage.settings.height = HEIGHT;
    stage.settings.bounces = 2;
    wt_material_desc red = test_lambert(0.2f);
    red.base_color[0] = 0.9f;
    test_add(&stage, test_cube(&stage), red, scenery_at(0, 0, 0, 1));
    test_add(&stage, test_cube(&stage), test_lambert(0.5f), scenery_at(1, -2, 0, 1.2));
    test_environment(&stage, 2);
    for (int i = 0; i < VIEWS; i++) {
        test_look(&stage, XYZ(5 * sin(i), 1, 5 * cos(i)), XYZ(0, 0, 0), i < 2 ? 40 : 60);
        cameras[i] = stage.camera;
    }
    return stage;
}

static wt_renderer *make_renderer(void) {
    wt_renderer *renderer;
    assert_ok(wt_renderer_create(test_device(), &renderer, &test_error));
    return renderer;
}

static void each_view_is_its_own_render(void **state) {
    (void)state;
    wt_camera_desc cameras[VIEWS];
    test_stage stage = begin(cameras);
    wt_renderer *renderer = make_renderer();
    static float colors[VIEWS][PIXELS * 3], depths[VIEWS][PIXELS];
    const wt_views_output outputs[] = {{WT_AOV_COLOR, *colors, sizeof colors / sizeof(float)},
                                       {WT_AOV_DEPTH, *depths, sizeof depths / sizeof(float)}};
    for (uint32_t count = 1; count <= 2; count++) {
        wt_views *views;
        wt_views_desc desc = {cameras, VIEWS, SAMPLES, outputs, count, {0}};
        memset(colors, 0, sizeof colors);
        uint64_t before = test_device()->submissions;
        assert_ok(wt_renderer_start_views(renderer, stage.scene, &stage.settings, &desc, &views,
                                          &test_error));
        assert_ok(wt_views_wait(views, INFINITY, NULL, &test_error));
        assert_true(wt_views_finished(views) == VIEWS && wt_views_progress(views) == 1);
        wt_views_destroy(views);
        // Two stacks, each with its uploads and its samples, and the first copy to the host.
        if (count == 1) assert_uint_in_range(test_device()->submissions - before, 4, 7);
        for (int i = 0; i < VIEWS; i++) {
            stage.camera = cameras[i];
            wt_image view = {WIDTH, HEIGHT, 3, WT_PIXEL_F32, colors[i]};
            assert_true(scenery_agreement(&view, test_render(&stage, SAMPLES), 1e-4) > 0.99);
            view = (wt_image){WIDTH, HEIGHT, 1, WT_PIXEL_F32, depths[i]};
            if (count == 2)
                assert_true(scenery_identical(&view, test_render_aov(&stage, WT_AOV_DEPTH)));
        }
    }
    wt_renderer_destroy(renderer);
    test_stage_end(&stage);
}

static bool stop_after_a_stack(void *user, double fraction) {
    (void)user;
    return fraction < 2.0 / VIEWS;
}

static void views_are_cancelled_and_bad_ones_refused(void **state) {
    (void)state;
    wt_camera_desc cameras[VIEWS];
    test_stage stage = begin(cameras);
    wt_renderer *renderer = make_renderer();
    static float colors[VIEWS * PIXELS * 3];
    wt_views_output output = {WT_AOV_COLOR, colors, WT_COUNT(colors)};
    wt_views_desc desc = {cameras, VIEWS, 1u << 30, &output, 1, {0}};
    wt_views *views;
    bool ended;
#define START                                                                                      \
    wt_renderer_start_views(renderer, stage.scene, &stage.settings, &desc, &views, &test_error)
    assert_ok(START);
    assert_ok(wt_views_wait(views, 0.01, &ended, &test_error));
    assert_false(ended);
    wt_views_cancel(views);
    assert_fails(wt_views_wait(views, INFINITY, &ended, &test_error), WT_ERROR_CANCELLED,
                 "cancelled");
    assert_true(ended && wt_views_finished(views) == 0);
    wt_views_destroy(views);

    desc.samples = SAMPLES;
    desc.progress.report = stop_after_a_stack;
    assert_ok(START);
    assert_fails(wt_views_wait(views, INFINITY, NULL, &test_error), WT_ERROR_CANCELLED, "view 2");
    assert_int_equal(wt_views_finished(views), 2);
    wt_views_destroy(views);

    cameras[3].near_distance = -1;
    assert_fails(START, WT_ERROR_INVALID_ARGUMENT, "view 3");
    output.float_count--;
    assert_fails(START, WT_ERROR_INVALID_ARGUMENT, "needs room");
    wt_renderer_destroy(renderer);
    test_stage_end(&stage);
    test_check_validation();
}

static void export_through_image(wt_renderer *renderer, wt_vulkan_target target,
                                 const wt_buffer *to) {
    wt_device *device = test_device();
    VkImageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                              .imageType = VK_IMAGE_TYPE_2D,
                              .format = target.format,
                              .extent = {target.width, target.height, 1},
                              .mipLevels = 1,
                              .arrayLayers = 1,
                              .samples = VK_SAMPLE_COUNT_1_BIT,
                              .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                       VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    VmaAllocation memory;
    VkSemaphoreCreateInfo binary = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    assert_false(vmaCreateImage(device->allocator, &info, &(VmaAllocationCreateInfo){0},
                                &target.image, &memory, NULL));
    assert_false(vkCreateSemaphore(device->handle, &binary, NULL, &target.signal));
    target.new_layout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
    assert_ok(wt_renderer_export(renderer, &target, &test_error));
    VkSemaphore semaphore = target.wait = target.signal;
    target.signal = VK_NULL_HANDLE;
    target.old_layout = target.new_layout;
    assert_ok(wt_renderer_export(renderer, &target, &test_error));

    wt_commands *commands;
    VkBufferImageCopy copy = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                              .imageExtent = info.extent};
    assert_ok(wt_commands_create(device, &commands, &test_error));
    assert_ok(wt_commands_begin(commands, &test_error));
    vkCmdCopyImageToBuffer(wt_commands_handle(commands), target.image, target.new_layout,
                           to->handle, 1, &copy);
    assert_ok(wt_commands_run(commands, &test_error));
    wt_commands_destroy(commands);
    vkDestroySemaphore(device->handle, semaphore, NULL);
    vmaDestroyImage(device->allocator, target.image, memory);
}

static float exported_channel(const void *pixels, VkFormat format, size_t pixel, size_t channel) {
    if (format == VK_FORMAT_R32G32B32A32_SFLOAT)
        return ((const float *)pixels)[4 * pixel + channel];
    if (format != VK_FORMAT_R16G16B16A16_SFLOAT)
        return (
            (const uint8_t *)
                pixels)[4 * pixel + (format == VK_FORMAT_B8G8R8A8_UNORM ? 2 - channel : channel)];
    int half = ((const uint16_t *)pixels)[4 * pixel + channel];
    return half >> 10 ? ldexpf((float)(1024 + half % 1024), (half >> 10) - 25) : 0;
}

static void the_picture_reaches_an_image_or_a_buffer(void **state) {
    (void)state;
    wt_camera_desc cameras[VIEWS];
    test_stage stage = begin(cameras);
    // On the application's device, as far as wavetrace can tell.
    wt_vulkan_handles handles = wt_device_get_vulkan(test_device());
    wt_device_desc desc = wt_device_defaults();
    desc.traversal = WT_TRAVERSAL_COMPUTE;
    wt_device *device;
    wt_renderer *renderer;
    assert_ok(wt_device_create_on(&handles, &desc, &device, &test_error));
    assert_ok(wt_renderer_create(device, &renderer, &test_error));
    assert_ok(
        wt_renderer_commit(renderer, stage.scene, &stage.camera, &stage.settings, &test_error));
    wt_image radiance = scenery_continue(renderer, SAMPLES), shown;
    assert_ok(wt_renderer_display(renderer, WT_TONEMAP_AGX, -1, &shown, &test_error));

    const VkFormat formats[] = {VK_FORMAT_R8G8B8A8_SRGB, VK_FORMAT_B8G8R8A8_UNORM,
                                VK_FORMAT_R16G16B16A16_SFLOAT, VK_FORMAT_R32G32B32A32_SFLOAT};
    wt_vulkan_target target = {
        .tonemap = WT_TONEMAP_AGX, .exposure = -1, .width = WIDTH + 3, .height = HEIGHT};
    for (size_t i = 0; i < 2 * WT_COUNT(formats); i++) {
        wt_buffer buffer = test_buffer(NULL, sizeof(wt_vec4) * target.width * HEIGHT);
        target.format = formats[i / 2];
        target.finish = i % 2;
        target.buffer = i % 2 ? buffer.handle : VK_NULL_HANDLE;
        if (i % 2)
            assert_ok(wt_renderer_export(renderer, &target, &test_error));
        else
            export_through_image(renderer, target, &buffer);
        for (size_t k = 0; k < 3 * (size_t)PIXELS; k++) {
            size_t pixel = k / 3, there = pixel / WIDTH * target.width + pixel % WIDTH;
            float expected = i < 4 ? (float)((uint8_t *)shown.pixels)[4 * pixel + k % 3]
                                   : ((float *)radiance.pixels)[k] / 2;
            assert_near(exported_channel(buffer.mapped, target.format, there, k % 3), expected,
                        i / 2 == 2 ? 1e-3 : 1e-6);
        }
        wt_buffer_release(&buffer);
    }
    target.height--;
    assert_fails(wt_renderer_export(renderer, &target, &test_error), WT_ERROR_INVALID_ARGUMENT,
                 "only 24x12");
    target.format = VK_FORMAT_R8_UNORM;
    assert_fails(wt_renderer_export(renderer, &target, &test_error), WT_ERROR_UNSUPPORTED,
                 "VkFormat");
    wt_image_release(&radiance);
    wt_image_release(&shown);
    wt_renderer_destroy(renderer);
    wt_device_destroy(device);
    handles.queue_family = 99;
    assert_fails(wt_device_create_on(&handles, &desc, &device, &test_error), WT_ERROR_UNSUPPORTED,
                 "queue family 99");
    test_stage_end(&stage);
    test_check_validation();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_view_is_its_own_render),
        cmocka_unit_test(views_are_cancelled_and_bad_ones_refused),
        cmocka_unit_test(the_picture_reaches_an_image_or_a_buffer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

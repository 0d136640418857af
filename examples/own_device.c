// Opens a Vulkan device itself, lets wavetrace render on it, and gets the picture in its own
// buffer.
#include "still_life.h"

#include <wavetrace/vulkan.h>

#include <stdio.h>

enum { SIDE = 128 };

typedef struct application {
    wt_vulkan_handles vk;
    VkBuffer buffer;
    VkDeviceMemory memory;
    void *mapped;
} application;

static bool vulkan_failed(VkResult result, wt_error *error) {
    if (result < 0) snprintf(error->message, sizeof error->message, "VkResult %d", result);
    return result < 0;
}

// With `cpu`, on wavetrace's bundled driver alone.
static bool instance_failed(wt_vulkan_handles *vk, bool cpu, wt_error *error) {
    const char *extension = VK_LUNARG_DIRECT_DRIVER_LOADING_EXTENSION_NAME;
    VkDirectDriverLoadingInfoLUNARG driver = {
        .sType = VK_STRUCTURE_TYPE_DIRECT_DRIVER_LOADING_INFO_LUNARG};
    VkDirectDriverLoadingListLUNARG drivers = {VK_STRUCTURE_TYPE_DIRECT_DRIVER_LOADING_LIST_LUNARG,
                                               NULL, VK_DIRECT_DRIVER_LOADING_MODE_EXCLUSIVE_LUNARG,
                                               1, &driver};
    VkApplicationInfo about = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                               .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pNext = cpu ? &drivers : NULL,
                                 .pApplicationInfo = &about,
                                 .enabledExtensionCount = cpu,
                                 .ppEnabledExtensionNames = &extension};
    uint32_t count = 1;
    vkDestroyInstance(vk->instance, NULL);
    vk->instance = VK_NULL_HANDLE;
    return (cpu && wt_vulkan_cpu_driver(&driver.pfnGetInstanceProcAddr, error)) ||
           vulkan_failed(vkCreateInstance(&info, NULL, &vk->instance), error) ||
           vulkan_failed(vkEnumeratePhysicalDevices(vk->instance, &count, &vk->physical_device),
                         error) ||
           !count;
}

static bool device_failed(wt_vulkan_handles *vk, const wt_device_desc *desc, wt_error *error) {
    wt_vulkan_needs *needs;
    if (wt_vulkan_needs_create(vk->instance, vk->physical_device, desc, &needs, error)) return true;
    vk->queue_family = needs->queue_family;
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = vk->queue_family,
                                     .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = needs->features,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = needs->extension_count,
                               .ppEnabledExtensionNames = needs->extensions};
    bool failed =
        vulkan_failed(vkCreateDevice(vk->physical_device, &info, NULL, &vk->device), error);
    wt_vulkan_needs_destroy(needs);
    if (!failed) vkGetDeviceQueue(vk->device, vk->queue_family, 0, &vk->queue);
    return failed;
}

// Mapped, only so that this program can save it. A viewer would give an image, and draw that.
static bool buffer_failed(application *app, wt_error *error) {
    VkDevice device = app->vk.device;
    VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                               .size = (VkDeviceSize)SIDE * SIDE * 4,
                               .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    if (vulkan_failed(vkCreateBuffer(device, &info, NULL, &app->buffer), error)) return true;
    VkMemoryRequirements needs;
    VkPhysicalDeviceMemoryProperties kinds;
    vkGetBufferMemoryRequirements(device, app->buffer, &needs);
    vkGetPhysicalDeviceMemoryProperties(app->vk.physical_device, &kinds);
    uint32_t kind = 0; // Vulkan promises that there is one
    while (!(needs.memoryTypeBits >> kind & 1 &&
             kinds.memoryTypes[kind].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT))
        kind++;
    VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size,
                                       kind};
    return vulkan_failed(vkAllocateMemory(device, &allocation, NULL, &app->memory), error) ||
           vulkan_failed(vkBindBufferMemory(device, app->buffer, app->memory, 0), error) ||
           vulkan_failed(vkMapMemory(device, app->memory, 0, VK_WHOLE_SIZE, 0, &app->mapped),
                         error);
}

static bool render_failed(const application *app, const wt_device_desc *desc, wt_error *error) {
    wt_camera_desc camera = wt_camera_defaults();
    camera.transform = wt_transform_look_at((double[]){0, 2, 6}, (double[]){0, 0, 0});
    wt_render_settings settings = wt_render_defaults();
    settings.width = settings.height = SIDE;
    wt_vulkan_target target = {.format = VK_FORMAT_R8G8B8A8_SRGB,
                               .width = SIDE,
                               .height = SIDE,
                               .buffer = app->buffer,
                               .finish = true};
    wt_scene *scene = NULL;
    wt_device *device = NULL;
    wt_renderer *renderer = NULL;
    bool failed = wt_scene_create(&scene, error) || still_life_failed(scene, error) ||
                  wt_device_create_on(&app->vk, desc, &device, error) ||
                  wt_renderer_create(device, &renderer, error) ||
                  wt_renderer_commit(renderer, scene, &camera, &settings, error) ||
                  wt_renderer_render(renderer, 16, (wt_progress){0}, error) ||
                  wt_renderer_export(renderer, &target, error);
    wt_renderer_destroy(renderer);
    wt_device_destroy(device);
    wt_scene_destroy(scene);
    return failed;
}

int main(void) {
    wt_error error = {.message = "there is no Vulkan device"};
    wt_device_desc desc = wt_device_defaults();
    application app = {0};
    bool failed =
        (instance_failed(&app.vk, false, &error) && instance_failed(&app.vk, true, &error)) ||
        device_failed(&app.vk, &desc, &error) || buffer_failed(&app, &error) ||
        render_failed(&app, &desc, &error) ||
        wt_image_save("own_device.png", &(wt_image){SIDE, SIDE, 4, WT_PIXEL_U8, app.mapped},
                      &error);
    if (failed) fprintf(stderr, "%s\n", error.message);
    if (app.vk.device) {
        vkDestroyBuffer(app.vk.device, app.buffer, NULL);
        vkFreeMemory(app.vk.device, app.memory, NULL);
        vkDestroyDevice(app.vk.device, NULL);
    }
    vkDestroyInstance(app.vk.instance, NULL);
    return failed;
}

#include "screen.h"

#include "wavetrace/bundle.h"

#include <SDL3/SDL_vulkan.h>
#include <limits.h>

wt_status vulkan_check(VkResult result, const char *what, wt_error *error) {
    if (result >= VK_SUCCESS) return WT_OK;
    return refuse(error, WT_ERROR_DEVICE, "the window: cannot %s (VkResult %d)", what, result);
}

static wt_status sdl_check(bool done, const char *what, wt_error *error) {
    return done ? WT_OK : refuse(error, WT_ERROR_DEVICE, "cannot %s: %s", what, SDL_GetError());
}

static VKAPI_ATTR VkBool32 VKAPI_CALL forward(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                              VkDebugUtilsMessageTypeFlagsEXT types,
                                              const VkDebugUtilsMessengerCallbackDataEXT *data,
                                              void *user) {
    (void)severity, (void)types;
    const wt_log *log = user;
    log->write(log->user, WT_LOG_ERROR, data->pMessage);
    return VK_FALSE;
}

// Of the instance if `physical` is null.
static bool offers_extension(VkPhysicalDevice physical, const char *name) {
    uint32_t count = 1024;
    VkExtensionProperties *list = allocate(VkExtensionProperties, count);
    VkResult result = physical ? vkEnumerateDeviceExtensionProperties(physical, NULL, &count, list)
                               : vkEnumerateInstanceExtensionProperties(NULL, &count, list);
    bool found = false;
    for (uint32_t i = 0; result >= VK_SUCCESS && i < count; i++)
        found |= strcmp(list[i].extensionName, name) == 0;
    free(list);
    return found;
}

bool screen_is_unseen(void) {
    return strcmp(SDL_GetCurrentVideoDriver(), "offscreen") == 0;
}

static wt_status create_instance(screen *s, bool validation, wt_error *error) {
    const char *extensions[16], *layer = "VK_LAYER_KHRONOS_validation";
    uint32_t count = 0;
    const char *const *needed =
        screen_is_unseen() ? &layer : SDL_Vulkan_GetInstanceExtensions(&count);
    TRY(sdl_check(needed && count + 2 <= COUNT(extensions), "list Vulkan's extensions", error));
    memcpy((void *)extensions, (const void *)needed, count * sizeof *needed);
    if (count && offers_extension(NULL, VK_EXT_SWAPCHAIN_COLOR_SPACE_EXTENSION_NAME))
        extensions[count++] = VK_EXT_SWAPCHAIN_COLOR_SPACE_EXTENSION_NAME;
    if (validation) extensions[count++] = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    VkBool32 on = VK_TRUE;
    VkLayerSettingEXT switches[] = {
        {layer, "validate_sync", VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &on},
        {layer, "syncval_shader_accesses_heuristic", VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &on}};
    VkLayerSettingsCreateInfoEXT settings = {.sType =
                                                 VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT,
                                             .settingCount = COUNT(switches),
                                             .pSettings = switches};
    VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pNext = validation ? &settings : NULL,
        .pApplicationInfo = &(VkApplicationInfo){.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                                 .pApplicationName = "wavetrace",
                                                 .apiVersion = VK_API_VERSION_1_3},
        .enabledLayerCount = validation,
        .ppEnabledLayerNames = &layer,
        .enabledExtensionCount = count,
        .ppEnabledExtensionNames = extensions};
    VkInstance instance;
    VK_TRY(vkCreateInstance(&info, NULL, &instance),
           validation ? "start Vulkan with its validation layer" : "start Vulkan");
    s->instance = instance;
    if (!validation) return WT_OK;
    VkDebugUtilsMessengerCreateInfoEXT listener = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = forward,
        .pUserData = &s->log};
    PFN_vkCreateDebugUtilsMessengerEXT create =
        (PFN_vkCreateDebugUtilsMessengerEXT)vkGetInstanceProcAddr(instance,
                                                                  "vkCreateDebugUtilsMessengerEXT");
    return vulkan_check(create(instance, &listener, NULL, &s->messenger), "validate", error);
}

static uint32_t presenting_family(const screen *s, VkPhysicalDevice physical) {
    VkQueueFamilyProperties families[16];
    uint32_t count = COUNT(families);
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    for (uint32_t i = 0; i < count; i++) {
        VkBool32 presents = !s->surface;
        if (s->surface) vkGetPhysicalDeviceSurfaceSupportKHR(physical, i, s->surface, &presents);
        if (presents && families[i].queueFlags & VK_QUEUE_GRAPHICS_BIT) return i;
    }
    return NONE;
}

static wt_status choose_device(screen *s, wt_error *error) {
    VkPhysicalDevice devices[64];
    uint32_t count = COUNT(devices);
    VK_TRY(vkEnumeratePhysicalDevices(s->instance, &count, devices), "list the devices");
    int best = 0;
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(devices[i], &properties);
        int rank = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? 3
                   : properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU        ? 1
                                                                                 : 2;
        uint32_t family = presenting_family(s, devices[i]);
        if (rank <= best || family == NONE || properties.apiVersion < VK_API_VERSION_1_3 ||
            (s->surface && !offers_extension(devices[i], VK_KHR_SWAPCHAIN_EXTENSION_NAME)))
            continue;
        best = rank;
        s->physical = devices[i];
        s->largest_side = properties.limits.maxImageDimension2D;
        s->family = family;
    }
    return best ? WT_OK : refuse(error, WT_ERROR_DEVICE, "no Vulkan 1.3 device can draw a window");
}

static wt_status create_device(screen *s, wt_error *error) {
    const char *extensions[2];
    uint32_t count = 0;
    if (s->surface) extensions[count++] = VK_KHR_SWAPCHAIN_EXTENSION_NAME;
    if (offers_extension(s->physical, VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME))
        extensions[count++] = VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME;
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = s->family,
                                     .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkPhysicalDeviceVulkan13Features features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
        .dynamicRendering = VK_TRUE};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = &features,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = count,
                               .ppEnabledExtensionNames = extensions};
    VK_TRY(vkCreateDevice(s->physical, &info, NULL, &s->device), "open its device");
    vkGetDeviceQueue(s->device, s->family, 0, &s->queue);
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .queueFamilyIndex = s->family};
    VK_TRY(vkCreateCommandPool(s->device, &pool, NULL, &s->pool), "create a command pool");
    VkCommandBufferAllocateInfo commands = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                            .commandPool = s->pool,
                                            .commandBufferCount = 1};
    VK_TRY(vkAllocateCommandBuffers(s->device, &commands, &s->commands), "create commands");
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO,
                               .flags = VK_FENCE_CREATE_SIGNALED_BIT};
    return vulkan_check(vkCreateFence(s->device, &fence, NULL, &s->drawn), "create a fence", error);
}

static wt_status open_once(screen *s, bool validation, wt_error *error) {
    s->window =
        SDL_CreateWindow("wavetrace", 640, 360,
                         (screen_is_unseen() ? 0 : SDL_WINDOW_VULKAN) | SDL_WINDOW_RESIZABLE |
                             SDL_WINDOW_HIDDEN | SDL_WINDOW_HIGH_PIXEL_DENSITY);
    TRY(sdl_check(s->window, "open a window", error));
    TRY(create_instance(s, validation, error));
    TRY(sdl_check(screen_is_unseen() ||
                      SDL_Vulkan_CreateSurface(s->window, s->instance, NULL, &s->surface),
                  "draw to the window", error));
    TRY(choose_device(s, error));
    return create_device(s, error);
}

wt_status screen_open(screen *s, bool validation, wt_log log, wt_error *error) {
    *s = (screen){.log = log};
    char path[PATH_MAX];
    if (validation && wt_bundled_path("layers", path, sizeof path))
        setenv("VK_ADD_LAYER_PATH", path, 0);
    wt_status status = open_once(s, validation, error);
    if (status == WT_OK || !wt_bundled_path("lvp_icd.json", path, sizeof path)) return status;
    // SDL asks the loader what it offers, so the bundled driver must be known to the loader too.
    screen_close(s);
    setenv("VK_ADD_DRIVER_FILES", path, 0);
    return open_once(s, validation, error);
}

void screen_close(screen *s) {
    if (s->device) {
        vkDestroyFence(s->device, s->drawn, NULL);
        vkDestroyCommandPool(s->device, s->pool, NULL);
        vkDestroyDevice(s->device, NULL);
    }
    if (s->surface) SDL_Vulkan_DestroySurface(s->instance, s->surface, NULL);
    if (s->messenger)
        ((PFN_vkDestroyDebugUtilsMessengerEXT)vkGetInstanceProcAddr(
            s->instance, "vkDestroyDebugUtilsMessengerEXT"))(s->instance, s->messenger, NULL);
    if (s->instance) vkDestroyInstance(s->instance, NULL);
    if (s->window) SDL_DestroyWindow(s->window);
    *s = (screen){.log = s->log};
}

wt_status screen_record(screen *s, wt_error *error) {
    VK_TRY(vkWaitForFences(s->device, 1, &s->drawn, VK_TRUE, UINT64_MAX), "finish a frame");
    VK_TRY(vkResetCommandPool(s->device, s->pool, 0), "start a frame");
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    return vulkan_check(vkBeginCommandBuffer(s->commands, &begin), "start a frame", error);
}

wt_status screen_submit(screen *s, VkSemaphore wait, VkSemaphore signal, wt_error *error) {
    VK_TRY(vkEndCommandBuffer(s->commands), "record a frame");
    VK_TRY(vkResetFences(s->device, 1, &s->drawn), "record a frame");
    VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                         .waitSemaphoreCount = wait != VK_NULL_HANDLE,
                         .pWaitSemaphores = &wait,
                         .pWaitDstStageMask =
                             &(VkPipelineStageFlags){VK_PIPELINE_STAGE_ALL_COMMANDS_BIT},
                         .commandBufferCount = 1,
                         .pCommandBuffers = &s->commands,
                         .signalSemaphoreCount = signal != VK_NULL_HANDLE,
                         .pSignalSemaphores = &signal};
    return vulkan_check(vkQueueSubmit(s->queue, 1, &info, s->drawn), "draw a frame", error);
}

static const VkImageSubresourceRange whole_image = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};

void screen_transition(const screen *s, VkImage image, VkImageLayout from, VkImageLayout to) {
    VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                    .dstAccessMask =
                                        VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                    .oldLayout = from,
                                    .newLayout = to,
                                    .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                    .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                    .image = image,
                                    .subresourceRange = whole_image};
    vkCmdPipelineBarrier(s->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
}

wt_status screen_view(const screen *s, VkImage image, VkFormat format, VkImageView *view,
                      wt_error *error) {
    VkImageViewCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                  .image = image,
                                  .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                  .format = format,
                                  .subresourceRange = whole_image};
    return vulkan_check(vkCreateImageView(s->device, &info, NULL, view), "view an image", error);
}

wt_status screen_create_image(const screen *s, VkExtent2D size, VkFormat format,
                              VkImageUsageFlags usage, screen_image *image, wt_error *error) {
    VkImageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                              .imageType = VK_IMAGE_TYPE_2D,
                              .format = format,
                              .extent = {size.width, size.height, 1},
                              .mipLevels = 1,
                              .arrayLayers = 1,
                              .samples = VK_SAMPLE_COUNT_1_BIT,
                              .usage = usage};
    VK_TRY(vkCreateImage(s->device, &info, NULL, &image->handle), "create an image");
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(s->device, image->handle, &needs);
    VkMemoryAllocateInfo memory = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                   .allocationSize = needs.size,
                                   .memoryTypeIndex =
                                       find_memory_type(s->physical, needs.memoryTypeBits,
                                                        VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT)};
    VK_TRY(vkAllocateMemory(s->device, &memory, NULL, &image->memory), "find memory for an image");
    VK_TRY(vkBindImageMemory(s->device, image->handle, image->memory, 0), "create an image");
    return screen_view(s, image->handle, format, &image->view, error);
}

void screen_release_image(const screen *s, screen_image *image) {
    vkDestroyImageView(s->device, image->view, NULL);
    vkDestroyImage(s->device, image->handle, NULL);
    vkFreeMemory(s->device, image->memory, NULL);
    *image = (screen_image){0};
}

uint32_t find_memory_type(VkPhysicalDevice physical, uint32_t types, VkMemoryPropertyFlags flags) {
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(physical, &memory);
    for (uint32_t i = 0; i < memory.memoryTypeCount; i++)
        if (types >> i & 1 && (memory.memoryTypes[i].propertyFlags & flags) == flags) return i;
    return NONE;
}

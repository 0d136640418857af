// Rendering on the application's own Vulkan device, into its own images and buffers.
// wavetrace.h leaves this header out, since it needs Vulkan's.
#ifndef WAVETRACE_VULKAN_H
#define WAVETRACE_VULKAN_H

#include "wavetrace/display.h"

#include <vulkan/vulkan.h>

// What a VkDevice must be created with. An application may enable more: it may set further
// features in these structs, and put its own structs in front of `features`.
typedef struct wt_vulkan_needs {
    uint32_t queue_family; // the first that suits; any with graphics, compute and timestamps does
    uint32_t extension_count;
    const char *const *extensions;
    VkPhysicalDeviceFeatures2 *features;        // heads the chain for VkDeviceCreateInfo's pNext
    VkPhysicalDeviceVulkan11Features *vulkan11; // these three are in that chain
    VkPhysicalDeviceVulkan12Features *vulkan12;
    VkPhysicalDeviceVulkan13Features *vulkan13;
} wt_vulkan_needs;

// The instance must be for Vulkan 1.3 or later. Fails with WT_ERROR_UNSUPPORTED, saying what is
// lacking, if wavetrace cannot use the device as `desc` asks.
WT_API wt_status wt_vulkan_needs_create(VkInstance instance, VkPhysicalDevice physical_device,
                                        const wt_device_desc *desc, wt_vulkan_needs **needs,
                                        wt_error *error);
WT_API void wt_vulkan_needs_destroy(wt_vulkan_needs *needs);

// The bundled CPU driver, for VK_LUNARG_direct_driver_loading. WT_ERROR_NOT_FOUND if there is none.
WT_API wt_status wt_vulkan_cpu_driver(PFN_vkGetInstanceProcAddrLUNARG *driver, wt_error *error);

typedef struct wt_vulkan_handles {
    VkInstance instance;
    VkPhysicalDevice physical_device;
    VkDevice device;
    VkQueue queue;
    uint32_t queue_family;
} wt_vulkan_handles;

// As wt_device_create, on handles that stay the application's and must outlive the device. `desc`
// is the one that the needs were made from; its `select` and `validation` are not used.
WT_API wt_status wt_device_create_on(const wt_vulkan_handles *handles, const wt_device_desc *desc,
                                     wt_device **device, wt_error *error);
// Of any device, also one that wavetrace opened.
WT_API wt_vulkan_handles wt_device_get_vulkan(const wt_device *device);

// Vulkan allows one thread at a time on a queue. Hold this lock around your own submissions,
// presentations and waits for idle while another thread may be in wavetrace, or a call of
// wt_renderer_start_views is unfinished. Call nothing else of wavetrace meanwhile. Thread-safe.
WT_API void wt_device_lock_queue(wt_device *device);
WT_API void wt_device_unlock_queue(wt_device *device);

// Where the picture goes: give an image or a buffer, made for transfers to it.
typedef struct wt_vulkan_target {
    // VK_FORMAT_R32G32B32A32_SFLOAT and R16G16B16A16_SFLOAT get radiance times 2^`exposure`,
    // premultiplied by alpha. R8G8B8A8 and B8G8R8A8, UNORM or SRGB, get the bytes of
    // wt_renderer_display.
    VkFormat format;
    wt_tonemap tonemap;
    float exposure;
    uint32_t width, height; // of the target; the picture must fit, and goes to its top left

    VkImage image;            // its first level and layer are written
    VkImageLayout old_layout; // UNDEFINED discards what it held
    VkImageLayout new_layout; // in which it is left

    VkBuffer buffer; // rows of `width` pixels, from the top
    VkDeviceSize offset;

    // Optional. The values are for timeline semaphores.
    VkSemaphore wait, signal;
    uint64_t wait_value, signal_value;
    bool finish; // return only when it is done, as a user on another queue may need
} wt_vulkan_target;

// Submits the copy, and by default does not wait for it. It runs after all that was submitted to
// the queue earlier, and all that is submitted later sees it with no further barrier. On a group
// of devices, an 8-bit picture of up to 8 samples may be rounded a step away from one device's.
WT_API wt_status wt_renderer_export(wt_renderer *renderer, const wt_vulkan_target *target,
                                    wt_error *error);

#endif

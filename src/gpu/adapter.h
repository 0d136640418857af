// What one physical device offers, and whether wavetrace can use it.
#ifndef WT_GPU_ADAPTER_H
#define WT_GPU_ADAPTER_H

#include "gpu/commands.h"
#include "gpu/result.h"
#include "gpu/sharing.h"
#include "wavetrace/vulkan.h"

// If `info.lacks` is not empty, only `info` is sure to be filled. No pNext here is to be followed.
typedef struct wt_adapter {
    VkInstance instance;
    VkPhysicalDevice handle;
    wt_device_info info;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceAccelerationStructurePropertiesKHR accel;
    VkPhysicalDeviceRayTracingPipelinePropertiesKHR ray_pipeline;
    uint32_t queue_family, timestamp_bits;
    uint32_t resident_threads, max_textures;
    uint64_t largest_buffer_bytes;
    bool has_float16, has_int16, has_storage16, has_statistics, has_generated, has_matrices;
    uint32_t promises;   // the WT_PROMISE_* that the device can give
    bool keeps_promises; // unasked, as the tests have shown
    bool nearest_halves; // as its machine code shows; Vulkan does not promise it
    wt_sharing sharing;
} wt_adapter;

wt_status wt_adapter_describe(VkInstance instance, VkPhysicalDevice handle, wt_adapter *adapter,
                              wt_error *error);

// False, with nothing changed, if that family of queues does not suit.
bool wt_adapter_use_family(wt_adapter *adapter, uint32_t family);
// What wt_adapter_open would ask for.
wt_status wt_adapter_needs(const wt_adapter *adapter, wt_device_traits traits,
                           wt_vulkan_needs **needs, wt_error *error);
// Opens a logical device with its queues, and with the extensions that `traits` asks for.
wt_status wt_adapter_open(const wt_adapter *adapter, wt_device_traits traits, VkDevice *device,
                          wt_error *error);

#endif

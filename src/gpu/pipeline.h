// The inside of a wt_kernel: its Vulkan pipeline, and how that is compiled.
#ifndef WT_GPU_PIPELINE_H
#define WT_GPU_PIPELINE_H

#include "gpu/buffer.h"
#include "gpu/kernel.h"

struct wt_kernel {
    wt_device *device;
    wt_kernel_desc desc;
    VkPipeline pipeline;
    bool traces_rays;
    bool stored;     // compiling it added a file to the disk cache
    wt_buffer table; // the shader binding table, which holds the three regions
    VkStridedDeviceAddressRegionKHR raygen, miss, hit;
};

enum { WT_KERNEL_SHADERS = 5 };

// The shaders in the order of wt_kernel_desc; null where there is none.
static inline const wt_shader *wt_kernel_shader(const wt_kernel_desc *desc, int index) {
    const wt_shader *shaders[WT_KERNEL_SHADERS] = {desc->shader, desc->miss, desc->closest_hit,
                                                   desc->any_hit, desc->intersection};
    return shaders[index];
}

bool wt_kernel_descs_match(const wt_kernel_desc *a, const wt_kernel_desc *b);
// Null if the device does not have it yet.
const wt_kernel *wt_kernel_find(wt_device *device, const wt_kernel_desc *desc);

// Compiles through the disk cache. Safe on any thread.
wt_status wt_kernel_create(wt_device *device, const wt_kernel_desc *desc, wt_kernel **kernel,
                           wt_error *error);
void wt_kernel_destroy(wt_kernel *kernel);

#endif

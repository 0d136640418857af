// What a physical device offers for exchanging data with another.
#ifndef WT_GPU_SHARING_H
#define WT_GPU_SHARING_H

#include "wavetrace/status.h"

#include <vulkan/vulkan.h>

enum { WT_SHARING_EXTENSIONS = 4 };

// All zero for a device that was not opened for a group.
typedef struct wt_sharing {
    bool fd, dma_buf, host, foreign; // extensions
    bool small_bar;                  // other devices reach at most 256 MiB of its memory
    bool has_copy_queue;             // a family that only copies, beside the kernels
    uint32_t copy_family;
    uint64_t host_alignment;
    uint8_t device_id[VK_UUID_SIZE], driver_id[VK_UUID_SIZE];
} wt_sharing;

wt_status wt_sharing_describe(VkPhysicalDevice handle, wt_sharing *sharing, wt_error *error);
// Writes the extensions to enable, and returns how many.
uint32_t wt_sharing_extensions(const wt_sharing *sharing, const char **names);
bool wt_sharing_is_same_gpu(const wt_sharing *a, const wt_sharing *b);
bool wt_has_small_bar(const VkPhysicalDeviceMemoryProperties *memory);

#endif

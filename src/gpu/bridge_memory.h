// Buffers with memory of their own, which a second queue or a second device may use.
#ifndef WT_GPU_BRIDGE_MEMORY_H
#define WT_GPU_BRIDGE_MEMORY_H

#include "gpu/buffer.h"

// Starts zeroed. After a failure too, wt_bridge_memory_release ends it.
typedef struct wt_bridge_memory {
    wt_buffer buffer; // it has no address if it is in host memory
    VkDeviceMemory memory;
    uint64_t memory_bytes;
    uint32_t memory_type;
    bool shared; // with another device
} wt_bridge_memory;

// These two are for one device's kernels and copy queue.
wt_status wt_bridge_memory_create_local(wt_device *device, uint64_t bytes, wt_bridge_memory *made,
                                        wt_error *error);
wt_status wt_bridge_memory_create_mapped(wt_device *device, uint64_t bytes, wt_bridge_memory *made,
                                         wt_error *error);
// One buffer in `owner`'s memory, as each device sees it. `type` is a kind of file descriptor.
wt_status wt_bridge_memory_create_pair(wt_device *owner, wt_device *guest, uint64_t bytes,
                                       VkExternalMemoryHandleTypeFlagBits type,
                                       wt_bridge_memory *exported, wt_bridge_memory *imported,
                                       wt_error *error);
// `pointer` and `bytes` are multiples of the device's `host_alignment`. The memory must outlive it.
wt_status wt_bridge_memory_import_host(wt_device *device, void *pointer, uint64_t bytes,
                                       wt_bridge_memory *made, wt_error *error);
void wt_bridge_memory_release(wt_bridge_memory *memory);

// Moves a range of a shared buffer between two queue families, of which one stands for the other
// device, and orders it against all else in `commands`.
void wt_bridge_memory_hand_over(VkCommandBuffer commands, const wt_bridge_memory *memory,
                                uint32_t from, uint32_t to, uint64_t offset, uint64_t bytes);

#endif

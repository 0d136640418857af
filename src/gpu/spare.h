// Host memory for Vulkan Memory Allocator, which crashes if an allocation fails. So each call that
// may allocate first sets aside all that it could need, and is not made if that fails.
#ifndef WT_GPU_SPARE_H
#define WT_GPU_SPARE_H

#include "gpu/allocator.h"

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

// `allocator` is null for the call that creates it.
bool wt_spare_begin(VmaAllocator allocator);
// Returns `result`.
VkResult wt_spare_end(VkResult result);

#define WT_WITH_SPARE(allocator, call)                                                             \
    (wt_spare_begin(allocator) ? wt_spare_end(call) : VK_ERROR_OUT_OF_HOST_MEMORY)

// What the allocator calls.
void *wt_spare_allocate(size_t size, size_t alignment);
void wt_spare_free(void *block);

#ifdef __cplusplus
}
#endif

#endif

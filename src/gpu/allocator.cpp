// Compiles Vulkan Memory Allocator, a single-header C++ library with a C interface.
#include "gpu/spare.h"

#define VMA_IMPLEMENTATION
#define VMA_SYSTEM_ALIGNED_MALLOC wt_spare_allocate
#define VMA_SYSTEM_ALIGNED_FREE wt_spare_free
#include <vk_mem_alloc.h>

// Vulkan Memory Allocator, configured the same way for its users and its implementation.
#ifndef WT_GPU_ALLOCATOR_H
#define WT_GPU_ALLOCATOR_H

#define VMA_VULKAN_VERSION 1003000
#define VMA_DYNAMIC_VULKAN_FUNCTIONS 0
#define VMA_STATS_STRING_ENABLED 0
#include <vk_mem_alloc.h>

#endif

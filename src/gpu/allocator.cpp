// Compiles Vulkan Memory Allocator, a single-header C++ library with a C interface.
#define VMA_IMPLEMENTATION
#include "gpu/allocator.h"

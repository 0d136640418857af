// What the optional SPIR-V module offers.
#ifndef WT_GPU_SPIRV_MODULE_H
#define WT_GPU_SPIRV_MODULE_H

#include "gpu/kernel.h"

// The shader with its constants fixed and without the code that they leave dead, from malloc; null
// on a failure. Thread-safe.
typedef uint32_t *wt_spirv_pruner(const wt_shader *shader, const uint32_t *constants,
                                  size_t *bytes);

#endif

// Lavapipe inlines and optimises a shader's dead branches before it drops them, in every process.
// So for a CPU driver they are removed beforehand, and the result is kept in the disk cache.
#ifndef WT_GPU_PRUNE_H
#define WT_GPU_PRUNE_H

#include "gpu/kernel.h"

// The SPIR-V for these constants, from malloc; null to leave the shader as it is.
uint32_t *wt_prune(const wt_device *device, const wt_shader *shader, const uint32_t *constants,
                   size_t *bytes);

#endif

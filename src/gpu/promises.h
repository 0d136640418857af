// What the kernels count on, but Vulkan gives only to a shader that asks for it.
#ifndef WT_GPU_PROMISES_H
#define WT_GPU_PROMISES_H

#include "gpu/kernel.h"

enum {
    // A subgroup's lanes meet again after each branch. Queues hand out their entries by that.
    WT_PROMISE_RECONVERGENCE = 1,
    // No number is taken to be finite. `!(x > 0.0)` must catch a NaN, and a ray's end is an
    // infinite half.
    WT_PROMISE_SPECIAL_FLOATS = 2,
    WT_PROMISE_SPECIAL_HALVES = 4,
};

// A copy of the shader's SPIR-V that asks for `promises`, to be freed; null if memory runs out.
uint32_t *wt_promises_declare(const wt_shader *shader, uint32_t promises, size_t *bytes);

#endif

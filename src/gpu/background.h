// Compiling kernels on threads of their own, so that nobody waits for them.
#ifndef WT_GPU_BACKGROUND_H
#define WT_GPU_BACKGROUND_H

#include "gpu/kernel.h"

// Whether wt_kernels_get would return at once. If not, starts to compile what is missing, unless
// too much is being compiled already; so ask again. A kernel that fails is not tried again.
bool wt_kernels_ready(wt_device *device, const wt_kernel_desc *descs, uint32_t count);
// Waits for all that has been started on the device, or on any if it is null.
void wt_kernels_settle(const wt_device *device);

#endif

// Launching kernels that the GPU itself chooses, by VK_EXT_device_generated_commands. Only for a
// device whose traits say `generated`.
#ifndef WT_GPU_GENERATED_H
#define WT_GPU_GENERATED_H

#include "gpu/commands.h"

// An execution set, with the layout of its commands and the driver's scratch memory.
typedef struct wt_generated wt_generated;

// `kernels` are `selectable` compute kernels, at least one, and no two the same.
wt_status wt_generated_create(wt_device *device, const wt_kernel *const *kernels, uint32_t count,
                              wt_generated **generated, wt_error *error);
// No submitted work may still use it.
void wt_generated_destroy(wt_generated *generated);

// Waits for earlier kernels, then runs the wt_gpu_command at `list`, in any order. The uint32_t at
// `count` says how many there are: no more than the set was made with.
void wt_generated_launch(const wt_generated *generated, wt_commands *commands, uint64_t list,
                         uint64_t count);

#endif

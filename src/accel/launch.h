// Running the kernels that build and edit trees, and timing an update of either kind of structure.
#ifndef WT_ACCEL_LAUNCH_H
#define WT_ACCEL_LAUNCH_H

#include "base/error.h"
#include "gpu/commands.h"
#include "interop/tree.h"

typedef struct wt_accel_times {
    double refit_ms, top_level_ms; // on the GPU
} wt_accel_times;

wt_status wt_tree_kernel(wt_device *device, const char *name, const wt_kernel **kernel,
                         wt_error *error);
// Launches a kernel of shaders/tree, if there are any threads, and orders it before all that
// follows.
void wt_tree_launch(wt_commands *commands, const wt_kernel *kernel, const void *push,
                    size_t push_bytes, uint32_t threads);
// Submits commands that have a timestamp before their refits and one before their top level.
wt_status wt_accel_submit_timed(wt_commands *commands, wt_error *error);
// Waits for those. Zero if the device has failed, which its next use reports.
wt_accel_times wt_accel_read_times(wt_commands *commands);

#endif

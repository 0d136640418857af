// Building the tree of the loose instances on the GPU, with no readback.
#ifndef WT_ACCEL_FOREST_TOP_H
#define WT_ACCEL_FOREST_TOP_H

#include "accel/forest.h"

enum { WT_TOP_PLACE, WT_TOP_MERGE, WT_TOP_DIVIDE, WT_TOP_FIT, WT_TOP_KERNELS };

typedef struct wt_top_build {
    wt_gpu_top_build job;
    const wt_kernel *kernels[WT_TOP_KERNELS];
} wt_top_build;

// The most nodes over `count` instances: each has two leaves or more, or else eight children.
static inline uint32_t wt_top_node_capacity(uint32_t count) {
    return count ? (uint32_t)(4 * (uint64_t)count / 7 + 1) : 0;
}

// Uploads the list of instances. The forest's buffers must have room for the tree.
wt_status wt_top_prepare(wt_top_build *build, wt_forest *forest, wt_device *device,
                         const wt_accel_motion *motion, uint64_t instances, wt_error *error);
void wt_top_record(const wt_top_build *build, wt_commands *commands);

#endif

// The memory of the paths in flight. Its size depends on the plan, not on the picture.
#ifndef WT_RENDER_QUEUES_H
#define WT_RENDER_QUEUES_H

#include "render/plan.h"

typedef struct wt_queue_memory {
    wt_buffer arrays;   // slots, pools, hits, shadow rays and bins
    wt_buffer counters; // wt_gpu_queue: each step's, then the parked queue
    wt_buffer blank;    // the counters as a batch finds them
} wt_queue_memory;

uint32_t wt_queues_bytes_per_path(const wt_plan *plan, const wt_world *world);

// Keeps the buffers that already have the right size, and points the root at them.
wt_status wt_queues_update(wt_queue_memory *queues, wt_device *device, const wt_plan *plan,
                           const wt_world *world, wt_gpu_root *root, wt_error *error);
void wt_queues_release(wt_queue_memory *queues);

// A bit for each bin that paths can reach and that has work to do.
uint32_t wt_queues_bins(const wt_world *world);

static inline uint32_t wt_queues_parked(const wt_plan *plan) {
    return (wt_plan_steps(plan) + 1) * WT_QUEUES_PER_STEP;
}

#endif

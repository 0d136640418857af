// The memory of the paths in flight. Its size depends on the plan, not on the picture.
#ifndef WT_RENDER_QUEUES_H
#define WT_RENDER_QUEUES_H

#include "gpu/generated.h"
#include "render/program.h"

typedef struct wt_queue_memory {
    wt_buffer arrays;        // slots, pools, hits, shadow rays and bins
    wt_buffer counters;      // wt_gpu_queue: each step's, the parked queue, then the legs'
    wt_buffer blank;         // the counters as a batch finds them
    wt_buffer tables;        // wt_gpu_tables, if the plan sorts or generates commands
    wt_generated *generated; // null unless it generates commands
    bool only_grow;          // the next update keeps arrays that are larger than it needs
} wt_queue_memory;

uint32_t wt_queues_bytes_per_path(const wt_plan *plan);
// The pools of the tail's legs come on top. Each has room for a path from each of a leg's threads.
uint32_t wt_queues_leg_bytes(const wt_plan *plan);
uint32_t wt_queues_leg_room(const wt_plan *plan, uint32_t pool);

// Keeps the buffers that already have the right size, and points the root at them.
wt_status wt_queues_update(wt_queue_memory *queues, wt_device *device, const wt_plan *plan,
                           wt_gpu_root *root, wt_error *error);
// Makes the execution set of the program's shade kernels, if the plan wants one.
wt_status wt_queues_attach(wt_queue_memory *queues, wt_device *device, const wt_plan *plan,
                           const wt_program *program, wt_error *error);
void wt_queues_release(wt_queue_memory *queues);

static inline uint64_t wt_queues_bytes(const wt_queue_memory *queues) {
    return queues->arrays.bytes + queues->counters.bytes + queues->blank.bytes +
           queues->tables.bytes;
}

static inline uint32_t wt_queues_parked(const wt_plan *plan) {
    return (wt_plan_steps(plan) + 1) * WT_QUEUES_PER_STEP;
}

// What the tail's later legs leave unfinished. One runs beside each step's shadow rays.
static inline uint32_t wt_queues_later_legs(const wt_plan *plan) {
    return wt_queues_parked(plan) + 1;
}

// The same for its first leg. This outlasts the batch, so there is one for each set of slots.
static inline uint32_t wt_queues_first_legs(const wt_plan *plan) {
    return wt_queues_later_legs(plan) + (plan->overlap_tails ? wt_plan_steps(plan) : 0);
}

// The radiance cache's queries take a queue that the step after the last has no use for.
static inline uint32_t wt_queues_nrc(const wt_plan *plan) {
    return wt_plan_steps(plan) * WT_QUEUES_PER_STEP + WT_QUEUE_SHADOWS;
}

#endif

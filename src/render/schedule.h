// Recording one batch, as a wavefront or as a megakernel. The host reads nothing back meanwhile.
#ifndef WT_RENDER_SCHEDULE_H
#define WT_RENDER_SCHEDULE_H

#include "render/program.h"
#include "render/queues.h"

// The stage that each timestamp of a recording closes.
typedef struct wt_timeline {
    uint32_t count;
    uint8_t stages[WT_MAX_TIMESTAMPS];
} wt_timeline;

typedef struct wt_recorder {
    wt_commands *commands;
    const wt_plan *plan;
    const wt_program *program;
    const wt_queue_memory *queues;
    wt_timeline *timeline; // null unless stages are timed
    bool apart;            // a barrier follows each timed stage
    struct wt_nrc *nrc;    // null unless paths end in the radiance cache
    struct wt_tail *tail;  // null unless a batch may be left open
} wt_recorder;

// The most timestamps that one batch takes.
uint32_t wt_schedule_timestamps(const wt_plan *plan);
void wt_schedule_batch(const wt_recorder *recorder, wt_gpu_batch batch);
// Its first part, which takes the paths to their end and leaves their light in the slots.
void wt_schedule_paths(const wt_recorder *recorder, wt_gpu_batch batch);
// Charges the work since the last mark to `stage`, if stages are timed.
void wt_schedule_mark(const wt_recorder *recorder, wt_stage stage);
// Its last part, which adds the slots to the film.
void wt_schedule_film(const wt_recorder *recorder, wt_gpu_batch batch);
// Launches a kernel over a queue of at most `most` entries, whose length only the GPU knows.
void wt_schedule_drain(const wt_recorder *recorder, const wt_program_kernel *kernel, uint32_t queue,
                       uint32_t most);
// Launches a kernel over `threads` threads.
void wt_schedule_launch(const wt_recorder *recorder, wt_role role, uint32_t threads);

#endif

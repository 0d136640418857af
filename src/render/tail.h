// Finishing a batch's longest paths beside the next batch.
//
// The last few paths of a batch take as long as all the others, and leave the GPU nearly idle. So
// the megakernel runs in *legs*: the first ends once the parked paths have all been started, one
// more runs beside each step of the next batch, and the last takes what is left to its end. Only
// then does the batch go to the film. A path is stored whole between legs, so no bit depends on
// where they end.
#ifndef WT_RENDER_TAIL_H
#define WT_RENDER_TAIL_H

#include "render/schedule.h"

// Starts as zeros, and is flushed before its recording ends.
typedef struct wt_tail {
    bool open;          // `batch` has paths left, and is not in the film
    wt_gpu_batch batch; // its `leg` is the latest
    uint32_t legs;
} wt_tail;

// These leave their launch running, and another batch in the push constants.

// A leg of the open batch, if any, for as long as `beside` has rays. That may be WT_NONE.
void wt_tail_continue(const wt_recorder *recorder, uint32_t beside);
// Runs the parked paths of `batch` to their end.
void wt_tail_run(const wt_recorder *recorder, wt_gpu_batch batch);

// Runs the first leg of `batch`, and adds the batch before it to the film.
void wt_tail_open(const wt_recorder *recorder, wt_gpu_batch batch);
// Adds the open batch, if any, to the film.
void wt_tail_flush(const wt_recorder *recorder);

#endif

// The neural radiance cache in a renderer: its queues, and its stages in a batch.
#ifndef WT_RENDER_NRC_H
#define WT_RENDER_NRC_H

#include "render/nrc_network.h"
#include "render/schedule.h"

enum { WT_NRC_TIMESTAMPS = 4 }; // the most that it adds to a batch

// Starts zeroed.
typedef struct wt_nrc {
    wt_nrc_network network;
    wt_buffer queries, training;
    wt_buffer surveys;
    wt_gpu_nrc gpu;
    wt_address slots, targets;
    wt_gpu_batch picture; // the slots that training paths are drawn from
    float clamp;
    uint32_t warm_up_rounds;
    uint32_t rounds;        // of training; with 0 it has forgotten everything
    uint32_t photon_sample; // whose photons the first map holds, for the training paths to gather
    bool due;               // the next batch trains it
} wt_nrc;

wt_status wt_nrc_check(const wt_render_settings *settings, wt_error *error);
// Follows the plan, and points the root at the queues. What has been learnt is kept, unless the
// plan has no cache, which frees it.
wt_status wt_nrc_prepare(wt_nrc *nrc, wt_device *device, const wt_plan *plan,
                         const wt_render_settings *settings, wt_gpu_root *root, wt_error *error);
void wt_nrc_release(wt_nrc *nrc);

static inline bool wt_nrc_is_cold(const wt_nrc *nrc) {
    return nrc->rounds < nrc->warm_up_rounds;
}

// Records one round of training. Returns about as many slots as would take that long.
uint32_t wt_nrc_warm_up(wt_nrc *nrc, const wt_recorder *recorder);
// Before a batch's paths; it may run beside them. Replaces the push constants.
void wt_nrc_begin_batch(wt_nrc *nrc, const wt_recorder *recorder);
// After those paths and a barrier: trains if it is due, and adds the answers to the slots.
void wt_nrc_end_batch(wt_nrc *nrc, const wt_recorder *recorder, const wt_gpu_batch *batch);

#endif

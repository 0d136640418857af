// A job's frames, which its ranks take on demand. One process takes them all, in order.
#ifndef WT_JOB_FRAME_SHARING_H
#define WT_JOB_FRAME_SHARING_H

#include "job/job.h"
#include "job/shift.h"

typedef struct wt_frame_sharing {
    wt_shift shift;
    wt_job_result others; // on rank 0, once the shift has ended
    bool owes_first;      // rank 0 takes the first frame, whose exposure all frames have
} wt_frame_sharing;

// Refuses what cannot be shared.
wt_status wt_sharing_check_options(const wt_options *options, wt_error *error);

// Every rank calls these. It fails on a rank whose scene or options are not rank 0's.
wt_status wt_frames_begin(wt_frame_sharing *sharing, const wt_job *job, wt_error *error);
// False when none is left.
bool wt_frames_take(wt_frame_sharing *sharing, uint32_t *step);
// `status` is this rank's. Adds the other ranks' figures to rank 0's `result`.
wt_status wt_frames_end(wt_frame_sharing *sharing, wt_status status, wt_job_result *result,
                        wt_error *error);

// Adds the counts and times of `total` to `frame`, and makes that the total.
void wt_stats_add(wt_render_stats *total, wt_render_stats frame);

#endif

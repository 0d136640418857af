// One picture on several ranks. In each stretch they take ranges of samples on demand, and then
// add their sums into rank 0's film, which so always holds the first N samples.
#ifndef WT_JOB_SAMPLE_SHARING_H
#define WT_JOB_SAMPLE_SHARING_H

#include "job/job.h"

typedef struct wt_sample_work {
    wt_job *job;
    wt_renderer *renderer;
    wt_shutter shutter;
    uint32_t piece; // samples that this rank asks for at once; start it at 0
    bool cancelled; // by any rank
} wt_sample_work;

// On this rank alone, with motion blur if there is a shutter.
wt_status wt_work_add_samples(const wt_sample_work *work, uint32_t samples, wt_progress progress,
                              wt_error *error);

// Whether the job's ranks share the samples of one picture, and not its frames.
bool wt_job_shares_samples(const wt_job *job);

// Rank 0: one stretch, until the job's samples are done or `progress` returns false. That is a
// pause, unless `cancelled` is set by then.
wt_status wt_sharing_lead(wt_sample_work *work, wt_progress progress, wt_error *error);
// Rank 0: no further stretch follows.
void wt_sharing_dismiss(const wt_sample_work *work);
// The other ranks: every stretch. `progress` may cancel the render.
wt_status wt_sharing_follow(wt_sample_work *work, wt_progress progress, wt_error *error);

#endif

// Taking one frame's samples, with pauses for checkpoints and an end at the time limit.
#ifndef WT_JOB_SAMPLING_H
#define WT_JOB_SAMPLING_H

#include "job/job.h"

// `shutter.pose` is null for no motion blur. If `progress` cancels, the checkpoint is saved first.
wt_status wt_job_sample(wt_job *job, wt_renderer *renderer, wt_shutter shutter,
                        wt_progress progress, wt_error *error);

#endif

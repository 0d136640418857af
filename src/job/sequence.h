// Carrying history from one of a job's frames to the next.
#ifndef WT_JOB_SEQUENCE_H
#define WT_JOB_SEQUENCE_H

#include "job/job.h"

// Refuses the options that cannot go with history or with a render scale.
wt_status wt_sequence_check_options(const wt_options *options, wt_error *error);
// Commits the job's frame number `step`, from 0; that one after its warm-up. Unless the settings
// use history, each frame is just what it would be alone.
wt_status wt_sequence_begin_frame(wt_job *job, wt_renderer *renderer, const wt_camera_desc *camera,
                                  const wt_render_settings *settings, uint32_t step,
                                  wt_progress progress, wt_error *error);

#endif

// Carrying history from one of a job's frames to the next.
#ifndef WT_JOB_SEQUENCE_H
#define WT_JOB_SEQUENCE_H

#include "job/job.h"

// Refuses the options that cannot go with history or with a render scale.
wt_status wt_sequence_check_options(const wt_options *options, wt_command command, wt_error *error);
// Renders the frames of --warm-up: those before the job's first, with frame 0 for any before that.
wt_status wt_sequence_warm_up(wt_job *job, wt_renderer *renderer, wt_progress progress,
                              wt_error *error);
// Commits the frame that is `step` after the job's first. Unless the settings use history, each
// frame is just what it would be alone.
wt_status wt_sequence_begin_frame(wt_job *job, wt_renderer *renderer, const wt_camera_desc *camera,
                                  const wt_render_settings *settings, int64_t step,
                                  wt_error *error);

#endif

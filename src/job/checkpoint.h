// Saving an unfinished picture's sums, and going on from them.
#ifndef WT_JOB_CHECKPOINT_H
#define WT_JOB_CHECKPOINT_H

#include "job/job.h"

// Refuses, by name, the options whose state a checkpoint does not hold.
wt_status wt_checkpoint_check_options(const wt_options *options, wt_error *error);
// A sequence's is, with a file for each frame.
bool wt_checkpoint_is_folder(const wt_options *options);
// The file for a frame's sums, with `ending` after its name.
wt_status wt_checkpoint_path(const wt_job *job, uint32_t frame, const char *ending, wt_path *path,
                             wt_error *error);
// Otherwise a sequence's holds only finished frames, and one picture is refused.
bool wt_checkpoint_holds_sums(const wt_options *options);
// Fills a freshly committed renderer from the job's checkpoint, if that file exists.
wt_status wt_checkpoint_resume(const wt_job *job, wt_renderer *renderer, wt_error *error);
// The film must be level.
wt_status wt_checkpoint_save(const wt_job *job, wt_renderer *renderer, wt_error *error);

#endif

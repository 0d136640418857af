// The finished frames of a sequence. Its checkpoint is a folder with a journal for each of them, so
// that every rank records and skips its own frames without asking another.
#ifndef WT_JOB_FRAME_RECORD_H
#define WT_JOB_FRAME_RECORD_H

#include "job/job.h"

// Makes the folder, if the job has one.
wt_status wt_frame_records_open(const wt_job *job, wt_error *error);
// Whether an earlier run finished the frame, and its files are as they were.
bool wt_frame_is_recorded(const wt_job *job, uint32_t frame);
// Lets the options' `saved` hear of such a frame's files.
wt_status wt_frame_tell_files(const wt_job *job, uint32_t frame, wt_error *error);
// After all the frame's files are written, on any thread. A failure is only a warning.
void wt_frame_record(const wt_job *job, uint32_t frame);

#endif

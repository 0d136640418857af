// Rendering a file of jobs on one device, as `wavetrace batch` does.
#ifndef WAVETRACE_BATCH_H
#define WAVETRACE_BATCH_H

#include "wavetrace/job.h"

typedef struct wt_batch_counts {
    size_t total, skipped, rendered, failed; // jobs
    size_t pictures;                         // of the rendered jobs
    // Summed over the rendered jobs, which overlap.
    double load_ms, build_ms, compile_ms, render_ms, write_ms;
} wt_batch_counts;

// A job whose pictures are written. All of it lasts only for the call.
typedef struct wt_batch_job {
    size_t line;
    wt_job *job;
    const wt_options *options;
    const wt_job_result *result;
    wt_device *device; // the calling thread's handle
} wt_batch_job;

// Each function may be null.
typedef struct wt_batch_observer {
    // Called on the batch's threads, several at once. Its failure is the job's.
    wt_status (*finish)(void *user, const wt_batch_job *job, wt_error *error);
    // Called on the caller's thread, about ten times a second. Returning false cancels the batch.
    bool (*report)(void *user, const wt_batch_counts *counts);
    void *user;
} wt_batch_observer;

// `options` are those of WT_COMMAND_BATCH, and each line's keys override them. A job that fails is
// counted and told to `options->load.log` with its line, and the rest go on. The call itself fails
// only if it is cancelled, or cannot use the file, the journal or the device; `counts` is filled
// then too.
WT_API wt_status wt_batch_run(const char *path, const wt_options *options,
                              wt_batch_observer observer, wt_batch_counts *counts, wt_error *error);

#endif

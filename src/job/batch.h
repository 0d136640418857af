// What the two halves of a batch share: choosing the jobs, and running them.
#ifndef WT_JOB_BATCH_H
#define WT_JOB_BATCH_H

#include "job/batch_list.h"
#include "job/journal.h"
#include "wavetrace/batch.h"

#include <pthread.h>

typedef struct wt_batch {
    const char *path;
    const wt_options *options;
    wt_batch_observer observer;
    wt_journal *journal;  // may be null
    wt_batch_lines lines; // in the end, only those to render
    wt_device_desc device;

    pthread_mutex_t lock; // over `counts` and the lanes' state
    wt_batch_counts counts;
} wt_batch;

// Tells the log, and counts the job.
void wt_batch_fail_job(wt_batch *batch, size_t line, const char *cause);
// False if the observer cancels.
bool wt_batch_report(wt_batch *batch);
// Renders all of `lines`.
wt_status wt_batch_render(wt_batch *batch, wt_error *error);

#endif

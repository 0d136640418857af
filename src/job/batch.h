// What the two halves of a batch share: choosing the jobs, and running them.
#ifndef WT_JOB_BATCH_H
#define WT_JOB_BATCH_H

#include "job/batch_list.h"
#include "job/journal.h"
#include "job/shift.h"
#include "wavetrace/batch.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct wt_batch {
    const char *path;
    const wt_options *options;
    wt_batch_observer observer;
    wt_journal *journal; // only on rank 0, and only if the batch is `recorded`
    bool recorded;
    atomic_bool journal_failed;
    wt_batch_lines lines; // in the end, only those to render
    wt_device_desc device;

    pthread_mutex_t lock;   // over `counts` and the lanes' state
    wt_batch_counts counts; // this rank's
    wt_batch_counts *ranks; // each one's, as last told; null before the shift
    wt_shift shift;         // over `lines`
} wt_batch;

// Tells the log, and counts the job.
void wt_batch_fail_job(wt_batch *batch, size_t line, const char *cause);
// False if the observer cancels.
bool wt_batch_report(wt_batch *batch);
// Gives every rank the lines that rank 0 has chosen.
wt_status wt_batch_begin_shift(wt_batch *batch, wt_error *error);
// `status` is this rank's. Rank 0's counts become those of all.
wt_status wt_batch_end_shift(wt_batch *batch, wt_status status, wt_error *error);
// On rank 0, those of all so far. Another rank tells it of its own.
wt_batch_counts wt_batch_count(wt_batch *batch);
// Adds a finished job to the journal, or warns. Thread-safe.
void wt_batch_record(wt_batch *batch, uint64_t key, const wt_job *job, wt_journal_entry *entry);
// Renders lines until the shift has none left.
wt_status wt_batch_render(wt_batch *batch, wt_error *error);

#endif

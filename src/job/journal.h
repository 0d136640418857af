// A batch's record of finished jobs: for each, the files that it read and wrote.
#ifndef WT_JOB_JOURNAL_H
#define WT_JOB_JOURNAL_H

#include "job/job.h"

#include <time.h>

typedef struct wt_journal wt_journal;

// Creates the file if need be. Fails with WT_ERROR_IO if it cannot be written, and with another
// status if it is no journal or another batch holds it.
wt_status wt_journal_open(const char *path, wt_journal **journal, wt_error *error);
void wt_journal_close(wt_journal *journal);

// Whether an earlier run finished the job, and all its files are as they were. Thread-safe.
bool wt_journal_is_done(const wt_journal *journal, uint64_t key);

// One job's record in the making.
typedef struct wt_journal_entry {
    struct timespec start;
    struct json_t *files; // null once the job cannot be recorded
} wt_journal_entry;

// Call it before the job reads anything.
wt_journal_entry wt_journal_entry_begin(void);
// A wt_file_observer's function; `entry` is a wt_journal_entry.
void wt_journal_note_output(void *entry, const char *path);
// The job's record, from malloc; null if one of its inputs changed while it ran. With a null
// `job` it has only the outputs.
wt_status wt_journal_format(uint64_t key, const wt_job *job, wt_journal_entry *entry, char **line,
                            wt_error *error);
wt_status wt_journal_append(const wt_journal *journal, const char *line, wt_error *error);
void wt_journal_entry_release(wt_journal_entry *entry);

#endif

// A crew: the lanes that run a batch's jobs on one of its devices.
#ifndef WT_JOB_BATCH_CREW_H
#define WT_JOB_BATCH_CREW_H

#include "job/batch.h"

// A job that a crew could not finish, and that another may.
typedef struct wt_orphan {
    wt_batch_line line;
    const struct wt_crew *from;
    char *cause;
} wt_orphan;

// What the crews share. The batch's lock guards what is not atomic.
typedef struct wt_fleet {
    wt_batch *batch;
    uint32_t size;
    atomic_bool cancelled;
    WT_ARRAY(wt_orphan) orphans;
    uint32_t running;
    pthread_cond_t idle;
    struct wt_crew *crews;
} wt_fleet;

typedef struct wt_crew {
    wt_fleet *fleet;
    wt_device_desc desc;
    _Atomic wt_device_type type; // once it is open
    atomic_bool yields;          // its jobs are to stop, and go to a better kind of device
    bool last_resort;            // a job that fails here has failed
    // If there are any, it takes these and not the shift's.
    const wt_batch_line *adopted;
    size_t adopted_count;
    pthread_t thread;
    wt_error fault; // why it has left for good
} wt_crew;

// Returns when no job is left for it, or its device is of no more use.
wt_status wt_crew_run(wt_crew *seat, wt_error *error);
// Thread-safe.
void wt_crew_give_up(wt_crew *crew, const wt_batch_line *line, const char *cause);

#endif

// A shift: numbered pieces of work that a cluster's ranks take on demand, each exactly once.
//
// Rank 0 holds the count, and a thread of its own answers the others while it works too. Calls
// between the beginning and the end are thread-safe. With a null cluster it is only a counter.
#ifndef WT_JOB_SHIFT_H
#define WT_JOB_SHIFT_H

#include "job/cluster.h"

#include <pthread.h>

typedef struct wt_range {
    uint64_t first, count;
} wt_range;

// Hears notes on rank 0, one at a time and on any thread.
typedef struct wt_listener {
    void (*hear)(void *user, const void *note, size_t bytes);
    void *user;
} wt_listener;

// Rank 0's is the true one; the others have it as of their last call.
typedef struct wt_shift_state {
    uint64_t next, end; // the pieces that are left
    bool cancelled;
    bool published;
    float value;
} wt_shift_state;

typedef struct wt_shift {
    const wt_cluster *cluster;
    wt_listener listener;
    pthread_mutex_t lock;
    pthread_t server;
    wt_shift_state state;
} wt_shift;

// Every rank calls it, and then wt_shift_end. Only rank 0's range and listener count.
wt_status wt_shift_begin(wt_shift *shift, const wt_cluster *cluster, wt_range work,
                         wt_listener listener, wt_error *error);
// Waits until every rank has ended it, and gives all of them the same state.
wt_shift_state wt_shift_end(wt_shift *shift);

// Up to `most` pieces, and fewer towards the end so that the ranks finish together. None when all
// are taken, or the shift is closed.
wt_range wt_shift_take(wt_shift *shift, uint64_t most);
// No more pieces are given out.
void wt_shift_close(wt_shift *shift, bool cancelled);
// Sends a note to the listener.
void wt_shift_tell(wt_shift *shift, const void *note, size_t bytes);

// Rank 0 may publish one number. Waiting for it fails if the shift is cancelled first.
void wt_shift_publish(wt_shift *shift, float value);
bool wt_shift_await(wt_shift *shift, float *value);

#endif

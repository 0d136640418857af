// Lets renderers that follow one scene side by side build its trees only once.
#ifndef WT_ACCEL_SHELF_H
#define WT_ACCEL_SHELF_H

#include "accel/bvh.h"

#include <pthread.h>

// It keeps the latest trees until each of its `users` has had them.
typedef struct wt_shelf {
    pthread_mutex_t lock;
    uint32_t users, served;
    uint64_t key;
    wt_bvh bvh;
} wt_shelf;

wt_shelf wt_shelf_make(uint32_t users);
// As wt_bvh_build, which it is if `shelf` is null. Inputs with one `version` and the same lists of
// instances and prototypes must be the same in all else. Thread-safe.
wt_status wt_shelf_build(wt_shelf *shelf, uint64_t version, const wt_accel_input *input,
                         wt_bvh *bvh, wt_error *error);
void wt_shelf_release(wt_shelf *shelf);

#endif

// Numbering distinct triples of integers, such as the indices of a corner, where a repeat is
// harmless.
#ifndef WT_IO_OBJ_WELD_H
#define WT_IO_OBJ_WELD_H

#include "base/memory.h"
#include "wavetrace/status.h"

typedef struct wt_weld_key {
    uint32_t indices[3]; // the first chooses the bucket
    uint32_t older;      // the previous key of its bucket, from 1; 0 if none
} wt_weld_key;

typedef struct wt_weld {
    WT_ARRAY(wt_weld_key) keys; // by number
    uint32_t *buckets;          // the newest key of each, from 1
    size_t mask;
} wt_weld;

// For about `positions` distinct positions. False when memory runs out.
static inline bool wt_weld_start(wt_weld *weld, size_t positions) {
    size_t size = 1;
    while (size < positions) size *= 2;
    *weld = (wt_weld){.buckets = wt_allocate_zeroed(size, sizeof(uint32_t)), .mask = size - 1};
    return weld->buckets;
}

// Buckets go by position, so that neighbouring faces stay in the cache. A search gives up early
// and numbers the triple again: a repeated vertex is harmless, and no file can make this slow.
static inline bool wt_weld_add(wt_weld *weld, uint32_t position, uint32_t second, uint32_t third,
                               uint32_t *number) {
    enum { MAX_STEPS = 16 };
    uint32_t *bucket = &weld->buckets[position & weld->mask];
    for (uint32_t link = *bucket, steps = 0; link && weld->keys.items && steps < MAX_STEPS;
         steps++) {
        const wt_weld_key *key = &weld->keys.items[link - 1];
        *number = link - 1;
        if (key->indices[0] == position && key->indices[1] == second && key->indices[2] == third)
            return true;
        link = key->older;
    }
    *number = (uint32_t)weld->keys.count;
    if (!wt_array_push(&weld->keys, (wt_weld_key){{position, second, third}, *bucket}))
        return false;
    *bucket = *number + 1;
    return true;
}

static inline void wt_weld_release(wt_weld *weld) {
    free(weld->buckets);
    free(weld->keys.items);
    *weld = (wt_weld){0};
}

#endif

// The process-wide thread pool.
#ifndef WT_BASE_PARALLEL_H
#define WT_BASE_PARALLEL_H

#include "wavetrace/status.h"

#include <pthread.h>

// The cores that this process may use.
uint32_t wt_thread_count(void);

// Starts a thread that blocks all signals but faults, so that they reach the application's own
// threads.
bool wt_thread_start(pthread_t *thread, void *(*run)(void *argument), void *argument);

// Calls `body` on consecutive ranges of `grain` items (the last may be shorter) that cover
// [0, count), on all cores, and returns when all are done. Calls may nest.
void wt_parallel_for(size_t count, size_t grain,
                     void (*body)(void *context, size_t begin, size_t end), void *context);

// Runs `task` for each index on all cores. Returns the failure of the lowest index, so that the
// message does not depend on timing; higher indices may be skipped.
wt_status wt_parallel_tasks(size_t count,
                            wt_status (*task)(void *context, size_t index, wt_error *error),
                            void *context, wt_error *error);

#endif

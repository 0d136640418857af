// The report of `view --stats`.
#ifndef WT_VIEWER_TIMINGS_H
#define WT_VIEWER_TIMINGS_H

#include "engine.h"

// Start it zeroed.
typedef struct timings {
    struct json_t *interface_ms, *drawing_ms;
} timings;

// The CPU time of one frame of the window: its logic, and its calls of Vulkan.
void timings_add(timings *t, double interface_ms, double drawing_ms);
// The engine must have finished. Releases the timings.
wt_status timings_save(timings *t, const engine *e, const report *last, const char *path,
                       wt_error *error);

#endif

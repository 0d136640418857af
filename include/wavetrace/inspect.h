// Small questions to a committed renderer, which an editor asks between frames.
#ifndef WAVETRACE_INSPECT_H
#define WAVETRACE_INSPECT_H

#include "wavetrace/render.h"

// As the outputs of the same names: ids are an index plus 1, and all is 0 if nothing is hit.
typedef struct wt_pick {
    uint32_t instance, material;
    float depth;
    double position[3];
} wt_pick;

// Traces one ray from the camera. `x` and `y` run from 0 to 1, from the picture's top left corner.
WT_API wt_status wt_renderer_pick(wt_renderer *renderer, double x, double y, wt_pick *pick,
                                  wt_error *error);

enum { WT_MAX_FILL_STEPS = 32 };

// What the wavefront's queues held in the latest batch. The megakernel schedule has no steps.
typedef struct wt_queue_fill {
    uint32_t capacity; // of each queue
    uint32_t steps;
    uint32_t paths[WT_MAX_FILL_STEPS]; // those that start in the step, and those that go on
    uint32_t shadow_rays[WT_MAX_FILL_STEPS];
    uint32_t parked; // paths left for the megakernel
} wt_queue_fill;

WT_API wt_status wt_renderer_queue_fill(wt_renderer *renderer, wt_queue_fill *fill,
                                        wt_error *error);

#endif

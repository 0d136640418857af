// Adaptive sampling: each time the samples double, the cells that are quiet enough stop.
#ifndef WT_RENDER_ADAPTIVE_H
#define WT_RENDER_ADAPTIVE_H

#include "gpu/buffer.h"
#include "gpu/kernel.h"
#include "render/cells.h"
#include "wavetrace/render.h"

// All zero without a noise threshold.
typedef struct wt_adaptive {
    wt_buffer earlier, errors; // see wt_gpu_noise
    wt_buffer list;            // the cells that go on, as blocks
    const wt_kernel *kernel;   // that measures
    wt_cells cells;
    uint32_t listed;     // blocks; 0 while all cells go on, and batches are macro-tiles
    uint32_t pieces;     // batches in the current pass over the list
    bool long_passes;    // nothing needs the film level meanwhile
    uint32_t next_check; // samples
    uint32_t least;      // samples before any cell stops
    float dark;
} wt_adaptive;

// For a film that has just been cleared.
wt_status wt_adaptive_reset(wt_renderer *renderer, wt_error *error);
void wt_adaptive_release(wt_adaptive *adaptive);

// The samples, up to `goal`, that the film may reach before it is checked.
static inline uint32_t wt_adaptive_goal(const wt_adaptive *adaptive, uint32_t goal) {
    return adaptive->next_check ? WT_MIN(goal, adaptive->next_check) : goal;
}

// Call it when the film has `next_check` samples and nothing is in flight.
wt_status wt_adaptive_check(wt_renderer *renderer, wt_error *error);

// Cuts a pass over the list into full batches of at most `slots`. Returns its samples, up to
// `most`.
uint32_t wt_adaptive_begin_pass(wt_adaptive *adaptive, uint32_t slots, uint32_t most);
// Sets everything but the batch's sample numbers.
wt_gpu_batch wt_adaptive_batch(const wt_adaptive *adaptive, uint32_t piece, uint32_t samples);

double wt_adaptive_mean_samples(const wt_renderer *renderer);
// Fills in each pixel's samples.
void wt_adaptive_count(const wt_renderer *renderer, float *pixels);

#endif

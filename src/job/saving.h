// Denoising and writing a job's frames, each while the next one renders.
#ifndef WT_JOB_SAVING_H
#define WT_JOB_SAVING_H

#include "job/job.h"

#include <pthread.h>

typedef enum wt_save_kind {
    WT_SAVE_PARTIAL,  // what an interruption leaves: neither denoised nor recorded
    WT_SAVE_SNAPSHOT, // the film as it stands: not recorded
    WT_SAVE_LAST_FRAME,
    WT_SAVE_EARLIER_FRAME, // written while the next one renders
} wt_save_kind;

// Start it zeroed.
typedef struct wt_saving {
    wt_device *device;     // the thread's own handle
    wt_renderer *renderer; // on that; it only tone-maps
    pthread_t thread;
    bool running;
    wt_status status;
    wt_error error;

    // The frame.
    const wt_job *recorded; // whose checkpoint hears of it; null unless it is a finished frame
    uint32_t frame;
    wt_outputs *outputs;
    bool denoised;         // the rest is only for that
    wt_image color, alpha; // the second only for a transparent picture
    wt_guides guides;
    wt_tonemap tonemap;
    float exposure;
} wt_saving;

// Saves the frame's files. For an earlier frame it returns before they are written; otherwise
// `progress` may cancel the denoiser. The frame before must have been awaited.
wt_status wt_saving_begin(wt_saving *saving, wt_job *job, const char *path, wt_renderer *renderer,
                          float exposure, wt_save_kind kind, wt_progress progress, wt_error *error);
// Waits for the files of the frame in hand, if there is one.
wt_status wt_saving_await(wt_saving *saving, wt_error *error);
// After the last wait.
void wt_saving_release(wt_saving *saving);

#endif

// Denoising and writing a job's frames, each while the next one renders.
#ifndef WT_JOB_SAVING_H
#define WT_JOB_SAVING_H

#include "job/job.h"

#include <pthread.h>

// Start it zeroed.
typedef struct wt_saving {
    wt_device *device;     // the thread's own handle
    wt_renderer *renderer; // on that; it only tone-maps
    pthread_t thread;
    bool running;
    wt_status status;
    wt_error error;

    // The frame.
    const wt_job *recorded; // whose checkpoint hears of it; null if it is unfinished
    uint32_t frame;
    wt_outputs *outputs;
    bool denoised;         // the rest is only for that
    wt_image color, alpha; // the second only for a transparent picture
    wt_guides guides;
    wt_tonemap tonemap;
    float exposure;
} wt_saving;

// Saves the frame's files, denoised and recorded unless it is `partial`. With `more` frames to
// come, it returns before they are written; otherwise `progress` may cancel the denoiser. The frame
// before must have been awaited.
wt_status wt_saving_begin(wt_saving *saving, wt_job *job, const char *path, wt_renderer *renderer,
                          float exposure, bool partial, bool more, wt_progress progress,
                          wt_error *error);
// Waits for the files of the frame in hand, if there is one.
wt_status wt_saving_await(wt_saving *saving, wt_error *error);
// After the last wait.
void wt_saving_release(wt_saving *saving);

#endif

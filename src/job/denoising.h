// Denoising a job's frames, each while the next one renders.
#ifndef WT_JOB_DENOISING_H
#define WT_JOB_DENOISING_H

#include "job/job.h"

#include <pthread.h>

// Start it zeroed.
typedef struct wt_denoising {
    wt_device *device;     // the thread's own handle
    wt_renderer *renderer; // on that; it only tone-maps
    pthread_t thread;
    bool running;
    wt_status status;
    wt_error error;

    // The frame.
    wt_outputs *outputs;
    wt_image color, alpha; // the second only for a transparent picture
    wt_guides guides;
    wt_tonemap tonemap;
    float exposure;
} wt_denoising;

// As wt_outputs_save, with the picture denoised. With `more` frames to come, it returns before the
// files are written; otherwise `progress` may cancel it. The frame before must have been awaited.
wt_status wt_denoising_save(wt_denoising *denoising, wt_job *job, const char *path,
                            wt_renderer *renderer, float exposure, bool more, wt_progress progress,
                            wt_error *error);
// Waits for the files of the frame in hand, if there is one.
wt_status wt_denoising_await(wt_denoising *denoising, wt_error *error);
// After the last wait.
void wt_denoising_release(wt_denoising *denoising);

#endif

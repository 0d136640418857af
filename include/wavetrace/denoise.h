// Removing a finished picture's noise with Open Image Denoise, an optional module.
#ifndef WAVETRACE_DENOISE_H
#define WAVETRACE_DENOISE_H

#include "wavetrace/render.h"

typedef enum wt_denoiser {
    WT_DENOISER_NONE,
    WT_DENOISER_OIDN,
    WT_DENOISER_TEMPORAL, // as the settings' `temporal_denoiser`
} wt_denoiser;

// What the camera sees through smooth glass and in mirrors, averaged over 32 samples a pixel.
typedef struct wt_guides {
    wt_image albedo;   // 3 channels, from 0 to 1
    wt_image normal;   // 3 channels, in world space; shorter where a pixel's samples differ
    wt_image emission; // 1 channel: the brightest component of the lamps and sky in view
    float exposure;    // the film's, as wt_renderer_meter gives it
} wt_guides;

// Needs the settings' `guides`. A failure leaves nothing to release.
WT_API wt_status wt_renderer_read_guides(wt_renderer *renderer, wt_guides *guides, wt_error *error);
// Accepts a zeroed struct.
WT_API void wt_guides_release(wt_guides *guides);

// Fails, and says why, if wt_denoise is unavailable.
WT_API wt_status wt_denoise_check(wt_error *error);

// Replaces three channels of float radiance; a failure changes nothing. Runs on the host's cores
// and needs no device. Thread-safe: calls take turns. `progress` may be called on another thread.
WT_API wt_status wt_denoise(wt_image *color, const wt_guides *guides, wt_progress progress,
                            wt_error *error);

#endif

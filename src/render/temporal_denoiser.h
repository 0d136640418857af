// The temporal denoiser's memory and passes.
#ifndef WT_RENDER_TEMPORAL_DENOISER_H
#define WT_RENDER_TEMPORAL_DENOISER_H

#include "render/signals.h"

enum {
    WT_DENOISE_COMPARE,
    WT_DENOISE_JUDGE,
    WT_DENOISE_ACCUMULATE,
    WT_DENOISE_SMOOTH,
    WT_DENOISE_KERNELS
};

// Starts zeroed.
typedef struct wt_temporal_denoiser {
    bool on;
    bool remembers; // it was on in the frame that this one remembers
    bool carries;   // the blocks hold evidence from that frame
    const wt_kernel *kernels[WT_DENOISE_KERNELS];
    wt_buffer histories[2];
    wt_buffer result;  // radiance, a wt_vec4 for each traced pixel
    wt_buffer scratch; // as much again, then the motions
    wt_buffer blocks;
    wt_address staleness; // among them, once the frame is recorded; 0 if nothing was edited
} wt_temporal_denoiser;

wt_status wt_temporal_denoiser_compile(wt_temporal_denoiser *denoiser, wt_device *device,
                                       wt_error *error);
// Called in every frame, whether it is `on` or not.
wt_status wt_temporal_denoiser_prepare(wt_temporal_denoiser *denoiser, wt_device *device,
                                       const wt_post_frame *frame, bool on, wt_error *error);
void wt_temporal_denoiser_record(wt_temporal_denoiser *denoiser, const wt_recorder *recorder,
                                 const wt_post_frame *frame, const wt_signals *signals);
// The motion that the scaler should follow: that of reflections, in mirrors and glass.
wt_address wt_temporal_denoiser_motions(const wt_temporal_denoiser *denoiser,
                                        const wt_post_frame *frame);
void wt_temporal_denoiser_release(wt_temporal_denoiser *denoiser);

#endif

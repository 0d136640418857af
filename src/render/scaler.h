// The memory and passes of the two scalers.
#ifndef WT_RENDER_SCALER_H
#define WT_RENDER_SCALER_H

#include "render/signals.h"

enum { WT_SCALE_LIMIT, WT_SCALE_TEMPORAL, WT_SCALE_SHARPEN, WT_SCALE_KERNELS };

// Starts zeroed.
typedef struct wt_scaler_state {
    wt_scaler kind; // auto if none runs
    bool remembers; // it was temporal in the frame that this one remembers
    float sharpness;
    const wt_kernel *spatial, *kernels[WT_SCALE_KERNELS];
    wt_buffer histories[2];
    wt_buffer limits;
    wt_buffer result;
} wt_scaler_state;

// The scaler that the settings come to; auto for none.
wt_scaler wt_scaler_of(const wt_render_settings *settings);
wt_status wt_scaler_compile(wt_scaler_state *scaler, wt_device *device, wt_scaler kind,
                            wt_error *error);
// Called in every frame, whichever scaler it has.
wt_status wt_scaler_prepare(wt_scaler_state *scaler, wt_device *device, const wt_post_frame *frame,
                            const wt_render_settings *settings, wt_error *error);

// What the scaler reads.
typedef struct wt_scaler_input {
    wt_address traced;             // radiance
    wt_address motions, staleness; // the denoiser's, or 0
    const wt_signals *signals;
    const wt_gpu_signals *jitter;
} wt_scaler_input;

void wt_scaler_record(const wt_scaler_state *scaler, const wt_recorder *recorder,
                      const wt_post_frame *frame, const wt_scaler_input *input);
const wt_buffer *wt_scaler_result(const wt_scaler_state *scaler, const wt_post_frame *frame);
void wt_scaler_release(wt_scaler_state *scaler);

#endif

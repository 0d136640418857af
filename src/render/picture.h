// The finished picture: the film, or what the denoiser and the scaler make of it.
#ifndef WT_RENDER_PICTURE_H
#define WT_RENDER_PICTURE_H

#include "render/scaler.h"
#include "render/signals.h"
#include "render/temporal_denoiser.h"

// Starts zeroed.
typedef struct wt_picture {
    wt_uvec2 size;
    bool processed; // otherwise the picture is the film
    bool current;   // it shows all of the film's samples

    wt_post_frame frame;
    bool recorded; // this frame has left its history
    wt_gpu_camera camera;
    uint32_t bounces;
    uint64_t training_paths; // the radiance cache's, in this frame

    wt_signals signals;
    wt_temporal_denoiser denoiser;
    wt_scaler_state scaler;
} wt_picture;

// Whether paths must record their first surfaces.
bool wt_picture_needs_signals(const wt_render_settings *settings);
// Checks the settings that concern the picture, and changes their size to the traced one.
// `previous` is the frame before, or null.
wt_status wt_picture_plan(wt_picture *picture, const wt_render_stats *previous,
                          wt_render_settings *settings, wt_error *error);
// Gets a frame's kernels. May run beside the building of the world's trees.
wt_status wt_picture_compile(wt_renderer *renderer, wt_error *error);
// Gets a frame's memory, once the rest of its root is filled.
wt_status wt_picture_prepare(wt_renderer *renderer, wt_error *error);
// Records all that follows a frame's samples, with the root bound and after a barrier.
void wt_picture_record(wt_renderer *renderer, const wt_recorder *recorder);

// Sixteen bytes a pixel, row by row, of which the first twelve are the radiance.
typedef struct wt_picture_view {
    const wt_buffer *buffer;
    wt_uvec2 size;
} wt_picture_view;

// Where it will be once its commands have run.
const wt_buffer *wt_picture_buffer(const wt_renderer *renderer);
// Whoever shows or saves the picture gets it here. It costs nothing after a completed render.
wt_status wt_picture_finish(wt_renderer *renderer, wt_picture_view *view, wt_error *error);
// The same to show in 8 bits, for which further devices need send less; see wt_team_glance.
wt_status wt_picture_glance(wt_renderer *renderer, wt_picture_view *view, wt_error *error);
void wt_picture_release(wt_picture *picture);

#endif

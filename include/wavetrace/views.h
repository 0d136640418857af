// Rendering one scene from many cameras, in the background.
#ifndef WAVETRACE_VIEWS_H
#define WAVETRACE_VIEWS_H

#include "wavetrace/render.h"

typedef struct wt_views wt_views;

typedef struct wt_views_output {
    wt_aov aov; // any that wt_renderer_read gives
    // The views' pictures in turn, each as wt_renderer_read lays it out. Written until the end.
    float *pixels;
    size_t float_count; // of room there
} wt_views_output;

// Its arrays are copied.
typedef struct wt_views_desc {
    const wt_camera_desc *cameras;
    uint32_t camera_count;
    uint32_t samples; // in each pixel of each view
    const wt_views_output *outputs;
    uint32_t output_count;
    wt_progress progress; // called on another thread
} wt_views_desc;

// Returns at once. Each view is, but for rounding, the picture of its own commit and render. Until
// they have ended, do not edit the scene or use the renderer or its device handle. The renderer
// then needs a commit.
WT_API wt_status wt_renderer_start_views(wt_renderer *renderer, const wt_scene *scene,
                                         const wt_render_settings *settings,
                                         const wt_views_desc *desc, wt_views **views,
                                         wt_error *error);

// The next four are thread-safe.

// From 0 to 1.
WT_API double wt_views_progress(const wt_views *views);
// So many of the first views are complete in the outputs, and may be read.
WT_API uint32_t wt_views_finished(const wt_views *views);
// Does not wait. The views that are finished stay.
WT_API void wt_views_cancel(wt_views *views);
// Waits until they have ended, or for `seconds`, which may be 0 or infinite. Sets `ended`, unless
// it is null. Once they have ended it returns how: also WT_ERROR_CANCELLED.
WT_API wt_status wt_views_wait(wt_views *views, double seconds, bool *ended, wt_error *error);

// Cancels what is left, and waits.
WT_API void wt_views_destroy(wt_views *views);

#endif

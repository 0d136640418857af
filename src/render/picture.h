// The finished picture: the film, or what the scaler makes of it.
#ifndef WT_RENDER_PICTURE_H
#define WT_RENDER_PICTURE_H

#include "gpu/commands.h"
#include "wavetrace/render.h"

#include "interop/types.h"

// Starts zeroed.
typedef struct wt_picture {
    wt_uvec2 size;
    bool processed; // otherwise the picture is the film
    bool current;   // it shows all of the film's samples
    const wt_kernel *scaler;
    wt_buffer finished; // wt_vec4, row by row
} wt_picture;

// Checks the settings that concern the picture, and changes their size to the traced one.
wt_status wt_picture_plan(wt_picture *picture, wt_render_settings *settings, wt_error *error);
// Gets a frame's memory and kernels.
wt_status wt_picture_prepare(wt_renderer *renderer, wt_error *error);
// Records all that follows a frame's samples. A barrier must come before it and after it.
void wt_picture_record(wt_renderer *renderer, wt_commands *commands);

// Sixteen bytes a pixel, row by row, of which the first twelve are the radiance.
typedef struct wt_picture_view {
    const wt_buffer *buffer;
    wt_uvec2 size;
} wt_picture_view;

// Whoever shows or saves the picture gets it here. It costs nothing after a completed render.
wt_status wt_picture_finish(wt_renderer *renderer, wt_picture_view *view, wt_error *error);
void wt_picture_release(wt_picture *picture);

#endif

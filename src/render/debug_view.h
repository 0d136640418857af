// Debug views: false colours that stand in for the displayed picture.
#ifndef WT_RENDER_DEBUG_VIEW_H
#define WT_RENDER_DEBUG_VIEW_H

#include "interop/display.h"
#include "wavetrace/render.h"

// Refuses a view that the other settings leave nothing to show in.
wt_status wt_debug_view_check(const wt_render_settings *settings, wt_traversal traversal,
                              wt_error *error);
// Draws the settings' view, if there is one, and points `display` at it.
wt_status wt_debug_view_draw(wt_renderer *renderer, wt_gpu_display *display, wt_error *error);

#endif

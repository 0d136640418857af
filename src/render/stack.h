// Several views as one tall picture, so that they share their launches.
//
// A small view takes as long as its longest path, and leaves most of a GPU idle meanwhile.
#ifndef WT_RENDER_STACK_H
#define WT_RENDER_STACK_H

#include "gpu/buffer.h"
#include "wavetrace/render.h"

// Starts zeroed.
typedef struct wt_stack {
    const wt_camera_desc *cameras; // borrowed for the next commit
    uint32_t count;                // 0 for an ordinary picture
    wt_buffer buffer;
} wt_stack;

// How many of the first of `count` cameras can be stacked; at least 1.
uint32_t wt_stack_size(const wt_renderer *renderer, const wt_render_settings *settings,
                       const wt_camera_desc *cameras, uint32_t count);
// Puts the cameras into the renderer's root.
wt_status wt_stack_place(wt_renderer *renderer, const wt_scene *scene, wt_error *error);

#endif

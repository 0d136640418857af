// Choosing a frame's kernels so that an edit never waits for the compiler.
//
// While the specialised kernels compile in the background, others stand in: those of the last frame
// if they can do all that is needed, or else the general ones, which suit any scene.
#ifndef WT_RENDER_LIVE_H
#define WT_RENDER_LIVE_H

#include "render/program.h"

// Starts zeroed.
typedef struct wt_live {
    wt_camera_desc camera;  // the last commit's; its name is not to be read
    wt_world_needs running; // what the renderer's program was made for
    uint32_t caustics;      // the plan's, which follow from the scene itself
    bool standing_in;
    bool in_use;          // a scene has been edited, or one frame has followed another
    uint32_t extra_roles; // those that outputs have asked for
    uint32_t prepared;    // those and the mode for which the general kernels were last seen to
} wt_live;

// Sets the renderer's plan, and makes its world assume the needs of kernels that are ready.
void wt_live_plan(wt_renderer *renderer, const wt_camera_desc *camera);
// Gets the plan's kernels, and sees to the general ones. `before` is the plan of the last program.
wt_status wt_live_compile(wt_renderer *renderer, const wt_plan *before, wt_error *error);
// Whether kernels stand in for specialised ones that are now ready.
bool wt_live_can_specialise(wt_renderer *renderer);

#endif

// The rules that turn `auto` settings into a schedule. They read the scene, the settings and the
// device, and never a clock, so a run always takes the same kernels.
#ifndef WT_RENDER_PLAN_H
#define WT_RENDER_PLAN_H

#include "gpu/commands.h"
#include "render/levers.h"

typedef struct wt_plan {
    wt_traversal traversal;
    bool wavefront;
    bool binned;         // a shade kernel for each archetype
    bool fused_primary;  // one kernel generates, intersects and shades a path's first segment
    bool fused_bounce;   // the shade kernel finds its own hits
    bool inline_shadows; // shade kernels trace their own shadow rays
    bool persistent;     // in the kernels that trace a queue, or in the megakernel
    bool tail;           // some paths may outlast the wavefront's steps
    bool overlap_tails;  // and then run beside the next batch; see render/tail.h
    bool count_lanes;
    bool variance;
    bool nrc;
    uint32_t caustics; // WT_CAUSTICS_* of interop/photon.h; 0 with no photons
    wt_restir restir;
    uint32_t layers;    // the WT_MODE_* of the layers kernel; 0 if it does not run
    uint32_t depth;     // segments that a path spends in the wavefront
    uint32_t rounds;    // slots in a batch, in pools; above 1 the pool is refilled
    uint32_t pool_size; // a multiple of WT_BLOCK_SLOTS
    uint32_t group_size, persistent_groups;
    uint32_t scene_features; // WT_SCENE_*, the camera's and the settings' too
    wt_levers levers;
} wt_plan;

wt_status wt_plan_traversal(const wt_device *device, wt_traversal wanted, wt_traversal *traversal,
                            wt_error *error);
wt_plan wt_plan_make(const wt_device *device, const wt_world *world, const wt_camera_desc *camera,
                     const wt_render_settings *settings, wt_traversal traversal, uint32_t caustics);

static inline uint32_t wt_plan_slots(const wt_plan *plan) {
    return plan->pool_size * plan->rounds;
}

static inline uint32_t wt_plan_steps(const wt_plan *plan) {
    return plan->depth * plan->rounds;
}

#endif

// All the scene's lights on the GPU, with the tables that choose among them.
#ifndef WT_RENDER_LIGHTS_H
#define WT_RENDER_LIGHTS_H

#include "render/environment.h"
#include "render/light_list.h"
#include "wavetrace/render.h"

typedef struct wt_light_set {
    wt_gpu_lights gpu;
    uint32_t features; // WT_LIGHTS_*
    wt_buffer records, buckets, children, parents, suns;
    wt_environment_map map;
    wt_light_list totals; // with no arrays
} wt_light_set;

// Brings a set, which starts zeroed, up to date. No submitted work may still use it. `first_light`
// gets one entry a placement: WT_NONE if it emits nothing, else the light of its triangle 0, which
// the lights of its other triangles follow.
wt_status wt_light_set_update(wt_light_set *set, wt_device *device, const wt_scene *scene,
                              const wt_placements *placements, wt_switch light_tree,
                              uint32_t *first_light, wt_error *error);
// Enough if only placements that emit nothing have changed.
wt_status wt_light_set_rebalance(wt_light_set *set, wt_device *device, const wt_scene *scene,
                                 const wt_placements *placements, wt_error *error);
// Zeroes the set, and accepts a zeroed one.
void wt_light_set_release(wt_light_set *set);

#endif

// The GPU's record of each placement. Only the records that change are uploaded.
#ifndef WT_RENDER_INSTANCES_H
#define WT_RENDER_INSTANCES_H

#include "render/layout.h"

// What one block of placements adds up to.
typedef struct wt_instance_block {
    uint64_t triangles;
    uint32_t features;
    wt_item_range stale; // the records that its last visit changed
} wt_instance_block;

// Starts zeroed.
typedef struct wt_instance_set {
    wt_buffer buffer;
    WT_ARRAY(wt_gpu_instance) records;
    wt_patches patches;
    WT_ARRAY(wt_instance_block) blocks;
    uint32_t features;  // WT_SCENE_*
    uint64_t triangles; // after instancing
} wt_instance_set;

// Follows the edited placements, or all of them if the layout has visited all.
wt_status wt_instance_set_describe(wt_instance_set *set, const wt_placements *placements,
                                   const wt_style_set *styles, const wt_layout *layout,
                                   wt_error *error);
void wt_instance_set_light(wt_instance_set *set, uint32_t index, uint32_t first_light);
wt_status wt_instance_set_upload(wt_instance_set *set, wt_device *device, wt_error *error);
void wt_instance_set_release(wt_instance_set *set);

#endif

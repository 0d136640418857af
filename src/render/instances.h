// The GPU's record of each placement. Only the records that change are uploaded.
#ifndef WT_RENDER_INSTANCES_H
#define WT_RENDER_INSTANCES_H

#include "gpu/buffer.h"
#include "render/coverage.h"
#include "render/layout.h"

// Starts zeroed.
typedef struct wt_instance_set {
    wt_buffer buffer;
    WT_ARRAY(wt_gpu_instance) records;
    WT_ARRAY(uint8_t) flags;   // for each placement, the WT_INSTANCE_* that its material gives
    WT_ARRAY(float) coverages; // for each material
    WT_ARRAY(wt_alpha_memo) memo;
    WT_ARRAY(bool) stale; // for each block of records: it has changed since the last upload
    uint32_t features;    // WT_SCENE_*
    uint64_t triangles;   // after instancing
} wt_instance_set;

// These are called in order. Setting the lights may be left out if they are the same.
wt_status wt_instance_set_classify(wt_instance_set *set, const wt_scene *scene,
                                   const wt_placements *placements, wt_error *error);
wt_status wt_instance_set_describe(wt_instance_set *set, const wt_placements *placements,
                                   const wt_layout *layout, wt_error *error);
// Takes the place of those two after wt_layout_move.
void wt_instance_set_move(wt_instance_set *set, const wt_placements *placements,
                          const wt_layout *layout);
void wt_instance_set_light(wt_instance_set *set, const uint32_t *first_lights);
wt_status wt_instance_set_upload(wt_instance_set *set, wt_device *device, wt_error *error);

void wt_instance_set_release(wt_instance_set *set);

#endif

// Which placements are merged into the world's tree, and where each one's triangles go.
#ifndef WT_RENDER_LAYOUT_H
#define WT_RENDER_LAYOUT_H

#include "accel/input.h"
#include "render/placement.h"

// One copy of a mesh in the GPU's arrays: baked for one placement, or shared by several.
typedef struct wt_mesh_copy_plan {
    uint32_t placement; // the first that uses it
    bool merged;
} wt_mesh_copy_plan;

typedef struct wt_layout {
    wt_gpu_instance *instances; // one for each placement; `first_light` is left to the lights
    uint32_t instance_count;
    WT_ARRAY(wt_mesh_copy_plan) copies; // in the order of their triangles
    WT_ARRAY(wt_prototype) prototypes;
    WT_ARRAY(wt_accel_instance) placed;
    uint32_t opaque_count, filtered_count, triangle_count;
    uint32_t uv_count, color_count; // corners in the side streams
    uint32_t features;              // WT_SCENE_*
} wt_layout;

// A mesh that is used once is merged. One that is used several times is merged too while the
// repeats add at most `repeat_budget` triangles in all, since one tree is faster than two levels.
wt_status wt_layout_build(const wt_scene *scene, const wt_placements *placements,
                          uint32_t repeat_budget, wt_layout *layout, wt_error *error);
void wt_layout_release(wt_layout *layout);

#endif

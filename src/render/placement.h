// The scene as the GPU sees it: every visible instance and area light, about an origin near them.
#ifndef WT_RENDER_PLACEMENT_H
#define WT_RENDER_PLACEMENT_H

#include "interop/material.h"
#include "scene/scene.h"

typedef struct wt_placement {
    const wt_mesh *mesh;   // null for an instance that is hidden or has no area
    uint32_t material;     // indexes wt_placements.materials
    wt_transform to_world; // object space to the world, less the origin
    wt_mesh *refined;      // owns `mesh` if that is a finer cut of the scene's; else null
    uint64_t signature;    // of its mesh, transform and visibility
    bool animated;         // the scene says that it will change
    bool moves;            // that, or it has changed in some update
    bool changed;          // in the last update, or it is new
    // Its mesh cannot be shared: it is refined, or so flattened or scaled that rays cannot be
    // carried into its own space.
    bool baked;
} wt_placement;

// Placement i is the scene's instance i and the GPU's instance i; area lights follow, as emissive
// shapes. Materials likewise. Starts zeroed.
typedef struct wt_placements {
    double origin[3];
    double detail;     // the typical size of what is near the origin; 0 until one is chosen
    bool origin_moved; // in the last update
    wt_placement *items;
    uint32_t count, instance_count;
    wt_material_desc *materials;
    wt_gpu_shaping *shapings; // one for each material
    uint32_t material_count;
} wt_placements;

// Follows one scene, and borrows from it. A failure releases the placements.
wt_status wt_placements_update(wt_placements *placements, const wt_scene *scene, bool hold_origin,
                               wt_error *error);
void wt_placements_release(wt_placements *placements);

// The diagonal of a visible placement's bounds, in the world.
double wt_placement_size(const wt_placement *placement);

#endif

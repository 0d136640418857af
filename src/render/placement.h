// The scene as the GPU sees it: every visible instance and area light, about an origin near them.
#ifndef WT_RENDER_PLACEMENT_H
#define WT_RENDER_PLACEMENT_H

#include "scene/scene.h"

typedef struct wt_placement {
    const wt_mesh *mesh;   // null for an instance that is hidden or has no area
    uint32_t material;     // indexes wt_placements.materials
    wt_transform to_world; // object space to the world, less the origin
    wt_mesh *refined;      // owns `mesh` if that is a finer cut of the scene's; else null
} wt_placement;

// Placement i is the scene's instance i and the GPU's instance i; area lights follow, as emissive
// shapes. Materials likewise.
typedef struct wt_placements {
    double origin[3];
    wt_placement *items;
    uint32_t count;
    wt_material_desc *materials;
    uint32_t material_count;
} wt_placements;

// The result borrows from the scene.
wt_status wt_placements_build(const wt_scene *scene, wt_placements *placements, wt_error *error);
void wt_placements_release(wt_placements *placements);

// Whether a mesh cannot be shared: it is refined, or so flattened or scaled that rays cannot be
// carried into its own space.
bool wt_placement_needs_baking(const wt_placement *placement);

#endif

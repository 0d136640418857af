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

// Weighted sums of placements' sizes, and of their centres less a base point.
typedef struct wt_moments {
    double weight, size;
    double first[3], second[3];
} wt_moments;

// What stands in for the placements that do not move, while only the others are followed.
typedef struct wt_still_summary {
    wt_box bounds;
    wt_moments moments;
    double base[3]; // of the moments, in the scene's coordinates
    bool weighed;   // the moments are up to date
} wt_still_summary;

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
    wt_box bounds;             // of all that are visible
    WT_ARRAY(uint32_t) movers; // the visible ones that move
    wt_still_summary still;
    uint64_t stamp; // of the scene's instances, at the last update
} wt_placements;

// Follows one scene, and borrows from it. A failure releases the placements.
wt_status wt_placements_update(wt_placements *placements, const wt_scene *scene, bool hold_origin,
                               wt_error *error);
// The same if only instances have been edited, visiting just those and the movers. Sets `moved` if
// any has changed. Returns false, and must be followed by wt_placements_update, unless the edits
// are sure to change nothing but the transforms of movers that give no light.
bool wt_placements_move(wt_placements *placements, const wt_scene *scene, bool hold_origin,
                        bool *moved);
void wt_placements_release(wt_placements *placements);

// Whether it is visible, and its material emits or is unlit.
bool wt_placement_glows(const wt_placements *placements, const wt_placement *placement);
// The diagonal of a visible placement's bounds, in the world.
double wt_placement_size(const wt_placement *placement);

#endif

// What the trees, the instances and the lights depend on in each material, and how that changes.
//
// A material's style says whether rays cull or filter it. Styles are baked into the trees and the
// instances. An edit leaves those alone: kernels then read the present style from a table instead.
#ifndef WT_RENDER_STYLES_H
#define WT_RENDER_STYLES_H

#include "gpu/patches.h"
#include "interop/geometry.h"
#include "render/coverage.h"
#include "render/placement.h"

typedef struct wt_material_state {
    wt_gpu_style baked;
    uint64_t glow; // a hash of all but `emission` that its lights depend on; 0 if it is dark
    wt_vec3 emission;
    uint32_t generation; // of its id; 0 for a light's
    bool solid;
} wt_material_state;

// Starts zeroed.
typedef struct wt_style_set {
    WT_PATCHED(wt_gpu_style) present;
    WT_ARRAY(wt_material_state) states;
    WT_ARRAY(wt_alpha_memo) memo; // for each image
    WT_ARRAY(wt_link) solids;     // lists the materials that are solid, if there are any
    uint32_t first_solid, solid_count;
    uint64_t solid_stamp;    // changes with that list
    uint32_t restyled;       // materials whose present style is not the baked one
    uint32_t newly_filtered; // those of them that the trees take for opaque
    bool rebaked;            // some baked style has changed since the last resize
} wt_style_set;

// What an edit of a material means for its placements.
typedef struct wt_restyle {
    bool rebaked;  // their flags have changed
    bool relit;    // their lights must be made again
    bool retinted; // only those lights' emission has changed
} wt_restyle;

// New materials must then be put.
wt_status wt_style_set_resize(wt_style_set *set, const wt_scene *scene, uint32_t count,
                              wt_error *error);
// The new style is baked if `bake` is set, or if no earlier placement can still have the old one.
wt_status wt_style_set_put(wt_style_set *set, const wt_scene *scene,
                           const wt_placements *placements, uint32_t index, bool bake,
                           wt_restyle *change, wt_error *error);
void wt_style_set_bake(wt_style_set *set);
// The baked style of a visible placement.
wt_gpu_style wt_style_set_of(const wt_style_set *set, const wt_placement *placement);
void wt_style_set_release(wt_style_set *set);

#endif

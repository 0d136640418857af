// Where each placement's triangles are and which tree holds it, followed from commit to commit.
//
// A placement is merged into the world's tree, fixed in it as an instance of a prototype, or loose.
// An edit makes it loose, and adds its prototype after the earlier triangles if there is none.
// When edits have cost half as much as starting afresh would, the layout starts afresh.
#ifndef WT_RENDER_LAYOUT_H
#define WT_RENDER_LAYOUT_H

#include "accel/input.h"
#include "render/decay.h"
#include "render/styles.h"

// A place in, or the size of, the arrays of triangles and of the side streams' corners.
typedef struct wt_streams {
    uint32_t triangles, uvs, colors;
} wt_streams;

// One copy of a mesh to bake: for one placement, or shared by several.
typedef struct wt_mesh_copy_plan {
    uint32_t placement; // the first that uses it
    bool merged;
    wt_streams place;  // on the GPU
    wt_streams packed; // among this update's copies
} wt_mesh_copy_plan;

typedef struct wt_seat {
    uint32_t flags; // WT_INSTANCE_MERGED or WT_INSTANCE_LOOSE, and those of its material
    wt_streams place;
    uint32_t merged_triangles;
    uint32_t prototype; // WT_NONE if it has none
    uint32_t listed;    // its position in `fixed` or `loose`, plus 1; 0 if it is in neither
} wt_seat;

typedef struct wt_mesh_state {
    uint64_t stamp, baked_stamp; // of the mesh when last seen, and of its prototype's triangles
    uint32_t generation;         // of its id
    bool deforms;
    uint32_t prototype; // WT_NONE if it has none
    wt_streams place;
    wt_decay decay;
} wt_mesh_state;

typedef WT_ARRAY(wt_accel_instance) wt_accel_list;

// Starts zeroed.
typedef struct wt_layout {
    WT_ARRAY(wt_seat) seats;        // one for each placement
    WT_ARRAY(wt_mesh_state) meshes; // the lights' square, then the scene's
    WT_ARRAY(wt_prototype) prototypes;
    wt_accel_list fixed, loose;
    wt_box loose_centers; // may be too large, until `loose_edits` reaches their number
    size_t loose_edits;
    uint64_t mesh_stamp;
    uint32_t opaque_count, filtered_count;
    wt_streams size;
    int64_t allowance; // triangles and instances that edits may still add or abandon

    // What the last update asks for.
    bool fresh; // nothing on the GPU is kept
    bool whole; // every seat may have changed, and not only those of the edited placements
    bool moved; // the trees must change
    wt_streams known;
    uint32_t known_prototypes;
    WT_ARRAY(wt_mesh_copy_plan) copies; // the new ones in order, then those to refit
    wt_streams packed;                  // their size
    WT_ARRAY(uint32_t) refits;
    WT_ARRAY(wt_uvec2) evicted;
} wt_layout;

// A still mesh that is used once is merged. Repeated ones are merged too if that adds at most
// `repeat_budget` triangles in all, since one tree is faster than two levels. Starting afresh bakes
// the styles. After a failure, release the layout.
wt_status wt_layout_update(wt_layout *layout, const wt_scene *scene,
                           const wt_placements *placements, wt_style_set *styles,
                           uint32_t repeat_budget, bool afresh, wt_error *error);
void wt_layout_release(wt_layout *layout);

// What a copy of a mesh takes. Its further UV sets follow each other.
wt_streams wt_streams_of(const wt_mesh_desc *mesh);

#endif

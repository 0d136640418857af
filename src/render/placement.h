// The scene as the GPU sees it: every visible instance and area light, about an origin near them.
#ifndef WT_RENDER_PLACEMENT_H
#define WT_RENDER_PLACEMENT_H

#include "render/area_light.h"

typedef struct wt_placement {
    const wt_mesh *mesh;   // null for an instance that is hidden or has no area
    uint32_t material;     // for wt_placements_material
    uint32_t first_light;  // see render/emitters.h; WT_NONE if it has none
    wt_transform to_world; // object space to the world, less the origin
    wt_box box;            // in the same space; this and `triangles` are of the scene's own mesh
    uint32_t triangles;
    wt_mesh *refined;    // owns `mesh` if that is a finer cut of the scene's; else null
    uint64_t signature;  // of its mesh, transform and visibility
    uint64_t mesh_stamp; // likewise, of the mesh alone
    uint64_t changed_in,
        recast_in; // the last updates that changed those, and its material or the way that it glows
    bool animated; // the scene says that it will change
    bool moves;    // that, or it has changed in some update
    bool listed;   // among the emitters
    // Its mesh cannot be shared: it is refined, or so flattened or scaled that rays cannot be
    // carried into its own space.
    bool baked;
} wt_placement;

// Weighted sums of placements' sizes, and of their centres less a base point.
typedef struct wt_moments {
    double weight, size;
    double first[3], second[3];
} wt_moments;

// Placements are marked, visited and summed up in blocks, so that an edit costs one block.
enum { WT_BLOCK_PLACEMENTS = 256 };

typedef struct wt_placement_block {
    wt_box bounds;
    wt_moments moments; // about the origin
} wt_placement_block;

// A placement that an update has visited.
typedef struct wt_placement_edit {
    uint32_t index;
    bool changed;    // its mesh, transform or visibility, or it is new
    bool only_moved; // it was visible, and has the same mesh and material
    bool relit;      // it has changed or has another material, and it glows or did
} wt_placement_edit;

// A block that an update has visited.
typedef struct wt_block_edit {
    uint32_t index;
    uint32_t first_edit, edit_count;
    wt_box centers; // of its edited placements
    bool awkward;   // one of those needs a full update
} wt_block_edit;

// Placement i is the scene's instance i and the GPU's instance i; area lights follow, as emissive
// shapes, and then hidden ones where there once were more. Materials likewise. Starts zeroed.
typedef struct wt_placements {
    double origin[3];
    double detail; // the typical size of what is near the origin; 0 until one is chosen
    wt_placement *items;
    size_t capacity;
    uint32_t count, instance_count;
    WT_ARRAY(wt_area_light) lights;
    WT_ARRAY(wt_placement_block) blocks;
    wt_box bounds;         // of all that are visible
    const wt_mesh *meshes; // the scene's, as are these two
    const wt_material_desc *materials;
    uint32_t scene_materials, material_count;
    uint64_t stamps[WT_PART_COUNT];

    // The last update.
    uint64_t update; // its number
    uint32_t known;  // placements before it
    bool whole;      // it visited them all
    bool origin_moved;
    WT_ARRAY(uint32_t) edited_lights;  // indices into `lights`
    WT_ARRAY(wt_placement_edit) edits; // in order
    WT_ARRAY(wt_block_edit) edited_blocks;
    WT_ARRAY(struct wt_block_marks) marks; // for each block, the placements to visit
} wt_placements;

// An update of one scene, from which the placements borrow, is a begin, any marks and a finish.
// After a failure, release them.

// Brings the materials up to date, and marks the placements whose own objects have been edited.
wt_status wt_placements_begin(wt_placements *placements, const wt_scene *scene, wt_error *error);
void wt_placements_mark(wt_placements *placements, uint32_t index);
// Visits only what is marked, unless that may move the origin or concerns a baked mesh.
wt_status wt_placements_finish(wt_placements *placements, const wt_scene *scene, bool hold_origin,
                               wt_error *error);
void wt_placements_release(wt_placements *placements);

static inline const wt_material_desc *wt_placements_material(const wt_placements *placements,
                                                             uint32_t index) {
    return index < placements->scene_materials
               ? &placements->materials[index]
               : &placements->lights.items[index - placements->scene_materials].material;
}

// Null unless the material is an area light's.
static inline const wt_gpu_shaping *wt_placements_shaping(const wt_placements *placements,
                                                          uint32_t index) {
    return index < placements->scene_materials
               ? NULL
               : &placements->lights.items[index - placements->scene_materials].shaping;
}

// Whether it is visible, and its material emits or is unlit.
bool wt_placement_glows(const wt_placements *placements, const wt_placement *placement);
// The diagonal of a visible placement's bounds, in the world.
double wt_placement_size(const wt_placement *placement);

#endif

// What the chosen scene shows. All of it is checked and claimed before any of it is decoded.
#ifndef WT_IO_GLTF_PLAN_H
#define WT_IO_GLTF_PLAN_H

#include "io/gltf/material.h"
#include "io/gltf/rig.h"

typedef struct wt_gltf_primitive {
    wt_gltf_geometry *geometry;
    const wt_gltf_material *material;
} wt_gltf_primitive;

typedef struct wt_gltf_mesh {
    bool planned;
    uint32_t target_count;                  // the most that any primitive has
    WT_ARRAY(wt_gltf_primitive) primitives; // those that have triangles
} wt_gltf_mesh;

// A visible node with a mesh.
typedef struct wt_gltf_placement {
    uint32_t node, skin; // the skin may be WT_NONE
    const wt_gltf_mesh *mesh;
    bool own_weights;
    uint32_t copies;                                   // more than 1 only with instancing
    const wt_gltf_accessor *instancing[WT_GLTF_MORPH]; // by path; null if absent
} wt_gltf_placement;

typedef struct wt_gltf_plan {
    const wt_gltf_document *document;
    wt_gltf_rig *rig;
    wt_gltf_materials materials;
    wt_gltf_mesh *meshes;
    WT_ARRAY(wt_gltf_placement) placements;
    size_t variant;         // or SIZE_MAX
    json_t *geometry_index; // from a wt_gltf_source's bytes to a position in the rig's geometries
    uint64_t instance_count;
} wt_gltf_plan;

// Release the plan even if this fails.
wt_status wt_gltf_plan_scene(const wt_gltf_document *document, wt_gltf_rig *rig, wt_gltf_plan *plan,
                             wt_error *error);
void wt_gltf_plan_release(wt_gltf_plan *plan);
// Once the placements have become instances, in their order.
wt_status wt_gltf_outline(const wt_gltf_plan *plan, wt_error *error);

#endif

// Turning a primitive's accessors into a mesh, with what skins and morph targets need beside it.
#ifndef WT_IO_GLTF_GEOMETRY_H
#define WT_IO_GLTF_GEOMETRY_H

#include "io/gltf/document.h"

enum { WT_GLTF_JOINT_SETS = 4 }; // of four joints each

typedef enum wt_gltf_attribute {
    WT_GLTF_POSITION,
    WT_GLTF_NORMAL,
    WT_GLTF_TANGENT,
    WT_GLTF_COLOR,
    WT_GLTF_UV,
    WT_GLTF_MESH_ATTRIBUTES = WT_GLTF_UV + WT_MAX_UV_SETS, // those before are a wt_mesh's
    WT_GLTF_JOINTS = WT_GLTF_MESH_ATTRIBUTES,
    WT_GLTF_WEIGHTS = WT_GLTF_JOINTS + WT_GLTF_JOINT_SETS,
    WT_GLTF_ATTRIBUTES = WT_GLTF_WEIGHTS + WT_GLTF_JOINT_SETS
} wt_gltf_attribute;

typedef struct wt_gltf_attribute_kind {
    const char *name;
    uint32_t least_width, width; // the components that a file may give, and those that are kept
} wt_gltf_attribute_kind;

extern const wt_gltf_attribute_kind wt_gltf_attributes[WT_GLTF_ATTRIBUTES];

// Where a mesh keeps one of the first WT_GLTF_MESH_ATTRIBUTES.
const float **wt_gltf_mesh_array(wt_mesh_desc *desc, wt_gltf_attribute attribute);

typedef enum wt_gltf_mode { WT_GLTF_TRIANGLES = 4, WT_GLTF_STRIP, WT_GLTF_FAN } wt_gltf_mode;

// All that decides a plain primitive's mesh. It has no padding, so its bytes serve as a key.
typedef struct wt_gltf_source {
    const wt_gltf_accessor *attributes[WT_GLTF_ATTRIBUTES], *indices; // null if absent
    wt_gltf_mode mode;
    uint32_t tangent_set; // the UV set to make tangents from; WT_NONE makes none
} wt_gltf_source;

typedef struct wt_gltf_target {
    float *deltas[WT_GLTF_MESH_ATTRIBUTES]; // null if absent
} wt_gltf_target;

typedef struct wt_gltf_geometry {
    // These last only as long as the document.
    wt_gltf_source source;
    const json_t *json_targets, *json_draco;
    uint32_t mesh, primitive;
    uint64_t bytes, posed_bytes; // what building it takes, and what each deformed copy takes

    bool deforms; // has targets or joints; `rest` then stays here, and gets no tangents made
    wt_mesh rest;
    wt_gltf_target *targets;
    uint32_t target_count;
    float *joints[WT_GLTF_JOINT_SETS], *weights[WT_GLTF_JOINT_SETS]; // both or neither
    uint32_t joints_needed;                                          // the highest in use, plus 1
    wt_mesh_id shared; // what the nodes that do not deform it themselves show
} wt_gltf_geometry;

// Reads a primitive that has triangles, for a material that reads `uv_sets`. Decodes nothing.
wt_status wt_gltf_geometry_plan(const wt_gltf_document *document, const json_t *primitive,
                                uint32_t uv_sets, uint32_t tangent_set, wt_gltf_geometry *geometry,
                                wt_error *error);
// Geometries may be built side by side.
wt_status wt_gltf_geometry_build(const wt_gltf_document *document, wt_gltf_geometry *geometry,
                                 wt_error *error);
void wt_gltf_geometry_destroy(wt_gltf_geometry *geometry);

// A primitive's Draco data, decoded.
typedef struct wt_gltf_draco {
    wt_gltf_accessor accessors[WT_GLTF_ATTRIBUTES + 1]; // the last is the indices
} wt_gltf_draco;

// Points `source` at accessors in `decoded`, which starts zeroed. Release it even on failure.
wt_status wt_gltf_draco_decode(const wt_gltf_document *document, const json_t *extension,
                               wt_gltf_source *source, wt_gltf_draco *decoded, wt_error *error);
void wt_gltf_draco_release(wt_gltf_draco *decoded);

#endif

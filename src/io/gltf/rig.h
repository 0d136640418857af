// The node tree with its animation, skins and morph targets: all that outlives the document.
#ifndef WT_IO_GLTF_RIG_H
#define WT_IO_GLTF_RIG_H

#include "io/gltf/geometry.h"

typedef enum wt_gltf_path {
    WT_GLTF_TRANSLATION,
    WT_GLTF_ROTATION,
    WT_GLTF_SCALE,
    WT_GLTF_MORPH,
} wt_gltf_path;

typedef struct wt_gltf_trs {
    double parts[WT_GLTF_MORPH][4]; // by path; the rotation is a quaternion, W last
} wt_gltf_trs;

typedef struct wt_gltf_node {
    uint32_t parent; // or WT_NONE
    wt_gltf_trs trs;
    wt_transform local, world;
    bool in_scene, visible;
    bool moves;              // it or an ancestor is animated
    uint32_t animated_paths; // a bit for each that a channel drives
    uint32_t weight_count;
    double *weights; // null unless the node shows a mesh with morph targets
} wt_gltf_node;

typedef enum wt_gltf_interpolation {
    WT_GLTF_LINEAR,
    WT_GLTF_STEP,
    WT_GLTF_CUBIC
} wt_gltf_interpolation;

typedef struct wt_gltf_channel {
    uint32_t node;
    wt_gltf_path path;
    wt_gltf_interpolation interpolation;
    uint32_t key_count, width;
    float *times, *values; // a cubic key is an in-tangent, a value and an out-tangent
} wt_gltf_channel;

// Skinned vertices are kept relative to `frame`, which follows the first joint's position and
// handedness. So they stay precise far from the origin, and a mirrored skeleton is not inside out.
typedef struct wt_gltf_skin {
    uint32_t joint_count;
    uint32_t *joints; // nodes; null if the skin is not in use
    wt_transform *inverse_binds, *matrices;
    wt_transform frame;
    bool moves;
} wt_gltf_skin;

// A mesh of the scene that is computed from a geometry.
typedef struct wt_gltf_deformer {
    const wt_gltf_geometry *geometry;
    const wt_gltf_node *node;
    const wt_gltf_skin *skin; // or null
    wt_mesh_id id;
    wt_mesh posed; // on its way into the scene
} wt_gltf_deformer;

typedef enum wt_gltf_object { WT_GLTF_INSTANCE, WT_GLTF_LIGHT, WT_GLTF_CAMERA } wt_gltf_object;

// An object of the scene that moves.
typedef struct wt_gltf_follower {
    wt_gltf_object kind;
    uint32_t index;
    const wt_transform *leader; // a node's `world` or a skin's `frame`
    wt_transform offset;
} wt_gltf_follower;

typedef struct wt_gltf_rig {
    wt_scene *scene;
    uint32_t node_count, skin_count;
    wt_gltf_node *nodes;
    uint32_t *order; // every node, parents first
    wt_gltf_skin *skins;
    WT_ARRAY(wt_gltf_geometry *) geometries;
    WT_ARRAY(wt_gltf_channel) channels;
    WT_ARRAY(wt_gltf_deformer) deformers;
    WT_ARRAY(wt_gltf_follower) followers;
} wt_gltf_rig;

// node.c
wt_gltf_trs wt_gltf_trs_identity(void);
wt_transform wt_gltf_trs_matrix(const wt_gltf_trs *trs);
wt_transform wt_gltf_matrix(const double columns[16]);
// Reads the tree, and marks the nodes of the chosen scene.
wt_status wt_gltf_read_nodes(const wt_gltf_document *document, wt_gltf_rig *rig, wt_error *error);
// Recomputes `moves` and `world`: for every node, or only for those that move.
void wt_gltf_update_nodes(wt_gltf_rig *rig, bool all);

// animation.c
// Reads the channels that play. Nodes must have their weights first.
wt_status wt_gltf_read_animations(const wt_gltf_document *document, wt_gltf_rig *rig,
                                  wt_error *error);
// Writes the channel's value at a time to `width` numbers.
void wt_gltf_sample(const wt_gltf_channel *channel, double seconds, double *value);

// deform.c
// Reads a skin on first use, and poses it. Nodes must be up to date.
wt_status wt_gltf_use_skin(const wt_gltf_document *document, wt_gltf_rig *rig, uint32_t index,
                           wt_error *error);
void wt_gltf_update_skin(const wt_gltf_rig *rig, wt_gltf_skin *skin);
// Makes `posed`. Deformers may run side by side.
wt_status wt_gltf_deform(wt_gltf_deformer *deformer, wt_error *error);

// rig.c
// Runs every deformer into the scene, then keeps only those that move.
wt_status wt_gltf_rig_settle(wt_gltf_rig *rig, wt_error *error);
// A wt_animator's two functions.
wt_status wt_gltf_rig_set_time(void *state, double seconds, wt_error *error);
void wt_gltf_rig_destroy(void *state);

// attachment.c
wt_status wt_gltf_add_lights(const wt_gltf_document *document, wt_gltf_rig *rig, wt_error *error);
wt_status wt_gltf_add_cameras(const wt_gltf_document *document, wt_gltf_rig *rig, wt_error *error);

#endif

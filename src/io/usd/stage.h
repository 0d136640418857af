// What is kept of a USD stage, so that it can be posed at any time.
#ifndef WT_IO_USD_STAGE_H
#define WT_IO_USD_STAGE_H

#include "io/obj/name_table.h"
#include "io/usd/material.h"

// The faces of a prim that share a subset and a UDIM tile.
typedef struct wt_usd_part {
    uint32_t subset, tile;
    wt_mesh built; // until the scene takes it
    wt_mesh_id mesh;
    bool present; // has faces at this time
} wt_usd_part;

// A shape, shared by the prims that instance it and whose materials read the same primvars.
typedef struct wt_usd_geometry {
    const wt_usd_prim *prim;
    bool skinned, varies;
    bool crosses_tiles; // a face lies in two UDIM tiles
    double last_code;
    uint32_t subset_count;       // the last is for the faces that no GeomSubset has
    const wt_usd_prim **subsets; // null for that one
    wt_usd_layout *layouts;
    WT_ARRAY(wt_usd_part) parts;
} wt_usd_geometry;

// A colour or opacity that an instancer gives to each of its instances.
typedef struct wt_usd_spread {
    uint32_t instancer; // a node
    float (*values)[3]; // null if there is none
    size_t count;
} wt_usd_spread;

// How one subset of a prim is shaded.
typedef struct wt_usd_binding {
    wt_usd_look look;
    wt_usd_spread spreads[2];
    wt_usd_look last_look; // saves a search for each instance
    wt_material_id last_id;
} wt_usd_binding;

typedef struct wt_usd_placement {
    wt_transform transform;
    uint32_t prototype; // a node, or WT_USD_NONE
    bool shown;
} wt_usd_placement;

typedef struct wt_usd_instancer {
    uint32_t *prototypes; // nodes, or WT_USD_NONE
    size_t prototype_count, count;
    size_t current; // the instance being placed
    wt_usd_placement *placements;
} wt_usd_instancer;

typedef enum wt_usd_light_kind {
    WT_USD_DISTANT,
    WT_USD_DOME,
    WT_USD_SPHERE,
    WT_USD_RECT,
    WT_USD_DISK,
    WT_USD_CYLINDER,
} wt_usd_light_kind;

typedef struct wt_usd_light {
    wt_usd_light_kind kind;
    float radiance[3];
    double size[3]; // scales the unit shape, in stage units
    float angle;    // a distant light's diameter, in radians
    wt_light_shaping shaping;
    bool normalize, z_pole;
    uint32_t material, image;        // of a light that is a mesh; of a dome
    wt_environment_desc environment; // as it was last set
} wt_usd_light;

typedef enum wt_usd_kind {
    WT_USD_GROUP,
    WT_USD_SURFACE,
    WT_USD_INSTANCER,
    WT_USD_LIGHT,
    WT_USD_CAMERA,
} wt_usd_kind;

// The scene objects that a node has made, in the order of placing. A pose reuses them.
typedef struct wt_usd_slots {
    WT_ARRAY(uint32_t) indices;
    size_t used;
} wt_usd_slots;

// A prim where it is shown. Nodes are stored depth first, and an instancer's children are its
// prototypes.
typedef struct wt_usd_node {
    const wt_usd_prim *prim;
    uint32_t parent, end; // `end` is one past its last descendant
    wt_usd_kind kind;
    bool resets, shown;
    bool varies, tint_varies; // something of its own depends on the time
    bool moves;               // it, or a node above or below it, varies
    wt_transform local;
    double copies; // how often it is placed
    uint32_t geometry;
    float radius; // of a Sphere
    union {
        wt_usd_binding *bindings; // for each subset
        wt_usd_instancer *instancer;
        wt_usd_light *light;
        wt_camera_desc *camera;
    };
    wt_usd_slots instances, others; // others are lights or cameras
} wt_usd_node;

typedef struct wt_usd_made_look {
    wt_usd_look look;
    wt_material_id id;
} wt_usd_made_look;

struct wt_usd {
    wt_import *import; // null once the load has ended
    wt_scene *scene;
    wt_usd_reader reader, file_reader; // the second holds image files until they are decoded
    wt_usd_metrics metrics;
    wt_status fault_status; // of composition
    wt_error fault;
    bool posed, has_dome;
    uint64_t cage_corners; // of all subdivision surfaces
    uint32_t levels, listed_variants;
    wt_mesh_id lamp_meshes[2]; // rectangle, cylinder
    wt_name_table names;
    // Each table numbers the items of the array after it.
    wt_name_table geometry_keys, material_keys, image_keys, look_keys;
    WT_ARRAY(wt_usd_geometry) geometries;
    WT_ARRAY(wt_usd_material) materials;
    WT_ARRAY(wt_usd_image) images;
    WT_ARRAY(wt_usd_made_look) looks;
    WT_ARRAY(wt_import_image) image_files; // of the first images; the rest are baked
    WT_ARRAY(wt_usd_node) nodes;
};

#define wt_usd_ignore(usd, ...)                                                                    \
    ((usd)->import ? wt_import_ignore((usd)->import, __VA_ARGS__) : (void)0)

static inline wt_status wt_usd_claim(wt_usd *usd, uint64_t count, uint64_t size, wt_error *error) {
    return usd->import ? wt_import_claim(usd->import, count, size, error) : WT_OK;
}

// tree.c
wt_status wt_usd_walk(wt_usd *usd, wt_error *error);
// Reads all that belongs to the node itself, at the reader's time.
wt_status wt_usd_read_node(wt_usd *usd, wt_usd_node *node, wt_error *error);
void wt_usd_release_node(wt_usd *usd, wt_usd_node *node);

// network.c
// Lists a binding of the prim itself that OpenUSD passes over.
void wt_usd_check_binding(wt_usd *usd, const wt_usd_prim *prim);

// surface.c
wt_status wt_usd_add_surface(wt_usd *usd, wt_usd_node *node, wt_error *error);
wt_status wt_usd_read_surface(wt_usd *usd, wt_usd_node *node, wt_error *error);

// geometry.c
bool wt_usd_is_subdivided(wt_usd_reader *reader, const wt_usd_prim *prim);
// A task of a wt_usd: builds the parts of a geometry, if it is new or varies.
wt_status wt_usd_build_geometry(void *context, size_t index, wt_error *error);
// Gives the scene the parts that have changed.
wt_status wt_usd_commit_geometry(wt_usd *usd, wt_usd_geometry *geometry, wt_error *error);

// light.c
// False if the prim is no light that is supported.
bool wt_usd_light_kind_of(const wt_usd_prim *prim, wt_usd_light_kind *kind);
wt_status wt_usd_add_light(wt_usd *usd, wt_usd_node *node, wt_error *error);
void wt_usd_read_light(wt_usd *usd, const wt_usd_prim *prim, wt_usd_light *light);
wt_status wt_usd_place_light(wt_usd *usd, wt_usd_node *node, const wt_transform *world, bool shown,
                             wt_error *error);

// slots.c. Each adds to the scene, or edits the node's next object if that differs.
wt_status wt_usd_put_instance(wt_usd *usd, wt_usd_node *node, const wt_instance_desc *desc,
                              wt_error *error);
wt_status wt_usd_put_light(wt_usd *usd, wt_usd_node *node, const wt_light_desc *desc,
                           wt_error *error);
wt_status wt_usd_put_camera(wt_usd *usd, wt_usd_node *node, const wt_camera_desc *desc,
                            wt_error *error);
bool wt_usd_same_transform(const wt_transform *a, const wt_transform *b);
// Hides the objects that this pose had no use for.
wt_status wt_usd_end_slots(wt_usd *usd, wt_usd_node *node, wt_error *error);

// pose.c
// Places every node the first time, and then those that move.
wt_status wt_usd_place(wt_usd *usd, wt_error *error);
wt_status wt_usd_set_time(void *state, double seconds, wt_error *error);

#endif

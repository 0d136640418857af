// The scene on the GPU, kept in step with a wt_scene. An update costs what has changed.
#ifndef WT_RENDER_WORLD_H
#define WT_RENDER_WORLD_H

#include "accel/driver.h"
#include "accel/forest.h"
#include "accel/shelf.h"
#include "interop/root.h"
#include "render/instances.h"
#include "render/lights.h"
#include "render/materials.h"
#include "wavetrace/render.h"

enum {
    WT_GEOMETRY_TRIANGLES,
    WT_GEOMETRY_SHADINGS,
    WT_GEOMETRY_UVS,
    WT_GEOMETRY_COLORS,
    WT_GEOMETRY_BUFFERS
};

// What a world was built for, beside its scene.
typedef struct wt_world_options {
    bool driver_accel;
    wt_switch light_tree;
    uint32_t repeat_budget;
    bool exact;       // see WT_EDITS_EXACT
    bool hold_origin; // even if it is no longer good
    wt_shelf *shelf;  // where renderers share their trees; may be null
} wt_world_options;

// All of a world that its kernels are specialised by.
typedef struct wt_world_needs {
    wt_material_needs materials;
    uint32_t lights, scene;
} wt_world_needs;

// Starts zeroed.
typedef struct wt_world {
    wt_material_set materials;
    wt_light_set lights;
    wt_instance_set instances;
    wt_buffer geometry[WT_GEOMETRY_BUFFERS];
    wt_driver_accel accel;
    wt_forest forest;
    uint64_t triangle_count; // after instancing
    uint32_t features;       // WT_SCENE_*
    wt_world_needs needs;    // the least; `features` and the sets' own may be assumed to be more
    double origin[3];

    // The last update.
    bool is_new; // its scene was not the one before
    bool edited; // or it was, but has changed
    bool sparse; // it visited only the edited placements
    uint32_t baked_triangles;
    bool built_trees;
    bool crowded; // some tree has a crowd of slivers
    float box_slack;
    bool timed; // `commands` hold their times

    wt_commands *commands;    // for the trees; an update does not wait for them
    wt_placements placements; // their pointers last until the scene is edited
    wt_emitters emitters;
    wt_style_set styles;
    wt_layout layout;
    WT_ARRAY(uint32_t) edited_materials;
    uint32_t generation; // of the scene
    uint64_t stamps[WT_PART_COUNT];
    wt_world_options options;
} wt_world;

// Runs once the world's features are known, beside the building of its trees.
typedef struct wt_world_hook {
    wt_status (*run)(void *context, wt_error *error);
    void *context;
} wt_world_hook;

// Rebuilds what has changed. A failure leaves the world empty.
wt_status wt_world_update(wt_world *world, wt_device *device, const wt_scene *scene,
                          wt_world_options options, wt_world_hook hook, wt_error *error);
// Makes the world ask for kernels with these needs, which must cover its own, until an update.
void wt_world_assume(wt_world *world, const wt_world_needs *needs);
// What the last update's trees took on the GPU. Waits for them.
wt_accel_times wt_world_times(const wt_world *world);
void wt_world_release(wt_world *world);
void wt_world_fill_root(const wt_world *world, wt_gpu_root *root);

#endif

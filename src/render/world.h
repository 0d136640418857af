// The scene on the GPU, kept in step with a wt_scene.
#ifndef WT_RENDER_WORLD_H
#define WT_RENDER_WORLD_H

#include "accel/driver.h"
#include "accel/forest.h"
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
    bool hold_origin; // even if it is no longer good
} wt_world_options;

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
    double origin[3];
    wt_box glow[WT_GLOW_BOXES];
    uint32_t glow_count;

    // What the last update cost.
    uint32_t baked_triangles;
    wt_accel_times times;
    bool sparse; // it visited only the edited and the loose placements

    wt_placements placements; // their pointers last until the scene's meshes change
    wt_layout layout;
    uint32_t generation; // of the scene
    uint64_t stamps[WT_PART_COUNT];
    wt_world_options options;
    uint64_t emitter_hash; // of the placements that give light
} wt_world;

// Runs once the world's features are known, beside the building of its trees.
typedef struct wt_world_hook {
    wt_status (*run)(void *context, wt_error *error);
    void *context;
} wt_world_hook;

// Rebuilds what has changed. A failure leaves the world empty.
wt_status wt_world_update(wt_world *world, wt_device *device, wt_commands *commands,
                          const wt_scene *scene, wt_world_options options, wt_world_hook hook,
                          wt_error *error);
void wt_world_release(wt_world *world);
void wt_world_fill_root(const wt_world *world, wt_gpu_root *root);

#endif

// The scene on the GPU, kept in step with a wt_scene.
#ifndef WT_RENDER_WORLD_H
#define WT_RENDER_WORLD_H

#include "accel/driver.h"
#include "interop/root.h"
#include "render/lights.h"
#include "render/materials.h"
#include "wavetrace/render.h"

enum {
    WT_GEOMETRY_TRIANGLES,
    WT_GEOMETRY_SHADINGS,
    WT_GEOMETRY_UVS,
    WT_GEOMETRY_COLORS,
    WT_GEOMETRY_NODES,
    WT_GEOMETRY_LEAVES,
    WT_GEOMETRY_BUFFERS
};

// What a world was built for, beside its scene.
typedef struct wt_world_options {
    bool driver_accel;
    wt_switch light_tree;
    uint32_t repeat_budget;
} wt_world_options;

// Starts zeroed.
typedef struct wt_world {
    wt_material_set materials;
    wt_light_set lights;
    wt_buffer geometry[WT_GEOMETRY_BUFFERS], instances;
    wt_driver_accel accel;
    uint32_t opaque_count, triangle_count;
    uint32_t features; // WT_SCENE_*
    double origin[3];
    wt_box glow[WT_GLOW_BOXES];
    uint32_t glow_count;

    uint64_t stamps[WT_PART_COUNT];
    wt_world_options options;
    uint64_t shape_hash; // of what the trees depend on, other than meshes and instances
} wt_world;

// Runs once the world's features are known, beside the building of its trees.
typedef struct wt_world_hook {
    wt_status (*run)(void *context, wt_error *error);
    void *context;
} wt_world_hook;

// Rebuilds what has changed. A failure leaves the world empty.
wt_status wt_world_update(wt_world *world, wt_device *device, const wt_scene *scene,
                          wt_world_options options, wt_world_hook hook, wt_error *error);
void wt_world_release(wt_world *world);
void wt_world_fill_root(const wt_world *world, wt_gpu_root *root);

#endif

// All the scene's lights on the GPU, with the tables that choose among them.
//
// Those tables only have to give each light some chance. So among many lights an edit may patch a
// few records, and leave the tables to be made again once enough paths have paid for it.
#ifndef WT_RENDER_LIGHTS_H
#define WT_RENDER_LIGHTS_H

#include "gpu/patches.h"
#include "render/environment.h"
#include "render/light_tree.h"
#include "wavetrace/render.h"

// Starts zeroed.
typedef struct wt_light_set {
    wt_gpu_lights gpu;
    uint32_t features; // WT_LIGHTS_*
    wt_environment_map map;
    wt_light_list list;
    wt_light_tree tree;
    wt_buffer records, buckets, children, parents;
    wt_patches record_patches, child_patches;
    WT_PATCHED(wt_gpu_sun) suns;

    wt_switch light_tree;
    uint32_t local_features;
    WT_ARRAY(uint32_t) roles;      // for each of the scene's lights: its record, or what else it is
    WT_ARRAY(uint32_t) sun_lights; // the scene's visible directional lights
    WT_ARRAY(wt_gpu_sun) bare_suns; // those that shine, with their irradiance as their share
    uint64_t stamp;                 // of the scene's lights
    bool rough;                     // the tables are those of earlier lights
    bool tint_pending;              // see wt_light_set_tint
    bool tinted;                    // the list's emissions are older than the GPU's
    uint64_t rough_paths;           // traced since they became rough
} wt_light_set;

typedef struct wt_light_update {
    const wt_scene *scene;
    const wt_placements *placements;
    const wt_emitters *emitters;
    const wt_gpu_material *materials;
    wt_switch light_tree;
    bool retinted; // some emitter's material has another emission
    bool may_be_rough;
} wt_light_update;

// Whether there are so many that an edit should leave the tables rough.
bool wt_light_set_is_large(const wt_light_set *set);
// No submitted work may still use the set. After a failure, release it.
wt_status wt_light_set_update(wt_light_set *set, wt_device *device, const wt_light_update *update,
                              wt_error *error);
// Ends an update, once the materials and instances have been uploaded: if the emitters' records
// have old emissions, the GPU copies the new ones to them.
wt_status wt_light_set_tint(wt_light_set *set, wt_device *device, uint64_t materials,
                            uint64_t instances, wt_error *error);
// Counts paths that are about to be traced. True if wt_light_set_refine should come first.
bool wt_light_set_should_refine(wt_light_set *set, uint64_t paths);
// Makes the tables that a fresh set would have. Uses nothing of the scene, and keeps `features`.
wt_status wt_light_set_refine(wt_light_set *set, wt_device *device, const wt_placements *placements,
                              const wt_gpu_material *materials, wt_error *error);
// Zeroes the set, and accepts a zeroed one.
void wt_light_set_release(wt_light_set *set);

#endif

// A scene's materials and textures on the device, changed one at a time.
#ifndef WT_RENDER_MATERIALS_H
#define WT_RENDER_MATERIALS_H

#include "render/material_record.h"
#include "render/material_textures.h"

// What kernels are specialised by.
#define WT_MATERIAL_NEEDS                                                                          \
    uint32_t features, texture_slots;                                                              \
    uint32_t archetype_features[WT_ARCHETYPE_COUNT], archetype_slots[WT_ARCHETYPE_COUNT];          \
    uint32_t emitter_features, emitter_slots; /* what a light sample needs of its material */      \
    uint32_t archetypes_used;                 /* a bit for each */

typedef struct wt_material_needs {
    WT_MATERIAL_NEEDS
} wt_material_needs;

// How many materials have each bit of a mask.
typedef struct wt_bit_counts {
    uint32_t mask, counts[32];
} wt_bit_counts;

// Starts zeroed.
typedef struct wt_material_set {
    wt_gpu_materials gpu;
    wt_bindings *bindings;
    union {
        wt_material_needs needs;
        struct {
            WT_MATERIAL_NEEDS
        };
    };

    WT_PATCHED(wt_gpu_material) records;
    WT_PATCHED(wt_gpu_material_extra) extras;
    WT_PATCHED(uint32_t) archetypes;
    wt_texture_set textures;
    wt_buffer albedos;
    // For each archetype, and then for the emitters.
    wt_bit_counts feature_counts[WT_ARCHETYPE_COUNT + 1], slot_counts[WT_ARCHETYPE_COUNT + 1];
    wt_bit_counts archetype_counts;
} wt_material_set;

// An update is one resize, any follows and puts, and one upload. No submitted work may still use
// the set. After a failure, release it.

// New materials are blank until they are put.
wt_status wt_material_set_resize(wt_material_set *set, wt_device *device, uint32_t count,
                                 wt_error *error);
// Builds the material's records whole. `shaping` is an area light's, or null.
wt_status wt_material_set_put(wt_material_set *set, const wt_scene *scene, uint32_t index,
                              const wt_material_desc *desc, const wt_gpu_shaping *shaping,
                              wt_error *error);
wt_status wt_material_set_upload(wt_material_set *set, wt_device *device, const wt_scene *scene,
                                 wt_error *error);
void wt_material_set_release(wt_material_set *set);

#endif

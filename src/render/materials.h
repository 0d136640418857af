// A scene's materials and textures on the device.
#ifndef WT_RENDER_MATERIALS_H
#define WT_RENDER_MATERIALS_H

#include "render/material_record.h"
#include "render/material_textures.h"

typedef struct wt_material_set {
    wt_gpu_materials gpu;
    wt_bindings *bindings;
    uint32_t features, texture_slots; // what kernels are specialised by
    uint32_t archetype_features[WT_ARCHETYPE_COUNT], archetype_slots[WT_ARCHETYPE_COUNT];
    uint32_t emitter_features, emitter_slots; // what a light sample needs of its material
    uint32_t archetypes_used;                 // a bit for each

    wt_buffer records, albedos;
    wt_texture_plan plan; // what `bindings` holds
    uint64_t image_stamp;
} wt_material_set;

// `set` starts zeroed, and no submitted work may still use it. Textures stay on the device if the
// images and their uses are as before. After a failure, update it again before using it.
// `shapings` has one for each material, or is null.
wt_status wt_material_set_update(wt_material_set *set, wt_device *device, const wt_scene *scene,
                                 const wt_material_desc *materials, const wt_gpu_shaping *shapings,
                                 uint32_t count, wt_error *error);
void wt_material_set_release(wt_material_set *set);

#endif

// The images that materials have on the device, and the samplers through which they read them.
// An image stays there until it is removed or changed, so that using it again costs nothing.
#ifndef WT_RENDER_MATERIAL_TEXTURES_H
#define WT_RENDER_MATERIAL_TEXTURES_H

#include "gpu/patches.h"
#include "gpu/texture.h"
#include "interop/material.h"
#include "scene/scene.h"

// Starts zeroed.
typedef struct wt_texture_set {
    WT_PATCHED(wt_gpu_texture) uses;
    WT_ARRAY(uint32_t) spare_uses[WT_TEXTURE_SLOT_COUNT + 1]; // runs of them, by length
    WT_ARRAY(struct wt_held_image) images;                    // one for each of the scene's
    WT_ARRAY(uint32_t) stale_images;
    WT_ARRAY(uint32_t) spare_views;
    uint32_t view_count;
} wt_texture_set;

// Notes that an image was added, changed or removed. Its materials must then be put again.
wt_status wt_texture_set_follow(wt_texture_set *set, wt_bindings *bindings, const wt_scene *scene,
                                uint32_t image, wt_error *error);
// Writes a use for each bit of `slots`, in slot order, from `*first` on. That run had a use for
// each bit of `old_slots`, and moves if its length changes.
wt_status wt_texture_set_put(wt_texture_set *set, const wt_scene *scene,
                             const wt_material_desc *desc, uint32_t old_slots, uint32_t slots,
                             uint32_t *first, wt_error *error);
wt_status wt_texture_set_upload(wt_texture_set *set, wt_device *device, wt_bindings *bindings,
                                const wt_scene *scene, wt_error *error);
void wt_texture_set_release(wt_texture_set *set);

#endif

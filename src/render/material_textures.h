// Works out which images the materials need on the device, and through which samplers.
#ifndef WT_RENDER_MATERIAL_TEXTURES_H
#define WT_RENDER_MATERIAL_TEXTURES_H

#include "gpu/texture.h"
#include "interop/material.h"
#include "scene/scene.h"

// Start it zeroed.
typedef struct wt_texture_plan {
    WT_ARRAY(wt_texture_source) sources; // borrow the scene's images
    WT_ARRAY(wt_texture_view) views;
    WT_ARRAY(wt_gpu_texture) uses;
    struct wt_planned_image *images; // one for each of the scene's
} wt_texture_plan;

// Appends a use for each bit of `slots`, in slot order.
wt_status wt_texture_plan_add(wt_texture_plan *plan, const wt_scene *scene,
                              const wt_material_desc *desc, uint32_t slots, wt_error *error);
// Whether both need the same sources and views.
bool wt_texture_plans_match(const wt_texture_plan *a, const wt_texture_plan *b);
void wt_texture_plan_release(wt_texture_plan *plan);

#endif

// An area light as the shape and the emissive material that stand for it.
#ifndef WT_RENDER_AREA_LIGHT_H
#define WT_RENDER_AREA_LIGHT_H

#include "interop/material.h"
#include "scene/scene.h"

typedef struct wt_area_light {
    uint32_t light;      // the scene's
    const wt_mesh *mesh; // null if it is hidden
    wt_transform to_world;
    wt_material_desc material; // borrows the light's name
    wt_gpu_shaping shaping;
} wt_area_light;

wt_area_light wt_area_light_make(const wt_scene *scene, uint32_t index);

#endif

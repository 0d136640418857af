// The scene's local lights as records: emissive placements, then point and spot lights.
#ifndef WT_RENDER_LIGHT_LIST_H
#define WT_RENDER_LIGHT_LIST_H

#include "interop/light.h"
#include "render/placement.h"

typedef struct wt_light_list {
    wt_gpu_light *records;
    // Each light's flux over pi, which for a one-sided flat light is its peak intensity. 0 for a
    // light that is never drawn, and for the second record of a parallelogram, which follows the
    // first.
    float *powers;
    uint32_t count;
    uint32_t features; // WT_LIGHTS_LOCAL and WT_LIGHTS_TEXTURED, of the lights that are drawn
    uint32_t drawn_count;
    double total_power;
    bool has_lamp; // some light is more than a glowing detail
} wt_light_list;

// Fills `first_light` as wt_light_set_update does. Release the list after a failure too.
wt_status wt_light_list_build(const wt_scene *scene, const wt_placements *placements,
                              wt_light_list *list, uint32_t *first_light, wt_error *error);
void wt_light_list_release(wt_light_list *list);

#endif

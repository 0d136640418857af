// The scene's local lights as records: emissive placements, then point and spot lights.
#ifndef WT_RENDER_LIGHT_LIST_H
#define WT_RENDER_LIGHT_LIST_H

#include "interop/light.h"
#include "render/emitters.h"

typedef struct wt_light_list {
    wt_gpu_light *records;
    // Each light's flux over pi, which for a one-sided flat light is its peak intensity. 0 for a
    // light that is never drawn, and for the second record of a parallelogram, which follows the
    // first.
    float *powers;
    double *areas;                 // of the emitters' lights, from which those powers follow
    float *means;                  // likewise, of the emissive texture; negative with none
    uint32_t count, emitter_count; // records: all, and those of emitters
    uint32_t features; // WT_LIGHTS_LOCAL and WT_LIGHTS_TEXTURED, of the lights that are drawn
    uint32_t drawn_count;
    double total_power;
    bool has_lamp; // some light is more than a glowing detail
} wt_light_list;

// Release the list after a failure too.
wt_status wt_light_list_build(const wt_scene *scene, const wt_placements *placements,
                              const wt_emitters *emitters, wt_light_list *list, wt_error *error);
// Takes the emitters' emission from `materials`, and leaves the list as a new one would be.
void wt_light_list_reweigh(wt_light_list *list, const wt_placements *placements,
                           const wt_gpu_material *materials);
// These two make some records again, with no place in the tables, and leave the totals.
void wt_light_list_put_emitter(wt_light_list *list, const wt_scene *scene,
                               const wt_placements *placements, uint32_t index);
void wt_light_list_put_punctual(wt_light_list *list, uint32_t index, const wt_scene *scene,
                                uint32_t light, const double origin[3]);
void wt_light_list_release(wt_light_list *list);

// A visible point or spot light.
bool wt_light_is_punctual(const wt_light_desc *desc);
// The flags that emissive material `index` gives its lights.
uint32_t wt_emitter_flags(const wt_placements *placements, uint32_t index);

#endif

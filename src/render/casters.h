// The specular surfaces that photons start from, as tables on the GPU.
#ifndef WT_RENDER_CASTERS_H
#define WT_RENDER_CASTERS_H

#include "render/world.h"

// Starts zeroed.
typedef struct wt_caster_set {
    wt_buffer casting, casters, caster_starts, triangle_starts, beacons;
    uint32_t count, beacon_count;
    bool buried; // some light that photons carry may be inside a solid

    WT_ARRAY(uint32_t) materials; // what `casting` holds
    uint32_t casting_count;
    WT_ARRAY(uint32_t) listed; // the placements that cast, in order
    bool all_lights;
    uint64_t update;                // the world's, that it has followed
    uint64_t mesh_hash, light_hash; // of what each part was made from
} wt_caster_set;

// `all_lights` is WT_CAUSTICS_ALL, under which more materials cast. No submitted work may still use
// the set.
wt_status wt_caster_set_update(wt_caster_set *set, wt_device *device, const wt_scene *scene,
                               const wt_world *world, bool all_lights, wt_error *error);
void wt_caster_set_release(wt_caster_set *set);

#endif

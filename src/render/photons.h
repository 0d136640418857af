// Caustics in a renderer: whether it traces photons, their memory, and their stages in a batch.
#ifndef WT_RENDER_PHOTONS_H
#define WT_RENDER_PHOTONS_H

#include "render/casters.h"
#include "render/schedule.h"

// Starts zeroed.
typedef struct wt_photon_maps {
    wt_caster_set casters;
    wt_buffer survey; // wt_gpu_photon_survey, then the guides and the grids
    wt_buffer arrays; // cells, then photons
    uint32_t room;    // photons a map; 0 if none are traced
    uint32_t trials;  // photons in each round of the survey
    uint32_t levels;  // of guides, each of which takes a round
    uint32_t most;    // maps at once, and so samples in a batch

    bool surveyed;
    uint32_t epoch, age;            // the last epoch, and the frames since the survey
    uint32_t first_sample, samples; // whose maps it holds
} wt_photon_maps;

// Sets the plan's `caustics`, and points the root at the maps. `epoch` is the sample index from
// which cells shrink.
wt_status wt_photon_maps_prepare(wt_photon_maps *maps, wt_device *device, const wt_scene *scene,
                                 const wt_world *world, const wt_render_settings *settings,
                                 uint32_t epoch, wt_plan *plan, wt_gpu_root *root, wt_error *error);
void wt_photon_maps_release(wt_photon_maps *maps);

// Traces the photons of the batch's samples, unless the maps hold them already. Returns how many
// that may be. Replaces the push constants.
uint64_t wt_photon_maps_fill(wt_photon_maps *maps, const wt_recorder *recorder,
                             const wt_gpu_batch *batch);

#endif

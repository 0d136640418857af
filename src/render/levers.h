// The optional ways to order and launch the wavefront's work. None changes the picture.
#ifndef WT_RENDER_LEVERS_H
#define WT_RENDER_LEVERS_H

#include "render/world.h"

// All zero for a wavefront that uses none of them, and for the megakernel.
typedef struct wt_levers {
    uint32_t bins;     // a bit for each bin that paths can reach and that has work to do
    uint32_t bin_map;  // see WT_BIN_OF
    uint32_t hit_key;  // WT_MODE_KEY_* if hits are sorted within their bins, else 0
    bool octants;      // the intersect kernel takes its rays from the octant queues
    bool sort_origins; // a sort fills those queues, not the kernels that emit the rays
    bool generated;    // the bins' kernels are launched by device-generated commands
} wt_levers;

struct wt_plan;

// `plan` holds the wavefront's other choices.
wt_levers wt_levers_make(const struct wt_plan *plan, const wt_device *device, const wt_world *world,
                         const wt_render_settings *settings);

// Narrows the scene's material features and texture slots to those that shading `bin` needs.
void wt_levers_narrow(const wt_levers *levers, const wt_world *world, uint32_t bin,
                      uint32_t *features, uint32_t *slots);

// Lays the sorts' grid of cells over the scene.
void wt_levers_place_grid(const wt_levers *levers, const wt_world *world,
                          wt_gpu_wavefront *wavefront);

static inline bool wt_levers_sort(const wt_levers *levers) {
    return levers->hit_key || levers->sort_origins;
}

#endif

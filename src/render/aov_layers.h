// The film's further planes, which the layers kernel fills from each batch of samples.
#ifndef WT_RENDER_AOV_LAYERS_H
#define WT_RENDER_AOV_LAYERS_H

#include "interop/root.h"
#include "wavetrace/render.h"

// The kernel's WT_MODE_*; 0 if the settings have no use for it.
uint32_t wt_layers_mode(const wt_render_settings *settings);
// How many of the planes below `plane` exist.
uint32_t wt_layers_planes_before(uint32_t mode, uint32_t plane);
void wt_layers_fill_root(const wt_renderer *renderer, wt_gpu_root *root);

#endif

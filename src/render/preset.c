// The settings that were measured best for 60 frames a second; docs/realtime.md gives the figures.
#include "wavetrace/render.h"

void wt_render_use_realtime_preset(wt_render_settings *settings) {
    settings->temporal_denoiser = true;
    settings->ray_budget = 3.65f;
    settings->bounces = 16;
    settings->normal_maps = WT_NORMAL_MAPS_PRIMARY;
}

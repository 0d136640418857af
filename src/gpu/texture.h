// Sampled images, and the descriptor set through which kernels reach them.
#ifndef WT_GPU_TEXTURE_H
#define WT_GPU_TEXTURE_H

#include "gpu/buffer.h"
#include "wavetrace/image.h"
#include "wavetrace/material.h"

// The root uniform buffer and an array of textures. Each renderer has its own.
typedef struct wt_bindings wt_bindings;

typedef struct wt_texture_source {
    const wt_image *image; // four channels
    bool srgb;             // decode RGB before filtering; float images are always linear
    bool mipmaps;
} wt_texture_source;

// Element i of the GLSL array is view i.
typedef struct wt_texture_view {
    uint32_t source;
    wt_wrap wrap_u, wrap_v;
    wt_filter filter;
} wt_texture_view;

// Both counts may be 0. Refuses what the device's limits do not allow.
wt_status wt_bindings_create(wt_device *device, const wt_texture_source *sources,
                             uint32_t source_count, const wt_texture_view *views,
                             uint32_t view_count, wt_bindings **bindings, wt_error *error);
void wt_bindings_destroy(wt_bindings *bindings);

#endif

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
// These change them, while no submitted work uses them.
wt_status wt_bindings_reserve(wt_bindings *bindings, uint32_t view_count, wt_error *error);
// Uploads an image, in place if its shape is the same. Its views must then be set again.
wt_status wt_bindings_set_image(wt_bindings *bindings, uint32_t index,
                                const wt_texture_source *source, wt_error *error);
void wt_bindings_drop_image(wt_bindings *bindings, uint32_t index);
wt_status wt_bindings_set_view(wt_bindings *bindings, uint32_t index, wt_texture_view view,
                               wt_error *error);
void wt_bindings_destroy(wt_bindings *bindings);

#endif

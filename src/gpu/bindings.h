// The inside of a wt_bindings.
#ifndef WT_GPU_BINDINGS_H
#define WT_GPU_BINDINGS_H

#include "base/memory.h"
#include "gpu/sampled_image.h"

typedef struct wt_bound_view {
    wt_texture_view view;
    uint64_t serial; // of the image that it was written for; 0 if it never was
} wt_bound_view;

struct wt_bindings {
    wt_device *device;
    wt_buffer root;
    WT_ARRAY(wt_sampled_image) images;
    // As many as the set has room for.
    WT_ARRAY(wt_bound_view) views;
    uint64_t last_serial;
    VkSampler samplers[3 * 3 * 2]; // by wrap_u, wrap_v and filter; made on first use
    VkDescriptorPool pool;
    VkDescriptorSet set;
};

#endif

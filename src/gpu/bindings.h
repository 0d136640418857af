// The inside of a wt_bindings.
#ifndef WT_GPU_BINDINGS_H
#define WT_GPU_BINDINGS_H

#include "gpu/sampled_image.h"

struct wt_bindings {
    wt_device *device;
    wt_buffer root;
    wt_sampled_image *images;
    uint32_t image_count;
    VkSampler samplers[3 * 3 * 2]; // by wrap_u, wrap_v and filter; made on first use
    VkDescriptorPool pool;
    VkDescriptorSet set;
};

#endif

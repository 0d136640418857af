// One image on the device, with its mipmaps, ready to be sampled.
#ifndef WT_GPU_SAMPLED_IMAGE_H
#define WT_GPU_SAMPLED_IMAGE_H

#include "gpu/allocator.h"
#include "gpu/texture.h"

typedef struct wt_sampled_image {
    VkImage handle;
    VmaAllocation allocation;
    VkImageView view;
    VkFormat format;
    uint32_t width, height, levels;
    uint64_t serial; // for its owner to tell one upload from another
} wt_sampled_image;

// `image` is zeroed or holds an earlier one, whose memory is kept if it fits exactly. It is to be
// released even after a failure.
wt_status wt_sampled_image_upload(wt_device *device, const wt_texture_source *source,
                                  wt_sampled_image *image, wt_error *error);
void wt_sampled_image_release(wt_device *device, wt_sampled_image *image);

#endif

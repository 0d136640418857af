// Inspecting the channels of four-channel images, and packing several into one.
#ifndef WT_IO_IMAGE_CHANNELS_H
#define WT_IO_IMAGE_CHANNELS_H

#include "wavetrace/image.h"

// Allows for the faint colours that JPEG leaves in a grey picture.
bool wt_image_is_grey(const wt_image *rgba);
bool wt_image_is_opaque(const wt_image *rgba);

typedef struct wt_channel {
    const wt_image *image; // null stands for 1 everywhere
    uint32_t index;
} wt_channel;

// What wt_image_merge makes, without pixels: the largest width and height, and the first image's
// type.
wt_image wt_image_merged_shape(const wt_channel channels[4]);
// Smaller images are stretched, by their nearest pixels.
wt_status wt_image_merge(const wt_channel channels[4], wt_image *rgba, wt_error *error);

#endif

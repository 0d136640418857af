// The push constants of the kernels that take a traced picture to its finished size.
#ifndef WT_INTEROP_SCALE_H
#define WT_INTEROP_SCALE_H

#include "interop/types.h"

#define WT_PICTURE_GROUP_WIDTH 16
#define WT_PICTURE_GROUP_HEIGHT 8

WT_STRUCT(wt_gpu_scale) {
    wt_read_vec4s traced; // row-major radiance
    wt_vec4s result;
    wt_uvec2 traced_size, size;
};

#endif

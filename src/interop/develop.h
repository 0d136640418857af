// Undoing a tone map.
#ifndef WT_INTEROP_DEVELOP_H
#define WT_INTEROP_DEVELOP_H

#include "interop/types.h"

#define WT_DEVELOP_GROUP_SIZE 128u

// The kernel is given a display's linear light and its rounding. It leaves the exposed radiance and
// how far the rounding may have moved that.
WT_STRUCT(wt_gpu_developed) {
    wt_vec3 value;
    wt_vec3 doubt;
};
WT_BUFFER(wt_developed_pixels, wt_gpu_developed, 4);

WT_STRUCT(wt_gpu_develop) {
    wt_developed_pixels pixels;
    wt_u32 count;
    wt_u32 tonemap; // WT_GPU_TONEMAP_*
};

#endif

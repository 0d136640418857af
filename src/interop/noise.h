// The push constants of the kernel that measures the film's noise.
#ifndef WT_INTEROP_NOISE_H
#define WT_INTEROP_NOISE_H

#include "interop/path.h"

#define WT_NOISE_GROUP_SIZE 128

WT_STRUCT(wt_gpu_noise) {
    wt_read_vec4s film;
    wt_f32s
        earlier; // row-major: each pixel's brightness at half as many samples; brought up to date
    // Row-major, two for each cell: the mean squared relative error on each colour of a chessboard.
    wt_f32s result;
    wt_uvec2 size; // pixels
    wt_uvec2 cells;
    wt_f32 dark; // errors in darker pixels count as if the pixels were about this bright
    wt_u32 pad0;
};

#endif

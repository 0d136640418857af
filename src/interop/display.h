// The push constants of the kernels that read the finished film.
#ifndef WT_INTEROP_DISPLAY_H
#define WT_INTEROP_DISPLAY_H

#include "interop/types.h"

#define WT_DISPLAY_GROUP_SIDE 8
#define WT_METER_CELLS 64 // along each side of the picture, if it has as many pixels

// The values of wt_tonemap.
#define WT_GPU_TONEMAP_NEUTRAL 0u
#define WT_GPU_TONEMAP_ACES 1u
#define WT_GPU_TONEMAP_AGX 2u

WT_STRUCT(wt_gpu_display) {
    wt_read_vec4s film;  // row-major; RGB is the mean radiance
    wt_read_vec4s cover; // WT_PLANE_COVER if the picture is transparent, else 0
    wt_u32s result;      // row-major: RGBA8 for each pixel
    wt_uvec2 size;       // pixels
    wt_f32 scale;        // 2^exposure
    wt_u32 tonemap;
};

WT_STRUCT(wt_gpu_meter) {
    wt_read_vec4s film;
    wt_f32s result; // row-major: the mean luminance of each cell
    wt_uvec2 size;  // pixels
    wt_uvec2 cells;
};

#endif

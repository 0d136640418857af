// The push constants of the kernels that read the finished film.
#ifndef WT_INTEROP_DISPLAY_H
#define WT_INTEROP_DISPLAY_H

#include "interop/tonemap.h"
#include "interop/types.h"

#define WT_DISPLAY_GROUP_SIDE 8
#define WT_METER_CELLS 64 // along each side of the picture, if it has as many pixels

// How a pixel is written.
#define WT_ENCODE_RGBA8 0u // tone-mapped sRGB
#define WT_ENCODE_BGRA8 1u
#define WT_ENCODE_HALVES 2u // radiance and alpha
#define WT_ENCODE_FLOATS 3u

WT_STRUCT(wt_gpu_display) {
    wt_read_vec4s film;  // row-major; RGB is the mean radiance
    wt_read_vec4s cover; // WT_PLANE_COVER if the picture is transparent, else 0
    wt_u32s result;      // row-major
    wt_read_u32s view;   // a debug view, in RGBA8, which takes the picture's place; or 0
    wt_uvec2 view_size;
    wt_uvec2 size; // pixels
    wt_f32 scale;  // 2^exposure
    wt_u32 tonemap;
    wt_u32 encoding; // WT_ENCODE_*
    wt_u32 pad0;
};

WT_STRUCT(wt_gpu_meter) {
    wt_read_vec4s film;
    wt_f32s result; // row-major: the mean luminance of each cell
    wt_uvec2 size;  // pixels
    wt_uvec2 cells;
};

#endif

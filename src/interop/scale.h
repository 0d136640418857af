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

WT_STRUCT(wt_gpu_upsampling) {
    wt_read_vec4s traced;
    wt_read_u32s motions;       // the denoiser's; 0 leaves them to the root's places
    wt_uvec2s staleness;        // likewise; see wt_gpu_accumulation
    wt_address previous_places; // 0 if there is no history
    // For each traced pixel. xyz: pairs of the least and the greatest colour around it. w: two
    // halves, the motion of the nearest surface there; infinite if that was hidden.
    wt_uvec4s limits;
    wt_read_vec4s previous; // w is the weight of the samples behind a pixel
    wt_vec4s next;
    wt_uvec2 size, previous_size;
    wt_vec2 point;      // where in a traced pixel its samples lie, on average
    wt_f32 samples;     // in this frame
    wt_f32 most_frames; // of history
    wt_u32 settled;     // nothing has changed, so all history holds
    wt_u32 pad0;
};

WT_STRUCT(wt_gpu_sharpening) {
    wt_read_vec4s source;
    wt_vec4s result;
    wt_uvec2 size;
    wt_f32 amount;
    wt_u32 pad0;
};

#endif

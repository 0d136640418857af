// What a frame knows of the one before it.
#ifndef WT_INTEROP_HISTORY_H
#define WT_INTEROP_HISTORY_H

#include "interop/types.h"

// How one instance has moved. It holds only in the frame that it names.
WT_STRUCT(wt_gpu_motion) {
    wt_vec4 to_previous[3]; // rows: from where a point of it is to where that was
    wt_u32 frame;
    wt_u32 first_shift; // of its mesh's corners, if that has deformed; else WT_NONE
    wt_u32 pad0[2];
};
WT_READ_BUFFER(wt_motions, wt_gpu_motion, 16);

WT_READ_BUFFER(wt_shifts, wt_vec3, 4);

// What has been edited since the previous frame.
#define WT_EDITED_GEOMETRY 1u // meshes or instances
#define WT_EDITED_LIGHT 2u    // lights, the environment, materials or images

// Every position is about this frame's origin.
WT_STRUCT(wt_gpu_history) {
    wt_motions motions; // one for each instance; 0 if none has moved
    wt_shifts shifts;   // in object space, from where a triangle's corner is to where it was
    // Rows that take a position to the previous picture: x and y in pixels, both times the depth
    // unless the camera was orthographic, and the depth along the camera's axis.
    wt_vec4 to_picture[3];
    wt_vec3 eye;          // where the previous camera was
    wt_vec3 forward;      // and its axis
    wt_vec3 origin_shift; // add it to a position that the previous frame has stored
    wt_uvec2 size;        // the previous frame's traced pixels
    wt_u32 orthographic;
    wt_u32 frame;  // counts from 0, which has no previous frame
    wt_u32 edited; // WT_EDITED_*
};

#endif

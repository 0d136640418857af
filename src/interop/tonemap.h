// The values of wt_tonemap, for shaders. It includes nothing, so the viewer's may use it too.
#ifndef WT_INTEROP_TONEMAP_H
#define WT_INTEROP_TONEMAP_H

#define WT_GPU_TONEMAP_NEUTRAL 0u
#define WT_GPU_TONEMAP_ACES 1u
#define WT_GPU_TONEMAP_AGX 2u

#endif

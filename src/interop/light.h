// Lights as the GPU stores them.
#ifndef WT_INTEROP_LIGHT_H
#define WT_INTEROP_LIGHT_H

#include "interop/types.h"

WT_STRUCT(wt_gpu_lights) {
    wt_u32 count;
    wt_u32 pad0;
};

#endif

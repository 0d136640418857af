// The push constants of the kernel that recolours the lights of emitters.
#ifndef WT_INTEROP_LIGHT_TINT_H
#define WT_INTEROP_LIGHT_TINT_H

#include "interop/geometry.h"
#include "interop/light.h"
#include "interop/material.h"

WT_BUFFER(wt_tinted_lights, wt_gpu_light, 16);

WT_STRUCT(wt_gpu_light_tint) {
    wt_tinted_lights lights;
    wt_instances instances;
    wt_material_records materials;
    wt_u32 count; // the emitters' lights come first
    wt_u32 pad0;
};

#endif

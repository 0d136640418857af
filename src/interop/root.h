// The root struct, from which a rendering kernel reaches everything, and the constants' ids.
#ifndef WT_INTEROP_ROOT_H
#define WT_INTEROP_ROOT_H

#include "interop/light.h"
#include "interop/material.h"

#define WT_CONSTANT_MATERIAL_FEATURES 0 // WT_FEATURE_* of interop/material.h
#define WT_CONSTANT_TEXTURE_SLOTS 1     // a bit for each texture slot that some material fills
#define WT_CONSTANT_LIGHT_FEATURES 2    // WT_LIGHTS_* of interop/light.h
#define WT_CONSTANT_SCENE_FEATURES 3    // WT_SCENE_*

#define WT_SCENE_DRIVER_TRAVERSAL 1u

WT_STRUCT(wt_gpu_root) {
    wt_gpu_materials materials;
    wt_gpu_lights lights;
};

#endif

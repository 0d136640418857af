// Materials as the GPU stores them.
#ifndef WT_INTEROP_MATERIAL_H
#define WT_INTEROP_MATERIAL_H

#include "interop/types.h"

#define WT_ARCHETYPE_DIFFUSE 0u
#define WT_ARCHETYPE_DIELECTRIC 1u
#define WT_ARCHETYPE_CONDUCTOR 2u
#define WT_ARCHETYPE_COMPLEX 3u
#define WT_ARCHETYPE_EMISSIVE 4u
#define WT_ARCHETYPE_PASSTHROUGH 5u
#define WT_ARCHETYPE_COUNT 6u

WT_STRUCT(wt_gpu_materials) {
    wt_read_u32s archetypes; // one for each material
};

#endif

// The bin in which a hit is shaded.
#ifndef WT_STAGE_BINS_GLSL
#define WT_STAGE_BINS_GLSL

#include "scene/contact.glsl"

// WT_BIN_DROPPED if shading would do nothing.
uint wt_bin_of_hit(wt_gpu_hit hit) {
    uint kind = WT_BIN_MISS;
    if (hit.instance != WT_NONE)
        kind = wt_root.materials.archetypes.at[wt_instance_at(hit.instance).material];
    return WT_BIN_OF(wt_root.wavefront.bin_map, kind);
}

#endif

// A shared struct whose C side drifts as the DRIFT_* macro says. GLSL sees none of the macros.
#include "interop/types.h"

WT_STRUCT(wt_gpu_record) {
    wt_f32s results;
    wt_vec3 position;
#ifdef DRIFT_ORDER
    wt_u32 flags;
    wt_f32 weight;
#else
    wt_f32 weight;
    wt_u32 flags;
#endif
#ifdef DRIFT_STRIDE
    wt_f32 uvs[4];
#else
    wt_vec2 uvs[2];
#endif
#ifdef DRIFT_WIDTH
    uint16_t count;
#else
    wt_u32 count;
#endif
#ifdef DRIFT_TAIL
    wt_u32 extra;
#endif
};

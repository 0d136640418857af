// The debug views of the reservoirs.
#ifndef WT_RESTIR_VIEWS_GLSL
#define WT_RESTIR_VIEWS_GLSL

#include "interop/debug_view.h"
#include "post/false_color.glsl"
#include "restir/records.glsl"

vec3 wt_view_reservoirs(uint view, uvec2 pixel) {
    uint index = wt_pixel_index(pixel);
    if (wt_restir.current.size != wt_root.size || !wt_surface_exists(index)) return vec3(0.0);
    wt_direct direct = wt_direct_load(wt_restir.current.direct, index);
    wt_indirect indirect;
    indirect.shape = WT_SHAPE_NONE;
    if (uvec2(wt_restir.current.indirect) != uvec2(0u))
        indirect = wt_indirect_load(wt_restir.current.indirect, index);
    switch (view) {
    case WT_VIEW_DIRECT_M: return wt_heat_between(float(direct.count), 1.0, 256.0);
    case WT_VIEW_DIRECT_WEIGHT: return wt_heat_between(direct.weight, 1.0 / 16.0, 4096.0);
    case WT_VIEW_LIGHT: return direct.source == WT_NONE ? vec3(0.0) : wt_index_color(direct.source);
    case WT_VIEW_INDIRECT_M: return wt_heat_between(float(indirect.count), 1.0, 256.0);
    case WT_VIEW_INDIRECT_WEIGHT:
        return wt_heat_between(wt_mean3(indirect.flux), 1.0 / 256.0, 256.0);
    }
    return vec3(direct.source != WT_NONE, indirect.shape != WT_SHAPE_NONE, 1.0);
}

#endif

// Roughly what a surface scatters, for those who need only its detail.
#ifndef WT_BSDF_REFLECTANCE_GLSL
#define WT_BSDF_REFLECTANCE_GLSL

#include "bsdf/bsdf.glsl"

vec3 wt_bsdf_reflectance(wt_bsdf b) {
    if (!b.scatters) return vec3(0.0);
    wt_layers l = b.layers;
    return min(l.diffuse + l.diffuse_through + l.through + l.shares.sheen * l.sheen +
                   wt_bsdf_specular_color(b, 1.0),
               1.0);
}

#endif

// What the kernels of the cache's network share: their push constants, and half-precision rows.
#ifndef WT_NRC_LAUNCH_GLSL
#define WT_NRC_LAUNCH_GLSL

#include "interop/nrc.h"
#include "math/basics.glsl"
#include "math/chunk.glsl"

layout(push_constant, scalar) uniform wt_nrc_block {
    wt_gpu_nrc_launch wt_nrc;
};

// By the bits, since a compiler may assume that no float is NaN.
bvec4 wt_are_finite(vec4 v) {
    return lessThan(floatBitsToUint(v) & 0x7fffffffu, uvec4(0x7f800000u));
}

bool wt_is_finite(vec3 v) {
    return all(wt_are_finite(vec4(v, 0.0)));
}

vec4 wt_unpack_halves(uvec2 bits) {
    return vec4(unpackHalf2x16(bits.x), unpackHalf2x16(bits.y));
}

uvec2 wt_pack_halves(vec4 v) {
    return uvec2(packHalf2x16(v.xy), packHalf2x16(v.zw));
}

float wt_nrc_brightness(vec3 color) {
    return (color.r + color.g + color.b) * (1.0 / 3.0);
}

const wt_gpu_nrc_survey WT_NO_SURVEY = wt_gpu_nrc_survey(0.0, 0.0, 0.0, 0.0, 0.0);

wt_gpu_nrc_survey wt_survey_sum(wt_gpu_nrc_survey a, wt_gpu_nrc_survey b) {
    return wt_gpu_nrc_survey(a.found + b.found, a.expected + b.expected, a.answered + b.answered,
                             a.octaves + b.octaves, a.vertices + b.vertices);
}

wt_gpu_nrc_query wt_nrc_query_at(uint index) {
    uvec4 a = wt_chunk_read(wt_nrc.queries, 2u * index);
    uvec4 b = wt_chunk_read(wt_nrc.queries, 2u * index + 1u);
    return wt_gpu_nrc_query(wt_chunk_vector(a), a.w, b.x, b.y, b.zw);
}

#endif

// Packs blocks of the film's sums for another device, or takes in those that it has sent.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "interop/parcel.h"
#include "stage/cells.glsl"
#include "stage/film.glsl"

layout(local_size_x = WT_BLOCK_SLOTS) in;
layout(constant_id = 0) const uint MODE = WT_PARCEL_PACK;
layout(push_constant, scalar) uniform wt_push_block {
    wt_gpu_parcel push;
};

// Where a pixel's first record is in the film and in the parcel, and the parcel's step to the next.
struct place {
    uint film, parcel, stride;
};

#define film_at(sum, p, plane) (sum).records.at[(p).film + (plane)*push.size.x * push.size.y]
#define parcel_at(p, plane) push.parcel.at[(p).parcel + (plane) * (p).stride]

bool locate(uint block, out place p) {
    uint index = gl_LocalInvocationID.x, pixels = push.size.x * push.size.y;
    p = place(block * WT_BLOCK_SLOTS + index, block * WT_BLOCK_SLOTS + index, pixels);
    if (block >= push.blocks) return false;
    if (uvec2(push.list) == uvec2(0u)) return p.film < pixels;
    uvec2 pixel =
        wt_listed_pixel(push.list, block, uvec2(index % WT_BLOCK_WIDTH, index / WT_BLOCK_WIDTH));
    p = place(pixel.y * push.size.x + pixel.x, block * push.planes * WT_BLOCK_SLOTS + index,
              WT_BLOCK_SLOTS);
    return all(lessThan(pixel, push.size));
}

uvec4 blend_means(uvec4 own, uvec4 other) {
    wt_gpu_film_pixel film = wt_gpu_film_pixel(uintBitsToFloat(own.xyz), own.w);
    wt_film_add(film, uintBitsToFloat(other.xyz), float(push.parcel_samples),
                push.film_samples + push.parcel_samples);
    return uvec4(floatBitsToUint(film.mean), film.residuals);
}

// Chan, Golub and LeVeque's sum of two sets' squares. `gap` is between their means.
uvec4 blend_spreads(uvec4 own, uvec4 other, vec3 gap) {
    float a = float(push.film_samples), b = float(push.parcel_samples);
    gap = min(abs(gap), 1e18);
    vec3 squares = uintBitsToFloat(own.xyz) + uintBitsToFloat(other.xyz) +
                   min(gap * gap * (a * b / (a + b)), 1e38);
    return uvec4(floatBitsToUint(min(squares, 1e38)), push.film_samples + push.parcel_samples);
}

uvec4 blend_signals(uvec4 own, uvec4 other, uint plane) {
    float weight = float(push.parcel_samples) / float(push.film_samples + push.parcel_samples);
    for (int i = 0; i < 3; i++)
        own[i] =
            plane == 0u
                ? packHalf2x16(mix(unpackHalf2x16(own[i]), unpackHalf2x16(other[i]), weight))
                : floatBitsToUint(mix(uintBitsToFloat(own[i]), uintBitsToFloat(other[i]), weight));
    return uvec4(own.xyz, own.w == 0u ? other.w : own.w);
}

// In a full list, the rarest id makes room for one that is less rare.
void blend_matte(wt_gpu_sum sum, place p, uint plane, uint record) {
    const uint ENTRIES = 2u * WT_MATTE_PLANES;
    uvec2 own[ENTRIES];
    for (uint i = 0u; i < WT_MATTE_PLANES; i++) {
        uvec4 pairs = film_at(sum, p, plane + i);
        own[2u * i] = pairs.xy;
        own[2u * i + 1u] = pairs.zw;
    }
    own[0].y = push.film_samples + push.parcel_samples;
    for (uint entry = 1u; entry < ENTRIES; entry++) {
        uvec4 pairs = parcel_at(p, record + entry / 2u);
        uvec2 pair = entry % 2u == 0u ? pairs.xy : pairs.zw;
        uint at = 1u;
        for (uint i = 2u; i < ENTRIES && own[at].x != pair.x; i++)
            if (own[i].x == pair.x || own[i].y < own[at].y) at = i;
        if (own[at].x == pair.x)
            own[at].y += pair.y;
        else if (own[at].y < pair.y)
            own[at] = pair;
    }
    for (uint i = 0u; i < WT_MATTE_PLANES; i++)
        film_at(sum, p, plane + i) = uvec4(own[2u * i], own[2u * i + 1u]);
}

// The channels' roots, as shares of the power of two above the largest; then that one's exponent.
uint sketch_of(vec3 color) {
    color = clamp(color, 0.0, 1e37);
    uint exponent = (floatBitsToUint(max(max(color.r, color.g), color.b)) >> 23) + 1u;
    return packUnorm4x8(vec4(sqrt(color / uintBitsToFloat(exponent << 23)), 0.0)) | exponent << 24;
}

vec3 color_of(uint sketch) {
    vec3 roots = unpackUnorm4x8(sketch).rgb;
    return roots * roots * uintBitsToFloat(sketch >> 24 << 23);
}

// The film has one plane.
void move_sketch(place p) {
    wt_u32s sketches = wt_u32s(push.parcel);
    if (MODE == WT_PARCEL_PACK_SKETCH)
        sketches.at[p.parcel] = sketch_of(uintBitsToFloat(film_at(push.sums[0], p, 0u).xyz));
    else
        film_at(push.sums[0], p, 0u) = uvec4(floatBitsToUint(color_of(sketches.at[p.parcel])), 0u);
}

void move_pixel(place p) {
    vec3 gap = vec3(0.0);
    if (MODE == WT_PARCEL_BLEND)
        gap = uintBitsToFloat(film_at(push.sums[0], p, 0u).xyz) -
              uintBitsToFloat(parcel_at(p, 0u).xyz);
    uint record = 0u;
    for (uint s = 0u; s < WT_MAX_SUMS; s++) {
        wt_gpu_sum sum = push.sums[s];
        for (uint plane = 0u; plane < sum.planes; plane++, record++) {
            if (MODE == WT_PARCEL_PACK)
                parcel_at(p, record) = film_at(sum, p, plane);
            else if (MODE == WT_PARCEL_UNPACK)
                film_at(sum, p, plane) = parcel_at(p, record);
            else if (sum.kind == WT_SUM_MEANS)
                film_at(sum, p, plane) = blend_means(film_at(sum, p, plane), parcel_at(p, record));
            else if (sum.kind == WT_SUM_SPREADS)
                film_at(sum, p, plane) =
                    blend_spreads(film_at(sum, p, plane), parcel_at(p, record), gap);
            else if (sum.kind == WT_SUM_SIGNALS)
                film_at(sum, p, plane) =
                    blend_signals(film_at(sum, p, plane), parcel_at(p, record), plane);
            else if (sum.kind == WT_SUM_MATTES && plane % WT_MATTE_PLANES == 0u)
                blend_matte(sum, p, plane, record);
        }
    }
}

void main() {
    uint first =
        (gl_WorkGroupID.y * WT_PARCEL_ROW_GROUPS + gl_WorkGroupID.x) * WT_PARCEL_GROUP_BLOCKS;
    for (uint i = 0u; i < WT_PARCEL_GROUP_BLOCKS; i++) {
        place p;
        if (!locate(first + i, p)) continue;
        if (MODE >= WT_PARCEL_PACK_SKETCH)
            move_sketch(p);
        else
            move_pixel(p);
    }
}

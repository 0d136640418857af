// What path replay differentiates, and where it sums the derivatives.
#ifndef WT_INTEROP_REPLAY_H
#define WT_INTEROP_REPLAY_H

#include "interop/material.h"

#define WT_CONSTANT_REPLAY 29        // the bits below that any row has, and this one:
#define WT_REPLAY_WHOLE_PATHS 0x100u // the kernel takes paths to their end

// The values of wt_parameter. A light's intensity counts as emission.
#define WT_REPLAY_COLOR 1u
#define WT_REPLAY_ROUGHNESS 2u
#define WT_REPLAY_METALLIC 4u
#define WT_REPLAY_EMISSION 8u
#define WT_REPLAY_TEXELS 16u
#define WT_REPLAY_SURFACE 23u
#define WT_REPLAY_WINDOW 32u // shadow rays pass through the surface

// A path that a value of 0 has ended says nothing of that value, so values keep this far inside.
#define WT_REPLAY_MARGIN (1.0f / 4096.0f)
#define WT_REPLAY_LEAST_ROUGHNESS 0.034f // its square is above WT_SMOOTH_ALPHA

// A row's sums, in this order.
#define WT_SUM_COLOR 0u
#define WT_SUM_ROUGHNESS 3u
#define WT_SUM_METALLIC 4u
#define WT_SUM_EMISSION 5u
#define WT_SUMS_PER_ROW 8u

// One material or light.
WT_STRUCT(wt_gpu_replay_row) {
    wt_u32 parameters; // WT_REPLAY_*
    // These six replace the material's own, and `flags` adds to its features.
    wt_vec3 base_color;
    wt_f32 metallic;
    wt_f32 roughness;
    wt_f32 specular;
    wt_u32 flags;
    wt_vec3 emission;
    wt_vec3 emission_weight; // of the light that the row's emission sums take
    wt_u32 first_texel;
    wt_uvec2 texture_size;
    wt_uvec2 wrap; // wt_wrap
    wt_u32 nearest;
};
WT_READ_BUFFER(wt_replay_rows, wt_gpu_replay_row, 4);

// Sums are 64-bit integers, so they need no float atomics and do not depend on order. Each is
// split into shards by pixel, so that few threads meet at one address.
WT_STRUCT(wt_gpu_sums) {
    wt_u32s lows;
    wt_u32s highs;
    wt_u32 shards; // a power of two
    wt_u32 cells;  // sums times shards
};

// Each 32 pixels of a subgroup take neighbouring shards. `shards` is a power of two.
#define WT_SHARD_OF(x, y, shards)                                                                  \
    ((((x)&7u) | ((y)&3u) << 3u | (((x) >> 3u) + 11u * ((y) >> 2u)) << 5u) & ((shards)-1u))

WT_STRUCT(wt_gpu_replay) {
    wt_replay_rows rows;
    wt_read_u32s row_of; // or WT_NONE: each material's, each of the scene's lights', each sun's
    wt_read_f32s adjoint;
    wt_u32s peak; // the bits of the batch's largest light times adjoint, which sets the sums' unit
    wt_gpu_sums row_sums, texel_sums;
    wt_u32 first_light, first_sun; // in `row_of`
    wt_u32 environment_row;
    wt_u32 replaying; // 0 in the first pass
};

// The push constants of the kernel that copies the materials' records, with the rows' values.
WT_STRUCT(wt_gpu_replay_records) {
    wt_material_records from;
    wt_address to;
    wt_replay_rows rows;
    wt_read_u32s row_of;
    wt_u32 count;
    wt_u32 pad0;
};

// Those of the kernel that moves a batch's sums to their totals.
WT_STRUCT(wt_gpu_replay_flush) {
    wt_gpu_sums sums;
    wt_f32s totals;
    wt_read_u32s peak;
};

#define WT_REPLAY_GROUP_SIZE 128u

#endif

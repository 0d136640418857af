// What ReSTIR keeps for each pixel, and what its kernels hand each other. See docs/restir.md.
#ifndef WT_INTEROP_RESTIR_H
#define WT_INTEROP_RESTIR_H

#include "interop/light.h"

#define WT_CONSTANT_RESTIR 17 // 0, or a value of wt_restir:
#define WT_REUSES_DIRECT 1u
#define WT_REUSES_SECOND_VERTEX 2u
#define WT_REUSES_WHOLE_PATHS 3u

// The two kinds of light, each with reservoirs of its own.
#define WT_DIRECT 0u
#define WT_INDIRECT 1u

// The accounts that a path's light is divided among. Each has an array of slots.
#define WT_ACCOUNT_PLAIN 0u     // not reused
#define WT_ACCOUNT_PREFIX 1u    // found before a reconnection vertex, and reused by replay alone
#define WT_ACCOUNT_LIGHT 2u     // the light sample at that vertex
#define WT_ACCOUNT_SCATTERED 3u // all that comes through the direction drawn there
#define WT_ACCOUNT_COUNT 4u

// The first step's archetype queues are free once the paths have ended.
#define WT_QUEUE_SHIFT_RAYS 3u // one for each kind
#define WT_QUEUE_REPLAYS 5u
#define WT_SHIFT_QUEUES 3u

// The WT_MODE of ReSTIR's own kernels.
#define WT_MODE_SPATIAL 0x1000u  // shifts between nearby pixels, not between frames
#define WT_MODE_INDIRECT 0x2000u // traces the rays of that kind

// Where a camera ray first scattered.
WT_STRUCT(wt_gpu_surface) {
    wt_vec3 position;
    wt_u32 normal_distance; // octahedral in two snorm8, then a bfloat16; 0 if there is no surface
    wt_u32 instance;
    wt_u32 triangle;
    wt_u32 direction; // of the ray, octahedral
    wt_u32 look;      // see wt_look_pack
};
WT_BUFFER(wt_surfaces, wt_gpu_surface, 16);

// A shift's outcome: a sample as one surface sees it.
WT_STRUCT(wt_gpu_shift) {
    wt_vec3 value; // radiance, with the sample's contribution weight and no MIS weight
    wt_u32 marks;  // see wt_marks_pack
};
WT_BUFFER(wt_shift_records, wt_gpu_shift, 16);

// What a reservoir gives its own pixel. The colours are pairs of bfloat16.
WT_STRUCT(wt_gpu_estimate) {
    wt_u32 value_residual[3];
    wt_u32 marks;
};
WT_BUFFER(wt_estimates, wt_gpu_estimate, 16);

WT_STRUCT(wt_gpu_direct_reservoir) {
    wt_u32 source; // see restir/direct.glsl; WT_NONE if there is no sample
    wt_f32 weight;
    wt_u32 u_count; // 21 bits of a number that picks the point on the light, 9 of M, the age's top
    wt_u32 v_age;   // 21 of the other number, then the low 11 of the age
};
WT_BUFFER(wt_direct_reservoirs, wt_gpu_direct_reservoir, 16);

WT_STRUCT(wt_gpu_indirect_reservoir) {
    wt_u32 instance; // this and the next three are of the reconnection vertex
    wt_u32 triangle;
    wt_u32 direction; // towards the light that arrives there, octahedral
    wt_u32 place;     // 24 bits of one coordinate, and the low 8 of the other
    wt_u32 flux_rg;   // that light times the contribution weight, in bfloat16
    wt_u32 flux_b_place;
    wt_u32 numbers; // the path's sampler
    wt_u32 shape;   // 10 bits of wt_shape_pack, 9 of M, then the age
};
WT_BUFFER(wt_indirect_reservoirs, wt_gpu_indirect_reservoir, 16);

// One frame's records, row by row.
WT_STRUCT(wt_gpu_reservoirs) {
    wt_surfaces surfaces;
    wt_direct_reservoirs direct;
    wt_indirect_reservoirs indirect;
    wt_estimates estimates[2];
    wt_uvec2 size;
};

// The rest of a pixel's sample, while the other tiles are traced.
WT_STRUCT(wt_gpu_remainder) {
    wt_vec3 radiance;
    wt_u32 taps; // 8 bits for each kind, set where the pixel has shifted its partner's sample
};
WT_BUFFER(wt_remainders, wt_gpu_remainder, 16);

// The start of the path in a slot.
WT_STRUCT(wt_gpu_start) {
    wt_u32 shape;    // of its reconnection; 0 if it has none
    wt_f32 diffuse;  // the diffuse lobes' share of its first scattering
    wt_u32 previous; // the pixel of the previous frame that it reuses, or WT_NONE
    wt_f32 carried;  // that pixel's direct contribution weight, times its MIS weight
};
WT_BUFFER(wt_starts, wt_gpu_start, 16);

// A path's reconnection vertex. What an account holds is the pixel's radiance if multiplied by the
// tint, and flux if divided by the scale.
WT_STRUCT(wt_gpu_join) {
    wt_u32 instance;
    wt_u32 triangle;
    wt_vec2 place;
    wt_vec4 tints[2];     // for the light sample and the scattered ray; w is the scale
    wt_u32 directions[2]; // likewise
    wt_u32 pad0[2];
};
WT_BUFFER(wt_joins, wt_gpu_join, 16);

// A shift that must trace a path's first vertices again.
WT_STRUCT(wt_gpu_prefix_job) {
    wt_u32 surface;
    wt_u32 reservoir;
    wt_u32 shift;
    wt_u32 previous; // WT_JOB_*
};
WT_BUFFER(wt_prefix_jobs, wt_gpu_prefix_job, 16);

#define WT_JOB_PREVIOUS_SURFACE 1u
#define WT_JOB_PREVIOUS_RESERVOIR 2u

#define WT_REUSE_REPROJECTS 1u  // the root's history leads to the previous records
#define WT_REUSE_EDITED 2u      // the scene has changed since they were made
#define WT_REUSE_ENVIRONMENT 4u // the environment was then drawn as a light

WT_STRUCT(wt_gpu_restir) {
    wt_gpu_reservoirs current, previous;
    wt_remainders remainders;
    wt_shift_records shifts[2]; // for each kind, a plane of the picture for each tap
    wt_starts starts;           // by slot
    wt_joins joins;
    wt_uvec4s rays[2]; // for each kind: origin and distance, then direction and shift
    wt_u32s ray_seeds; // of indirect rays, in a scene with alpha
    wt_prefix_jobs replays;
    wt_light_records previous_lights;
    wt_u32 previous_light_count, previous_sun_count;
    wt_u32 light_count;
    wt_u32 flags;   // WT_REUSE_*
    wt_u32 caps[2]; // for each kind, the most that the previous M counts for
    wt_u32 max_age; // frames
    wt_u32 candidates;
    wt_u32 taps;
    wt_u32 account_size; // slots
    wt_f32 fade;         // the share of the previous residuals that is kept
    wt_u32 pad0;
};

#endif

// The neural radiance cache: its queues, and the shape of its network.
#ifndef WT_INTEROP_NRC_H
#define WT_INTEROP_NRC_H

#include "interop/types.h"

#define WT_CONSTANT_NRC 24 // one of the next three
#define WT_NRC_OFF 0u
#define WT_NRC_ASKS 1u          // the kernel's paths end in the cache
#define WT_NRC_TRAINS 2u        // they note each vertex for training
#define WT_CONSTANT_MATRIX_M 25 // the device's cooperative product is M x K times K x N
#define WT_CONSTANT_MATRIX_N 26
#define WT_CONSTANT_MATRIX_K 27
#define WT_CONSTANT_NRC_SHARE 28 // queries to a workgroup

// Training paths keep the features of the scene and the camera, and choose lights as the film's do.
// They take no clamp, and no feature that gives a slot further records.
#define WT_NRC_SCENE_FEATURES                                                                      \
    (((2u * WT_SCENE_VARYING_FILTER - 1u) & ~WT_SCENE_CLAMP) | WT_SCENE_RESTYLED |                 \
     WT_SCENE_CROWDED | WT_SCENE_RESAMPLED)

// Bounce limits up to this are learnt. A higher one counts as none.
#define WT_NRC_MAX_BOUNCES 16u

// A point at which the network is asked for the light that leaves it, less its own emission.
WT_STRUCT(wt_gpu_nrc_query) {
    wt_vec3 position;
    wt_u32 slot;     // that takes the answer; WT_NONE if the entry is empty
    wt_u32 surface;  // four snorm8: the normal, and the share of the bounces that is left
    wt_u32 gloss;    // four snorm8: the mirror direction and the smoothness, by the glossy share
    wt_uvec2 weight; // three halves that multiply the answer
};
WT_BUFFER(wt_nrc_queries, wt_gpu_nrc_query, 16);

// What a training path found between one vertex and the next.
WT_STRUCT(wt_gpu_nrc_link) {
    wt_vec3 light; // leaves this vertex without having scattered at the next
    wt_f32 view;   // the picture's height at the path's first surface, in metres
    wt_vec3 carry; // the share of the next vertex's light that leaves this one
    wt_u32 pad0;
};
WT_BUFFER(wt_nrc_links, wt_gpu_nrc_link, 16);

// What the kernels that trace need. Vertex v of training path p is entry v * `paths` + p.
WT_STRUCT(wt_gpu_nrc) {
    wt_nrc_queries queries;  // the query queue
    wt_f32s reaches;         // for each slot: how many metres its footprint may still widen
    wt_nrc_queries vertices; // the training queue
    wt_nrc_links links;
    wt_u32 queue; // the index of the query queue's counters
    wt_u32 paths;
    wt_u32 depth;     // vertices of a path that are trained; one more is only asked
    wt_f32 footprint; // the square root of Mueller's c; negative to end at the first rough surface
    wt_u32 patience;  // bounces after which a diffused path ends, however little it has spread
    wt_u32 pad0;
};

// A hash grid's features and eight more inputs, two hidden layers, and a padded output.
#define WT_NRC_LEVELS 6u
#define WT_NRC_LEVEL_ENTRIES 65536u
#define WT_NRC_INPUTS 32u
#define WT_NRC_WIDTH 32u
#define WT_NRC_OUTPUTS 16u
#define WT_NRC_ROWS 64u // samples that a workgroup takes through the network together

// Parameters go in quads: the three layers' weights, then one quad for each entry of the grid.
#define WT_NRC_FIRST_LAYER 0u
#define WT_NRC_SECOND_LAYER (WT_NRC_INPUTS * WT_NRC_WIDTH)
#define WT_NRC_THIRD_LAYER (WT_NRC_SECOND_LAYER + WT_NRC_WIDTH * WT_NRC_WIDTH)
#define WT_NRC_WEIGHTS (WT_NRC_THIRD_LAYER + WT_NRC_WIDTH * WT_NRC_OUTPUTS)
#define WT_NRC_WEIGHT_QUADS (WT_NRC_WEIGHTS / 4u)
#define WT_NRC_GRID_QUADS (WT_NRC_LEVELS * WT_NRC_LEVEL_ENTRIES)
#define WT_NRC_QUADS (WT_NRC_WEIGHT_QUADS + WT_NRC_GRID_QUADS)

// The loss is relative to the answer plus so many times the level.
#define WT_NRC_DARK 4.0f
// The grid's gradients are summed as integers, so many to the unit.
#define WT_NRC_FIXED_ONE 8192.0f
// The update kernel's workgroup, and how many quads of weights it sums.
#define WT_NRC_UPDATE_THREADS 128u
#define WT_NRC_UPDATE_QUADS 8u

WT_STRUCT(wt_gpu_nrc_quad) {
    wt_vec4 value;
    wt_vec4 mean, square; // Adam's running means of the gradient
    wt_vec4 average;      // of the value over the last steps
};
WT_BUFFER(wt_nrc_quads, wt_gpu_nrc_quad, 16);

// The scene's scales, which follow the training paths.
WT_STRUCT(wt_gpu_nrc_scales) {
    wt_f32 unit;   // the radiance for which the network puts out 0
    wt_f32 level;  // the answers' geometric mean, in units
    wt_f32 octave; // log2 of the finest cell in metres; a whole number
    wt_u32 jumped; // 1 if the unit has just changed, so that the round's targets do not fit it
    wt_vec4 found; // by each voter in the last round, from the least
};
WT_BUFFER(wt_nrc_scales, wt_gpu_nrc_scales, 16);

// Sums over some training paths' vertices, from which the scales are set. A workgroup's paths are
// dealt out to so many voters.
#define WT_NRC_VOTERS 4u
WT_STRUCT(wt_gpu_nrc_survey) {
    wt_f32 found;    // the light that the paths found by themselves
    wt_f32 expected; // what the cache implies for that
    wt_f32 answered; // log2 of the network's answers
    wt_f32 octaves;  // log2 of the links' `view`
    wt_f32 vertices;
};
WT_BUFFER(wt_nrc_surveys, wt_gpu_nrc_survey, 4);

// The push constants of the kernels that run or train the network.
WT_STRUCT(wt_gpu_nrc_launch) {
    wt_nrc_scales scales;
    wt_nrc_quads quads;
    wt_uvec2s trained;    // the quads' values as halves
    wt_uvec2s averaged;   // their averages likewise, which answer the queries
    wt_vec4s weight_sums; // the weights' gradients, from each workgroup
    wt_u32s grid_sums;    // the grid's gradients; zero between steps
    wt_nrc_queries queries;
    wt_nrc_links links;
    wt_vec4s radiance; // a queue adds to these slots; else each query's answer, and then its target
    wt_nrc_surveys surveys;
    wt_read_u32s queue_length; // with WT_NRC_QUEUED
    wt_u32 flags;
    wt_u32 count; // of queries, or of training paths
    wt_u32 depth;
    wt_u32 step, steps; // this step takes one in `steps` of the samples
    wt_f32 rate;        // multiplies the learning rates
    wt_f32 blend;       // the new values' share in the averages
    wt_f32 clamp;       // the most that a queue adds to a slot
};

#define WT_NRC_QUEUED 1u
#define WT_NRC_COLD 2u // nothing has been learnt yet

#endif

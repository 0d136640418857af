// Paths in flight: their pools, their queues and the batch that they belong to.
#ifndef WT_INTEROP_PATH_H
#define WT_INTEROP_PATH_H

#include "interop/command.h"
#include "interop/material.h"

// A path is 48 bytes in three arrays, so that traversal reads only the first two.
WT_STRUCT(wt_gpu_path_origin) {
    wt_vec3 origin;
    wt_u32 slot;
};
WT_BUFFER(wt_path_origins, wt_gpu_path_origin, 16);

WT_STRUCT(wt_gpu_path_direction) {
    wt_vec3 direction;
    wt_u32 state; // see stage/path.glsl
};
WT_BUFFER(wt_path_directions, wt_gpu_path_direction, 16);

WT_STRUCT(wt_gpu_path_weight) {
    wt_vec3 throughput;
    wt_f32 pdf;
};
WT_BUFFER(wt_path_weights, wt_gpu_path_weight, 16);

// A fourth array, for scenes with WT_SCENE_PATH_EXTRAS.
WT_STRUCT(wt_gpu_path_extra) {
    wt_uvec2 media;
    wt_u32 normal;
    wt_f32 travelled;
};
WT_BUFFER(wt_path_extras, wt_gpu_path_extra, 16);

WT_STRUCT(wt_gpu_pool) {
    wt_path_origins origins;
    wt_path_directions directions;
    wt_path_weights weights;
    wt_path_extras extras;
};

// Steps alternate between pools 0 and 1. Paths wait for the megakernel tail in this one.
#define WT_POOL_PARKED 2u
// Those that its first leg leaves unfinished wait here, and later legs alternate between two more.
#define WT_POOL_FIRST_LEG 3u
#define WT_POOL_LATER_LEGS 4u
#define WT_POOL_COUNT 6u

// What a ray hit. Shading finds the point again from the ray, so all traversals agree on it.
WT_STRUCT(wt_gpu_hit) {
    wt_u32 instance; // WT_NONE for a miss
    wt_u32 triangle; // for a sphere, 0 on the way in and 1 on the way out
};
WT_BUFFER(wt_hits, wt_gpu_hit, 8);

WT_STRUCT(wt_gpu_shadow_origin) {
    wt_vec3 origin;
    wt_f32 distance;
};
WT_BUFFER(wt_shadow_origins, wt_gpu_shadow_origin, 16);

WT_STRUCT(wt_gpu_shadow_direction) {
    wt_vec3 direction;
    wt_u32 slot;
};
WT_BUFFER(wt_shadow_directions, wt_gpu_shadow_direction, 16);

#define WT_OCTANT_COUNT 8u

// The counters of one queue. `count` and `groups` each begin the arguments of an indirect launch.
// Counters that many threads hit at once are a cache line apart.
WT_STRUCT(wt_gpu_queue) {
    wt_u32 count;
    wt_u32 count_yz[2];
    wt_u32 pad0[29];
    wt_u32 groups;
    wt_u32 groups_yz[2];
    wt_u32 cursor; // the entries handed out so far; in a fresh queue, its first slot
    wt_u32 pad1[4];
    wt_u32 octant_counts[WT_OCTANT_COUNT]; // in a queue of paths; see stage/octants.glsl
    wt_u32 pad2[16];
};
WT_BUFFER(wt_queues, wt_gpu_queue, 16);

// Each step has its own queues, so none is reset within a batch. The parked queue follows them.
#define WT_QUEUE_FRESH 0u // slots that start in this step
#define WT_QUEUE_PATHS 1u
#define WT_QUEUE_SHADOWS 2u
#define WT_QUEUE_ARCHETYPES 3u // one each, then one for misses
#define WT_BIN_MISS WT_ARCHETYPE_COUNT
#define WT_BIN_COUNT 7u
#define WT_QUEUES_PER_STEP 10u

// A bin map has four bits for each archetype and for misses: the bin in which they are shaded.
#define WT_BIN_OF(map, kind) ((map) >> 4u * (kind)&15u)
#define WT_BIN_DROPPED 15u

// A sort's key is a bin or an octant, above twelve bits: a material, or a cell of the scene's grid.
#define WT_GRID_SIDE 16u
#define WT_KEYS_PER_BIN 4096u
#define WT_KEY_COUNT 32768u

WT_STRUCT(wt_gpu_rank) {
    wt_u32 key;  // WT_NONE for a path that is left out
    wt_u32 rank; // among the paths with that key
};
WT_BUFFER(wt_ranks, wt_gpu_rank, 8);

// What the steps share, one after another.
WT_STRUCT(wt_gpu_tables) {
    wt_u32 key_counts[WT_KEY_COUNT]; // zero between sorts
    wt_u32 key_starts[WT_KEY_COUNT]; // within the key's bin
    wt_gpu_command commands[WT_BIN_COUNT];
    wt_u32 command_count;
    wt_u32 pad0[3];
};
WT_BUFFER(wt_tables, wt_gpu_tables, 16);

WT_STRUCT(wt_gpu_wavefront) {
    wt_gpu_pool pools[WT_POOL_COUNT];
    wt_hits hits;
    wt_shadow_origins shadow_origins;
    wt_shadow_directions shadow_directions;
    wt_vec4s shadow_radiance;
    wt_u32s bins[WT_BIN_COUNT]; // indices into the step's pool
    wt_u32s octants;            // likewise
    wt_ranks ranks;
    wt_tables tables;
    wt_queues queues;
    wt_u32 parked_queue;
    wt_u32 pool_size;
    wt_u32 depth; // a path is parked after this many segments
    wt_u32 bin_map;
    wt_vec3 grid_corner;
    wt_vec3 cells_per_metre;
};

// Slots are numbered block by block, and a block's samples are consecutive.
#define WT_BLOCK_WIDTH 16u
#define WT_BLOCK_HEIGHT 8u
#define WT_BLOCK_SLOTS 128u

// A block in a list is any so many square *cells*: each one's corner in pixels, as x | y << 16.
#define WT_CELL_SIDE 4u
#define WT_BLOCK_CELLS 8u
#define WT_NO_CELL 0xfff0fff0u // beyond every picture; it fills a block up

// One launch of the megakernel tail; see render/tail.h.
WT_STRUCT(wt_gpu_leg) {
    wt_u32 from_pool, from_queue;
    wt_u32 to_pool, to_queue; // for the paths that it leaves unfinished
    wt_u32 segments;          // that it runs after its last path has started; WT_NONE for all
    wt_u32 beside;            // it ends sooner if this queue runs out; may be WT_NONE
};

// The push constants: one macro-tile at a few consecutive samples.
WT_STRUCT(wt_gpu_batch) {
    wt_uvec2 corner;              // pixels
    wt_u32 blocks_across;         // 0 if the blocks are listed, and form no tile
    wt_u32 blocks_across_inverse; // 2^31 / blocks_across, rounded up
    wt_u32 samples;
    wt_u32 samples_inverse;
    wt_u32 first_sample;
    wt_u32 film_samples; // already in the film
    wt_u32 slot_count;
    wt_u32 step;
    wt_u32 first_listed; // in the root's `listed_blocks`
    wt_u32 first_slot;   // in the root's `slots`
    wt_gpu_leg leg;
};

// A mean, with ten more bits for each channel so that small updates are not lost.
WT_STRUCT(wt_gpu_film_pixel) {
    wt_vec3 mean;
    wt_u32 residuals;
};
WT_BUFFER(wt_film_pixels, wt_gpu_film_pixel, 16);

WT_STRUCT(wt_gpu_spread) {
    wt_vec3 squares; // of the samples' distances from their mean, summed
    wt_u32 samples;
};
WT_BUFFER(wt_spreads, wt_gpu_spread, 16);

// The fields of wt_guides, summed over a pixel's first samples.
WT_STRUCT(wt_gpu_guide) {
    wt_vec3 albedo;
    wt_f32 emission;
    wt_vec3 normal;
    wt_u32 pad0;
};
WT_BUFFER(wt_guide_sums, wt_gpu_guide, 16);

// The values of wt_work.
#define WT_LANES_NODE 0u
#define WT_LANES_LEAF 1u
#define WT_LANES_SURFACE 2u
#define WT_LANES_TEXTURE 3u
#define WT_LANES_KINDS 4u
#define WT_LANES_COUNTERS 95u // at least one for each kind in each stage

// Counters are spread over many cache lines, and summed by the host.
#define WT_TALLY_COUNT 251u // a prime, which any stride of threads covers
WT_STRUCT(wt_gpu_tally) {
    wt_u32 rays;
    wt_u32 invalid_samples;
    wt_u32 active_lanes[WT_LANES_COUNTERS];
    wt_u32 all_lanes[WT_LANES_COUNTERS];
};
WT_BUFFER(wt_tallies, wt_gpu_tally, 16);

#endif

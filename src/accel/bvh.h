// Builds, on all cores, the trees that the `compute` traversal walks.
#ifndef WT_ACCEL_BVH_H
#define WT_ACCEL_BVH_H

#include "wavetrace/status.h"

#include "accel/input.h"
#include "interop/bvh.h"

// Beyond this distance from the origin, in world or object space, areas overflow.
#define WT_BVH_MAX_COORDINATE 1e18f

enum { WT_PROTOTYPE_DEPTH = WT_BVH_MAX_DEPTH / 2 };

// A prototype's nodes lie level by level, from the root. One with nothing to hit has no levels.
typedef struct wt_bvh_levels {
    uint32_t count, starts[WT_PROTOTYPE_DEPTH + 1];
} wt_bvh_levels;

// What lies before the trees that are added to earlier ones.
typedef struct wt_bvh_start {
    uint32_t node, leaf, world_depth;
} wt_bvh_start;

// The world's tree and then each prototype's, laid out as interop/bvh.h says.
typedef struct wt_bvh {
    wt_uvec4 *nodes;     // 8 chunks each
    uint32_t node_count; // at least 1
    wt_gpu_leaf *leaves;
    uint32_t leaf_count;
    uint32_t depth; // the world's levels plus the deepest prototype's; at most WT_BVH_MAX_DEPTH
    uint32_t world_depth, world_leaf_count;
    float crowd; // about how many leaves a ray tests among slivers; 0 if there are none
    wt_bvh_levels *prototypes;
    wt_bvh_start start;
} wt_bvh;

// The same input gives the same bytes on any number of cores. A failure leaves `bvh` zeroed.
wt_status wt_bvh_build(const wt_accel_input *input, wt_bvh *bvh, wt_error *error);
// Builds only the prototypes that an input's motion does not know, after an empty world.
wt_status wt_bvh_extend(const wt_accel_input *input, wt_bvh_start start, wt_bvh *bvh,
                        wt_error *error);
void wt_bvh_release(wt_bvh *bvh);

#endif

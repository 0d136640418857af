// Builds, on all cores, the trees that the `compute` traversal walks.
#ifndef WT_ACCEL_BVH_H
#define WT_ACCEL_BVH_H

#include "wavetrace/status.h"

#include "accel/input.h"
#include "interop/bvh.h"

// Beyond this distance from the origin, in world or object space, areas overflow.
#define WT_BVH_MAX_COORDINATE 1e18f

// The world's tree and then each prototype's, laid out as interop/bvh.h says.
typedef struct wt_bvh {
    wt_uvec4 *nodes;     // 8 chunks each
    uint32_t node_count; // at least 1
    wt_gpu_leaf *leaves;
    uint32_t leaf_count;
    uint32_t depth; // the world's levels plus the deepest prototype's; at most WT_BVH_MAX_DEPTH
} wt_bvh;

// The same input gives the same bytes on any number of cores. A failure leaves `bvh` zeroed.
wt_status wt_bvh_build(const wt_accel_input *input, wt_bvh *bvh, wt_error *error);
void wt_bvh_release(wt_bvh *bvh);

#endif

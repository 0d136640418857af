// Chooses where to cut a group of pieces in two, by the surface area heuristic.
#ifndef WT_ACCEL_BVH_CUT_H
#define WT_ACCEL_BVH_CUT_H

#include "accel/bvh_tree.h"

#define WT_CUT_GRAIN 8192 // the pieces that one thread takes at a time

typedef struct wt_group {
    const wt_bvh_piece *pieces;
    uint32_t count;
    wt_bounds bounds;
    wt_bounds centers; // doubled: lower + upper
} wt_group;

// Maps coordinates to the bins of each axis.
typedef struct wt_binning {
    wt_lanes start, scale, last;
} wt_binning;

typedef struct wt_cut {
    float cost; // infinite if there is no cut
    int axis;
    bool spatial;       // pieces that cross `position` may go to both sides
    float position;     // of a spatial cut
    wt_binning binning; // otherwise a piece goes by the bin of its doubled centre
    int first_upper_bin;
    wt_bounds overlap; // of the two sides
} wt_cut;

// The cheapest cut that adds at most `room` pieces. A lone piece is cut only if that pays.
wt_cut wt_cut_choose(const wt_bvh_tree *tree, const wt_group *group, uint32_t room);

static inline wt_int_lanes wt_binning_find(const wt_binning *binning, wt_lanes point) {
    wt_lanes place = wt_lanes_max((point - binning->start) * binning->scale, wt_lanes_all(0));
    return __builtin_convertvector(wt_lanes_min(place, binning->last), wt_int_lanes);
}

#endif

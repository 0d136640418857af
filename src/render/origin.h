// Choosing the point of the world that the GPU's coordinates are measured from.
#ifndef WT_RENDER_ORIGIN_H
#define WT_RENDER_ORIGIN_H

#include "render/placement.h"

// Sets `origin` and `detail` from placements that are still in the scene's coordinates, unless the
// present ones are good enough. Returns whether it did.
bool wt_origin_choose(wt_placements *placements);
// Adds the moments of a placement that is measured from the origin.
void wt_origin_weigh(const wt_placement *placement, wt_moments *sum);
// Whether wt_origin_choose would keep them, with room for rounding, given all such moments.
bool wt_origin_surely_stays(const wt_placements *placements, const wt_moments *moments);

static inline void wt_moments_add(wt_moments *sum, const wt_moments *part) {
    sum->weight += part->weight;
    sum->size += part->size;
    for (int i = 0; i < 3; i++) {
        sum->first[i] += part->first[i];
        sum->second[i] += part->second[i];
    }
}

#endif

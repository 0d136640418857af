// Choosing the point of the world that the GPU's coordinates are measured from.
#ifndef WT_RENDER_ORIGIN_H
#define WT_RENDER_ORIGIN_H

#include "render/placement.h"

// Sets `origin` and `detail` from placements that are still in the scene's coordinates, unless the
// present ones are good enough. Returns whether it did.
bool wt_origin_choose(wt_placements *placements);
// Whether wt_origin_choose would keep them, with room for rounding. Visits only the movers, which
// are measured from the origin.
bool wt_origin_surely_stays(const wt_placements *placements);

#endif

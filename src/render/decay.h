// Judging, with no readback, whether a deformed mesh's tree can be refitted or must be built anew.
//
// A small tree over a sample of the triangles stands in for the real one, on any traversal.
#ifndef WT_RENDER_DECAY_H
#define WT_RENDER_DECAY_H

#include "scene/scene.h"

typedef struct wt_decay {
    uint64_t topology;
    uint32_t *sample; // triangles, in the order of the small tree's leaves; null if none is watched
    uint32_t count;
    double cost; // of the small tree when it was built
} wt_decay;

// Starts again from a mesh with triangles. `decay` may be zeroed. False when memory runs out.
bool wt_decay_watch(wt_decay *decay, const wt_mesh *mesh);
// Whether only the vertices' values have changed, and the tree has not become much slower.
bool wt_decay_allows_refit(const wt_decay *decay, const wt_mesh *mesh);
void wt_decay_release(wt_decay *decay);

#endif

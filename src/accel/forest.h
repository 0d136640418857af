// Our own trees on the GPU: the world's, the prototypes', and that of the loose instances.
#ifndef WT_ACCEL_FOREST_H
#define WT_ACCEL_FOREST_H

#include "accel/bvh.h"
#include "accel/launch.h"
#include "base/memory.h"
#include "gpu/commands.h"

// Starts zeroed.
typedef struct wt_forest {
    wt_buffer nodes, leaves; // those built on the host, then those of the loose instances
    wt_bvh_start end;        // of the former
    uint32_t world_leaf_count;
    float crowd;         // the greatest of any wt_bvh
    uint32_t loose_root; // 0 if nothing is loose
    WT_ARRAY(wt_bvh_levels) prototypes;
    wt_buffer scratch, refit_list;
} wt_forest;

// The buffers that hold an input's `triangles`, the known ones too, and its `instances`.
typedef struct wt_forest_sources {
    uint64_t triangles, instances;
} wt_forest_sources;

// Adds `bvh`, which was built from `input` to start at `forest->end` or is zeroed, and then follows
// the input's motion. Sets `submitted` if that leaves timed commands running. After a failure,
// release the forest.
wt_status wt_forest_update(wt_forest *forest, wt_device *device, wt_commands *commands,
                           const wt_accel_input *input, const wt_bvh *bvh,
                           wt_forest_sources sources, bool *submitted, wt_error *error);
void wt_forest_release(wt_forest *forest);

#endif

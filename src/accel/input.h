// What both kinds of acceleration structure are built from. Every array is borrowed.
#ifndef WT_ACCEL_INPUT_H
#define WT_ACCEL_INPUT_H

#include "interop/geometry.h"

#include <stdbool.h>

// Triangles in object space that several instances share.
typedef struct wt_prototype {
    uint32_t first_triangle, triangle_count;
    bool filtered; // some instance of it is WT_INSTANCE_FILTERED
    // Set if it deforms, and then it is `filtered` too. Only corners of one vertex stay together.
    const uint32_t *deforming_indices;
} wt_prototype;

// An instance that is not merged: a placed prototype, sphere or disk.
typedef struct wt_accel_instance {
    uint32_t instance;
    uint32_t prototype; // WT_NONE for a sphere or disk
} wt_accel_instance;

// What moves, and what has changed since the structure was last brought up to date. Zero for a
// first build in which nothing moves.
typedef struct wt_accel_motion {
    const wt_accel_instance *loose; // all the WT_INSTANCE_LOOSE ones that are visible
    uint32_t loose_count;
    wt_box loose_centers;
    // These were built before, as was the world's tree if `built`. `triangles` starts after them.
    bool built;
    uint32_t known_triangles, known_prototypes;
    const uint32_t *refits; // known prototypes whose triangles have moved
    uint32_t refit_count;
    // For each instance that has just become loose: its first merged triangle, and how many it had.
    const wt_uvec2 *evicted;
    uint32_t evicted_count;
} wt_accel_motion;

typedef struct wt_accel_input {
    // First the merged triangles of unfiltered instances, then those of filtered ones, then the
    // prototypes'. A mesh's triangles keep their order. Any may be degenerate; any count may be 0.
    const wt_gpu_triangle *triangles;
    uint32_t opaque_count, filtered_count;
    const wt_prototype *prototypes;
    uint32_t prototype_count;
    const wt_gpu_instance *instances;
    const wt_accel_instance *placed; // but for the loose ones
    uint32_t placed_count;
    wt_accel_motion motion;
    bool may_restyle; // rays may later inspect what is opaque now
} wt_accel_input;

#endif

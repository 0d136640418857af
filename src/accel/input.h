// What both kinds of acceleration structure are built from. Every array is borrowed.
#ifndef WT_ACCEL_INPUT_H
#define WT_ACCEL_INPUT_H

#include "interop/geometry.h"

#include <stdbool.h>

// Triangles in object space that several instances share.
typedef struct wt_prototype {
    uint32_t first_triangle, triangle_count;
    bool filtered; // some instance of it is WT_INSTANCE_FILTERED
} wt_prototype;

// An instance that is not merged: a placed prototype, sphere or disk.
typedef struct wt_accel_instance {
    uint32_t instance;
    uint32_t prototype; // WT_NONE for a sphere or disk
} wt_accel_instance;

typedef struct wt_accel_input {
    // First the merged triangles of unfiltered instances, then those of filtered ones, then the
    // prototypes'. A mesh's triangles keep their order. Any may be degenerate; any count may be 0.
    const wt_gpu_triangle *triangles;
    uint32_t opaque_count, filtered_count;
    const wt_prototype *prototypes;
    uint32_t prototype_count;
    const wt_gpu_instance *instances;
    const wt_accel_instance *placed;
    uint32_t placed_count;
} wt_accel_input;

#endif

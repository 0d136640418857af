// One ray and what the traversal says of it, for C and GLSL.
#ifndef WT_TESTS_RAY_PROBE_H
#define WT_TESTS_RAY_PROBE_H

#include "interop/types.h"

#define RAY_PROBE_GROUP 64

WT_STRUCT(ray_probe) {
    wt_vec3 origin;
    wt_vec3 direction;
    wt_u32 instance; // WT_NONE for a miss
    wt_u32 triangle; // within its mesh
    wt_f32 light;    // the share that a shadow ray brings
};
WT_BUFFER(ray_probes, ray_probe, 4);

WT_STRUCT(ray_probe_push) {
    ray_probes probes;
    wt_u32 count;
    wt_u32 pad0;
};

#endif

// What the driver reports of one ray. test_gpu_accel.c has the same struct.
#include "prelude.glsl"

struct probe {
    vec3 origin, direction;
    float distance; // 0 for a miss
    uint custom_index, geometry, primitive, front;
    uint filter_calls; // how often the ray met something that is not opaque
};
WT_BUFFER(probe_array, probe, 4);

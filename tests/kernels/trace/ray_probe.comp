// Traces an array of rays, each for its closest hit and as a shadow ray.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "trace/trace.glsl"

#include "../ray_probe.h"

#ifdef WT_TRAVERSAL_PIPELINE
#define probe_index gl_LaunchIDEXT.x
#else
layout(local_size_x = RAY_PROBE_GROUP) in;
#define probe_index gl_GlobalInvocationID.x
#endif
layout(push_constant, scalar) uniform push_block {
    ray_probe_push push;
};

void main() {
    if (probe_index >= push.count) return;
    ray_probe probe = push.probes.at[probe_index];
    wt_ray ray = wt_ray(probe.origin, probe.direction, WT_FAR, false, 0u);
    wt_gpu_hit hit = wt_trace_closest(ray);
    probe.instance = hit.instance;
    if (hit.instance != WT_NONE)
        probe.triangle = hit.triangle - wt_instance_at(hit.instance).first_triangle;
    probe.light = wt_trace_any(ray).x;
    push.probes.at[probe_index] = probe;
}

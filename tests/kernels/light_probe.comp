// Answers an array of light probes.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "light/lights.glsl"
#include "light_probe.h"

layout(local_size_x = LIGHT_PROBE_GROUP) in;
layout(push_constant, scalar) uniform push_block {
    light_probe_push push;
};

void main() {
    if (gl_GlobalInvocationID.x >= push.count) return;
    light_probe probe = push.probes.at[gl_GlobalInvocationID.x];
    if (push.draw != 0u) {
        wt_light_sample drawn = wt_light_draw(probe.position, probe.normal, probe.u);
        probe.direction = drawn.direction;
        probe.target = drawn.distant ? drawn.direction : drawn.target;
        probe.light = drawn.light;
        probe.radiance = drawn.radiance;
        probe.pdf = drawn.pdf;
        probe.delta = uint(drawn.delta);
        probe.instance = drawn.instance;
        probe.triangle = drawn.triangle;
        probe.barycentrics = drawn.barycentrics;
    }
    if (probe.light != WT_NONE) {
        probe.hit_pdf =
            wt_light_pdf(probe.light, probe.position, probe.normal, probe.target, probe.direction);
    } else {
        // The power heuristic, solved for the light's density.
        const float bsdf_pdf = 1e-3;
        vec3 seen[3];
        [[dont_unroll]] for (int i = 0; i < 3; i++) seen[i] =
            wt_light_escaped(probe.direction, probe.normal, float(i - 1) * bsdf_pdf);
        probe.escaped = seen[0];
        probe.unreached = seen[1];
        probe.hit_pdf =
            seen[2].g > 0.0 ? bsdf_pdf * sqrt(max(seen[0].g / seen[2].g - 1.0, 0.0)) : 0.0;
    }
    push.probes.at[gl_GlobalInvocationID.x] = probe;
}

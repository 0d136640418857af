// Fits the cache's scales to the last training paths, so that neither the scene's size nor its
// brightness matters. One workgroup runs it.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "nrc/launch.glsl"

const uint WT_THREADS = 128u, WT_MOST_PATHS = 4096u;
layout(local_size_x = WT_THREADS) in;

// The paths vote in groups, and the unit moves only as far as all of them ask: a few very bright
// samples cannot move it. Misses of less than WT_SLACK times are left to the network.
const uint WT_VOTERS = 4u;
const float WT_SLACK = 3.0;
// The finest cells are so many octaves smaller than the picture's height at a typical surface.
const float WT_OCTAVES_IN_VIEW = 6.0;

shared vec2 wt_light[WT_THREADS]; // found, and expected
shared vec3 wt_sums[WT_THREADS];  // answers, octaves of the view, and paths

void wt_gather(uint thread) {
    vec2 light = vec2(0.0);
    vec3 sums = vec3(0.0);
    uint stride = max(wt_nrc.count / WT_MOST_PATHS, 1u);
    for (uint path = thread * stride; path < wt_nrc.count; path += WT_THREADS * stride) {
        wt_gpu_nrc_survey s = wt_nrc.surveys.at[path];
        if (!all(wt_are_finite(vec4(s.found, s.expected, s.answered, s.view))) || s.view <= 0.0)
            continue;
        light += vec2(s.found, s.expected);
        sums += vec3(s.answered, log2(s.view), 1.0);
    }
    wt_light[thread] = light;
    wt_sums[thread] = sums;
}

// How many times too dark the cache is, or 1.
float wt_vote(float slack) {
    float least = 1e30, most = 0.0;
    for (uint voter = 0u; voter < WT_VOTERS; voter++) {
        vec2 sums = vec2(0.0);
        for (uint i = voter; i < WT_THREADS; i += WT_VOTERS) sums += wt_light[i];
        float ratio = sums.y > 0.0 ? sums.x / sums.y : 1.0;
        least = min(least, ratio);
        most = max(most, ratio);
    }
    return least > slack ? least : most < 1.0 / slack ? max(most, 1e-3) : 1.0;
}

void main() {
    wt_gather(gl_LocalInvocationIndex);
    barrier();
    if (gl_LocalInvocationIndex != 0u) return;
    vec3 sums = vec3(0.0);
    for (uint i = 0u; i < WT_THREADS; i++) sums += wt_sums[i];
    bool cold = (wt_nrc.flags & WT_NRC_COLD) != 0u;
    wt_gpu_nrc_scales s = wt_nrc.scales.at[0];
    if (!wt_is_finite(vec3(s.unit, s.level, s.octave))) s = wt_gpu_nrc_scales(1.0, 1.0, 0.0, 0u);
    if (sums.z > 0.0) {
        s.level = clamp(sums.x / sums.z / s.unit, 1e-6, 1e6);
        s.unit = clamp(s.unit * wt_vote(cold ? 1.0 : WT_SLACK), 1e-20, 1e24);
        float octave = clamp(sums.y / sums.z - WT_OCTAVES_IN_VIEW, -100.0, 100.0);
        if (cold || abs(octave - s.octave) > 1.25) s.octave = round(octave);
    }
    wt_nrc.scales.at[0] = s;
}

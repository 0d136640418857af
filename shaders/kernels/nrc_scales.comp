// Fits the cache's scales to the round's training paths, so that neither the scene's size nor its
// brightness matters. One workgroup runs it.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "nrc/launch.glsl"

const uint WT_THREADS = 128u;
layout(local_size_x = WT_THREADS) in;

// Changes of less than so many times are left to the network.
const float WT_SLACK = 3.0;
// The finest cells are so many octaves smaller than the picture's height at a typical surface.
const float WT_OCTAVES_IN_VIEW = 6.0;

shared wt_gpu_nrc_survey wt_surveys[WT_THREADS];

vec4 wt_sorted(vec4 v) {
    v = vec4(min(v.xy, v.zw), max(v.xy, v.zw));
    v = vec4(min(v.xz, v.yw), max(v.xz, v.yw)).xzyw;
    return vec4(v.x, min(v.y, v.z), max(v.y, v.z), v.w);
}

// How many times brighter the scene has become since the last round, or 1. Every voter must see
// the change, so a few very bright samples cannot move the unit. After darkness there is only the
// cache's own opinion to compare with.
float wt_vote(vec4 before, vec4 found, vec4 expected) {
    bool brighter = found.x > WT_SLACK * before.w, darker = WT_SLACK * found.w < before.x;
    if (!brighter && !darker) return 1.0;
    if (found.z == 0.0) return 1e-3;
    float reference = before.z > 0.0 ? before.y + before.z : expected.y + expected.z;
    return reference > 0.0 ? (found.y + found.z) / reference : 1.0;
}

void main() {
    uint thread = gl_LocalInvocationIndex;
    wt_gpu_nrc_survey sum = WT_NO_SURVEY;
    for (uint i = thread; i < wt_nrc.count / WT_NRC_ROWS * WT_NRC_VOTERS; i += WT_THREADS)
        sum = wt_survey_sum(sum, wt_nrc.surveys.at[i]);
    wt_surveys[thread] = sum;
    barrier();
    for (uint width = WT_THREADS / 2u; width >= WT_NRC_VOTERS; width /= 2u) {
        if (thread < width)
            wt_surveys[thread] = sum = wt_survey_sum(sum, wt_surveys[thread + width]);
        barrier();
    }
    if (thread != 0u) return;
    vec4 found, expected;
    sum = WT_NO_SURVEY;
    for (uint voter = 0u; voter < WT_NRC_VOTERS; voter++) {
        wt_gpu_nrc_survey own = wt_surveys[voter];
        sum = wt_survey_sum(sum, own);
        found[voter] = min(own.found / max(own.vertices, 1.0), 1e35);
        expected[voter] = min(own.expected / max(own.vertices, 1.0), 1e35);
    }
    found = wt_sorted(found);

    bool cold = (wt_nrc.flags & WT_NRC_COLD) != 0u;
    wt_gpu_nrc_scales s = wt_nrc.scales.at[0];
    if (!wt_is_finite(vec3(s.unit, s.level, s.octave)) || !all(wt_are_finite(s.found)))
        s = wt_gpu_nrc_scales(1.0, 1.0, 0.0, 0u, vec4(0.0));
    float vote = sum.vertices > 0.0 ? wt_vote(s.found, found, wt_sorted(expected)) : 1.0;
    s.jumped = uint(vote != 1.0);
    if (sum.vertices > 0.0) {
        s.found = found;
        // It moves slowly, since a damaged network answers black for a round.
        float level = exp2(sum.answered / sum.vertices) / s.unit;
        s.level = clamp(clamp(level, 0.5 * s.level, 2.0 * s.level), 1e-6, 1e6);
        s.unit = clamp(s.unit * vote, 1e-25, 1e30);
        float octave = clamp(sum.octaves / sum.vertices - WT_OCTAVES_IN_VIEW, -100.0, 100.0);
        if (cold || abs(octave - s.octave) > 1.25) s.octave = round(octave);
    }
    wt_nrc.scales.at[0] = s;
}

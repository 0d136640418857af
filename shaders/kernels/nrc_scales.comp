// Fits the cache's scales to the round's training paths, so that neither the scene's size nor its
// brightness matters. One workgroup runs it.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "nrc/launch.glsl"

const uint WT_THREADS = 128u;
layout(local_size_x = WT_THREADS) in;

// Misses of less than so many times are left to the network.
const float WT_SLACK = 3.0;
// The finest cells are so many octaves smaller than the picture's height at a typical surface.
const float WT_OCTAVES_IN_VIEW = 6.0;

shared wt_gpu_nrc_survey wt_surveys[WT_THREADS];

// How many times too dark the cache is, or 1. The unit moves only as far as every voter asks, so a
// few very bright samples cannot move it.
float wt_vote(float slack) {
    float least = 1e37, most = 0.0;
    for (uint voter = 0u; voter < WT_NRC_VOTERS; voter++) {
        wt_gpu_nrc_survey s = wt_surveys[voter];
        float ratio = s.expected > 0.0 && s.expected < 1e37 ? s.found / s.expected : 1.0;
        least = min(least, ratio);
        most = max(most, ratio);
    }
    return least > slack ? least : most >= 1.0 / slack ? 1.0 : most > 0.0 ? most : 1e-3;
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
    for (uint voter = 1u; voter < WT_NRC_VOTERS; voter++)
        sum = wt_survey_sum(sum, wt_surveys[voter]);

    bool cold = (wt_nrc.flags & WT_NRC_COLD) != 0u;
    wt_gpu_nrc_scales s = wt_nrc.scales.at[0];
    if (!wt_is_finite(vec3(s.unit, s.level, s.octave))) s = wt_gpu_nrc_scales(1.0, 1.0, 0.0, 0u);
    float vote = wt_vote(cold ? 1.0 : WT_SLACK);
    s.jumped = uint(vote != 1.0);
    if (sum.vertices > 0.0) {
        s.level = clamp(sum.answered / sum.vertices / s.unit, 1e-6, 1e6);
        s.unit = clamp(s.unit * vote, 1e-25, 1e30);
        float octave = clamp(sum.octaves / sum.vertices - WT_OCTAVES_IN_VIEW, -100.0, 100.0);
        if (cold || abs(octave - s.octave) > 1.25) s.octave = round(octave);
    }
    wt_nrc.scales.at[0] = s;
}

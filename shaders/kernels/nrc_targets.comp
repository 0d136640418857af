// Walks each training path backwards, and turns the cache's answer at each vertex into its target.
//
// The path's last vertex only has the cache's answer, which is how the cache learns light of any
// depth from short paths. Earlier ones take a mix of the next one's answer and target.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "nrc/launch.glsl"

layout(local_size_x = WT_NRC_ROWS) in;

const float WT_TARGET_SHARE = 0.5;
// An answer counts for at most so many times the mean light that the last round's paths found. The
// cache can then never feed on itself alone.
const float WT_MOST_GAIN = 8192.0;

wt_gpu_nrc_survey wt_walk_back(uint path) {
    wt_gpu_nrc_survey survey = WT_NO_SURVEY;
    // What leaves the next vertex: in all, as the path found it, and from the last vertex's answer.
    vec3 onward = vec3(0.0), found = vec3(0.0), tail = vec3(0.0);
    for (uint vertex = wt_nrc.depth + 1u; vertex-- > 0u;) {
        uint index = vertex * wt_nrc.count + path;
        wt_gpu_nrc_query query = wt_nrc_query_at(index);
        if (query.slot == WT_NONE) continue;
        vec3 reflectance = wt_unpack_halves(query.weight).rgb;
        vec3 learnt = wt_nrc.radiance.at[index].rgb, answer = learnt * reflectance;
        vec3 trusted = min(answer, WT_MOST_GAIN * wt_nrc.scales.at[0].found.w);
        if (vertex == wt_nrc.depth) {
            onward = trusted;
            tail = answer;
            continue;
        }
        wt_gpu_nrc_link link = wt_nrc.links.at[index];
        if (!wt_is_finite(link.light + link.carry)) { // then the answer stands, and teaches nothing
            onward = trusted;
            tail = answer;
            found = vec3(0.0);
            continue;
        }
        vec3 target = link.light + link.carry * onward;
        wt_nrc.radiance.at[index] = vec4(target / reflectance, 0.0);
        onward = mix(trusted, target, WT_TARGET_SHARE);
        found = link.light + link.carry * found;
        tail *= link.carry;
        survey.found += wt_nrc_brightness(found);
        survey.expected += wt_nrc_brightness(answer - tail);
        survey.answered += log2(max(wt_nrc_brightness(learnt), 1e-37));
        survey.octaves += log2(max(link.view, 1e-30));
        survey.vertices += 1.0;
    }
    return wt_is_finite(vec3(survey.found, survey.expected, survey.answered + survey.octaves))
               ? survey
               : WT_NO_SURVEY;
}

shared wt_gpu_nrc_survey wt_surveys[WT_NRC_ROWS];

void main() {
    uint thread = gl_LocalInvocationIndex;
    wt_gpu_nrc_survey survey = wt_surveys[thread] = wt_walk_back(gl_GlobalInvocationID.x);
    barrier();
    if (thread >= WT_NRC_VOTERS) return;
    for (uint i = thread + WT_NRC_VOTERS; i < WT_NRC_ROWS; i += WT_NRC_VOTERS)
        survey = wt_survey_sum(survey, wt_surveys[i]);
    wt_nrc.surveys.at[gl_WorkGroupID.x * WT_NRC_VOTERS + thread] = survey;
}

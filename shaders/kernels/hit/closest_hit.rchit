// Reports what a ray hit.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "trace/payload.glsl"

layout(location = 0) rayPayloadInEXT wt_payload wt_result;

void main() {
    wt_gpu_hit hit = wt_candidate();
    wt_result.instance = hit.instance | (wt_candidate_is_back() ? WT_PAYLOAD_BACK : 0u);
    wt_result.triangle = hit.triangle;
}

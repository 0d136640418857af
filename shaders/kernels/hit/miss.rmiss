// Reports that a ray hit nothing.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "trace/payload.glsl"

layout(location = 0) rayPayloadInEXT wt_payload wt_result;

void main() {
    wt_result.instance = WT_NONE;
}

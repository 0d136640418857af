// Shades this step's paths, and traces some of their rays itself.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "trace/trace.glsl"

#define WT_TRACES
#include "stage/advance.glsl"

void main() {
    wt_advance();
}

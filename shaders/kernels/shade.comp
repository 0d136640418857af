// Shades this step's hits, or those of one bin.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "stage/advance.glsl"

void main() {
    wt_advance();
}

// Uses wt_gpu_record, so that the build checks its layout.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"
#include "record.h"

layout(push_constant, scalar) uniform push_block {
    wt_gpu_record record;
};

void main() {
    record.results.at[0] = record.weight;
}

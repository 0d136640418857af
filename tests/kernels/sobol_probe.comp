// Writes a set of three numbers and the set's single number for consecutive samples of a pixel.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "math/sobol.glsl"

layout(local_size_x = 64) in;
layout(push_constant, scalar) uniform push_block {
    wt_vec4s points;
    uvec2 pixel;
    uint first, set;
};

void main() {
    wt_sampler numbers = wt_sampler_make(pixel, first + gl_GlobalInvocationID.x, 0u);
    points.at[gl_GlobalInvocationID.x] = vec4(wt_sobol(numbers, set), wt_sobol_1d(numbers, set));
}

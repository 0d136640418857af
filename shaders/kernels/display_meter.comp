// Averages the film's luminance over a coarse grid, so that noise does not sway the meter.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "interop/display.h"
#include "math/basics.glsl"

layout(local_size_x = WT_DISPLAY_GROUP_SIDE, local_size_y = WT_DISPLAY_GROUP_SIDE) in;
layout(push_constant, scalar) uniform wt_push_block {
    wt_gpu_meter push;
};

const uint TAPS = 64; // at most, along each side of a cell

void main() {
    uvec2 cell = gl_GlobalInvocationID.xy;
    if (any(greaterThanEqual(cell, push.cells))) return;
    uvec2 first = cell * push.size / push.cells, end = (cell + 1u) * push.size / push.cells;
    uvec2 stride = (end - first + TAPS - 1u) / TAPS;
    float sum = 0.0, count = 0.0;
    for (uint y = first.y; y < end.y; y += stride.y)
        for (uint x = first.x; x < end.x; x += stride.x, count++)
            sum += wt_luminance(push.film.at[y * push.size.x + x].rgb);
    push.result.at[cell.y * push.cells.x + cell.x] = sum / count;
}

// Shrinks triangles to their first corners, so that no ray hits them. NaN would take them out of
// the driver's tree altogether, but lavapipe then builds a broken one.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "tree/node.glsl"

layout(push_constant, scalar) uniform wt_push_block {
    wt_gpu_tree_edit job;
};

void main() {
    if (wt_tree_thread() >= job.count) return;
    wt_uvec4s corners = wt_uvec4s(job.triangles);
    uint first = 3u * wt_tree_thread();
    corners.at[first + 1u] = corners.at[first + 2u] = uvec4(corners.at[first].xyz, 0u);
}

// Takes loose instances out of the world's tree: their leaves shrink to a point, which no ray hits.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "tree/node.glsl"

layout(push_constant, scalar) uniform wt_push_block {
    wt_gpu_tree_edit job;
};

void main() {
    uint leaf = wt_tree_thread();
    if (leaf >= job.count) return;
    uint instance = job.leaves.at[4u * leaf + 2u].w;
    if (instance == WT_NONE || (job.instances.at[instance].flags & WT_INSTANCE_LOOSE) == 0u) return;
    const vec3 point = vec3(0.0);
    wt_leaf_write(job.leaves, leaf,
                  wt_gpu_leaf(point, 0u, point, WT_NONE, point, WT_NONE, point, 0u));
}

// Gives the nodes of one level of the top level their boxes. Deeper levels come first.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "tree/top.glsl"

void main() {
    uvec2 level = job.first_node + wt_top_level_nodes();
    uint node = level.x + wt_tree_thread();
    if (node >= level.y) return;
    wt_gpu_node_links links = wt_node_read_links(job.nodes, node);
    wt_box boxes[8];
    [[unroll]] for (uint slot = 0u; slot < 8u; slot++) {
        uint leaf = wt_child_at(links.first_leaf - job.first_leaf, links.leaf_mask, slot);
        boxes[slot] = WT_NO_BOX;
        if ((links.leaf_mask >> slot & 1u) != 0u) boxes[slot] = wt_box_read(job.leaf_boxes, leaf);
    }
    wt_node_fit(job.nodes, node, links, boxes);
}

// Brings one level of the deforming meshes up to date with their triangles. Deeper levels come
// first.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "tree/node.glsl"

layout(push_constant, scalar) uniform wt_push_block {
    wt_gpu_tree_edit job;
};

vec3 corner_of(uint triangle, uint corner) {
    return wt_chunk_vector(wt_chunk_read(job.triangles, 3u * triangle + corner % 3u));
}

wt_box refit_leaf(uint index) {
    wt_gpu_leaf leaf;
    leaf.first = job.leaves.at[4u * index].w;
    leaf.second = job.leaves.at[4u * index + 1u].w;
    leaf.instance = WT_NONE;
    leaf.flags = job.leaves.at[4u * index + 3u].w;
    uint corner = leaf.flags >> WT_LEAF_CORNER_SHIFT & 3u;
    leaf.p0 = leaf.p3 = corner_of(leaf.first, corner);
    leaf.p1 = corner_of(leaf.first, corner + 1u);
    leaf.p2 = corner_of(leaf.first, corner + 2u);
    if (leaf.second != WT_NONE)
        leaf.p3 = corner_of(leaf.second, leaf.flags >> WT_LEAF_APEX_SHIFT & 3u);
    wt_leaf_write(job.leaves, index, leaf);
    return wt_box_pad(wt_box(min(min(leaf.p0, leaf.p1), min(leaf.p2, leaf.p3)),
                             max(max(leaf.p0, leaf.p1), max(leaf.p2, leaf.p3))));
}

void main() {
    if (wt_tree_thread() >= job.count) return;
    uint node = job.list.at[wt_tree_thread()];
    wt_gpu_node_links links = wt_node_read_links(job.nodes, node);
    wt_box boxes[8];
    [[unroll]] for (uint slot = 0u; slot < 8u; slot++) {
        boxes[slot] = WT_NO_BOX;
        if ((links.leaf_mask >> slot & 1u) != 0u)
            boxes[slot] = refit_leaf(wt_child_at(links.first_leaf, links.leaf_mask, slot));
    }
    wt_node_fit(job.nodes, node, links, boxes);
}

// Reading and writing the records of interop/bvh.h, for the kernels that build trees.
//
// No invocation of these kernels reads what another of its launch writes, but for atomic counters.
#ifndef WT_TREE_NODE_GLSL
#define WT_TREE_NODE_GLSL

#include "interop/tree.h"
#include "math/basics.glsl"
#include "math/chunk.glsl"

layout(local_size_x = WT_TREE_GROUP_SIZE) in;

uint wt_tree_thread() {
    return gl_GlobalInvocationID.y * gl_NumWorkGroups.x * WT_TREE_GROUP_SIZE +
           gl_GlobalInvocationID.x;
}

struct wt_box {
    vec3 lower, upper;
};

const wt_box WT_NO_BOX = wt_box(vec3(1e38), vec3(-1e38));

wt_box wt_box_join(wt_box a, wt_box b) {
    return wt_box(min(a.lower, b.lower), max(a.upper, b.upper));
}

// Leaves room for the rounding of the traversal's tests, as the host's builder does.
wt_box wt_box_pad(wt_box box) {
    float margin = wt_max3(box.upper - box.lower) / 2097152.0 + 1e-37;
    return wt_box(box.lower - (margin + abs(box.lower) / 4194304.0),
                  box.upper + (margin + abs(box.upper) / 4194304.0));
}

#define wt_node_chunk(nodes, node, chunk) nodes.at[((node) << 3 | (node)&7u) ^ (chunk)]

wt_gpu_node_links wt_node_read_links(wt_uvec4s nodes, uint node) {
    uvec4 chunk = wt_node_chunk(nodes, node, WT_NODE_LINKS);
    return wt_gpu_node_links(chunk.x, chunk.y, chunk.z, chunk.w);
}

// The index of the child in `slot`, among those of `mask`.
uint wt_child_at(uint first, uint mask, uint slot) {
    return first + bitCount(mask & (1u << slot) - 1u);
}

// Encloses each child. An empty slot gives WT_NO_BOX.
void wt_node_read_boxes(wt_uvec4s nodes, uint node, out wt_box boxes[8]) {
    uvec4 head = wt_node_chunk(nodes, node, WT_NODE_FRAME), planes[6];
    [[unroll]] for (uint i = 0u; i < 6u; i++) planes[i] =
        wt_node_chunk(nodes, node, WT_NODE_PLANES + i);
    vec3 center = wt_chunk_vector(head);
    float radius = 1.0 / wt_chunk_float(head);
    vec3 margin = abs(center) / 4194304.0 + radius / 1048576.0;
    [[unroll]] for (uint slot = 0u; slot < 8u; slot++) {
        float p[6];
        [[unroll]] for (uint i = 0u; i < 6u; i++) p[i] =
            unpackHalf2x16(planes[i][slot & 3u])[slot >> 2];
        boxes[slot] = wt_box(center + (vec3(p[0], p[2], p[4]) * radius - margin),
                             center + (vec3(p[1], p[3], p[5]) * radius + margin));
        if (p[0] > p[1]) boxes[slot] = WT_NO_BOX;
    }
}

wt_box wt_boxes_join(wt_box boxes[8]) {
    wt_box whole = WT_NO_BOX;
    [[unroll]] for (uint slot = 0u; slot < 8u; slot++) whole = wt_box_join(whole, boxes[slot]);
    return whole;
}

// Writes a node's frame and planes. `boxes` holds its leaves' boxes, and WT_NO_BOX in the other
// slots; its child nodes must have been fitted by an earlier launch.
void wt_node_fit(wt_uvec4s nodes, uint node, wt_gpu_node_links links, wt_box boxes[8]) {
    [[unroll]] for (uint slot = 0u; slot < 8u; slot++) {
        if ((links.node_mask >> slot & 1u) == 0u) continue;
        wt_box inner[8];
        wt_node_read_boxes(nodes, wt_child_at(links.first_node, links.node_mask, slot), inner);
        boxes[slot] = wt_boxes_join(inner);
    }
    wt_box whole = wt_boxes_join(boxes);
    vec3 center = 0.5 * whole.lower + 0.5 * whole.upper;
    float radius = wt_max3(max(whole.upper - center, center - whole.lower));
    float scale = (255.0 / 256.0) / max(radius, 1e-18);
    wt_node_chunk(nodes, node, WT_NODE_FRAME) = wt_chunk(center, scale);
    [[unroll]] for (uint plane = 0u; plane < 6u; plane++) {
        uint axis = plane >> 1;
        float outwards = (plane & 1u) == 0u ? -1.0 : 1.0;
        uvec4 chunk;
        [[unroll]] for (uint i = 0u; i < 4u; i++) {
            wt_box a = boxes[i], b = boxes[i + 4u];
            vec2 at = outwards < 0.0 ? vec2(a.lower[axis], b.lower[axis])
                                     : vec2(a.upper[axis], b.upper[axis]);
            at = (at - center[axis]) * scale;
            // Packing may round either way, and may flush a subnormal half to zero.
            at += outwards * (abs(at) / 1024.0 + 1.0 / 8192.0);
            bvec2 empty = bvec2(a.lower.x > a.upper.x, b.lower.x > b.upper.x);
            chunk[i] = packHalf2x16(mix(at, vec2(-outwards), empty));
        }
        wt_node_chunk(nodes, node, WT_NODE_PLANES + plane) = chunk;
    }
}

void wt_leaf_write(wt_uvec4s leaves, uint index, wt_gpu_leaf leaf) {
    leaves.at[4u * index] = wt_chunk(leaf.p0, leaf.first);
    leaves.at[4u * index + 1u] = wt_chunk(leaf.p1, leaf.second);
    leaves.at[4u * index + 2u] = wt_chunk(leaf.p2, leaf.instance);
    leaves.at[4u * index + 3u] = wt_chunk(leaf.p3, leaf.flags);
}

#endif

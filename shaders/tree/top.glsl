// What the steps that build the tree of loose instances share.
#ifndef WT_TREE_TOP_GLSL
#define WT_TREE_TOP_GLSL

#include "tree/node.glsl"

layout(push_constant, scalar) uniform wt_push_block {
    wt_gpu_top_build job;
};

wt_box wt_box_read(wt_vec4s boxes, uint index) {
    return wt_box(boxes.at[2u * index].xyz, boxes.at[2u * index + 1u].xyz);
}

void wt_box_write(wt_vec4s boxes, uint index, wt_box box) {
    boxes.at[2u * index] = vec4(box.lower, 0.0);
    boxes.at[2u * index + 1u] = vec4(box.upper, 0.0);
}

// The first place in [begin, end) whose key is not below `key`, or `end`.
uint wt_top_search(uint begin, uint end, uvec2 key) {
    while (begin < end) {
        uint middle = (begin + end) / 2u;
        uvec2 other = job.keys.at[middle];
        if (other.y < key.y || (other.y == key.y && other.x < key.x))
            begin = middle + 1u;
        else
            end = middle;
    }
    return begin;
}

// This level's first node and the one after its last, counted from the root. Levels lie in order.
uvec2 wt_top_level_nodes() {
    uint first = 0u;
    for (uint level = 0u; level < job.step; level++) first += job.counts.at[level];
    return uvec2(first, first + job.counts.at[job.step]);
}

#endif

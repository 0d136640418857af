// One pass of the merge sort of the top level. No two keys are equal, so each finds its own place.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "tree/top.glsl"

void main() {
    uint index = wt_tree_thread();
    if (index >= job.item_count) return;
    uint run = 1u << job.step, own = index & ~(run - 1u), other = min(own ^ run, job.item_count);
    uvec2 key = job.keys.at[index];
    uint before = wt_top_search(other, min(other + run, job.item_count), key) - other;
    job.merged_keys.at[(index & ~run) + before] = key;
}

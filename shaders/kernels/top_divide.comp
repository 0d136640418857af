// Divides each node of one level of the top level among its children, where the keys first differ.
// Atomics decide only where records lie, so the tree is the same in every run.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "tree/top.glsl"

uvec2 parts[8]; // ranges of keys
uint part_count;

uint size_of(uint part) {
    return parts[part].y - parts[part].x;
}

uint largest_part() {
    uint largest = 0u;
    for (uint i = 1u; i < part_count; i++) largest = size_of(i) > size_of(largest) ? i : largest;
    return largest;
}

uint find_cut(uvec2 range) {
    uvec2 last = job.keys.at[range.y - 1u], differing = job.keys.at[range.x] ^ last;
    uvec2 least = differing.y != 0u ? uvec2(0u, last.y & ~0u << findMSB(differing.y))
                                    : uvec2(last.x & ~0u << findMSB(differing.x), last.y);
    return wt_top_search(range.x + 1u, range.y - 1u, least);
}

void divide(uvec2 range) {
    parts[0] = range;
    for (part_count = 1u; part_count < min(range.y - range.x, 8u); part_count++) {
        uint largest = largest_part(), cut = find_cut(parts[largest]);
        parts[part_count] = uvec2(cut, parts[largest].y);
        parts[largest].y = cut;
    }
    // A child must fit in the levels that are left. Equal parts always do.
    if (size_of(largest_part()) <= 1u << min(3u * (job.level_count - 1u - job.step), 30u)) return;
    uint share = (range.y - range.x) / 8u, rest = (range.y - range.x) % 8u;
    for (uint i = 0u; i < 8u; i++)
        parts[i] = range.x + uvec2(i, i + 1u) * share + min(uvec2(i, i + 1u), rest);
}

uint item_at(uint place) {
    return job.keys.at[place].x & job.item_mask;
}

// Halves the parts along z, each half along y, and each quarter along x, as a ray orders slots.
void choose_slots(out uint slots[8]) {
    vec3 centers[8];
    [[unroll]] for (uint i = 0u; i < 8u; i++) {
        uvec2 part = parts[min(i, part_count - 1u)];
        centers[i] = job.item_boxes.at[2u * item_at(part.x)].xyz +
                     job.item_boxes.at[2u * item_at(part.y - 1u) + 1u].xyz;
        slots[i] = i < part_count ? 0u : 8u;
    }
    [[unroll]] for (int axis = 2; axis >= 0; axis--) {
        uint upper = 0u;
        [[unroll]] for (uint i = 0u; i < 8u; i++) {
            int balance = 0;
            [[unroll]] for (uint j = 0u; j < 8u; j++) {
                bool below = j < i ? !(centers[i][axis] < centers[j][axis])
                                   : centers[j][axis] < centers[i][axis];
                if (j != i && slots[j] == slots[i]) balance += below ? 1 : -1;
            }
            upper |= (balance > 0 ? 1u : 0u) << i;
        }
        [[unroll]] for (uint i = 0u; i < 8u; i++) slots[i] |= (upper >> i & 1u) << axis;
    }
}

void write_leaf(uint leaf, uint index) {
    uvec2 item = job.items.at[index];
    vec4 rows[3] = job.instances.at[item.x].to_object;
    mat4x3 m = transpose(mat3x4(rows[0], rows[1], rows[2]));
    uint own = job.instances.at[item.x].flags;
    uint flags = WT_LEAF_INSTANCE | ((own & WT_INSTANCE_FILTERED) != 0u ? WT_LEAF_FILTERED : 0u) |
                 ((own & WT_INSTANCE_CULLED) != 0u ? WT_LEAF_CULLED : 0u);
    wt_leaf_write(job.leaves, job.first_leaf + leaf,
                  wt_gpu_leaf(m[0], item.y, m[1], WT_NONE, m[2], item.x, m[3], flags));
    wt_box_write(job.leaf_boxes, leaf, wt_box_read(job.item_boxes, index));
}

void main() {
    uvec2 level = wt_top_level_nodes();
    uint node = level.x + wt_tree_thread();
    if (node >= level.y) return;
    divide(job.ranges.at[node]);
    uint slots[8], node_mask = 0u, leaf_mask = 0u;
    choose_slots(slots);
    for (uint i = 0u; i < part_count; i++) {
        node_mask |= (size_of(i) > 1u ? 1u : 0u) << slots[i];
        leaf_mask |= (size_of(i) > 1u ? 0u : 1u) << slots[i];
    }
    uint first_node = level.y, first_leaf = 0u;
    if (node_mask != 0u) first_node += atomicAdd(job.counts.at[job.step + 1u], bitCount(node_mask));
    if (leaf_mask != 0u) first_leaf = atomicAdd(job.counts.at[WT_TOP_LEVELS], bitCount(leaf_mask));
    for (uint i = 0u; i < part_count; i++) {
        if (size_of(i) > 1u)
            job.ranges.at[wt_child_at(first_node, node_mask, slots[i])] = parts[i];
        else
            write_leaf(wt_child_at(first_leaf, leaf_mask, slots[i]), item_at(parts[i].x));
    }
    wt_node_chunk(job.nodes, job.first_node + node, WT_NODE_LINKS) =
        uvec4(job.first_node + first_node, node_mask, job.first_leaf + first_leaf, leaf_mask);
}

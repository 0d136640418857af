// Places a wide node's children in the slots that make rays meet the nearer ones first.
//
// A ray takes two slots in the order that its direction gives along one axis: that of the highest
// bit in which the slots differ. So each pair of children scores by how well that axis separates
// them, times how many rays cross both. Leaves are tested before any node, and take what is left.
#include "accel/bvh_tree.h"

#include <string.h>

// The gain from having child i on the lower side of child j along an axis.
typedef struct scores {
    float at[WT_BVH_WIDTH][WT_BVH_WIDTH][3];
} scores;

static void score_pairs(const wt_box *boxes, uint32_t count, scores *pairs) {
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t j = 0; j < i; j++) {
            wt_vec3 step = wt_vec3_sub(wt_box_center(boxes[j]), wt_box_center(boxes[i]));
            float both = wt_box_half_area(wt_box_join(boxes[i], boxes[j]));
            float weight = wt_box_half_area(boxes[i]) / both * wt_box_half_area(boxes[j]);
            step = wt_vec3_scale(wt_vec3_normalize(step), weight);
            for (int axis = 0; axis < 3; axis++) {
                pairs->at[i][j][axis] = step.at[axis];
                pairs->at[j][i][axis] = -step.at[axis];
            }
        }
}

// What `child` would score in `slot` against the occupants of the other slots, but for `skipped`.
static float score_slot(const scores *pairs, const uint8_t *occupants, uint32_t child,
                        uint32_t slot, uint32_t skipped) {
    static const uint8_t axes[WT_BVH_WIDTH] = {0, 0, 1, 1, 2, 2, 2, 2};
    float sum = 0;
    for (uint32_t flip = 1; flip < WT_BVH_WIDTH; flip++) {
        if ((slot ^ flip) == skipped) continue;
        float score = pairs->at[child][occupants[slot ^ flip]][axes[flip]];
        sum += slot >> axes[flip] & 1 ? -score : score;
    }
    return sum;
}

static void swap_while_better(const scores *pairs, uint8_t *occupants, uint32_t count) {
    bool improved = true;
    for (int round = 0; round < 8 && improved; round++) {
        improved = false;
        for (uint32_t a = 1; a < WT_BVH_WIDTH; a++)
            for (uint32_t b = 0; b < a; b++) {
                uint8_t i = occupants[a], j = occupants[b];
                if (i >= count && j >= count) continue;
                float before = score_slot(pairs, occupants, i, a, WT_NONE) +
                               score_slot(pairs, occupants, j, b, a);
                occupants[a] = j, occupants[b] = i;
                float after = score_slot(pairs, occupants, j, a, WT_NONE) +
                              score_slot(pairs, occupants, i, b, a);
                if (after > before)
                    improved = true;
                else
                    occupants[a] = i, occupants[b] = j;
            }
    }
}

void wt_bvh_assign_slots(const wt_binary_node *binary, wt_wide_node *node, uint32_t count) {
    uint32_t children[WT_BVH_WIDTH], node_count = 0, next_leaf = count;
    wt_box boxes[WT_BVH_WIDTH];
    memset(children, 0xff, sizeof children);
    for (uint32_t i = 0; i < count; i++) {
        const wt_binary_node *child = &binary[node->slots[i]];
        uint32_t place = wt_binary_is_leaf(child) ? --next_leaf : node_count++;
        children[place] = node->slots[i];
        boxes[place] = child->box;
    }
    uint8_t occupants[WT_BVH_WIDTH] = {0, 1, 2, 3, 4, 5, 6, 7};
    if (node_count > 1) {
        scores pairs = {0};
        score_pairs(boxes, node_count, &pairs);
        swap_while_better(&pairs, occupants, node_count);
    }
    for (int s = 0; s < WT_BVH_WIDTH; s++) node->slots[s] = children[occupants[s]];
}

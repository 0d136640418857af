// Improves the binary tree by moving subtrees to where they add least area (Meister and Bittner
// 2018). All cores look for moves in the tree as it stands; one then makes them, best first.
#include "accel/bvh_tree.h"

#include "base/parallel.h"

enum { ROUNDS = 6, MOST_NODES = 20000 };
enum { MOST_VISITS = 512, MOST_CLIMBS = 64 }; // these bound a search among boxes that all overlap

typedef struct move {
    uint32_t node, target; // `node` becomes the sibling of `target`
    float gain;
} move;

typedef struct search {
    const wt_binary_node *nodes;
    wt_bounds bounds;
    float area;
    move best;
    int visits;
} search;

typedef struct batch {
    wt_bvh_tree *tree;
    WT_ARRAY(move) moves;
} batch;

static wt_bounds bounds_of(const wt_binary_node *nodes, uint32_t index) {
    return wt_bounds_load(&nodes[index].box);
}

static uint32_t sibling_of(const wt_binary_node *nodes, uint32_t index) {
    const uint32_t *children = nodes[nodes[index].parent].children;
    return children[children[0] == index];
}

// `gain` is what is left after growing the ancestors of `index`.
static void descend(search *s, uint32_t index, float gain) {
    while (gain - s->area > s->best.gain && s->visits++ < MOST_VISITS) {
        wt_bounds bounds = bounds_of(s->nodes, index);
        gain -= wt_bounds_area(wt_bounds_join(bounds, s->bounds));
        if (gain > s->best.gain) s->best = (move){s->best.node, index, gain};
        if (wt_binary_is_leaf(&s->nodes[index])) return;
        gain += wt_bounds_area(bounds);
        descend(s, s->nodes[index].children[0], gain);
        index = s->nodes[index].children[1];
    }
}

// The target is WT_NONE if no move gains more than rounding could.
static move find_move(const wt_binary_node *nodes, uint32_t index) {
    search s = {nodes, bounds_of(nodes, index), 0, {index, WT_NONE, 0}, 0};
    uint32_t pivot = nodes[index].parent;
    if (pivot == WT_NONE) return s.best;
    s.area = wt_bounds_area(s.bounds);
    float gain = wt_bounds_area(bounds_of(nodes, pivot));
    s.best.gain = 1e-3f * gain;
    wt_bounds rest = bounds_of(nodes, sibling_of(nodes, index)); // of the pivot, without the node
    descend(&s, sibling_of(nodes, index), gain);
    for (int climbs = 0; nodes[pivot].parent != WT_NONE && climbs < MOST_CLIMBS; climbs++) {
        uint32_t other = sibling_of(nodes, pivot);
        descend(&s, other, gain);
        pivot = nodes[pivot].parent;
        rest = wt_bounds_join(rest, bounds_of(nodes, other));
        float beside = gain - wt_bounds_area(rest);
        if (beside > s.best.gain) s.best = (move){index, pivot, beside};
        gain = beside + wt_bounds_area(bounds_of(nodes, pivot));
    }
    return s.best;
}

static void replace_child(wt_bvh_tree *tree, uint32_t old, uint32_t replacement) {
    uint32_t parent = tree->binary[replacement].parent = tree->binary[old].parent;
    if (parent == WT_NONE) {
        tree->root = replacement;
        return;
    }
    uint32_t *children = tree->binary[parent].children;
    children[children[1] == old] = replacement;
}

static void fit_upwards(wt_binary_node *nodes, uint32_t index) {
    for (; index != WT_NONE; index = nodes[index].parent) wt_binary_fit(nodes, index);
}

static void make_move(wt_bvh_tree *tree, move m) {
    wt_binary_node *nodes = tree->binary;
    uint32_t parent = nodes[m.node].parent, sibling = sibling_of(nodes, m.node);
    replace_child(tree, parent, sibling);
    fit_upwards(nodes, nodes[sibling].parent);
    replace_child(tree, m.target, parent);
    nodes[parent].children[0] = m.target;
    nodes[parent].children[1] = m.node;
    nodes[m.target].parent = parent;
    fit_upwards(nodes, parent);
}

static void find_moves(void *context, size_t begin, size_t end) {
    batch *b = context;
    for (move *m = b->moves.items + begin; m < b->moves.items + end; m++)
        *m = find_move(b->tree->binary, m->node);
}

static int by_gain(const void *left, const void *right) {
    const move *a = left, *b = right;
    if (a->gain != b->gain) return a->gain > b->gain ? -1 : 1;
    return (a->node > b->node) - (a->node < b->node);
}

// The children of every node whose area is above `least`. The limit is for trees of equal boxes.
static bool list_nodes(batch *b, uint32_t index, float least) {
    const wt_binary_node *node = &b->tree->binary[index];
    if (wt_binary_is_leaf(node) || wt_box_half_area(node->box) <= least ||
        b->moves.count >= 4 * (size_t)MOST_NODES)
        return true;
    for (int i = 0; i < 2; i++)
        if (!wt_array_push(&b->moves, (move){.node = node->children[i]}) ||
            !list_nodes(b, node->children[i], least))
            return false;
    return true;
}

// An area that about `wanted` inner nodes exceed, from a sample of them.
static float find_least_area(const wt_bvh_tree *tree, float wanted) {
    enum { SHIFT = 21, CLASSES = 1 << (31 - SHIFT), SAMPLES = 16384 };
    if (wanted >= (float)tree->leaf_count) return 0;
    uint32_t counts[CLASSES] = {0}, stride = tree->binary_count / SAMPLES | 1, bits;
    for (size_t i = 0; i < tree->binary_count; i += stride) {
        if (tree->binary[i].leaf_count < 2) continue;
        float area = wt_box_half_area(tree->binary[i].box);
        memcpy(&bits, &area, sizeof bits);
        counts[bits >> SHIFT] += stride;
    }
    uint32_t lowest = CLASSES;
    while (lowest > 0 && wanted > 0) wanted -= (float)counts[--lowest];
    bits = lowest << SHIFT;
    float least;
    memcpy(&least, &bits, sizeof least);
    return least;
}

// Earlier moves may have changed what is best, so each is sought again.
static size_t make_moves(batch *b) {
    size_t count = 0;
    for (size_t i = 0; i < b->moves.count; i++)
        if (b->moves.items[i].target != WT_NONE) b->moves.items[count++] = b->moves.items[i];
    if (count > 1) qsort(b->moves.items, count, sizeof *b->moves.items, by_gain);
    for (size_t i = 0; i < count; i++) {
        move m = find_move(b->tree->binary, b->moves.items[i].node);
        if (m.target != WT_NONE) make_move(b->tree, m);
    }
    return count;
}

bool wt_bvh_reinsert(wt_bvh_tree *tree) {
    if (tree->leaf_count <= WT_BVH_WIDTH) return true;
    batch b = {.tree = tree};
    bool working = true;
    // Most of the area is in the few largest nodes, and later rounds keep to ever fewer of them.
    float wanted = WT_MIN(tree->effort * ((float)tree->leaf_count / 8 + 512), MOST_NODES);
    for (int round = 0; round < ROUNDS; round++) {
        b.moves.count = 0;
        working = list_nodes(&b, tree->root, find_least_area(tree, wanted));
        if (!working) break;
        wt_parallel_for(b.moves.count, 256, find_moves, &b);
        if (make_moves(&b) == 0) break;
        wanted *= 0.6f;
    }
    free(b.moves.items);
    return working;
}

// One tree on its way through the builder, and the steps that take it there.
#ifndef WT_ACCEL_BVH_TREE_H
#define WT_ACCEL_BVH_TREE_H

#include "accel/bvh.h"
#include "accel/bvh_lanes.h"
#include "base/memory.h"

#define WT_BVH_WIDTH 8

// What a leaf record will hold: one triangle, two, or a placed instance.
typedef struct wt_bvh_item {
    uint32_t first;  // a triangle, or an index into `placed`
    uint32_t second; // a triangle or WT_NONE
    uint8_t corner;  // of `first`, that becomes p0
    uint8_t apex;    // the corner of `second` that becomes p3
    uint8_t flags;   // WT_LEAF_*
} wt_bvh_item;

// An item, or the part of it that lies in `box`.
typedef struct wt_bvh_piece {
    wt_box box;
    uint32_t item;
    uint32_t span : 31; // of a chopped item: those bits of its leaf's flags, shifted down by one
    uint32_t final : 1; // may not be cut again
} wt_bvh_piece;

// A long, thin item among many others.
typedef struct wt_bvh_sliver {
    uint32_t item;
    float crowd;           // their boxes on a ray's way through its neighbourhood
    float wanted;          // pieces
    uint32_t first, added; // its pieces beyond the one that it starts with
} wt_bvh_sliver;

typedef struct wt_binary_node {
    wt_box box;
    uint32_t children[2]; // a leaf has its item, and its span as flags
    uint32_t parent;      // WT_NONE at the root
    uint32_t leaf_count;
} wt_binary_node;

typedef struct wt_wide_node {
    uint32_t source;              // the binary node that it stands for
    uint32_t slots[WT_BVH_WIDTH]; // binary nodes or WT_NONE
    uint32_t first_node, first_leaf;
} wt_wide_node;

typedef struct wt_bvh_tree {
    const wt_accel_input *input;
    float effort; // 1 for most scenes, falling towards 0 for those of many millions
    const wt_prototype *deforming; // or null
    wt_bvh_item *items;
    wt_bvh_piece *pieces; // first one for each item; until the binary tree is built
    uint32_t item_count, piece_count;
    WT_ARRAY(wt_bvh_sliver) slivers;
    double wanted_pieces;   // by them all; 0 if they deform, and so must stay whole
    float crowd;            // the mean that is left after chopping
    wt_binary_node *binary; // those with a leaf_count of 0 are not in use
    uint32_t binary_count, root, leaf_count;
    WT_ARRAY(wt_wide_node) wide; // level by level
    uint32_t depth;
    uint32_t first_node, first_leaf; // in the arrays that all trees share
} wt_bvh_tree;

// The steps, in order. Those that return a bool return false when memory runs out.

// Appends items for a range of triangles. There must be room for one item a triangle.
bool wt_bvh_pair(wt_bvh_tree *tree, uint32_t first_triangle, uint32_t count, bool final);
// Lists those of them that are worth chopping.
bool wt_bvh_find_slivers(wt_bvh_tree *tree);
// Appends an item for each placed instance that has anything to hit.
void wt_bvh_place(wt_bvh_tree *world, const wt_bvh_tree *prototypes);
// Chops the slivers, adding at most `budget` pieces.
bool wt_bvh_chop(wt_bvh_tree *tree, uint32_t budget);
// Builds the binary tree over at least one item.
bool wt_bvh_split(wt_bvh_tree *tree);
// Rearranges it to have less area.
bool wt_bvh_reinsert(wt_bvh_tree *tree);
// Builds the wide tree, of at most `max_depth` levels; 11 are enough for any tree.
bool wt_bvh_collapse(wt_bvh_tree *tree, uint32_t max_depth);
// Writes the tree at its place in `bvh`.
void wt_bvh_encode(const wt_bvh_tree *tree, const wt_bvh_tree *prototypes, wt_bvh *bvh);

// Moves the `count` children at the start of `node->slots` to the slots that order them best.
void wt_bvh_assign_slots(const wt_binary_node *binary, wt_wide_node *node, uint32_t count);

// p0 to p3 of an item that holds triangles.
void wt_bvh_item_corners(const wt_bvh_tree *tree, const wt_bvh_item *item, wt_vec3 corners[4]);
// Encloses the part of such an item that lies in `box`. It may be empty.
wt_box wt_bvh_clip(const wt_bvh_tree *tree, uint32_t item, wt_box box);
// The piece's box, with room for the rounding of the traversal's test against its whole item.
wt_box wt_bvh_pad(const wt_bvh_tree *tree, const wt_bvh_piece *piece);

static inline uint8_t wt_bvh_leaf_flags(const wt_gpu_instance *instance) {
    return (instance->flags & WT_INSTANCE_FILTERED ? WT_LEAF_FILTERED : 0) |
           (instance->flags & WT_INSTANCE_CULLED ? WT_LEAF_CULLED : 0);
}

static inline bool wt_binary_is_leaf(const wt_binary_node *node) {
    return node->leaf_count == 1;
}

// Sets a node's box and count from its children.
static inline void wt_binary_fit(wt_binary_node *nodes, uint32_t index) {
    wt_binary_node *node = &nodes[index];
    const wt_binary_node *a = &nodes[node->children[0]], *b = &nodes[node->children[1]];
    node->box = wt_box_join(a->box, b->box);
    node->leaf_count = a->leaf_count + b->leaf_count;
}

#endif

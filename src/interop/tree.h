// What the kernels that build and refit our own tree are told.
#ifndef WT_INTEROP_TREE_H
#define WT_INTEROP_TREE_H

#include "interop/bvh.h"
#include "interop/geometry.h"

#define WT_TREE_GROUP_SIZE 64u
#define WT_TOP_LEVELS 14u // the most in the tree of loose instances

// Builds the tree of loose instances. An item is one of them; a box is two vectors.
WT_STRUCT(wt_gpu_top_build) {
    wt_uvec4s nodes, leaves; // in chunks
    wt_instances instances;
    wt_uvec2s items; // the instance, and its prototype's root node or WT_NONE
    wt_vec4s item_boxes, leaf_boxes;
    wt_uvec2s keys, merged_keys; // 64 bits, the high word in y: a Morton code, then the item
    wt_uvec2s ranges;            // for each node, its first key and the one after its last
    wt_u32s counts;              // the nodes of each of WT_TOP_LEVELS, then the leaves
    wt_vec3 corner;              // of a cube around the items' centres
    wt_f32 inverse_side;
    wt_u32 item_count;
    wt_u32 item_mask; // the bits of a key that hold the item
    wt_u32 first_node, first_leaf;
    wt_u32 level_count;
    wt_u32 step; // the level; when sorting, the log of the length of the sorted runs
};

// Edits trees that were built on the host.
WT_STRUCT(wt_gpu_tree_edit) {
    wt_uvec4s nodes, leaves;
    wt_instances instances;
    wt_triangles triangles;
    wt_read_u32s list; // the nodes to refit
    wt_u32 count;      // of the nodes, leaves or triangles to edit
    wt_u32 pad0;
};

#endif

// The tree that the `compute` traversal walks: eight children a node, half-precision planes, and
// one pair of triangles a leaf. Node 0 is the world's root.
#ifndef WT_INTEROP_BVH_H
#define WT_INTEROP_BVH_H

#include "interop/types.h"

#define WT_BVH_MAX_DEPTH 30 // nodes on any way down, the world's and an instance's together

#define WT_BVH_MAX_NODES (1u << 25) // a walk reaches them by 32-bit offsets

// How far a walk widens a node's boxes for the rounding of halves, in the node's radius. The bounds
// are derived in shaders/trace/boxes.glsl.
#define WT_BOX_SLACK_ANY (1.0f / 256)
#define WT_BOX_SLACK_NEAREST (1.0f / 768) // where halves round to nearest, and fma is fused

// A node is one 128-byte cache line of eight 16-byte chunks. To spread neighbouring lanes over the
// cache's banks, chunk k of node n is stored at position k ^ (n & 7).
#define WT_NODE_FRAME 0u  // a wt_gpu_node_frame
#define WT_NODE_LINKS 1u  // a wt_gpu_node_links
#define WT_NODE_PLANES 2u // 2 + 2 * axis holds the lower planes, and the next chunk the upper

// A plane is (coordinate - center) * inverse_radius, which lies in [-1, 1], rounded outwards to a
// half. Word i of a chunk holds child i in its low half and child i + 4 in its high half.
WT_STRUCT(wt_gpu_node_frame) {
    wt_vec3 center;
    wt_f32 inverse_radius;
};

// Bit a of a child's slot is set if the child lies towards the upper end of axis a, so a ray
// orders the children by its octant alone (Ylitie, Karras and Laine 2017). Children of each kind
// are consecutive, in slot order.
WT_STRUCT(wt_gpu_node_links) {
    wt_u32 first_node;
    wt_u32 node_mask; // a bit for each slot that holds a node
    wt_u32 first_leaf;
    wt_u32 leaf_mask;
};

#define WT_LEAF_FILTERED 1u // as WT_INSTANCE_FILTERED; such a leaf is in a tree once, or chopped
#define WT_LEAF_CULLED 2u   // as WT_INSTANCE_CULLED
#define WT_LEAF_INSTANCE 4u // not triangles: a placed tree or shape
// A normal is the product of the diagonal from p0 to p2 and the triangle's shorter side, which
// keeps a sliver's accurate. That side ends at p0, or with these at p2.
#define WT_LEAF_FIRST_AT_P2 32u
#define WT_LEAF_SECOND_AT_P2 64u
// In a deforming mesh, two bits each: the corner of `first` that is p0, and that of `second` that
// is p3.
#define WT_LEAF_CORNER_SHIFT 8u
#define WT_LEAF_APEX_SHIFT 10u
// A chopped leaf is one of several with the same triangles, and stands for the part between two
// marks. Those divide the triangles' extent along an axis evenly. A mesh that deforms has none.
#define WT_LEAF_MARKS 4096u
#define WT_LEAF_AXIS_SHIFT 3u // two bits: the axis plus 1, or 0 in a leaf that is not chopped
#define WT_LEAF_FROM_SHIFT 8u // twelve bits each: the first and the last interval between marks
#define WT_LEAF_TO_SHIFT 20u
#define WT_LEAF_CHOPPED (3u << WT_LEAF_AXIS_SHIFT)

// Triangles (p0, p1, p2) and (p0, p2, p3), each wound as in its mesh from any corner. A lone
// triangle has p3 = p0 and no `second`. In a shared mesh, `instance` is WT_NONE, and the
// instance gives the flags.
//
// With WT_LEAF_INSTANCE, p0 to p2 are the columns and p3 the translation of the world-to-object
// transform, and `first` is the root node, or WT_NONE for a sphere or disk.
WT_STRUCT(wt_gpu_leaf) {
    wt_vec3 p0;
    wt_u32 first; // triangle index
    wt_vec3 p1;
    wt_u32 second;
    wt_vec3 p2;
    wt_u32 instance;
    wt_vec3 p3;
    wt_u32 flags; // WT_LEAF_*
};
WT_READ_BUFFER(wt_leaves, wt_gpu_leaf, 16);

#endif

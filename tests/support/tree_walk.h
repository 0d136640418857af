// Walks an encoded tree on the CPU in the order that the GPU does, and counts the work.
#ifndef WT_TESTS_TREE_WALK_H
#define WT_TESTS_TREE_WALK_H

#include "accel/bvh.h"

typedef struct tree_node {
    wt_gpu_node_frame frame;
    wt_gpu_node_links links;
    float planes[8][3][2]; // slot, axis, lower and upper; in the node's units
} tree_node;

// Which of the nodes that a ray enters it visits first.
typedef enum tree_order { TREE_NEAR_FIRST, TREE_FAR_FIRST, TREE_SLOT_ORDER } tree_order;

typedef struct tree_ray {
    wt_vec3 origin, direction;
    double distance; // the limit, and afterwards the distance of the hit
    bool any;        // ends at the first hit that is not filtered, and passes through the others
    tree_order order;
    float widening; // of every box, in the node's units

    uint32_t triangle, instance; // of the hit; WT_NONE if there is none
    uint32_t crossings;          // of filtered triangles, with `any`
    uint32_t nodes, leaves;      // tested
} tree_ray;

tree_node tree_decode(const wt_bvh *bvh, uint32_t index);
// Every node, decoded. Free it with free().
tree_node *tree_decode_all(const wt_bvh *bvh);
// Spheres and disks are counted as leaves, but never hit.
void tree_walk(const tree_node *nodes, const wt_gpu_leaf *leaves, tree_ray *ray);
// The distance at which a ray meets a triangle, or infinity.
double tree_meet(wt_vec3 origin, wt_vec3 direction, wt_vec3 a, wt_vec3 b, wt_vec3 c);

#endif

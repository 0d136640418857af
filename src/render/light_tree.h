// Building the light tree: eight children at the root, four at every other node, one light a leaf.
#ifndef WT_RENDER_LIGHT_TREE_H
#define WT_RENDER_LIGHT_TREE_H

#include "gpu/patches.h"
#include "render/light_list.h"

typedef struct wt_light_tree {
    wt_gpu_light_cluster roots[WT_LIGHT_ROOTS];
    uint32_t root_count;
    wt_gpu_light_child *children; // four a node; those of nodes 0 and 1 are unused
    uint32_t *parents;
    uint32_t node_count;
} wt_light_tree;

// Sets the `place` of each light that has power. Nodes are numbered in no fixed order, but the
// tree's shape depends only on the list. Release the tree after a failure too.
wt_status wt_light_tree_build(wt_light_list *list, wt_light_tree *tree, wt_error *error);
// Moves a leaf to `center`, and opens the cones from there to the root, so that none can cull it.
// Notes the children that change.
void wt_light_tree_loosen(wt_light_tree *tree, uint32_t place, wt_vec3 center, wt_patches *changed);
void wt_light_tree_release(wt_light_tree *tree);

#endif

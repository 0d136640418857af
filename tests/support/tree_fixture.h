// Makes inputs for the tree builder, and checks the trees that it gives.
#ifndef WT_TESTS_TREE_FIXTURE_H
#define WT_TESTS_TREE_FIXTURE_H

#include "base/memory.h"
#include "base/transform.h"
#include "support/tree_walk.h"

enum { TREE_OPAQUE, TREE_FILTERED }; // the instances that own the merged triangles
enum { TREE_INSTANCES = 64 };

typedef struct tree_fixture {
    WT_ARRAY(wt_gpu_triangle) triangles;
    wt_prototype prototypes[4];
    wt_gpu_instance instances[TREE_INSTANCES];
    wt_accel_instance placed[TREE_INSTANCES];
    wt_accel_input input;
    wt_bvh bvh;
    tree_node *nodes;
    uint32_t *uses; // the leaves that hold each triangle
    uint64_t seed;
} tree_fixture;

int tree_set_up(void **state);
int tree_tear_down(void **state);
wt_vec3 tree_random_vector(tree_fixture *f, float size);
// An owner of WT_NONE adds to the newest prototype.
void tree_add(tree_fixture *f, uint32_t owner, wt_vec3 a, wt_vec3 b, wt_vec3 c);
void tree_start_prototype(tree_fixture *f, bool filtered);
// Small bent quads, crossed by long slivers that ask to be split.
void tree_add_soup(tree_fixture *f, uint32_t owner, int quads);
void tree_place(tree_fixture *f, uint32_t prototype, uint32_t flags, const wt_transform *to_world);
// Builds, and checks what holds for every tree.
void tree_build(tree_fixture *f);
// Compares the walk with brute force, and returns whether the ray hits.
bool tree_check_ray(const tree_fixture *f, wt_vec3 origin, wt_vec3 direction);

#endif

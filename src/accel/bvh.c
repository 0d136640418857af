// Takes the prototypes' trees and then the world's through the builder's steps.
#include "accel/bvh_tree.h"

#include "base/error.h"
#include "base/parallel.h"

#include <string.h>

enum {
    WORLD_DEPTH = WT_BVH_MAX_DEPTH - 11, // leaves enough for any prototype that is added later
    CHECKED_RUN = 1 << 16,
    FULL_EFFORT_TRIANGLES = 1 << 20,
    MOST_ITEMS = 1 << 30, // with their splits, the binary nodes still have 32-bit indices
    MOST_CHOPS = 3 << 20, // pieces added to all the trees; each takes about 90 bytes
};

typedef struct forest {
    const wt_accel_input *input;
    float effort;
    wt_bvh_tree *trees; // the world's, then the prototypes'
    wt_bvh *bvh;
    double wanted_pieces;
} forest;

static bool start_tree(const forest *all, wt_bvh_tree *tree, size_t most_items) {
    tree->input = all->input;
    tree->effort = all->effort;
    tree->items = wt_allocate(most_items, sizeof *tree->items);
    tree->pieces = wt_allocate(most_items, sizeof *tree->pieces);
    return tree->items && tree->pieces;
}

static wt_status check_items(void *context, size_t run, wt_error *error) {
    const wt_bvh_tree *tree = context;
    for (size_t i = run * CHECKED_RUN; i < WT_MIN((run + 1) * CHECKED_RUN, tree->item_count); i++) {
        wt_box box = tree->pieces[i].box;
        bool inside = true;
        for (int axis = 0; axis < 3; axis++)
            inside &= fabsf(box.lower.at[axis]) <= WT_BVH_MAX_COORDINATE &&
                      fabsf(box.upper.at[axis]) <= WT_BVH_MAX_COORDINATE;
        if (inside) continue;
        const wt_bvh_item *item = &tree->items[i];
        bool placed = item->flags & WT_LEAF_INSTANCE;
        return wt_fail(error, WT_ERROR_LIMIT, "%s %u reaches farther than %g from the origin",
                       placed ? "instance" : "triangle",
                       placed ? tree->input->placed[item->first].instance : item->first,
                       WT_BVH_MAX_COORDINATE);
    }
    return WT_OK;
}

static wt_status finish_tree(const forest *all, wt_bvh_tree *tree, uint32_t max_depth,
                             wt_error *error) {
    if (tree->item_count == 0) return WT_OK;
    WT_TRY(
        wt_parallel_tasks(wt_divide_up(tree->item_count, CHECKED_RUN), check_items, tree, error));
    double share = tree->wanted_pieces / WT_MAX(all->wanted_pieces, 1);
    bool built = wt_bvh_chop(tree, (uint32_t)(share * MOST_CHOPS)) && wt_bvh_split(tree);
    free(tree->pieces);
    tree->pieces = NULL;
    return built && wt_bvh_reinsert(tree) && wt_bvh_collapse(tree, max_depth)
               ? WT_OK
               : wt_fail_memory(error);
}

static bool pair_prototype(const forest *all, size_t index) {
    wt_prototype prototype = all->input->prototypes[index];
    wt_bvh_tree *tree = &all->trees[1 + index];
    if (prototype.deforming_indices) tree->deforming = &all->input->prototypes[index];
    uint32_t first = prototype.first_triangle - all->input->motion.known_triangles;
    return start_tree(all, tree, prototype.triangle_count) &&
           wt_bvh_pair(tree, first, prototype.triangle_count, prototype.filtered);
}

static bool pair_world(const forest *all) {
    const wt_accel_input *input = all->input;
    wt_bvh_tree *world = all->trees;
    return start_tree(all, world,
                      input->opaque_count + input->filtered_count + input->placed_count) &&
           wt_bvh_pair(world, 0, input->opaque_count, false) &&
           wt_bvh_pair(world, input->opaque_count, input->filtered_count, true);
}

static wt_status gather_triangles(void *context, size_t index, wt_error *error) {
    const forest *all = context;
    bool paired = index ? pair_prototype(all, index - 1) : pair_world(all);
    return paired && wt_bvh_find_slivers(&all->trees[index]) ? WT_OK : wt_fail_memory(error);
}

static wt_status build_prototype(void *context, size_t index, wt_error *error) {
    const forest *all = context;
    uint32_t room = WT_BVH_MAX_DEPTH - all->bvh->start.world_depth;
    return finish_tree(all, &all->trees[1 + index], WT_MIN(room, WT_PROTOTYPE_DEPTH), error);
}

static wt_status build_world(const forest *all, uint32_t max_depth, wt_error *error) {
    wt_bvh_tree *world = all->trees;
    wt_bvh_place(world, all->trees + 1);
    WT_TRY(finish_tree(all, world, max_depth, error));
    if (world->depth > 0) return WT_OK;
    wt_wide_node childless = {.source = WT_NONE};
    memset(childless.slots, 0xff, sizeof childless.slots);
    world->depth = 1;
    return wt_array_push(&world->wide, childless) ? WT_OK : wt_fail_memory(error);
}

static void encode_trees(void *context, size_t begin, size_t end) {
    const forest *all = context;
    for (size_t i = begin; i < end; i++) wt_bvh_encode(&all->trees[i], all->trees + 1, all->bvh);
}

static wt_bvh_levels levels_of(const wt_bvh_tree *tree) {
    wt_bvh_levels levels = {.count = tree->depth, .starts = {tree->first_node}};
    for (uint32_t level = 0, start = 0; level < tree->depth; level++) {
        start = tree->wide.items[start].first_node;
        levels.starts[level + 1] = tree->first_node + start;
    }
    return levels;
}

static wt_status build_forest(forest *all, wt_error *error) {
    wt_bvh *bvh = all->bvh;
    size_t tree_count = 1 + (size_t)all->input->prototype_count;
    WT_TRY(wt_parallel_tasks(tree_count, gather_triangles, all, error));
    for (size_t i = 0; i < tree_count; i++) all->wanted_pieces += all->trees[i].wanted_pieces;
    WT_TRY(wt_parallel_tasks(tree_count - 1, build_prototype, all, error));
    for (size_t i = 1; i < tree_count; i++) bvh->depth = WT_MAX(bvh->depth, all->trees[i].depth);
    WT_TRY(build_world(all, WT_MIN(WT_BVH_MAX_DEPTH - bvh->depth, WORLD_DEPTH), error));
    bvh->world_depth = all->trees[0].depth;
    bvh->world_leaf_count = all->trees[0].leaf_count;
    bvh->depth += bvh->world_depth;

    for (wt_bvh_tree *tree = all->trees; tree < all->trees + tree_count; tree++) {
        tree->first_node = bvh->start.node + bvh->node_count;
        tree->first_leaf = bvh->start.leaf + bvh->leaf_count;
        bvh->node_count += (uint32_t)tree->wide.count;
        bvh->leaf_count += tree->leaf_count;
        bvh->crowd = WT_MAX(bvh->crowd, tree->crowd);
    }
    bvh->nodes = wt_allocate_paged(bvh->node_count, 8 * sizeof *bvh->nodes);
    bvh->leaves = wt_allocate_paged(bvh->leaf_count, sizeof *bvh->leaves);
    bvh->prototypes = wt_allocate(tree_count - 1, sizeof *bvh->prototypes);
    if (!bvh->nodes || !bvh->leaves || !bvh->prototypes) return wt_fail_memory(error);
    for (size_t i = 1; i < tree_count; i++) bvh->prototypes[i - 1] = levels_of(&all->trees[i]);
    wt_parallel_for(tree_count, 16, encode_trees, all);
    return WT_OK;
}

static wt_status build(const wt_accel_input *input, wt_bvh_start start, wt_bvh *bvh,
                       wt_error *error) {
    *bvh = (wt_bvh){.start = start};
    uint64_t count = (uint64_t)input->opaque_count + input->filtered_count + input->placed_count;
    for (uint32_t i = 0; i < input->prototype_count; i++)
        count += input->prototypes[i].triangle_count;
    if (count > MOST_ITEMS)
        return wt_fail(error, WT_ERROR_LIMIT,
                       "%llu triangles and instances, but a tree holds at most %d",
                       (unsigned long long)count, MOST_ITEMS);

    size_t tree_count = 1 + (size_t)input->prototype_count;
    forest all = {input, FULL_EFFORT_TRIANGLES / (float)WT_MAX(count, FULL_EFFORT_TRIANGLES),
                  wt_allocate_zeroed(tree_count, sizeof *all.trees), bvh, 0};
    if (!all.trees) return wt_fail_memory(error);
    wt_status status = build_forest(&all, error);
    for (wt_bvh_tree *tree = all.trees; tree < all.trees + tree_count; tree++) {
        free(tree->items);
        free(tree->pieces);
        free(tree->slivers.items);
        free(tree->binary);
        free(tree->wide.items);
    }
    free(all.trees);
    if (status != WT_OK) wt_bvh_release(bvh);
    return status;
}

wt_status wt_bvh_build(const wt_accel_input *input, wt_bvh *bvh, wt_error *error) {
    return build(input, (wt_bvh_start){0}, bvh, error);
}

wt_status wt_bvh_extend(const wt_accel_input *input, wt_bvh_start start, wt_bvh *bvh,
                        wt_error *error) {
    uint32_t known = input->motion.known_prototypes;
    wt_accel_input added = {.triangles = input->triangles,
                            .prototypes = input->prototypes + known,
                            .prototype_count = input->prototype_count - known,
                            .motion.known_triangles = input->motion.known_triangles};
    return build(&added, start, bvh, error);
}

void wt_bvh_release(wt_bvh *bvh) {
    free(bvh->prototypes);
    free(bvh->nodes);
    free(bvh->leaves);
    *bvh = (wt_bvh){0};
}

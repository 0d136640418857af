// Collapses the binary tree into the wide tree of least total area (Ylitie, Karras and Laine 2017).
// A leaf's box is the same in any collapse, so only nodes count.
#include "accel/bvh_tree.h"

#include "base/parallel.h"

#include <stdatomic.h>

// For a binary node that may fill k + 1 slots, shares[k] of them go to its first child. With a
// share of 0 it stays whole, in one slot. shares[0] is the share when it is a wide node itself.
typedef struct plan {
    uint8_t shares[WT_BVH_WIDTH - 1];
} plan;

// The least area of the nodes below a subtree that fills at most k + 1 slots.
typedef struct costs {
    float at[WT_BVH_WIDTH - 1];
} costs;

typedef struct subtree {
    uint32_t root;
    costs costs;
} subtree;

typedef struct collapse {
    wt_bvh_tree *tree;
    plan *plans;
    uint32_t task_leaves; // a subtree of at most this many is planned by one thread
    WT_ARRAY(subtree) tasks;
    size_t level_start;
    uint64_t child_capacity; // the most leaves that a child of this level has room for
    atomic_bool failed;
} collapse;

static costs plan_node(collapse *job, uint32_t index, const costs *a, const costs *b) {
    float best[WT_BVH_WIDTH];
    uint8_t shares[WT_BVH_WIDTH];
    for (int k = 1; k < WT_BVH_WIDTH; k++) {
        best[k] = INFINITY;
        shares[k] = 1;
        for (int first = 0; first < k; first++) {
            float cost = a->at[first] + b->at[k - 1 - first];
            shares[k] = cost < best[k] ? (uint8_t)(first + 1) : shares[k];
            best[k] = WT_MIN(cost, best[k]);
        }
    }
    costs result = {{wt_box_half_area(job->tree->binary[index].box) + best[WT_BVH_WIDTH - 1]}};
    job->plans[index].shares[0] = shares[WT_BVH_WIDTH - 1];
    for (int k = 1; k < WT_BVH_WIDTH - 1; k++) {
        job->plans[index].shares[k] = best[k] <= result.at[0] ? shares[k] : 0;
        result.at[k] = WT_MIN(best[k], result.at[0]);
    }
    return result;
}

// With `finished`, takes the costs of small subtrees from there, in the order of `list_tasks`.
static costs plan_subtree(collapse *job, uint32_t index, const subtree **finished) {
    const wt_binary_node *node = &job->tree->binary[index];
    if (wt_binary_is_leaf(node)) return (costs){{0}};
    if (finished && node->leaf_count <= job->task_leaves) return (*finished)++->costs;
    costs a = plan_subtree(job, node->children[0], finished);
    costs b = plan_subtree(job, node->children[1], finished);
    return plan_node(job, index, &a, &b);
}

static bool list_tasks(collapse *job, uint32_t index) {
    const wt_binary_node *node = &job->tree->binary[index];
    if (wt_binary_is_leaf(node)) return true;
    if (node->leaf_count <= job->task_leaves)
        return wt_array_push(&job->tasks, (subtree){.root = index});
    return list_tasks(job, node->children[0]) && list_tasks(job, node->children[1]);
}

static void plan_tasks(void *context, size_t begin, size_t end) {
    collapse *job = context;
    for (subtree *task = job->tasks.items + begin; task < job->tasks.items + end; task++)
        task->costs = plan_subtree(job, task->root, NULL);
}

static void list_nodes(const wt_binary_node *nodes, uint32_t index, uint32_t **leaves,
                       uint32_t **inner) {
    bool leaf = wt_binary_is_leaf(&nodes[index]);
    *(*(leaf ? leaves : inner))++ = index;
    for (int i = 0; i < 2 && !leaf; i++) list_nodes(nodes, nodes[index].children[i], leaves, inner);
}

static uint32_t link_halves(collapse *job, const uint32_t *leaves, uint32_t count,
                            uint32_t **inner) {
    if (count == 1) return *leaves;
    uint32_t index = *(*inner)++, half = count / 2;
    job->tree->binary[index].children[0] = link_halves(job, leaves, half, inner);
    job->tree->binary[index].children[1] = link_halves(job, leaves + half, count - half, inner);
    wt_binary_fit(job->tree->binary, index);
    job->plans[index] = (plan){{4, 1, 1, 2, 2, 3, 3}};
    return index;
}

// Makes a subtree as shallow as can be, keeping its root and the order of its leaves.
static bool balance(collapse *job, uint32_t root) {
    uint32_t count = job->tree->binary[root].leaf_count;
    uint32_t *list = wt_allocate(2 * (size_t)count, sizeof *list);
    if (!list) return false;
    uint32_t *leaves = list, *inner = list + count;
    list_nodes(job->tree->binary, root, &leaves, &inner);
    inner = list + count;
    link_halves(job, list, count, &inner);
    free(list);
    return true;
}

// Writes the binary nodes that stand for `index` in at most `room` slots, and returns how many.
static uint32_t gather(const collapse *job, uint32_t index, uint32_t room, uint32_t *slots) {
    const wt_binary_node *node = &job->tree->binary[index];
    bool whole = room == 1 || wt_binary_is_leaf(node);
    uint32_t share = whole ? 0 : job->plans[index].shares[room == WT_BVH_WIDTH ? 0 : room - 1];
    if (share == 0) {
        *slots = index;
        return 1;
    }
    uint32_t count = gather(job, node->children[0], share, slots);
    return count + gather(job, node->children[1], room - share, slots + count);
}

// Leaves the numbers of node and leaf children in `first_node` and `first_leaf`.
static void fill_nodes(void *context, size_t begin, size_t end) {
    collapse *job = context;
    const wt_binary_node *binary = job->tree->binary;
    for (size_t i = begin; i < end; i++) {
        wt_wide_node *node = &job->tree->wide.items[job->level_start + i];
        uint32_t count = gather(job, node->source, WT_BVH_WIDTH, node->slots), largest = 0;
        for (uint32_t c = 0; c < count; c++)
            largest = WT_MAX(largest, binary[node->slots[c]].leaf_count);
        if (largest > job->child_capacity) {
            if (!balance(job, node->source)) job->failed = true;
            count = gather(job, node->source, WT_BVH_WIDTH, node->slots);
        }
        for (uint32_t c = 0; c < count; c++)
            node->first_leaf += wt_binary_is_leaf(&binary[node->slots[c]]);
        node->first_node = count - node->first_leaf;
        wt_bvh_assign_slots(binary, node, count);
    }
}

static void start_children(void *context, size_t begin, size_t end) {
    collapse *job = context;
    wt_wide_node *nodes = job->tree->wide.items;
    for (size_t i = job->level_start + begin; i < job->level_start + end; i++)
        for (uint32_t s = 0, next = nodes[i].first_node; s < WT_BVH_WIDTH; s++) {
            uint32_t child = nodes[i].slots[s];
            if (child != WT_NONE && !wt_binary_is_leaf(&job->tree->binary[child]))
                nodes[next++] = (wt_wide_node){.source = child};
        }
}

static bool build_levels(collapse *job, uint32_t max_depth) {
    wt_bvh_tree *tree = job->tree;
    if (!wt_array_push(&tree->wide, (wt_wide_node){.source = tree->root})) return false;
    for (uint32_t leaf_count = 0; job->level_start < tree->wide.count;) {
        size_t level_end = tree->wide.count, count = level_end - job->level_start;
        tree->depth++;
        job->child_capacity = (uint64_t)1 << 3 * WT_MIN(max_depth - tree->depth, 11);
        wt_parallel_for(count, 128, fill_nodes, job);
        uint32_t node_count = (uint32_t)level_end;
        for (size_t i = job->level_start; i < level_end; i++) {
            wt_wide_node *node = &tree->wide.items[i];
            node_count += node->first_node;
            leaf_count += node->first_leaf;
            node->first_node = node_count - node->first_node;
            node->first_leaf = leaf_count - node->first_leaf;
        }
        if (job->failed || !wt_array_reserve(&tree->wide, node_count)) return false;
        wt_parallel_for(count, 1024, start_children, job);
        tree->wide.count = node_count;
        job->level_start = level_end;
    }
    return true;
}

bool wt_bvh_collapse(wt_bvh_tree *tree, uint32_t max_depth) {
    collapse job = {.tree = tree,
                    .plans = wt_allocate_paged(tree->binary_count, sizeof *job.plans),
                    .task_leaves = WT_MAX(tree->leaf_count / 256, 1024)};
    bool done = job.plans && list_tasks(&job, tree->root);
    if (done) {
        wt_parallel_for(job.tasks.count, 1, plan_tasks, &job);
        const subtree *finished = job.tasks.items;
        plan_subtree(&job, tree->root, &finished);
        done = build_levels(&job, max_depth);
    }
    free(job.tasks.items);
    free(job.plans);
    return done;
}

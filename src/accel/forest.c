#include "accel/forest_top.h"

#include "base/error.h"

enum { NODE_BYTES = 8 * sizeof(wt_uvec4) };

// Makes room for the loose instances' tree too, whose earlier one is lost.
static wt_status append(wt_forest *forest, wt_device *device, const wt_accel_input *input,
                        const wt_bvh *bvh, wt_error *error) {
    wt_bvh_start start = forest->end;
    uint64_t loose = input->motion.loose_count;
    uint64_t nodes = (uint64_t)start.node + bvh->node_count + wt_top_node_capacity((uint32_t)loose);
    uint64_t leaves = (uint64_t)start.leaf + bvh->leaf_count + loose;
    if (nodes > WT_BVH_MAX_NODES)
        return wt_fail(error, WT_ERROR_LIMIT,
                       "the scene needs %llu tree nodes, but the compute traversal reaches only %u",
                       (unsigned long long)nodes, WT_BVH_MAX_NODES);
    uint64_t node_offset = (uint64_t)start.node * NODE_BYTES;
    uint64_t leaf_offset = start.leaf * sizeof(wt_gpu_leaf);
    WT_TRY(wt_buffer_reserve(device, nodes * NODE_BYTES, node_offset, "tree nodes", &forest->nodes,
                             error));
    WT_TRY(wt_buffer_reserve(device, leaves * sizeof(wt_gpu_leaf), leaf_offset, "tree leaves",
                             &forest->leaves, error));
    if (!bvh->node_count) return WT_OK;
    WT_TRY(wt_buffer_write(&forest->nodes, node_offset, bvh->nodes,
                           (uint64_t)bvh->node_count * NODE_BYTES, error));
    WT_TRY(wt_buffer_write(&forest->leaves, leaf_offset, bvh->leaves,
                           bvh->leaf_count * sizeof(wt_gpu_leaf), error));
    for (uint32_t i = input->motion.known_prototypes; i < input->prototype_count; i++)
        if (!wt_array_push(&forest->prototypes,
                           bvh->prototypes[i - input->motion.known_prototypes]))
            return wt_fail_memory(error);
    if (!start.node) {
        forest->end.world_depth = bvh->world_depth;
        forest->world_leaf_count = bvh->world_leaf_count;
    }
    forest->crowd = WT_MAX(forest->crowd, bvh->crowd);
    forest->end.node += bvh->node_count;
    forest->end.leaf += bvh->leaf_count;
    return WT_OK;
}

// Lists the nodes of all the prototypes to refit, level by level; `starts` says where each begins.
static wt_status list_refits(wt_forest *forest, wt_device *device, const wt_accel_motion *motion,
                             uint32_t starts[WT_PROTOTYPE_DEPTH + 1], wt_error *error) {
    WT_ARRAY(uint32_t) list = {0};
    bool listed = true;
    for (uint32_t level = 0; level < WT_PROTOTYPE_DEPTH; level++) {
        for (uint32_t i = 0; i < motion->refit_count; i++) {
            const wt_bvh_levels *tree = &forest->prototypes.items[motion->refits[i]];
            if (level >= tree->count) continue;
            for (uint32_t node = tree->starts[level]; node < tree->starts[level + 1]; node++)
                listed = listed && wt_array_push(&list, node);
        }
        starts[level + 1] = (uint32_t)list.count;
    }
    uint64_t bytes = list.count * sizeof *list.items;
    wt_status status =
        listed ? wt_buffer_reserve(device, bytes, 0, "nodes to refit", &forest->refit_list, error)
               : wt_fail_memory(error);
    if (status == WT_OK) status = wt_buffer_write(&forest->refit_list, 0, list.items, bytes, error);
    free(list.items);
    return status;
}

wt_status wt_forest_update(wt_forest *forest, wt_device *device, wt_commands *commands,
                           const wt_accel_input *input, const wt_bvh *bvh,
                           wt_forest_sources sources, bool *submitted, wt_error *error) {
    const wt_accel_motion *motion = &input->motion;
    WT_TRY(append(forest, device, input, bvh, error));
    wt_top_build top;
    WT_TRY(wt_top_prepare(&top, forest, device, motion, sources.instances, error));
    forest->loose_root = top.job.item_count ? top.job.first_node : 0;
    if (!forest->loose_root && !motion->refit_count && !motion->evicted_count) return WT_OK;

    const wt_kernel *evict = NULL, *refit = NULL;
    uint32_t starts[WT_PROTOTYPE_DEPTH + 1] = {0};
    if (motion->evicted_count) WT_TRY(wt_tree_kernel(device, "tree_evict", &evict, error));
    if (motion->refit_count) {
        WT_TRY(wt_tree_kernel(device, "tree_refit", &refit, error));
        WT_TRY(list_refits(forest, device, motion, starts, error));
    }
    // The uploads are an earlier submission, and every launch below is followed by a barrier.
    WT_TRY(wt_commands_begin(commands, error));
    wt_gpu_tree_edit edit = {.nodes = forest->nodes.address,
                             .leaves = forest->leaves.address,
                             .instances = sources.instances,
                             .triangles = sources.triangles,
                             .count = evict ? forest->world_leaf_count : 0};
    wt_tree_launch(commands, evict, &edit, sizeof edit, edit.count);
    wt_commands_timestamp(commands);
    for (uint32_t level = WT_PROTOTYPE_DEPTH; level-- > 0;) {
        edit.list = forest->refit_list.address + starts[level] * sizeof(uint32_t);
        edit.count = starts[level + 1] - starts[level];
        wt_tree_launch(commands, refit, &edit, sizeof edit, edit.count);
    }
    wt_commands_timestamp(commands);
    wt_top_record(&top, commands);
    *submitted = true;
    return wt_accel_submit_timed(commands, error);
}

void wt_forest_release(wt_forest *forest) {
    wt_buffer_release(&forest->refit_list);
    wt_buffer_release(&forest->scratch);
    wt_buffer_release(&forest->leaves);
    wt_buffer_release(&forest->nodes);
    free(forest->prototypes.items);
    *forest = (wt_forest){0};
}

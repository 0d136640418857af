// Sorts the instances by Morton code, divides the sorted list from the root down, and then fits
// the boxes from the leaves up. Each step is a launch of a fixed size, so none waits for the host.
#include "accel/forest_top.h"

// Levels beyond those of a full tree, which let a division follow the instances and not their
// count.
enum { SPARE_LEVELS = 3 };

_Static_assert(sizeof(wt_gpu_top_build) <= WT_PUSH_BYTES, "the job outgrew the push constants");
_Static_assert(WT_TREE_GROUP_SIZE > WT_TOP_LEVELS, "one workgroup clears the counts");

// Cuts the scratch memory at `base` into the job's arrays, and returns their size.
static uint64_t place_arrays(wt_gpu_top_build *job, uint64_t base) {
    uint64_t count = job->item_count, used = 0;
    const struct {
        wt_address *address;
        uint64_t bytes;
    } arrays[] = {
        {&job->items, count * sizeof(wt_uvec2)},
        {&job->item_boxes, count * 2 * sizeof(wt_vec4)},
        {&job->leaf_boxes, count * 2 * sizeof(wt_vec4)},
        {&job->keys, count * sizeof(wt_uvec2)},
        {&job->merged_keys, count * sizeof(wt_uvec2)},
        {&job->ranges, wt_top_node_capacity(job->item_count) * sizeof(wt_uvec2)},
        {&job->counts, (WT_TOP_LEVELS + 1) * sizeof(uint32_t)},
    };
    for (size_t i = 0; i < WT_COUNT(arrays); i++) {
        *arrays[i].address = base + used;
        used += wt_divide_up(arrays[i].bytes, 256) * 256;
    }
    return used;
}

static wt_status upload_items(wt_gpu_top_build *job, wt_forest *forest, wt_device *device,
                              const wt_accel_motion *motion, wt_error *error) {
    wt_uvec2 *items = wt_allocate(motion->loose_count, sizeof *items);
    if (!items) return wt_fail_memory(error);
    for (uint32_t i = 0; i < motion->loose_count; i++) {
        wt_accel_instance loose = motion->loose[i];
        const wt_bvh_levels *levels =
            loose.prototype == WT_NONE ? NULL : &forest->prototypes.items[loose.prototype];
        if (!levels || levels->count)
            items[job->item_count++] =
                (wt_uvec2){loose.instance, levels ? levels->starts[0] : WT_NONE};
    }
    wt_status status = wt_buffer_reserve(device, place_arrays(job, 0), 0, "building the top level",
                                         &forest->scratch, error);
    place_arrays(job, forest->scratch.address);
    if (status == WT_OK)
        status =
            wt_buffer_write(&forest->scratch, 0, items, job->item_count * sizeof *items, error);
    free(items);
    return status;
}

wt_status wt_top_prepare(wt_top_build *build, wt_forest *forest, wt_device *device,
                         const wt_accel_motion *motion, uint64_t instances, wt_error *error) {
    *build = (wt_top_build){0};
    if (!motion->loose_count) return WT_OK;
    wt_gpu_top_build *job = &build->job;
    float side = wt_vec3_largest(wt_box_size(motion->loose_centers));
    *job = (wt_gpu_top_build){.nodes = forest->nodes.address,
                              .leaves = forest->leaves.address,
                              .instances = instances,
                              .corner = motion->loose_centers.lower,
                              .inverse_side = 1 / WT_MAX(side, 1e-18f),
                              .first_node = forest->end.node,
                              .first_leaf = forest->end.leaf};
    WT_TRY(upload_items(job, forest, device, motion, error));
    uint32_t bits = 1;
    while ((uint64_t)1 << bits < job->item_count) bits++;
    job->item_mask = (uint32_t)(((uint64_t)1 << bits) - 1);
    job->level_count = bits <= 3 ? 1 : WT_MIN((bits + 2) / 3 + SPARE_LEVELS, WT_TOP_LEVELS);
    const wt_kernel_desc descs[WT_TOP_KERNELS] = {{.shader = wt_shader_find("top_place")},
                                                  {.shader = wt_shader_find("top_merge")},
                                                  {.shader = wt_shader_find("top_divide")},
                                                  {.shader = wt_shader_find("top_fit")}};
    return wt_kernels_get(device, descs, WT_TOP_KERNELS, build->kernels, error);
}

static uint32_t most_nodes_in_level(const wt_gpu_top_build *job) {
    return (uint32_t)WT_MIN((uint64_t)1 << 3 * job->step, WT_MAX(job->item_count / 2, 1));
}

void wt_top_record(const wt_top_build *build, wt_commands *commands) {
    wt_gpu_top_build job = build->job;
    const wt_kernel *const *kernels = build->kernels;
    wt_tree_launch(commands, kernels[WT_TOP_PLACE], &job, sizeof job, job.item_count);
    for (job.step = 0; (uint64_t)1 << job.step < job.item_count; job.step++) {
        wt_tree_launch(commands, kernels[WT_TOP_MERGE], &job, sizeof job, job.item_count);
        wt_address merged = job.merged_keys;
        job.merged_keys = job.keys;
        job.keys = merged;
    }
    if (!job.item_count) return;
    for (job.step = 0; job.step < job.level_count; job.step++)
        wt_tree_launch(commands, kernels[WT_TOP_DIVIDE], &job, sizeof job,
                       most_nodes_in_level(&job));
    while (job.step-- > 0)
        wt_tree_launch(commands, kernels[WT_TOP_FIT], &job, sizeof job, most_nodes_in_level(&job));
}

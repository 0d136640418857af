// Makes the items of placed instances, with tight boxes in the world.
#include "accel/bvh_tree.h"

#include "base/parallel.h"

// An instance is bounded through this many levels of its prototype's binary tree. A scene of very
// many instances gets fewer.
enum { MOST_LEVELS = 8, LEAST_LEVELS = 3, BOX_BUDGET = 1 << 22 };

typedef struct placing {
    wt_bvh_tree *world;
    const wt_bvh_tree *prototypes;
    uint32_t levels;
} placing;

static wt_vec3 linear_part(wt_vec4 row) {
    return wt_vec3_make(row.x, row.y, row.z);
}

static wt_vec3 magnitudes(wt_vec3 v) {
    return wt_vec3_make(fabsf(v.x), fabsf(v.y), fabsf(v.z));
}

static wt_box transform_box(const wt_vec4 rows[3], wt_box box) {
    wt_box result;
    for (int axis = 0; axis < 3; axis++) {
        wt_vec3 row = linear_part(rows[axis]);
        double lower = rows[axis].w, upper = lower;
        for (int i = 0; i < 3; i++) {
            double a = (double)row.at[i] * box.lower.at[i], b = (double)row.at[i] * box.upper.at[i];
            lower += WT_MIN(a, b);
            upper += WT_MAX(a, b);
        }
        result.lower.at[axis] = (float)lower;
        result.upper.at[axis] = (float)upper;
    }
    return result;
}

static bool contains(wt_box outer, wt_box inner) {
    return wt_vec3_largest(wt_vec3_sub(outer.lower, inner.lower)) <= 0 &&
           wt_vec3_largest(wt_vec3_sub(inner.upper, outer.upper)) <= 0;
}

static void bound_subtree(const wt_bvh_tree *tree, uint32_t index, uint32_t levels,
                          const wt_vec4 rows[3], wt_box *bounds) {
    const wt_binary_node *node = &tree->binary[index];
    wt_box box = transform_box(rows, node->box);
    if (contains(*bounds, box)) return;
    if (wt_binary_is_leaf(node)) {
        wt_vec3 corners[4];
        wt_bvh_item_corners(tree, &tree->items[node->children[0]], corners);
        for (int i = 0; i < 4; i++)
            *bounds = wt_box_join(*bounds, transform_box(rows, (wt_box){corners[i], corners[i]}));
    } else if (levels == 0) {
        *bounds = wt_box_join(*bounds, box);
    } else {
        for (int i = 0; i < 2; i++)
            bound_subtree(tree, node->children[i], levels - 1, rows, bounds);
    }
}

static wt_box bound_shape(const wt_gpu_instance *instance) {
    wt_box box;
    for (int axis = 0; axis < 3; axis++) {
        wt_vec4 row = instance->to_world[axis];
        float reach = wt_vec3_length(
            wt_vec3_make(row.x, row.y, instance->flags & WT_INSTANCE_DISK ? 0 : row.z));
        box.lower.at[axis] = row.w - reach;
        box.upper.at[axis] = row.w + reach;
    }
    return box;
}

// A ray meets the instance through `to_object`, whose entries and products are rounded. The margin
// is that error in object space, carried back to the world.
static wt_box pad_for_transform(const wt_gpu_instance *instance, wt_box box) {
    wt_vec3 reach = wt_vec3_max(magnitudes(box.lower), magnitudes(box.upper)), error;
    for (int axis = 0; axis < 3; axis++) {
        wt_vec4 row = instance->to_object[axis];
        error.at[axis] =
            0x1p-22f * (wt_vec3_dot(magnitudes(linear_part(row)), reach) + fabsf(row.w));
    }
    for (int axis = 0; axis < 3; axis++) {
        float margin = wt_vec3_dot(magnitudes(linear_part(instance->to_world[axis])), error);
        box.lower.at[axis] -= margin;
        box.upper.at[axis] += margin;
    }
    return box;
}

static void bound_instances(void *context, size_t begin, size_t end) {
    const placing *job = context;
    const wt_accel_input *input = job->world->input;
    for (size_t i = job->world->item_count + begin; i < job->world->item_count + end; i++) {
        wt_accel_instance placed = input->placed[job->world->items[i].first];
        const wt_gpu_instance *instance = &input->instances[placed.instance];
        wt_box box = wt_box_empty();
        if (placed.prototype == WT_NONE) {
            box = bound_shape(instance);
        } else {
            const wt_bvh_tree *tree = &job->prototypes[placed.prototype];
            bound_subtree(tree, tree->root, job->levels, instance->to_world, &box);
        }
        job->world->pieces[i] =
            (wt_bvh_piece){pad_for_transform(instance, box), (uint32_t)i, 0, true};
    }
}

void wt_bvh_place(wt_bvh_tree *world, const wt_bvh_tree *prototypes) {
    const wt_accel_input *input = world->input;
    uint32_t count = 0;
    for (uint32_t i = 0; i < input->placed_count; i++) {
        wt_accel_instance placed = input->placed[i];
        if (placed.prototype != WT_NONE && prototypes[placed.prototype].leaf_count == 0) continue;
        uint8_t flags = WT_LEAF_INSTANCE | wt_bvh_leaf_flags(&input->instances[placed.instance]);
        world->items[world->item_count + count++] =
            (wt_bvh_item){.first = i, .second = WT_NONE, .flags = flags};
    }
    placing job = {world, prototypes, MOST_LEVELS};
    while (job.levels > LEAST_LEVELS && (uint64_t)count << job.levels > BOX_BUDGET) job.levels--;
    wt_parallel_for(count, 256, bound_instances, &job);
    world->item_count += count;
}

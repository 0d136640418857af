#include "render/light_choice.h"

#include "base/error.h"

static wt_status replace(wt_device *device, const void *data, uint64_t bytes, const char *purpose,
                         wt_buffer *buffer, wt_error *error) {
    WT_TRY(wt_buffer_reserve(device, bytes, 0, purpose, buffer, error));
    return wt_buffer_write(buffer, 0, data, bytes, error);
}

static wt_status choose_by_tree(wt_light_set *set, wt_device *device, wt_light_list *list,
                                wt_error *error) {
    wt_light_tree *tree = &set->tree;
    WT_TRY(wt_light_tree_build(list, tree, error));
    if (tree->root_count > 1) set->local_features |= WT_LIGHTS_TREE;
    if (tree->node_count <= 2) return WT_OK;
    set->local_features |= WT_LIGHTS_NODES;
    return replace(device, tree->parents, sizeof *tree->parents * tree->node_count,
                   "the light tree's parents", &set->parents, error);
}

// Tops up each bucket that holds less than its share from one that holds more, in a single sweep.
// `loads` starts as each light's probability times the count.
static void fill_buckets(wt_gpu_light_bucket *buckets, double *loads, uint32_t count) {
    for (uint32_t next = 0, heavy = 0; next < count; next++)
        // A bucket that has given too much is topped up at once, if the sweep has passed it.
        for (uint32_t light = next; light <= next && loads[light] < 1; light = heavy) {
            while (heavy < count && loads[heavy] < 1) heavy++;
            if (heavy == count) return;
            buckets[light].threshold = (uint32_t)(WT_MAX(loads[light], 0) * 0x1p32);
            buckets[light].alias = buckets[heavy].light;
            loads[heavy] -= 1 - loads[light];
        }
}

static wt_status choose_by_power(wt_light_set *set, wt_device *device, wt_light_list *list,
                                 wt_error *error) {
    wt_gpu_light_bucket *buckets = wt_allocate(list->drawn_count, sizeof *buckets);
    double *loads = wt_allocate(list->drawn_count, sizeof *loads);
    wt_status status = buckets && loads ? WT_OK : wt_fail_memory(error);
    if (status == WT_OK) {
        uint32_t count = 0;
        for (uint32_t i = 0; i < list->count; i++) {
            if (!(list->powers[i] > 0)) continue;
            double probability = list->powers[i] / list->total_power;
            list->records[i].place = 0;
            list->records[i].probability = (float)probability;
            buckets[count] = (wt_gpu_light_bucket){.light = i, .alias = i};
            loads[count++] = probability * list->drawn_count;
        }
        fill_buckets(buckets, loads, count);
        set->local_features |= WT_LIGHTS_POWER;
        set->gpu.bucket_count = count;
        status = replace(device, buckets, sizeof *buckets * count, "the lights' powers",
                         &set->buckets, error);
    }
    free(buckets);
    free(loads);
    return status;
}

wt_status wt_light_choice_make(wt_light_set *set, wt_device *device, wt_error *error) {
    wt_light_list *list = &set->list;
    wt_light_tree_release(&set->tree);
    set->local_features = list->features;
    set->gpu.bucket_count = 0;
    set->gpu.only_light = (wt_gpu_light){0};
    set->record_patches.known = set->child_patches.known = 0;
    set->record_patches.stale.count = set->child_patches.stale.count = 0;
    set->rough = set->tinted = set->tint_pending = false;
    set->rough_paths = 0;
    bool by_power = set->light_tree == WT_SWITCH_OFF && list->drawn_count > 1;
    WT_TRY((by_power ? choose_by_power : choose_by_tree)(set, device, list, error));
    for (uint32_t i = 0; i < list->count; i++) {
        if (!(list->powers[i] > 0)) continue;
        if (list->records[i].flags & WT_EMITTER_PARALLELOGRAM)
            list->records[i + 1] = list->records[i];
        if (list->drawn_count == 1) set->gpu.only_light = list->records[i];
    }
    return WT_OK;
}

void wt_light_choice_loosen(wt_light_set *set, uint32_t light) {
    const wt_gpu_light *record = &set->list.records[light];
    if (set->tree.root_count)
        wt_light_tree_loosen(&set->tree, record->place, record->position, &set->child_patches);
}

wt_status wt_light_choice_upload(wt_light_set *set, wt_device *device, wt_error *error) {
    const wt_light_tree *tree = &set->tree;
    wt_gpu_lights *gpu = &set->gpu;
    WT_TRY(wt_patches_upload(&set->record_patches, device, set->list.records, set->list.count,
                             sizeof *set->list.records, "lights", &set->records, error));
    if (tree->node_count > 2)
        WT_TRY(wt_patches_upload(&set->child_patches, device, tree->children,
                                 4 * (size_t)tree->node_count, sizeof *tree->children,
                                 "the light tree", &set->children, error));
    for (uint32_t i = 0; i < WT_LIGHT_ROOTS; i++) gpu->roots[i] = tree->roots[i];
    gpu->root_count = tree->root_count;
    gpu->records = set->records.address;
    gpu->buckets = set->buckets.address;
    gpu->children = set->children.address;
    gpu->parents = set->parents.address;
    return WT_OK;
}

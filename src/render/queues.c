#include "render/queues.h"

#include "base/error.h"

// Hands out arrays of `unit` entries, one after another.
typedef struct carver {
    uint64_t next, unit;
} carver;

static wt_address carve(carver *c, uint64_t bytes_each) {
    c->next += c->unit * bytes_each;
    return c->next - c->unit * bytes_each;
}

static wt_gpu_pool carve_pool(carver *c, const wt_plan *plan, uint64_t pools) {
    wt_gpu_pool pool = {0};
    pool.origins = carve(c, pools * sizeof(wt_gpu_path_origin));
    pool.directions = carve(c, pools * sizeof(wt_gpu_path_direction));
    pool.weights = carve(c, pools * sizeof(wt_gpu_path_weight));
    if (plan->scene_features & WT_SCENE_PATH_EXTRAS)
        pool.extras = carve(c, pools * sizeof(wt_gpu_path_extra));
    return pool;
}

static void carve_all(carver *c, const wt_plan *plan, wt_gpu_root *root) {
    wt_gpu_wavefront *w = &root->wavefront;
    *w = (wt_gpu_wavefront){.parked_queue = wt_queues_parked(plan),
                            .pool_size = plan->pool_size,
                            .depth = plan->depth,
                            .bin_map = plan->levers.bin_map};
    root->slots = carve(c, (plan->rounds + plan->overlap_tails) * sizeof(wt_vec4) *
                               (plan->restir >= WT_RESTIR_GI ? WT_ACCOUNT_COUNT : 1));
    if (!plan->wavefront) return;
    w->pools[0] = carve_pool(c, plan, 1);
    w->pools[1] = carve_pool(c, plan, 1);
    // With no refill, paths park only in the last step, whose output pool is otherwise unused.
    w->pools[WT_POOL_PARKED] = plan->rounds > 1 && plan->tail ? carve_pool(c, plan, plan->rounds)
                                                              : w->pools[plan->depth & 1];
    if (!plan->fused_bounce) w->hits = carve(c, sizeof(wt_gpu_hit));
    if (!plan->inline_shadows) {
        w->shadow_origins = carve(c, sizeof(wt_gpu_shadow_origin));
        w->shadow_directions = carve(c, sizeof(wt_gpu_shadow_direction));
        w->shadow_radiance = carve(c, sizeof(wt_vec4));
    }
    for (uint32_t bin = 0; bin < WT_BIN_COUNT; bin++)
        if (plan->levers.bins >> bin & 1) w->bins[bin] = carve(c, sizeof(uint32_t));
    if (plan->levers.octants) w->octants = carve(c, WT_OCTANT_COUNT / 2 * sizeof(uint32_t));
    if (wt_levers_sort(&plan->levers)) w->ranks = carve(c, sizeof(wt_gpu_rank));
}

// The first leg fills the GPU. Later ones leave most of it to the next batch.
uint32_t wt_queues_leg_room(const wt_plan *plan, uint32_t pool) {
    uint32_t share = pool == WT_POOL_FIRST_LEG ? 3 : 16;
    return (uint32_t)wt_divide_up(plan->persistent_groups, share) * plan->group_size;
}

static void carve_legs(carver *c, const wt_plan *plan, wt_gpu_root *root) {
    for (uint32_t pool = WT_POOL_FIRST_LEG; plan->overlap_tails && pool < WT_POOL_COUNT; pool++) {
        c->unit = wt_queues_leg_room(plan, pool);
        root->wavefront.pools[pool] = carve_pool(c, plan, 1);
    }
}

uint32_t wt_queues_leg_bytes(const wt_plan *plan) {
    carver c = {0};
    wt_gpu_root unused;
    carve_legs(&c, plan, &unused);
    return (uint32_t)c.next;
}

uint32_t wt_queues_bytes_per_path(const wt_plan *plan) {
    carver c = {0, 1};
    wt_gpu_root unused;
    carve_all(&c, plan, &unused);
    return (uint32_t)c.next;
}

static wt_status make_counters(wt_queue_memory *queues, wt_device *device, size_t count,
                               wt_error *error) {
    size_t bytes = count * sizeof(wt_gpu_queue);
    if (queues->blank.handle && queues->blank.bytes == bytes) return WT_OK;
    wt_buffer_release(&queues->counters);
    wt_buffer_release(&queues->blank);
    WT_TRY(wt_buffer_create(device, bytes, WT_MEMORY_DEVICE, "queue counters", &queues->counters,
                            error));
    wt_gpu_queue *blank = wt_allocate(count, sizeof *blank);
    if (!blank) return wt_fail_memory(error);
    for (size_t i = 0; i < count; i++)
        blank[i] = (wt_gpu_queue){.count_yz = {1, 1}, .groups_yz = {1, 1}};
    wt_status status =
        wt_buffer_upload(device, blank, bytes, "queue counters", &queues->blank, error);
    free(blank);
    return status;
}

wt_status wt_queues_update(wt_queue_memory *queues, wt_device *device, const wt_plan *plan,
                           wt_gpu_root *root, wt_error *error) {
    uint64_t bytes =
        (uint64_t)plan->pool_size * wt_queues_bytes_per_path(plan) + wt_queues_leg_bytes(plan);
    // Allocating this much holds up the other threads of a shared device, so there it only grows.
    if (queues->only_grow || wt_device_get_traits(device).shared ? queues->arrays.bytes < bytes
                                                                 : queues->arrays.bytes != bytes) {
        wt_buffer_release(&queues->arrays);
        WT_TRY(wt_buffer_create(device, bytes, WT_MEMORY_DEVICE, "path queues", &queues->arrays,
                                error));
    }
    WT_TRY(make_counters(queues, device, wt_queues_first_legs(plan) + 2, error));
    if (!wt_levers_sort(&plan->levers) && !plan->levers.generated)
        wt_buffer_release(&queues->tables);
    else if (!queues->tables.handle)
        WT_TRY(wt_buffer_create(device, sizeof(wt_gpu_tables), WT_MEMORY_DEVICE, "sort tables",
                                &queues->tables, error));
    carver c = {queues->arrays.address, plan->pool_size};
    carve_all(&c, plan, root);
    carve_legs(&c, plan, root);
    root->wavefront.queues = queues->counters.address;
    root->wavefront.tables = queues->tables.address;
    return WT_OK;
}

wt_status wt_queues_attach(wt_queue_memory *queues, wt_device *device, const wt_plan *plan,
                           const wt_program *program, wt_error *error) {
    wt_generated_destroy(queues->generated);
    queues->generated = NULL;
    if (!plan->levers.generated) return WT_OK;
    const wt_kernel *kernels[WT_BIN_COUNT];
    uint32_t count = 0;
    for (uint32_t bin = 0; bin < WT_BIN_COUNT; bin++)
        if (plan->levers.bins >> bin & 1)
            kernels[count++] = program->roles[WT_ROLE_SHADE + bin].kernel;
    return wt_generated_create(device, kernels, count, &queues->generated, error);
}

void wt_queues_release(wt_queue_memory *queues) {
    wt_generated_destroy(queues->generated);
    queues->generated = NULL;
    wt_buffer_release(&queues->tables);
    wt_buffer_release(&queues->arrays);
    wt_buffer_release(&queues->counters);
    wt_buffer_release(&queues->blank);
}

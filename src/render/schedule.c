#include "render/schedule.h"

#include "render/nrc.h"
#include "render/tail.h"

enum { PICTURE_TIMESTAMPS = 2 }; // which follow a frame's last batch

uint32_t wt_schedule_timestamps(const wt_plan *plan) {
    return (wt_plan_steps(plan) + 1) * WT_ROLE_COUNT + WT_NRC_TIMESTAMPS + PICTURE_TIMESTAMPS;
}

void wt_schedule_mark(const wt_recorder *r, wt_stage stage) {
    if (!r->timeline) return;
    if (r->apart) wt_commands_barrier(r->commands);
    wt_commands_timestamp(r->commands);
    r->timeline->stages[r->timeline->count++] = (uint8_t)stage;
}

static void time_stage(const wt_recorder *r, wt_role role) {
    wt_schedule_mark(r, wt_role_stage(role));
}

static uint32_t groups_for(const wt_recorder *r, uint32_t threads) {
    return (uint32_t)wt_divide_up(threads, r->plan->group_size);
}

void wt_schedule_launch(const wt_recorder *r, wt_role role, uint32_t threads) {
    wt_program_launch(r->commands, r->plan, &r->program->roles[role], threads);
    time_stage(r, role);
}

void wt_schedule_drain(const wt_recorder *r, const wt_program_kernel *k, uint32_t queue,
                       uint32_t most) {
    if (k->persistent) {
        wt_program_launch(r->commands, r->plan, k, most);
        return;
    }
    size_t field = k->by_ray ? offsetof(wt_gpu_queue, count) : offsetof(wt_gpu_queue, groups);
    wt_commands_launch_indirect(r->commands, k->kernel, &r->queues->counters,
                                queue * sizeof(wt_gpu_queue) + field);
}

// The same for a role, if the plan has it.
static void drain(const wt_recorder *r, wt_role role, uint32_t queue, uint32_t most) {
    if (!r->program->roles[role].kernel) return;
    wt_schedule_drain(r, &r->program->roles[role], queue, most);
    time_stage(r, role);
}

static void begin_step(const wt_recorder *r, wt_gpu_batch *batch, uint32_t step) {
    batch->step = step;
    wt_commands_push(r->commands, batch, sizeof *batch);
}

// A counting sort of the paths in `queue`. The last pass is left running.
static void record_sort(const wt_recorder *r, wt_role first, uint32_t queue, uint32_t most) {
    drain(r, first + WT_PASS_COUNT_KEYS, queue, most);
    wt_commands_barrier(r->commands);
    wt_schedule_launch(r, first + WT_PASS_SCAN,
                       WT_KEY_COUNT / WT_KEYS_PER_BIN * r->plan->group_size);
    wt_commands_barrier(r->commands);
    drain(r, first + WT_PASS_SCATTER, queue, most);
}

// Bins the step's hits and shades each bin. `queues` is the step's first.
static void record_bins(const wt_recorder *r, uint32_t queues, uint32_t most) {
    const wt_levers *levers = &r->plan->levers;
    if (levers->hit_key)
        record_sort(r, WT_ROLE_SORT_HITS, queues + WT_QUEUE_PATHS, most);
    else
        drain(r, WT_ROLE_CLASSIFY, queues + WT_QUEUE_PATHS, most);
    wt_commands_barrier(r->commands);
    if (!levers->generated) {
        for (uint32_t bin = 0; bin < WT_BIN_COUNT; bin++)
            drain(r, WT_ROLE_SHADE + bin, queues + WT_QUEUE_ARCHETYPES + bin, most);
        return;
    }
    uint64_t tables = r->queues->tables.address;
    wt_schedule_launch(r, WT_ROLE_COMMANDS, 1);
    wt_generated_launch(r->queues->generated, r->commands,
                        tables + offsetof(wt_gpu_tables, commands),
                        tables + offsetof(wt_gpu_tables, command_count));
    time_stage(r, WT_ROLE_SHADE);
}

// The queue whose rays are the last that a step's persistent kernels start, or WT_NONE.
static uint32_t last_ray_queue(const wt_plan *plan, uint32_t step) {
    if (!plan->inline_shadows) return (step - 1) * WT_QUEUES_PER_STEP + WT_QUEUE_SHADOWS;
    return plan->fused_bounce ? WT_NONE : step * WT_QUEUES_PER_STEP + WT_QUEUE_PATHS;
}

// One step takes every live path one segment on. The shadow rays that it queues are traced beside
// the next step's rays, so that each kernel fills the other's last, half-empty wave.
static void record_step(const wt_recorder *r, wt_gpu_batch *batch, uint32_t step) {
    const wt_plan *plan = r->plan;
    uint32_t queues = step * WT_QUEUES_PER_STEP, most = WT_MIN(batch->slot_count, plan->pool_size);
    bool fresh = step <= plan->depth * (plan->rounds - 1);
    bool pooled = step > 0 || !plan->fused_primary;
    begin_step(r, batch, step);
    if (fresh && step > 0) {
        wt_schedule_launch(r, WT_ROLE_REFILL, 1);
        wt_commands_barrier(r->commands);
    }
    if (fresh && !plan->fused_primary) {
        drain(r, WT_ROLE_GENERATE, queues + WT_QUEUE_FRESH, most);
        wt_commands_barrier(r->commands);
    }
    if (pooled && plan->levers.sort_origins) {
        record_sort(r, WT_ROLE_SORT_RAYS, queues + WT_QUEUE_PATHS, most);
        wt_commands_barrier(r->commands);
    }
    if (r->tail && step > 0) {
        wt_tail_continue(r, last_ray_queue(plan, step));
        begin_step(r, batch, step);
    }
    if (pooled) drain(r, WT_ROLE_INTERSECT, queues + WT_QUEUE_PATHS, most);
    if (step > 0) {
        begin_step(r, batch, step - 1);
        drain(r, WT_ROLE_SHADOW, queues - WT_QUEUES_PER_STEP + WT_QUEUE_SHADOWS, most);
        begin_step(r, batch, step);
    }
    if (pooled && !(plan->fused_bounce && plan->inline_shadows)) wt_commands_barrier(r->commands);
    if (pooled && plan->binned)
        record_bins(r, queues, most);
    else if (pooled)
        drain(r, WT_ROLE_SHADE, queues + WT_QUEUE_PATHS, most);
    if (fresh) drain(r, WT_ROLE_PRIMARY, queues + WT_QUEUE_FRESH, most);
    wt_commands_barrier(r->commands);
}

// A path leaves the pool within `depth` steps, so any `depth` steps start a poolful: that bounds
// the steps with no readback.
static void record_wavefront(const wt_recorder *r, wt_gpu_batch *batch) {
    const wt_plan *plan = r->plan;
    uint32_t rounds = (uint32_t)wt_divide_up(batch->slot_count, plan->pool_size);
    uint32_t steps = plan->depth * rounds;
    for (uint32_t step = 0; step < steps; step++) record_step(r, batch, step);
    // Without a tail, the last step's paths have no bounce left and take no light sample.
    if (!plan->tail) return;
    uint32_t shadows = (steps - 1) * WT_QUEUES_PER_STEP + WT_QUEUE_SHADOWS;
    if (r->tail) {
        wt_tail_continue(r, plan->inline_shadows ? WT_NONE : shadows);
        begin_step(r, batch, steps - 1);
    }
    drain(r, WT_ROLE_SHADOW, shadows, batch->slot_count);
    wt_commands_barrier(r->commands);
    if (r->tail) {
        wt_tail_open(r, *batch);
        return;
    }
    wt_tail_run(r, *batch);
    time_stage(r, WT_ROLE_MEGAKERNEL);
    wt_commands_barrier(r->commands);
}

static void blank_queues(const wt_recorder *r, uint32_t first, uint32_t count) {
    const uint64_t each = sizeof(wt_gpu_queue);
    wt_commands_copy(r->commands, &r->queues->blank, first * each, &r->queues->counters,
                     first * each, count * each);
}

void wt_schedule_paths(const wt_recorder *r, wt_gpu_batch batch) {
    // The first queue is the first step's fresh one.
    uint32_t count = WT_MIN(batch.slot_count, r->plan->pool_size);
    wt_gpu_queue fresh = {
        .count = count, .count_yz = {1, 1}, .groups = groups_for(r, count), .groups_yz = {1, 1}};
    wt_commands_write(r->commands, &r->queues->counters, 0, &fresh, sizeof fresh);
    uint32_t first_legs = wt_queues_first_legs(r->plan);
    blank_queues(r, 1, first_legs - 1);
    if (r->tail) blank_queues(r, first_legs + (batch.first_slot != 0), 1);
    if (wt_levers_sort(&r->plan->levers))
        wt_commands_fill(r->commands, &r->queues->tables, offsetof(wt_gpu_tables, key_counts),
                         WT_KEY_COUNT * sizeof(uint32_t), 0);
    wt_commands_barrier(r->commands);
    if (r->nrc) wt_nrc_begin_batch(r->nrc, r);
    if (r->plan->wavefront) {
        record_wavefront(r, &batch);
    } else {
        begin_step(r, &batch, 0);
        wt_schedule_launch(r, WT_ROLE_MEGAKERNEL, batch.slot_count);
        wt_commands_barrier(r->commands);
    }
}

void wt_schedule_batch(const wt_recorder *r, wt_gpu_batch batch) {
    if (r->tail && r->tail->open && r->tail->batch.first_slot == 0)
        batch.first_slot = r->plan->pool_size;
    wt_schedule_paths(r, batch);
    if (r->tail) return; // it reaches the film with the next batch
    if (!r->plan->wavefront && !(r->plan->scene_features & WT_SCENE_SIGNALS) &&
        batch.samples == 1 && !r->nrc && !r->plan->variance && !r->plan->layers)
        return; // the megakernel wrote the film itself
    if (r->nrc) wt_nrc_end_batch(r->nrc, r, &batch);
    wt_schedule_film(r, batch);
}

void wt_schedule_film(const wt_recorder *r, wt_gpu_batch batch) {
    if (r->plan->layers) { // it may change the slots
        wt_schedule_launch(r, WT_ROLE_LAYERS, batch.slot_count / batch.samples);
        wt_commands_barrier(r->commands);
    }
    // This uses no queue, so the next batch's counters may be written meanwhile.
    wt_schedule_launch(r, WT_ROLE_ACCUMULATE, batch.slot_count / batch.samples);
}

#include "render/tail.h"

// In segments. A device that runs no two kernels at once never sees the other's queue run out.
enum { FIRST_LEG = 12, LEG_BESIDE_NO_QUEUE = 4, LONGEST_LEG = 64 };

static void launch(const wt_recorder *r, const wt_gpu_batch *batch, uint32_t threads) {
    wt_commands_push(r->commands, batch, sizeof *batch);
    wt_schedule_drain(r, &r->program->roles[WT_ROLE_MEGAKERNEL], batch->leg.from_queue, threads);
}

static wt_gpu_leg from_parked(const wt_plan *plan) {
    return (wt_gpu_leg){.from_pool = WT_POOL_PARKED,
                        .from_queue = wt_queues_parked(plan),
                        .beside = WT_NONE,
                        .segments = WT_NONE};
}

// As it stands, it is the last.
static wt_gpu_leg *next_leg(wt_tail *tail) {
    wt_gpu_leg *leg = &tail->batch.leg;
    *leg = (wt_gpu_leg){.from_pool = leg->to_pool,
                        .from_queue = leg->to_queue,
                        .beside = WT_NONE,
                        .segments = WT_NONE};
    return leg;
}

void wt_tail_continue(const wt_recorder *r, uint32_t beside) {
    wt_tail *tail = r->tail;
    if (!tail->open) return;
    wt_gpu_leg *leg = next_leg(tail);
    leg->to_pool = WT_POOL_LATER_LEGS + tail->legs % 2;
    leg->to_queue = wt_queues_later_legs(r->plan) + tail->legs++;
    leg->beside = beside;
    leg->segments = beside == WT_NONE ? LEG_BESIDE_NO_QUEUE : LONGEST_LEG;
    launch(r, &tail->batch, wt_queues_leg_room(r->plan, leg->to_pool));
}

void wt_tail_run(const wt_recorder *r, wt_gpu_batch batch) {
    batch.leg = from_parked(r->plan);
    launch(r, &batch, batch.slot_count);
}

static void launch_last_leg(const wt_recorder *r) {
    const wt_gpu_leg *leg = next_leg(r->tail);
    launch(r, &r->tail->batch, wt_queues_leg_room(r->plan, leg->from_pool));
}

// After the last leg's launch.
static void close_batch(const wt_recorder *r) {
    wt_commands_barrier(r->commands);
    if (!r->tail->open) return;
    wt_commands_push(r->commands, &r->tail->batch, sizeof r->tail->batch);
    wt_schedule_film(r, r->tail->batch);
    r->tail->open = false;
}

void wt_tail_open(const wt_recorder *r, wt_gpu_batch batch) {
    if (r->tail->open) launch_last_leg(r);
    batch.leg = from_parked(r->plan);
    batch.leg.to_pool = WT_POOL_FIRST_LEG;
    batch.leg.to_queue = wt_queues_first_legs(r->plan) + (batch.first_slot != 0);
    batch.leg.segments = FIRST_LEG;
    launch(r, &batch, WT_MIN(batch.slot_count, wt_queues_leg_room(r->plan, WT_POOL_FIRST_LEG)));
    close_batch(r);
    *r->tail = (wt_tail){.open = true, .batch = batch};
}

void wt_tail_flush(const wt_recorder *r) {
    if (!r->tail || !r->tail->open) return;
    launch_last_leg(r);
    close_batch(r);
}

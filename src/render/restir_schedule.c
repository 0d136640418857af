// Recording a sample with ReSTIR: each tile's paths and temporal reuse, then each tile's spatial
// reuse, then the film. Records are kept for the whole picture, so tiles change no result.
#include "render/renderer.h"

enum { SPARE_TIMESTAMPS = 8 }; // for what ends a submission

typedef struct recording {
    wt_renderer *renderer;
    const wt_recorder *recorder;
    wt_gpu_batch batch;
} recording;

// There may be more tiles than timestamps.
static void mark(const recording *c, wt_stage stage) {
    const wt_timeline *timeline = c->recorder->timeline;
    if (timeline && timeline->count + SPARE_TIMESTAMPS < WT_MAX_TIMESTAMPS)
        wt_schedule_mark(c->recorder, stage);
}

// Launches a kernel, if the settings have it, over the tile's pixels.
static void launch(const recording *c, wt_restir_kernel which) {
    const wt_program_kernel *k = &c->renderer->restir.kernels[which];
    if (!k->kernel) return;
    wt_program_launch(c->recorder->commands, c->recorder->plan, k, c->batch.slot_count);
    bool merges = which == WT_RESTIR_MERGE || which == WT_RESTIR_RESOLVE;
    mark(c, merges ? WT_STAGE_RESTIR_MERGE : WT_STAGE_RESTIR_SHIFT);
}

static void drain(const recording *c, wt_restir_kernel which, uint32_t queue) {
    const wt_program_kernel *k = &c->renderer->restir.kernels[which];
    if (!k->kernel) return;
    wt_schedule_drain(c->recorder, k, queue,
                      c->batch.slot_count * wt_restir_planes(&c->renderer->settings));
    mark(c, WT_STAGE_RESTIR_RAYS);
}

static void empty_queues(const recording *c) {
    const wt_queue_memory *queues = c->recorder->queues;
    uint64_t offset = WT_QUEUE_SHIFT_RAYS * sizeof(wt_gpu_queue);
    wt_commands_copy(c->recorder->commands, &queues->blank, offset, &queues->counters, offset,
                     WT_SHIFT_QUEUES * sizeof(wt_gpu_queue));
    wt_commands_barrier(c->recorder->commands);
    wt_commands_push(c->recorder->commands, &c->batch, sizeof c->batch);
}

// Replays add rays of their own. Beside their long tail run the rays of direct light.
static void trace_shifts(const recording *c) {
    wt_commands *commands = c->recorder->commands;
    wt_commands_barrier(commands);
    drain(c, WT_RESTIR_REPLAY, WT_QUEUE_REPLAYS);
    drain(c, WT_RESTIR_DIRECT_RAYS, WT_QUEUE_SHIFT_RAYS + WT_DIRECT);
    if (c->renderer->restir.kernels[WT_RESTIR_REPLAY].kernel) wt_commands_barrier(commands);
    drain(c, WT_RESTIR_INDIRECT_RAYS, WT_QUEUE_SHIFT_RAYS + WT_INDIRECT);
    wt_commands_barrier(commands);
}

static void reuse_in_time(const recording *c) {
    wt_commands *commands = c->recorder->commands;
    empty_queues(c);
    launch(c, WT_RESTIR_DIRECT_IN_TIME); // which also finds each pixel's previous one
    wt_commands_barrier(commands);
    launch(c, WT_RESTIR_INDIRECT_IN_TIME);
    trace_shifts(c);
    launch(c, WT_RESTIR_MERGE);
    wt_commands_barrier(commands);
}

static void reuse_in_space(const recording *c) {
    empty_queues(c);
    launch(c, WT_RESTIR_DIRECT_IN_SPACE);
    launch(c, WT_RESTIR_INDIRECT_IN_SPACE);
    trace_shifts(c);
}

// The denoiser's records are by slot, and must last until the film gets the tile.
static void bind(const recording *c, uint32_t tile) {
    wt_renderer *r = c->renderer;
    wt_gpu_root root = r->root;
    uint64_t offset = 0;
    for (uint32_t i = 0; root.signals.slot_places && i < tile; i++)
        offset += wt_tiles_batch(&r->tiles, i, 1).slot_count * sizeof(wt_uvec4);
    root.signals.slot_places += offset;
    root.signals.slot_lobes += offset;
    root.signals.slot_emissions += offset;
    root.signals.slot_directs += offset;
    wt_commands_bind(c->recorder->commands, r->world.materials.bindings, &root, sizeof root);
}

static void turn_to(recording *c, uint32_t tile) {
    wt_gpu_batch batch = wt_tiles_batch(&c->renderer->tiles, tile, 1);
    batch.first_sample = c->batch.first_sample;
    batch.film_samples = c->batch.film_samples;
    c->batch = batch;
}

void wt_restir_record(wt_renderer *r, const wt_recorder *recorder, wt_gpu_batch batch,
                      uint32_t tile) {
    recording c = {r, recorder, batch};
    wt_commands *commands = recorder->commands;
    bool signals = r->plan.scene_features & WT_SCENE_SIGNALS;
    if (tile == 0) wt_restir_begin_sample(r);
    if (tile == 0 || signals) bind(&c, tile);
    wt_schedule_paths(recorder, batch);
    if (recorder->nrc) wt_nrc_end_batch(recorder->nrc, recorder, &batch);
    reuse_in_time(&c);
    uint32_t tiles = wt_tiles_count(&r->tiles);
    if (tile + 1 < tiles) return;

    wt_restir_keep_sample(r, commands);
    for (tile = 0; r->settings.restir_taps && tile < tiles; tile++) {
        turn_to(&c, tile);
        reuse_in_space(&c);
    }
    wt_recorder untimed = *recorder;
    untimed.timeline = NULL;
    for (tile = 0; tile < tiles; tile++) {
        turn_to(&c, tile);
        if (signals && tiles > 1) bind(&c, tile);
        wt_commands_push(commands, &c.batch, sizeof c.batch);
        launch(&c, WT_RESTIR_RESOLVE);
        wt_commands_barrier(commands);
        wt_schedule_film(&untimed, c.batch);
        mark(&c, WT_STAGE_ACCUMULATE);
        wt_commands_barrier(commands);
    }
}

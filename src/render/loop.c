// The render loop: keeps two short submissions in flight until the samples are done.
//
// A clock sizes the submissions. That cannot change the picture, since a sample's value and its
// place in its pixel's sum do not depend on the batch that holds it.
#include "base/error.h"
#include "gpu/upload.h"
#include "render/renderer.h"
#include "render/tail.h"

enum {
    MAX_BATCH_SAMPLES = 4096,
    MAX_PASS_BATCHES = 8,
    MAX_BATCHES = 64,
    TIMED_ONE_IN = 16,
    FIRST_GPU_SLOTS = 9 << 20
};
static const double TARGET_MS = 50;
// Batches that would take several times as long are made smaller than the pool, down to a limit.
enum { MOST_OVERRUN = 4, LEAST_BATCH_SLOTS = 1 << 15 };
// Beyond this crowd of slivers, the first submission shrinks in proportion.
static const float USUAL_CROWD = 50;
// The host spins for a submission of so few slots, rather than sleep.
enum { BRIEF_SLOTS = 1 << 18, BRIEF_MS = 20 };

static void add_lanes(wt_render_stats *stats, const wt_gpu_tally *tally) {
    for (uint32_t i = 0; i < WT_STAGE_COUNT * WT_WORK_COUNT; i++) {
        wt_lane_count *lanes = &stats->lanes[i / WT_WORK_COUNT][i % WT_WORK_COUNT];
        lanes->active += tally->active_lanes[i];
        lanes->all += tally->all_lanes[i];
    }
}

wt_status wt_loop_charge(wt_renderer *r, wt_commands *commands, const wt_timeline *timeline,
                         double *whole_ms, wt_error *error) {
    double ms[WT_MAX_TIMESTAMPS];
    uint32_t last = timeline->count;
    WT_TRY(wt_commands_times(commands, last + 1, ms, error));
    for (uint32_t i = 1; i < last; i++) r->stats.stage_ms[timeline->stages[i]] += ms[i] - ms[i - 1];
    // A submission whose stages were not timed is shared out as those before it were.
    for (uint32_t i = 0; last == 1 && r->stats.render_ms > 0 && i < WT_STAGE_COUNT; i++)
        r->stats.stage_ms[i] *= 1 + ms[last] / r->stats.render_ms;
    r->stats.render_ms += *whole_ms = ms[last];
    return WT_OK;
}

static wt_status land(wt_renderer *r, wt_flight *flight, wt_error *error) {
    uint64_t slots = flight->slots;
    if (!slots) return WT_OK;
    flight->slots = 0;
    if (slots <= BRIEF_SLOTS) wt_commands_poll(flight->commands, BRIEF_MS);
    WT_TRY(wt_commands_wait(flight->commands, error));
    const wt_gpu_tally *tallies = flight->tallies.mapped;
    for (uint32_t i = 0; i < WT_TALLY_COUNT; i++) {
        r->stats.rays += tallies[i].rays;
        r->stats.invalid_samples += tallies[i].invalid_samples;
        if (r->plan.count_lanes) add_lanes(&r->stats, &tallies[i]);
    }
    double ms;
    WT_TRY(wt_loop_charge(r, flight->commands, &flight->timeline, &ms, error));
    r->slots_per_ms = (double)slots / WT_MAX(ms, 1e-3);
    r->submission_slots = 1 + (uint64_t)((double)slots * WT_MIN(TARGET_MS / WT_MAX(ms, 1e-3), 8));
    return WT_OK;
}

// Every batch waits for its longest path, so the fewer the better: a pass takes as many samples,
// and cuts the picture into as many tiles, as fill the batches best.
static void begin_pass(wt_renderer *r, uint32_t samples_left, uint64_t room) {
    const wt_render_settings *s = &r->settings;
    uint64_t pixels = (uint64_t)r->tiles.blocks.x * r->tiles.blocks.y * WT_BLOCK_SLOTS;
    uint32_t slots = wt_plan_slots(&r->plan);
    if (r->plan.nrc) room = slots; // it trains once a pass, so no clock may size those
    uint32_t most = WT_MIN(WT_MIN(samples_left, MAX_BATCH_SAMPLES), slots / WT_BLOCK_SLOTS);
    if (r->photons.room) most = WT_MIN(most, r->photons.most);
    if (r->plan.restir) most = 1; // each sample reuses the one before
    if (r->adaptive.listed) {
        r->pass_samples = wt_adaptive_begin_pass(&r->adaptive, (uint32_t)WT_MIN(room, slots), most);
        return;
    }
    if (!r->plan.restir) // whose buffers are laid out by tile
        slots = (uint32_t)WT_MIN(slots, WT_MAX(MOST_OVERRUN * room, LEAST_BATCH_SLOTS));
    double best = 0;
    for (uint64_t batches = 1; batches <= MAX_PASS_BATCHES; batches++) {
        uint32_t samples = (uint32_t)WT_MIN(batches * WT_MIN(room, slots) / pixels, most);
        samples = WT_MAX(samples, 1);
        wt_tiles tiles = wt_tiles_make(s->width, s->height, slots / samples, s->macro_tiles);
        double gain = (double)samples / wt_tiles_count(&tiles);
        if (gain <= 1.03 * best) continue;
        best = gain;
        r->tiles = tiles;
        r->pass_samples = samples;
        if (room < slots) return; // the clock, not the pool, limits a batch
    }
}

static uint32_t pass_batches(const wt_renderer *r) {
    return r->adaptive.listed ? r->adaptive.pieces : wt_tiles_count(&r->tiles);
}

// The next batch on the way to `goal` samples, of about `room` slots if it has the choice.
static wt_gpu_batch take_batch(wt_renderer *r, uint32_t goal, uint64_t room) {
    uint32_t done = r->stats.samples;
    if (r->next_tile == 0) begin_pass(r, goal - done, room);
    wt_gpu_batch batch = r->adaptive.listed
                             ? wt_adaptive_batch(&r->adaptive, r->next_tile, r->pass_samples)
                             : wt_tiles_batch(&r->tiles, r->next_tile, r->pass_samples);
    batch.film_samples = done;
    batch.first_sample = r->settings.sample_offset + r->skipped + done;
    r->next_tile = (r->next_tile + 1) % pass_batches(r);
    if (r->next_tile == 0) r->stats.samples += r->pass_samples;
    return batch;
}

// One round of the radiance cache's training, on the photons of the film's next sample.
static uint64_t warm_up(wt_renderer *r, const wt_recorder *recorder) {
    wt_gpu_batch batch = wt_tiles_batch(&r->tiles, 0, 1);
    batch.first_sample = r->nrc.photon_sample = wt_renderer_next_index(r);
    uint64_t photons = wt_photon_maps_fill(&r->photons, recorder, &batch);
    r->picture.training_paths += r->nrc.gpu.paths;
    return photons + wt_nrc_warm_up(&r->nrc, recorder);
}

static uint64_t first_room(const wt_renderer *r) {
    bool discrete = wt_device_get_info(r->device)->type == WT_DEVICE_DISCRETE;
    double share = USUAL_CROWD / WT_MAX(r->world.forest.crowd, USUAL_CROWD);
    return 1 + (uint64_t)(share * ((discrete ? FIRST_GPU_SLOTS : r->plan.pool_size) - 1));
}

// Timestamps keep kernels from overlapping, so a long render takes them now and then.
static bool times_stages(wt_renderer *r) {
    const wt_render_settings *s = &r->settings;
    bool due =
        r->submissions++ % TIMED_ONE_IN == 0 || wt_render_keeps_history(s) || r->picture.processed;
    return s->profile || (s->time_stages && due);
}

static wt_status launch(wt_renderer *r, wt_flight *flight, uint32_t goal, wt_error *error) {
    wt_commands *commands = flight->commands;
    bool timed = times_stages(r);
    wt_recorder recorder = {.commands = commands,
                            .plan = &r->plan,
                            .program = &r->program,
                            .queues = &r->queues,
                            .timeline = timed ? &flight->timeline : NULL,
                            .apart = r->settings.profile};
    recorder.nrc = r->plan.nrc ? &r->nrc : NULL;
    wt_tail tail = {0};
    uint64_t room = r->submission_slots, slots = 0;
    if (!room) room = first_room(r);
    WT_TRY(wt_commands_begin(commands, error));
    wt_commands_bind(commands, r->world.materials.bindings, &r->root, sizeof r->root);
    wt_commands_fill(commands, &r->tallies, 0, r->tallies.bytes, 0);
    wt_commands_timestamp(commands);
    flight->timeline.count = 1;
    for (uint32_t batches = 0; batches < MAX_BATCHES && r->stats.samples < goal; batches++) {
        if (flight->timeline.count + wt_schedule_timestamps(&r->plan) >= WT_MAX_TIMESTAMPS) break;
        if (recorder.nrc && wt_nrc_is_cold(&r->nrc)) {
            slots += warm_up(r, &recorder);
            if (slots > room) break;
            continue;
        }
        r->nrc.due = r->next_tile == 0;
        if (recorder.nrc && r->nrc.due) r->picture.training_paths += r->nrc.gpu.paths;
        uint32_t tile = r->next_tile;
        wt_gpu_batch batch = take_batch(r, goal, room);
        slots += wt_photon_maps_fill(&r->photons, &recorder, &batch);
        r->nrc.photon_sample = r->photons.first_sample;
        // A lone batch has nothing to overlap with.
        if (r->plan.overlap_tails && !timed && r->stats.samples < goal) recorder.tail = &tail;
        if (r->plan.restir)
            wt_restir_record(r, &recorder, batch, tile);
        else
            wt_schedule_batch(&recorder, batch);
        slots += batch.slot_count;
        if (slots + batch.slot_count > room) break;
    }
    wt_tail_flush(&recorder);
    wt_commands_barrier(commands);
    r->film_is_stale = r->picture.current = r->readback.current = false;
    if (r->picture.processed && !r->in_stint && r->stats.samples >= goal)
        wt_picture_record(r, &recorder);
    wt_commands_timestamp(commands);
    if (!r->team && r->stats.samples >= goal) wt_readback_anticipate(r, commands);
    wt_commands_copy(commands, &r->tallies, 0, &flight->tallies, 0, r->tallies.bytes);
    bool brief = slots <= BRIEF_SLOTS && !r->team && !r->in_stint;
    WT_TRY(brief ? wt_commands_submit_with_uploads(commands, error)
                 : wt_commands_submit(commands, error));
    flight->slots = slots;
    return brief ? wt_upload_anticipate(r->device, error) : WT_OK;
}

// In samples, counting the tiles that are one ahead.
static double position(const wt_renderer *r) {
    if (r->next_tile == 0) return r->stats.samples;
    return r->stats.samples + (double)r->next_tile * r->pass_samples / pass_batches(r);
}

// Launches one submission and lands the one before it.
static wt_status advance(wt_renderer *r, uint32_t goal, wt_error *error) {
    uint32_t turn = r->turn;
    r->turn ^= 1;
    if (r->next_tile == 0 && wt_live_can_specialise(r)) {
        WT_TRY(land(r, &r->flights[turn ^ 1], error));
        WT_TRY(wt_renderer_specialise(r, error));
    }
    WT_TRY(launch(r, &r->flights[turn], wt_adaptive_goal(&r->adaptive, goal), error));
    WT_TRY(land(r, &r->flights[turn ^ 1], error));
    if (!r->adaptive.next_check || r->stats.samples != r->adaptive.next_check) return WT_OK;
    WT_TRY(land(r, &r->flights[turn], error));
    return wt_adaptive_check(r, error);
}

wt_status wt_loop_launch(wt_renderer *r, uint32_t samples, wt_progress progress, wt_error *error) {
    // A ReSTIR sample's tiles reuse each other's records, which a pose between them makes void.
    // None has reached the film yet, so the sample begins again.
    if (r->restir.posed) r->next_tile = 0;
    uint32_t first = r->stats.samples;
    uint64_t paths = (uint64_t)r->settings.width * r->settings.height * WT_MIN(samples, 1u << 24);
    if (wt_light_set_should_refine(&r->world.lights, paths)) {
        WT_TRY(wt_loop_land(r, WT_OK, error));
        WT_TRY(wt_renderer_refine_lights(r, error));
    }
    while (!r->stats.converged && r->stats.samples < first + samples) {
        double done = position(r) - first; // once the earlier submission has landed
        WT_TRY(advance(r, first + samples, error));
        if (progress.report && !progress.report(progress.user, WT_MIN(done / samples, 1)))
            return wt_fail(error, WT_ERROR_CANCELLED, "the render was cancelled");
    }
    return WT_OK;
}

wt_status wt_loop_land(wt_renderer *r, wt_status status, wt_error *error) {
    for (size_t i = 0; i < WT_COUNT(r->flights); i++) {
        bool sound = status == WT_OK || status == WT_ERROR_CANCELLED;
        wt_status landed = land(r, &r->flights[r->turn ^ i], sound ? error : NULL);
        if (sound && landed != WT_OK) status = landed;
    }
    r->committed = status == WT_OK || status == WT_ERROR_CANCELLED;
    return status;
}

wt_status wt_renderer_render(wt_renderer *r, uint32_t samples, wt_progress progress,
                             wt_error *error) {
    WT_TRY(wt_renderer_require_commit(r, error));
    WT_TRY(wt_renderer_require_indices(r, samples, error));
    if (wt_team_leads(r)) return wt_team_render(r, samples, progress, error);
    WT_TRY(wt_loop_land(r, wt_loop_launch(r, samples, progress, error), error));
    if (progress.report) progress.report(progress.user, 1);
    return WT_OK;
}

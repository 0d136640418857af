#include "render/nrc.h"

#include "base/error.h"
#include "render/tiles.h"

#include <float.h>

enum {
    GPU_PATHS = 16384,
    CPU_PATHS = 1024,
    GPU_WARM_UP = 512,
    CPU_WARM_UP = 48,
    DEPTH = 3, // trained vertices of a path; a round has a step for each
    PATH_MULTIPLE = 256,
    SLOTS_A_PATH = 16,  // a training path has so many to choose from, at least
    SLOTS_A_SAMPLE = 8, // a training sample costs about so many slots' time
};
static const float SETTLING_SAMPLES = 32;
// Training paths count their samples down from here, away from the film's.
static const uint32_t LAST_SAMPLE = UINT32_MAX;

wt_status wt_nrc_check(const wt_render_settings *s, wt_error *error) {
    if (!s->nrc) return WT_OK;
    if (!(s->nrc_footprint >= 0 && s->nrc_footprint <= 1e6f))
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                       "the radiance cache's footprint must be from 0 to 1e6");
    if (s->nrc_paths > WT_MAX_NRC_PATHS)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                       "%u training paths for the radiance cache, but the most is %d", s->nrc_paths,
                       WT_MAX_NRC_PATHS);
    return WT_OK;
}

static wt_status resize(wt_device *device, uint64_t bytes, wt_buffer *buffer, wt_error *error) {
    if (buffer->bytes == bytes) return WT_OK;
    wt_buffer_release(buffer);
    return wt_buffer_create(device, bytes, WT_MEMORY_DEVICE, "the radiance cache's queues", buffer,
                            error);
}

static wt_status make_queues(wt_nrc *nrc, wt_device *device, uint64_t slots, wt_error *error) {
    wt_gpu_nrc *gpu = &nrc->gpu;
    uint64_t vertices = (uint64_t)gpu->paths * (gpu->depth + 1);
    uint64_t survey_bytes = sizeof(wt_gpu_nrc_survey) * WT_NRC_VOTERS * gpu->paths / WT_NRC_ROWS;
    const uint64_t vertex_bytes =
        sizeof(wt_gpu_nrc_query) + sizeof(wt_gpu_nrc_link) + sizeof(wt_vec4);
    WT_TRY(
        resize(device, slots * (sizeof(wt_gpu_nrc_query) + sizeof(float)), &nrc->queries, error));
    WT_TRY(resize(device, vertices * vertex_bytes, &nrc->training, error));
    WT_TRY(resize(device, survey_bytes, &nrc->surveys, error));
    gpu->queries = nrc->queries.address;
    gpu->reaches = gpu->queries + slots * sizeof(wt_gpu_nrc_query);
    gpu->vertices = nrc->training.address;
    gpu->links = gpu->vertices + vertices * sizeof(wt_gpu_nrc_query);
    nrc->targets = gpu->links + vertices * sizeof(wt_gpu_nrc_link);
    return WT_OK;
}

static wt_gpu_batch whole_picture(const wt_render_settings *s, uint32_t paths) {
    wt_tiles tiles = wt_tiles_make(s->width, s->height, UINT32_MAX, 0);
    uint32_t slots = wt_tiles_batch(&tiles, 0, 1).slot_count;
    return wt_tiles_batch(&tiles, 0, (uint32_t)wt_divide_up((uint64_t)paths * SLOTS_A_PATH, slots));
}

wt_status wt_nrc_prepare(wt_nrc *nrc, wt_device *device, const wt_plan *plan,
                         const wt_render_settings *s, wt_gpu_root *root, wt_error *error) {
    if (!plan->nrc) {
        wt_nrc_release(nrc);
        return WT_OK;
    }
    bool cpu = wt_device_get_info(device)->type == WT_DEVICE_CPU;
    uint32_t paths = s->nrc_paths ? s->nrc_paths : cpu ? CPU_PATHS : GPU_PATHS;
    nrc->gpu =
        (wt_gpu_nrc){.queue = wt_queues_nrc(plan),
                     .paths = (uint32_t)wt_divide_up(paths, PATH_MULTIPLE) * PATH_MULTIPLE,
                     .depth = WT_CLAMP(s->bounces, 1, DEPTH),
                     .footprint = s->debug_view == WT_DEBUG_CACHE ? -1 : sqrtf(s->nrc_footprint),
                     .patience = 2 + (uint32_t)(50 * s->nrc_footprint)};
    nrc->warm_up_rounds = 1 + (s->nrc_warm_up ? s->nrc_warm_up : cpu ? CPU_WARM_UP : GPU_WARM_UP);
    nrc->picture = whole_picture(s, nrc->gpu.paths);
    nrc->slots = root->slots;
    nrc->clamp = s->indirect_clamp > 0 && nrc->gpu.footprint >= 0 ? s->indirect_clamp : FLT_MAX;
    WT_TRY(make_queues(nrc, device, wt_plan_slots(plan), error));
    root->nrc = nrc->gpu;
    return wt_nrc_network_prepare(&nrc->network, device, s->nrc_plain, plan->group_size,
                                  nrc->gpu.paths, error);
}

void wt_nrc_release(wt_nrc *nrc) {
    wt_nrc_network_release(&nrc->network);
    wt_buffer_release(&nrc->queries);
    wt_buffer_release(&nrc->training);
    wt_buffer_release(&nrc->surveys);
    *nrc = (wt_nrc){0};
}

static wt_gpu_nrc_launch training_launch(const wt_nrc *nrc, uint32_t count) {
    return (wt_gpu_nrc_launch){.queries = nrc->gpu.vertices,
                               .links = nrc->gpu.links,
                               .radiance = nrc->targets,
                               .surveys = nrc->surveys.address,
                               .count = count,
                               .depth = nrc->gpu.depth,
                               .steps = nrc->gpu.depth};
}

// Fills the training queue.
static void record_paths(const wt_nrc *nrc, const wt_recorder *r) {
    wt_gpu_batch batch = nrc->picture;
    batch.first_sample = LAST_SAMPLE - (nrc->rounds + 1) * batch.samples + 1;
    batch.film_samples = nrc->photon_sample;
    wt_commands_push(r->commands, &batch, sizeof batch);
    wt_schedule_launch(r, WT_ROLE_NRC_PATHS, nrc->gpu.paths);
}

// Learns from the training queue. The first round only finds the scales.
static void record_training(wt_nrc *nrc, const wt_recorder *r, float rate) {
    uint32_t paths = nrc->gpu.paths, samples = paths * nrc->gpu.depth;
    wt_nrc_network_launch(&nrc->network, r->commands, WT_NRC_QUERY,
                          training_launch(nrc, samples + paths));
    wt_commands_barrier(r->commands);
    wt_nrc_network_launch(&nrc->network, r->commands, WT_NRC_TARGETS, training_launch(nrc, paths));
    wt_commands_barrier(r->commands);
    wt_gpu_nrc_launch launch = training_launch(nrc, paths);
    launch.flags = nrc->rounds == 0 ? WT_NRC_COLD : 0;
    wt_nrc_network_launch(&nrc->network, r->commands, WT_NRC_SCALES, launch);
    wt_commands_barrier(r->commands);
    launch = training_launch(nrc, samples);
    launch.rate = rate;
    if (nrc->rounds > 0) wt_nrc_network_train(&nrc->network, r->commands, launch);
    wt_schedule_mark(r, WT_STAGE_NRC_TRAIN);
    // After 2^32 rounds it goes on from a number that is no start.
    nrc->rounds = nrc->rounds == UINT32_MAX ? UINT32_MAX / 2 : nrc->rounds + 1;
}

uint32_t wt_nrc_warm_up(wt_nrc *nrc, const wt_recorder *r) {
    wt_commands_barrier(r->commands); // the tallies may just have been cleared
    if (nrc->rounds == 0) wt_nrc_network_reset(&nrc->network, r->commands);
    record_paths(nrc, r);
    wt_commands_barrier(r->commands);
    record_training(nrc, r, 1);
    return nrc->gpu.paths * nrc->gpu.depth * SLOTS_A_SAMPLE;
}

void wt_nrc_begin_batch(wt_nrc *nrc, const wt_recorder *r) {
    if (nrc->due) record_paths(nrc, r);
}

void wt_nrc_end_batch(wt_nrc *nrc, const wt_recorder *r, const wt_gpu_batch *batch) {
    // While a film fills, the scene holds still, so smaller steps can settle closer.
    if (nrc->due)
        record_training(nrc, r, 1 / sqrtf(1 + (float)batch->film_samples / SETTLING_SAMPLES));
    nrc->due = false;
    wt_gpu_nrc_launch launch = {
        .queries = nrc->gpu.queries, .radiance = nrc->slots, .clamp = nrc->clamp};
    wt_nrc_network_drain(&nrc->network, r->commands, launch, &r->queues->counters,
                         nrc->gpu.queue * sizeof(wt_gpu_queue));
    wt_schedule_mark(r, WT_STAGE_NRC_QUERY);
    wt_commands_barrier(r->commands);
    wt_commands_push(r->commands, batch, sizeof *batch);
}

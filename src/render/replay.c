// Runs the two passes of path replay through the renderer's schedule, and gathers their sums.
#include "render/replay.h"

#include "base/error.h"
#include "base/hash.h"
#include "render/renderer.h"
#include "render/replay_rows.h"

#include <string.h>

enum {
    MOST_SHARDS = 512,
    SHARDED_CELLS = 1 << 16, // sums are split until they fill so many cells
    MAX_BATCH_SAMPLES = 4096,
    MAX_GROUPS = 4096,
    // What a camera and the settings may add to the features of plain path tracing.
    PLAIN_FEATURES = WT_SCENE_LENS | WT_SCENE_ORTHOGRAPHIC | WT_SCENE_PRIMARY_NORMAL_MAPS |
                     WT_SCENE_LIGHT_ONLY | WT_SCENE_BSDF_ONLY,
};

// In bytes, in the `work` buffer. What comes before `records` is uploaded, and the rest from `peak`
// on starts zeroed.
typedef struct places {
    uint64_t rows, row_of, records, peak, lows, highs, totals, end;
} places;

typedef struct replay {
    wt_renderer *renderer;
    const wt_scene *scene;
    const wt_gradient_desc *desc;
    wt_replay_table table;
    places at;
    wt_plan plan;
    wt_program program;
    const wt_kernel *copy_records, *flush;
    wt_gpu_root root;
    wt_photon_maps photons; // the renderer's memory, with another seed's photons in it
} replay;

wt_gradient_desc wt_gradient_defaults(void) {
    return (wt_gradient_desc){.samples = 16};
}

void wt_replay_memory_release(wt_replay_memory *memory) {
    wt_buffer_release(&memory->staged);
    wt_buffer_release(&memory->work);
    wt_buffer_release(&memory->results);
}

wt_status wt_replay_check_settings(const wt_render_settings *s, wt_error *error) {
    const struct {
        bool set;
        const char *name;
    } others[] = {{s->indirect_clamp > 0, "an indirect clamp"},
                  {s->transparent || s->shadow_catcher, "a transparent background"},
                  {s->render_scale > 0 && s->render_scale < 1, "a render scale"},
                  {s->ray_budget > 0, "a ray budget"},
                  {s->temporal_denoiser, "the temporal denoiser"},
                  {s->nrc, "the radiance cache"},
                  {s->restir != WT_RESTIR_OFF, "ReSTIR"}};
    for (size_t i = 0; i < WT_COUNT(others); i++)
        if (others[i].set)
            return wt_fail(error, WT_ERROR_UNSUPPORTED, "a picture with %s has no gradient",
                           others[i].name);
    return WT_OK;
}

static wt_status check(const wt_renderer *r, const wt_scene *scene, const wt_gradient_desc *desc,
                       wt_error *error) {
    WT_TRY(wt_renderer_require_commit(r, error));
    const wt_render_settings *s = &r->settings;
    WT_TRY(wt_replay_check_settings(s, error));
    if (memcmp(r->world.stamps, scene->stamps, sizeof scene->stamps) != 0)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                       "the scene is not as it was committed: commit it before the gradient");
    const wt_image *adjoint = desc->adjoint;
    if (!adjoint || !adjoint->pixels || adjoint->type != WT_PIXEL_F32 || adjoint->channels != 3)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "the adjoint is three channels of floats");
    if (adjoint->width != s->width || adjoint->height != s->height)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                       "the adjoint is %ux%u, but the picture is %ux%u", adjoint->width,
                       adjoint->height, s->width, s->height);
    if (desc->samples == 0)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "a gradient needs at least one sample");
    return WT_OK;
}

static wt_kernel_desc describe(const replay *p, wt_role role) {
    bool first = role == WT_ROLE_PRIMARY || !p->plan.wavefront;
    uint32_t mode = (first ? WT_MODE_GENERATE : 0) |
                    (role != WT_ROLE_SHADE || p->plan.fused_bounce ? WT_MODE_INTERSECT : 0);
    bool photons = role == WT_ROLE_PHOTONS;
    wt_kernel_desc desc =
        wt_program_describe(photons ? "photons" : "replay", true, photons ? 0 : mode,
                            p->renderer->device, &p->plan, &p->renderer->world);
    desc.constants[WT_CONSTANT_MATERIAL_FEATURES] |= p->table.features;
    desc.constants[WT_CONSTANT_CAUSTICS] = p->plan.caustics;
    if (photons) return desc;
    desc.constants[WT_CONSTANT_REPLAY] =
        p->table.parameters | (role == WT_ROLE_MEGAKERNEL ? WT_REPLAY_WHOLE_PATHS : 0);
    return desc;
}

// The committed plan's queues serve, but none of its levers and none of its shortcuts to the light.
static wt_status compile(replay *p, wt_error *error) {
    const wt_renderer *r = p->renderer;
    const wt_plan *own = &r->plan;
    p->plan =
        (wt_plan){.traversal = own->traversal,
                  .wavefront = own->wavefront,
                  .fused_primary = true,
                  .fused_bounce = own->fused_bounce,
                  .inline_shadows = true,
                  .persistent = own->persistent,
                  .tail = own->tail,
                  .depth = own->depth,
                  .rounds = 1,
                  .caustics = own->caustics,
                  .pool_size = own->pool_size,
                  .group_size = own->group_size,
                  .persistent_groups = own->persistent_groups,
                  .scene_features = r->world.features | (own->scene_features & PLAIN_FEATURES)};
    uint32_t roles = wt_program_roles(&p->plan), count = 0;
    WT_TRY(wt_program_compile(&p->program,
                              roles & (1u << WT_ROLE_INTERSECT | 1u << WT_ROLE_PHOTON_PLAN),
                              r->device, &p->plan, &r->world, error));
    const wt_role replaced[] = {WT_ROLE_PRIMARY, WT_ROLE_SHADE, WT_ROLE_MEGAKERNEL,
                                WT_ROLE_PHOTONS};
    wt_kernel_desc descs[WT_COUNT(replaced) + 2];
    wt_program_kernel kernels[WT_COUNT(descs)];
    for (size_t i = 0; i < WT_COUNT(replaced); i++)
        if (roles >> replaced[i] & 1) descs[count++] = describe(p, replaced[i]);
    descs[count++] = (wt_kernel_desc){.shader = wt_shader_find("replay_records")};
    descs[count++] = (wt_kernel_desc){.shader = wt_shader_find("replay_flush")};
    WT_TRY(wt_program_get(r->device, descs, count, kernels, error));
    p->flush = kernels[--count].kernel;
    p->copy_records = kernels[--count].kernel;
    for (size_t i = WT_COUNT(replaced); i-- > 0;)
        if (roles >> replaced[i] & 1) p->program.roles[replaced[i]] = kernels[--count];
    return WT_OK;
}

static wt_gpu_sums split(uint32_t sums, uint32_t shards) {
    if (!shards)
        for (shards = MOST_SHARDS; shards > 1 && (uint64_t)sums * shards > SHARDED_CELLS;)
            shards /= 2;
    return (wt_gpu_sums){.shards = shards, .cells = sums * shards};
}

static uint64_t after(uint64_t offset, uint64_t count, uint64_t bytes_each) {
    return wt_divide_up(offset + count * bytes_each, 256) * 256;
}

static wt_status reserve(wt_device *device, uint64_t bytes, wt_memory memory, wt_buffer *buffer,
                         wt_error *error) {
    if (buffer->handle && buffer->bytes >= bytes) return WT_OK;
    wt_buffer_release(buffer);
    return wt_buffer_create(device, bytes, memory, "the gradient", buffer, error);
}

static wt_status lay_out(replay *p, const wt_gradient_parts *parts, wt_error *error) {
    wt_renderer *r = p->renderer;
    const wt_replay_table *table = &p->table;
    wt_gpu_sums rows = split(table->row_count * WT_SUMS_PER_ROW, parts ? parts->shards : 0);
    wt_gpu_sums texels = split(3 * table->texels, 0);
    uint64_t cells = (uint64_t)rows.cells + texels.cells;
    places *at = &p->at;
    at->rows = after(0, wt_image_bytes(p->desc->adjoint), 1);
    at->row_of = after(at->rows, table->row_count, sizeof *table->rows);
    at->records = after(at->row_of, table->row_of_count, sizeof *table->row_of);
    at->peak = after(at->records, table->first_light, sizeof(wt_gpu_material));
    at->lows = after(at->peak, 1, sizeof(uint32_t));
    at->highs = after(at->lows, cells, sizeof(uint32_t));
    at->totals = after(at->highs, cells, sizeof(uint32_t));
    at->end = after(at->totals, cells + 1, sizeof(float));
    wt_replay_memory *memory = &r->replay;
    WT_TRY(reserve(r->device, at->records, WT_MEMORY_UPLOAD, &memory->staged, error));
    WT_TRY(reserve(r->device, at->end, WT_MEMORY_DEVICE, &memory->work, error));
    WT_TRY(reserve(r->device, at->end - at->totals, WT_MEMORY_READBACK, &memory->results, error));

    wt_address base = memory->work.address;
    rows.lows = base + at->lows;
    rows.highs = base + at->highs;
    texels.lows = rows.lows + rows.cells * sizeof(uint32_t);
    texels.highs = rows.highs + rows.cells * sizeof(uint32_t);
    p->root = r->root;
    p->root.caustics.epoch = 0;
    p->photons = r->photons;
    p->photons.samples = r->photons.samples = 0;
    p->root.materials.records = base + at->records;
    p->root.seed = wt_hash_finish32(wt_hash_finish32(p->desc->seed + 0x6a09e667u) ^ r->root.seed);
    p->root.replay = (wt_gpu_replay){.rows = base + at->rows,
                                     .row_of = base + at->row_of,
                                     .adjoint = base,
                                     .peak = base + at->peak,
                                     .row_sums = rows,
                                     .texel_sums = texels,
                                     .first_light = table->first_light,
                                     .first_sun = table->first_sun,
                                     .environment_row = table->environment_row};
    return WT_OK;
}

static wt_status stage(const replay *p, wt_error *error) {
    const wt_image *adjoint = p->desc->adjoint;
    const float *values = adjoint->pixels;
    size_t count = wt_image_bytes(adjoint) / sizeof *values;
    int finite = 1;
    for (size_t i = 0; i < count; i++) finite &= values[i] - values[i] == 0;
    if (!finite) return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "the adjoint is not finite");
    char *staged = p->renderer->replay.staged.mapped;
    const wt_replay_table *table = &p->table;
    memcpy(staged, values, count * sizeof *values);
    memcpy(staged + p->at.rows, table->rows, table->row_count * sizeof *table->rows);
    memcpy(staged + p->at.row_of, table->row_of, table->row_of_count * sizeof *table->row_of);
    return WT_OK;
}

static void launch(wt_commands *commands, const wt_kernel *kernel, const void *push, size_t bytes,
                   uint32_t items) {
    if (items == 0) return;
    wt_commands_push(commands, push, bytes);
    uint64_t groups = wt_divide_up(items, WT_REPLAY_GROUP_SIZE);
    wt_commands_launch(commands, kernel, (uint32_t)WT_MIN(groups, MAX_GROUPS), 1);
}

static void record_start(const replay *p) {
    const wt_renderer *r = p->renderer;
    const wt_buffer *work = &r->replay.work;
    wt_commands_copy(r->commands, &r->replay.staged, 0, work, 0, p->at.records);
    wt_commands_fill(r->commands, work, p->at.lows, p->at.end - p->at.lows, 0);
    wt_commands_barrier(r->commands);
    wt_gpu_replay_records push = {.from = r->root.materials.records,
                                  .to = p->root.materials.records,
                                  .rows = p->root.replay.rows,
                                  .row_of = p->root.replay.row_of,
                                  .count = p->table.first_light};
    launch(r->commands, p->copy_records, &push, sizeof push, push.count);
}

static void record_batch(replay *p, wt_gpu_batch batch) {
    const wt_renderer *r = p->renderer;
    wt_recorder recorder = {
        .commands = r->commands, .plan = &p->plan, .program = &p->program, .queues = &r->queues};
    wt_gpu_replay *gpu = &p->root.replay;
    wt_commands_fill(r->commands, &r->replay.work, p->at.peak, sizeof(uint32_t), 0);
    for (gpu->replaying = 0; gpu->replaying < 2; gpu->replaying++) {
        wt_commands_bind(r->commands, r->world.materials.bindings, &p->root, sizeof p->root);
        wt_photon_maps_fill(&p->photons, &recorder, &batch);
        wt_schedule_paths(&recorder, batch);
    }
    wt_gpu_replay_flush push = {gpu->row_sums, r->replay.work.address + p->at.totals, gpu->peak};
    launch(r->commands, p->flush, &push, sizeof push, push.sums.cells);
    push.sums = gpu->texel_sums;
    push.totals += gpu->row_sums.cells * sizeof(float);
    launch(r->commands, p->flush, &push, sizeof push, push.sums.cells);
}

static wt_status submit(replay *p, wt_gpu_batch batch, bool first, bool last, wt_error *error) {
    wt_renderer *r = p->renderer;
    WT_TRY(wt_commands_begin(r->commands, error));
    if (first) record_start(p);
    record_batch(p, batch);
    if (last) {
        wt_commands_barrier(r->commands);
        wt_commands_copy(r->commands, &r->replay.work, p->at.totals, &r->replay.results, 0,
                         p->at.end - p->at.totals);
    }
    return wt_commands_run(r->commands, error);
}

// No clock sizes the batches, since a batch has a unit of its own.
static wt_status trace(replay *p, wt_error *error) {
    const wt_render_settings *s = &p->renderer->settings;
    uint32_t slots = p->plan.pool_size, goal = p->desc->samples;
    uint32_t most = p->plan.caustics ? p->photons.most : MAX_BATCH_SAMPLES;
    uint32_t passes = (uint32_t)wt_divide_up(goal, WT_MIN(slots / WT_BLOCK_SLOTS, most));
    wt_progress progress = p->desc->progress;
    for (uint32_t done = 0, samples; done < goal; done += samples, passes--) {
        samples = (uint32_t)wt_divide_up(goal - done, passes);
        wt_tiles tiles = wt_tiles_make(s->width, s->height, slots / samples, 0);
        for (uint32_t tile = 0, count = wt_tiles_count(&tiles); tile < count; tile++) {
            wt_gpu_batch batch = wt_tiles_batch(&tiles, tile, samples);
            batch.first_sample = done;
            WT_TRY(submit(p, batch, done + tile == 0, passes == 1 && tile + 1 == count, error));
            double fraction = (done + samples * (tile + 1.0) / count) / goal;
            if (progress.report && !progress.report(progress.user, fraction))
                return wt_fail(error, WT_ERROR_CANCELLED, "the gradient was cancelled");
        }
    }
    return WT_OK;
}

static double total_of(const float *cells, size_t sum, uint32_t shards) {
    double total = 0;
    for (uint32_t i = 0; i < shards; i++) total += cells[sum * shards + i];
    return total;
}

static void gather_row(const replay *p, uint32_t row, const wt_gradient_parts *parts) {
    uint32_t shards = p->root.replay.row_sums.shards;
    const float *cells = p->renderer->replay.results.mapped;
    double sums[WT_SUMS_PER_ROW];
    for (size_t i = 0; i < WT_SUMS_PER_ROW; i++) {
        double scale = i < WT_SUM_EMISSION ? 1 : wt_replay_emission_scale(p->scene, p->desc, row);
        scale /= p->desc->samples;
        size_t sum = (size_t)row * WT_SUMS_PER_ROW + i;
        sums[i] = scale * total_of(cells, sum, shards);
        for (size_t cell = sum * shards; parts && cell < (sum + 1) * shards; cell++)
            parts->values[cell] = (float)(scale * cells[cell]);
    }
    const double *emission = sums + WT_SUM_EMISSION;
    if (row >= p->desc->material_count) {
        p->desc->lights[row - p->desc->material_count].intensity =
            emission[0] + emission[1] + emission[2];
        return;
    }
    wt_material_gradient *result = &p->desc->materials[row];
    memcpy(result->base_color, sums + WT_SUM_COLOR, sizeof result->base_color);
    memcpy(result->emission, emission, sizeof result->emission);
    result->roughness = sums[WT_SUM_ROUGHNESS];
    result->metallic = sums[WT_SUM_METALLIC];
}

static wt_status gather_texture(const replay *p, const wt_gpu_replay_row *row, wt_image *image,
                                wt_error *error) {
    if (!(row->parameters & WT_REPLAY_TEXELS)) return WT_OK;
    WT_TRY(
        wt_image_allocate(image, row->texture_size.x, row->texture_size.y, 3, WT_PIXEL_F32, error));
    const wt_gpu_replay *gpu = &p->root.replay;
    const float *cells = (const float *)p->renderer->replay.results.mapped + gpu->row_sums.cells;
    float *values = image->pixels;
    double share = 1.0 / p->desc->samples;
    for (size_t i = 0; i < wt_image_bytes(image) / sizeof *values; i++)
        values[i] = (float)(share * total_of(cells, 3 * (size_t)row->first_texel + i,
                                             gpu->texel_sums.shards));
    return WT_OK;
}

static wt_status run(replay *p, const wt_gradient_parts *parts, wt_error *error) {
    WT_TRY(check(p->renderer, p->scene, p->desc, error));
    WT_TRY(wt_replay_table_make(p->scene, p->desc, &p->table, error));
    WT_TRY(lay_out(p, parts, error));
    WT_TRY(stage(p, error));
    WT_TRY(compile(p, error));
    WT_TRY(trace(p, error));
    for (uint32_t row = 0; row < p->table.row_count; row++) gather_row(p, row, parts);
    for (uint32_t row = 0; row < p->desc->material_count; row++)
        WT_TRY(gather_texture(p, &p->table.rows[row], &p->desc->materials[row].texture, error));
    return WT_OK;
}

wt_status wt_replay_run(wt_renderer *renderer, const wt_scene *scene, const wt_gradient_desc *desc,
                        const wt_gradient_parts *parts, wt_error *error) {
    for (uint32_t i = 0; i < desc->material_count; i++) desc->materials[i].texture = (wt_image){0};
    replay p = {.renderer = renderer, .scene = scene, .desc = desc};
    wt_status status = run(&p, parts, error);
    wt_replay_table_release(&p.table);
    for (uint32_t i = 0; status != WT_OK && i < desc->material_count; i++)
        wt_image_release(&desc->materials[i].texture);
    return status;
}

wt_status wt_renderer_gradient(wt_renderer *renderer, const wt_scene *scene,
                               const wt_gradient_desc *desc, wt_error *error) {
    return wt_replay_run(renderer, scene, desc, NULL, error);
}

#include "render/restir.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/hash.h"
#include "gpu/background.h"
#include "render/renderer.h"

_Static_assert(WT_RESTIR_DI == WT_REUSES_DIRECT && WT_RESTIR_GI == WT_REUSES_SECOND_VERTEX &&
                   WT_RESTIR_PT == WT_REUSES_WHOLE_PATHS,
               "the kernels number modes as the API does");

// In lengths of the history. Older samples hold e^-16 of the light, which is below its rounding.
enum { MAX_AGE = 16 };
// After an edit a residual tells of a picture that is gone. That adds no bias, but noise: so it
// fades while things move, and is dropped with much of the history when the light changes.
static const float MOVING_FADE = 0.8f;
enum { RELIT_CAP = 8 };

wt_status wt_restir_check(const wt_render_settings *s, wt_error *error) {
    if ((unsigned)s->restir > WT_RESTIR_PT)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "restir %d is unknown", (int)s->restir);
    if (s->restir == WT_RESTIR_OFF) return WT_OK;
    const struct {
        const char *field;
        uint32_t value, least, most;
    } counts[] = {{"restir_m_cap", s->restir_m_cap, 0, WT_MAX_RESTIR_M_CAP},
                  {"restir_lag", s->restir_lag, 0, WT_MAX_RESTIR_M_CAP},
                  {"restir_candidates", s->restir_candidates, 1, WT_MAX_RESTIR_CANDIDATES},
                  {"restir_taps", s->restir_taps, 0, WT_MAX_RESTIR_TAPS}};
    for (size_t i = 0; i < WT_COUNT(counts); i++)
        if (counts[i].value < counts[i].least || counts[i].value > counts[i].most)
            return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "%s is %u, but must be from %u to %u",
                           counts[i].field, counts[i].value, counts[i].least, counts[i].most);
    const uint32_t parts = 1u << WT_AOV_DIFFUSE | 1u << WT_AOV_SPECULAR | 1u << WT_AOV_EMISSION;
    const char *clash = s->noise_threshold > 0
                            ? "--noise-threshold, as its samples are not independent"
                        : s->variance || s->aovs >> WT_AOV_VARIANCE & 1
                            ? "--aov variance, as its samples are not independent"
                        : s->aovs & parts                    ? "--aov diffuse, specular or emission"
                        : s->estimator != WT_ESTIMATOR_MIS   ? "--estimator light or bsdf"
                        : s->nrc && s->restir > WT_RESTIR_DI ? "--nrc, unless it is --restir=di"

                                                             : NULL;
    return clash ? wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "--restir cannot go with %s", clash)
                 : WT_OK;
}

typedef struct kernel_use {
    bool used, persistent;
} kernel_use;

// Lists the kernels that the settings use, and sets `uses` for each.
static uint32_t describe_kernels(const wt_renderer *r, const wt_plan *plan, wt_kernel_desc *descs,
                                 kernel_use uses[WT_RESTIR_KERNELS]) {
    const wt_render_settings *s = &r->settings;
    bool indirect = s->restir >= WT_RESTIR_GI, taps = s->restir_taps > 0;
    bool persistent = plan->traversal == WT_TRAVERSAL_COMPUTE && s->persistent != WT_SWITCH_OFF;
    uint32_t rays = persistent ? WT_MODE_PERSISTENT : 0;
    const struct {
        bool used;
        const char *shader;
        bool traces;
        uint32_t mode;
    } recipes[WT_RESTIR_KERNELS] = {
        [WT_RESTIR_DIRECT_IN_TIME] = {true, "restir_direct", false, 0},
        [WT_RESTIR_DIRECT_IN_SPACE] = {taps, "restir_direct", false, WT_MODE_SPATIAL},
        [WT_RESTIR_DIRECT_RAYS] = {true, "restir_rays", true, rays},
        [WT_RESTIR_MERGE] = {true, "restir_merge", false, 0},
        [WT_RESTIR_RESOLVE] = {true, "restir_resolve", false, 0},
        [WT_RESTIR_INDIRECT_IN_TIME] = {indirect, "restir_indirect", false, 0},
        [WT_RESTIR_INDIRECT_IN_SPACE] = {indirect && taps, "restir_indirect", false,
                                         WT_MODE_SPATIAL},
        [WT_RESTIR_INDIRECT_RAYS] = {indirect, "restir_rays", true, rays | WT_MODE_INDIRECT},
        [WT_RESTIR_REPLAY] = {s->restir == WT_RESTIR_PT, "restir_replay", true, 0}};
    uint32_t count = 0;
    for (wt_restir_kernel k = 0; k < WT_RESTIR_KERNELS; k++) {
        uses[k] = (kernel_use){recipes[k].used, recipes[k].mode & WT_MODE_PERSISTENT};
        if (!recipes[k].used) continue;
        wt_kernel_desc *desc = &descs[count++];
        *desc = wt_program_describe(recipes[k].shader, recipes[k].traces, recipes[k].mode,
                                    r->device, plan, &r->world);
        // Kernels that do not tell the modes or the scenes apart are compiled once for them all.
        desc->constants[WT_CONSTANT_RESTIR] = k < WT_RESTIR_MERGE ? WT_RESTIR_DI : s->restir;
        desc->constants[WT_CONSTANT_SCENE_FEATURES] &= ~(WT_SCENE_CULLED | WT_SCENE_ADAPTIVE);
        if (k < WT_RESTIR_MERGE)
            desc->constants[WT_CONSTANT_SCENE_FEATURES] &= ~WT_SCENE_SHORT_SAMPLERS;
        if (k > WT_RESTIR_RESOLVE) desc->constants[WT_CONSTANT_CAUSTICS] = r->plan.caustics;
        if (k != WT_RESTIR_MERGE && k != WT_RESTIR_RESOLVE) continue;
        desc->constants[WT_CONSTANT_RESTIR] = WT_MIN(s->restir, WT_RESTIR_GI);
        desc->constants[WT_CONSTANT_SCENE_FEATURES] &= WT_SCENE_SIGNALS;
    }
    return count;
}

bool wt_restir_is_ready(const wt_renderer *r, const wt_plan *plan) {
    wt_kernel_desc descs[WT_RESTIR_KERNELS];
    kernel_use uses[WT_RESTIR_KERNELS];
    return !plan->restir ||
           wt_kernels_ready(r->device, descs, describe_kernels(r, plan, descs, uses));
}

static wt_status get_kernels(wt_renderer *r, wt_error *error) {
    wt_kernel_desc descs[WT_RESTIR_KERNELS];
    wt_program_kernel kernels[WT_RESTIR_KERNELS];
    kernel_use uses[WT_RESTIR_KERNELS];
    uint32_t count = describe_kernels(r, &r->plan, descs, uses);
    double start = wt_now_ms();
    WT_TRY(wt_program_get(r->device, descs, count, kernels, error));
    r->stats.compile_ms += wt_now_ms() - start;
    for (wt_restir_kernel k = WT_RESTIR_KERNELS; k-- > 0;) {
        r->restir.kernels[k] = uses[k].used ? kernels[--count] : (wt_program_kernel){0};
        r->restir.kernels[k].persistent = uses[k].persistent;
    }
    return WT_OK;
}

// While there is a history a buffer only grows, and `kept` says whether its contents matter.
static wt_status fit(wt_renderer *r, wt_buffer *buffer, uint64_t bytes, bool kept,
                     wt_error *error) {
    bool history = r->restir.kept.meaning != 0;
    if (!bytes || (!history && buffer->bytes != bytes)) wt_buffer_release(buffer);
    if (!bytes) return WT_OK;
    return wt_buffer_reserve(r->device, bytes, kept && history ? buffer->bytes : 0,
                             "ReSTIR's reservoirs", buffer, error);
}

static wt_status get_memory(wt_renderer *r, wt_error *error) {
    wt_restir_state *s = &r->restir;
    uint64_t pixels = (uint64_t)r->root.size.x * r->root.size.y;
    uint64_t slots = WT_MIN(wt_renderer_open_slots(r), wt_plan_slots(&r->plan));
    uint64_t planes = wt_restir_planes(&r->settings), rays = slots * planes;
    uint64_t indirect = r->settings.restir >= WT_RESTIR_GI;
    const uint64_t sizes[WT_RESTIR_ARRAYS] = {
        sizeof(wt_gpu_surface), sizeof(wt_gpu_direct_reservoir),
        indirect * sizeof(wt_gpu_indirect_reservoir), sizeof(wt_gpu_estimate),
        indirect * sizeof(wt_gpu_estimate)};
    for (uint32_t side = 0; side < 2; side++)
        for (uint32_t i = 0; i < WT_RESTIR_ARRAYS; i++)
            WT_TRY(fit(r, &s->frames[side][i], pixels * sizes[i], side != s->side, error));
    bool alpha = r->world.materials.features & WT_FEATURE_ALPHA;
    const struct {
        wt_buffer *buffer;
        uint64_t bytes;
    } scratch[] = {
        {&s->remainders, pixels * sizeof(wt_gpu_remainder)},
        {&s->shifts[WT_DIRECT], pixels * planes * sizeof(wt_gpu_shift)},
        {&s->shifts[WT_INDIRECT], indirect * pixels * planes * sizeof(wt_gpu_shift)},
        {&s->starts, slots * sizeof(wt_gpu_start)},
        {&s->joins, indirect * slots * sizeof(wt_gpu_join)},
        {&s->rays[WT_DIRECT], rays * 2 * sizeof(wt_uvec4)},
        {&s->rays[WT_INDIRECT], indirect * rays * 2 * sizeof(wt_uvec4)},
        {&s->ray_seeds, indirect * alpha * rays * sizeof(uint32_t)},
        {&s->replays, r->settings.restir == WT_RESTIR_PT ? rays * sizeof(wt_gpu_prefix_job) : 0}};
    for (size_t i = 0; i < WT_COUNT(scratch); i++)
        WT_TRY(fit(r, scratch[i].buffer, scratch[i].bytes, false, error));
    return fit(r, &s->lights, WT_MAX(s->now.light_count, 1) * sizeof(wt_gpu_light), true, error);
}

static uint64_t hash_layout(const wt_world *world) {
    uint64_t hash = 1;
    for (uint32_t i = 0; i < world->placements.count; i++) {
        const wt_mesh *mesh = world->placements.items[i].mesh;
        hash = wt_hash_word(hash, world->instances.records.items[i].first_triangle);
        hash = wt_hash_word(hash, mesh ? (uint64_t)mesh->desc.triangle_count << 8 | mesh->desc.shape
                                       : UINT64_MAX);
    }
    return hash;
}

static uint64_t hash_meaning(const wt_renderer *r) {
    const wt_render_settings *s = &r->settings;
    const uint32_t words[] = {r->world.generation,   s->restir,      r->plan.traversal,
                              s->merge_budget,       s->light_tree,  s->light_candidates,
                              s->clamp_mode,         s->normal_maps, r->root.camera.media.x,
                              r->root.camera.media.y};
    uint64_t hash = wt_hash_bytes(1, words, sizeof words);
    hash = wt_hash_bytes(hash, &s->indirect_clamp, sizeof s->indirect_clamp);
    return wt_hash_bytes(hash, r->world.origin, sizeof r->world.origin) | 1;
}

static void follow_basis(wt_renderer *r) {
    const wt_world *world = &r->world;
    wt_restir_basis *now = &r->restir.now, before = *now;
    *now = (wt_restir_basis){.meaning = hash_meaning(r),
                             .bounces = r->settings.bounces,
                             .frame = r->history.frame,
                             .size = r->root.size,
                             .light_count = world->lights.list.count,
                             .sun_count = world->lights.gpu.sun_count,
                             .environment = world->lights.gpu.environment.share > 0};
    for (wt_scene_part part = 0; part < WT_PART_COUNT; part++) {
        bool geometry = part == WT_PART_MESHES || part == WT_PART_INSTANCES;
        uint64_t *hash = geometry ? &now->geometry : &now->light;
        *hash = wt_hash_word(*hash + 1, world->stamps[part]);
    }
    now->lamp_edits = before.lamp_edits;
    for (size_t i = 0; now->geometry != before.geometry && i < world->placements.edits.count; i++) {
        wt_placement_edit edit = world->placements.edits.items[i];
        now->lamp_edits += edit.relit && !edit.only_moved;
    }
    if (r->settings.restir_lag == 0) return;
    bool same = before.layout && before.geometry == now->geometry && before.meaning == now->meaning;
    now->layout = same ? before.layout : hash_layout(world);
}

static wt_gpu_reservoirs records_of(const wt_restir_state *s, uint32_t side, wt_uvec2 size) {
    const wt_buffer *b = s->frames[side];
    return (wt_gpu_reservoirs){
        b[0].address, b[1].address, b[2].address, {b[3].address, b[4].address}, size};
}

wt_status wt_restir_follow(wt_renderer *r, bool keep_history, wt_error *error) {
    wt_restir_state *s = &r->restir;
    if (r->settings.restir == WT_RESTIR_OFF) {
        wt_restir_release(s);
        r->root.restir = (wt_gpu_restir){0};
        return WT_OK;
    }
    follow_basis(r);
    s->posed = true;
    if (!keep_history || s->kept.meaning != s->now.meaning) s->kept = (wt_restir_basis){0};
    WT_TRY(get_memory(r, error));
    // A debug view shows the latest sample's records.
    r->root.restir.current = records_of(s, s->side ^ 1, s->kept.size);
    return get_kernels(r, error);
}

void wt_restir_begin_sample(wt_renderer *r) {
    wt_restir_state *s = &r->restir;
    s->posed = false;
    const wt_restir_basis *now = &s->now, *kept = &s->kept;
    const wt_render_settings *settings = &r->settings;
    bool moved = kept->geometry != now->geometry,
         relit = kept->light != now->light || kept->lamp_edits != now->lamp_edits;
    uint32_t cap = kept->meaning ? settings->restir_m_cap : 0;
    // Light that was gathered in another scene cannot be weighed in this one.
    uint32_t indirect_cap = relit || kept->bounces != now->bounces ? 0
                            : !moved                               ? cap
                            : kept->layout == now->layout ? WT_MIN(cap, settings->restir_lag)
                                                          : 0;
    r->root.restir =
        (wt_gpu_restir){.current = records_of(s, s->side, now->size),
                        .previous = records_of(s, s->side ^ 1, kept->size),
                        .remainders = s->remainders.address,
                        .shifts = {s->shifts[WT_DIRECT].address, s->shifts[WT_INDIRECT].address},
                        .starts = s->starts.address,
                        .joins = s->joins.address,
                        .rays = {s->rays[WT_DIRECT].address, s->rays[WT_INDIRECT].address},
                        .ray_seeds = s->ray_seeds.address,
                        .replays = s->replays.address,
                        .previous_lights = s->lights.address,
                        .previous_light_count = kept->light_count,
                        .previous_sun_count = kept->sun_count,
                        .light_count = now->light_count,
                        .flags = (now->frame == kept->frame + 1 ? WT_REUSE_REPROJECTS : 0) |
                                 (moved || relit ? WT_REUSE_EDITED : 0) |
                                 (kept->environment ? WT_REUSE_ENVIRONMENT : 0),
                        .caps = {relit ? WT_MIN(cap, RELIT_CAP) : cap, indirect_cap},
                        .fade = relit   ? 0
                                : moved ? MOVING_FADE
                                        : 1,
                        .max_age = MAX_AGE * (settings->restir_m_cap + 1),
                        .candidates = settings->restir_candidates,
                        .taps = settings->restir_taps,
                        .account_size = wt_plan_slots(&r->plan)};
}

void wt_restir_keep_sample(wt_renderer *r, wt_commands *commands) {
    wt_restir_state *s = &r->restir;
    if (r->root.restir.flags & WT_REUSE_EDITED && s->now.light_count)
        wt_commands_copy(commands, &r->world.lights.records, 0, &s->lights, 0,
                         s->now.light_count * sizeof(wt_gpu_light));
    s->kept = s->now;
    s->side ^= 1;
}

void wt_restir_release(wt_restir_state *s) {
    for (uint32_t i = 0; i < 2; i++) {
        for (uint32_t k = 0; k < WT_RESTIR_ARRAYS; k++) wt_buffer_release(&s->frames[i][k]);
        wt_buffer_release(&s->shifts[i]);
        wt_buffer_release(&s->rays[i]);
    }
    wt_buffer *const others[] = {&s->remainders, &s->starts,  &s->joins,
                                 &s->ray_seeds,  &s->replays, &s->lights};
    for (size_t i = 0; i < WT_COUNT(others); i++) wt_buffer_release(others[i]);
    *s = (wt_restir_state){0};
}

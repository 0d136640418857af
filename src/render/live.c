#include "render/live.h"

#include "base/error.h"
#include "gpu/background.h"
#include "render/read.h"
#include "render/renderer.h"

#include <string.h>

enum {
    ALL_FEATURES = 2 * WT_FEATURE_SHAPING - 1,
    ALL_SLOTS = (1u << WT_TEXTURE_SLOT_COUNT) - 1,
    ALL_LIGHTS = 2 * WT_LIGHTS_ENVIRONMENT_MAP - 1,
    ALL_GEOMETRY = WT_SCENE_PLACED | WT_SCENE_SHAPES | WT_SCENE_FILTERED | WT_SCENE_CULLED |
                   WT_SCENE_SIDE_STREAMS | WT_SCENE_SMOOTH | WT_SCENE_PATH_EXTRAS | WT_SCENE_MEDIA |
                   WT_SCENE_VARYING_FILTER | WT_SCENE_RESTYLED | WT_SCENE_CROWDED,
    OUTPUT_ROLES = 1u << WT_ROLE_FIRST_HIT | 1u << WT_ROLE_GUIDES,
};

static wt_world_needs general_needs(const wt_world *world) {
    wt_world_needs needs = {{.features = ALL_FEATURES,
                             .texture_slots = ALL_SLOTS,
                             .emitter_features = ALL_FEATURES,
                             .emitter_slots = ALL_SLOTS,
                             .archetypes_used = (1u << WT_ARCHETYPE_COUNT) - 1},
                            ALL_LIGHTS,
                            ALL_GEOMETRY | world->needs.scene};
    for (uint32_t kind = 0; kind < WT_ARCHETYPE_COUNT; kind++) {
        needs.materials.archetype_features[kind] = ALL_FEATURES;
        needs.materials.archetype_slots[kind] = ALL_SLOTS;
    }
    return needs;
}

static bool same_bytes(const void *a, const void *b, size_t bytes) {
    return memcmp(a, b, bytes) == 0;
}

// Some features of lights promise that a table is there, so those must be equal.
static bool covers(const wt_world_needs *a, const wt_world_needs *b) {
    uint32_t has[sizeof *a / sizeof(uint32_t)], wants[WT_COUNT(has)];
    memcpy(has, a, sizeof has);
    memcpy(wants, b, sizeof wants);
    for (size_t i = 0; i < WT_COUNT(has); i++)
        if (wants[i] & ~has[i]) return false;
    return a->lights == b->lights;
}

// Leaves the world assuming `needs`.
static wt_plan plan_for(wt_renderer *r, const wt_world_needs *needs) {
    wt_render_settings settings = r->settings;
    // The general kernels are slow to compile, so there are as few as the settings allow.
    if (needs->lights == ALL_LIGHTS) {
        if (settings.schedule == WT_SCHEDULE_AUTO) settings.schedule = WT_SCHEDULE_MEGAKERNEL;
        settings.sort = WT_SORT_NONE;
        settings.dgc_execset = false;
        settings.persistent = settings.inline_shadows = settings.fuse_bounce = WT_SWITCH_OFF;
    }
    wt_world_assume(&r->world, needs);
    wt_plan plan = wt_plan_make(r->device, &r->world, &r->live.camera, &settings,
                                r->stats.traversal, r->live.caustics);
    // Each batch ends with idle lanes, so a device's share of a frame should take few of them.
    bool short_shares =
        r->shelf && !plan.restir && !plan.nrc && !wt_picture_needs_signals(&settings);
    if (short_shares && !settings.pool_size &&
        wt_device_get_info(r->device)->type == WT_DEVICE_DISCRETE) {
        settings.pool_size = plan.pool_size + plan.pool_size / 2;
        plan = wt_plan_make(r->device, &r->world, &r->live.camera, &settings, r->stats.traversal,
                            r->live.caustics);
    }
    if (r->takes_stints) plan.scene_features |= WT_SCENE_ADAPTIVE; // for its list of blocks
    if (plan.caustics && needs->lights == ALL_LIGHTS)
        plan.caustics |= WT_CAUSTICS_BURIED | WT_CAUSTICS_SPECTRAL;
    if (r->stack.count) plan.scene_features |= WT_SCENE_STACKED;
    return plan;
}

static bool is_running(const wt_renderer *r, const wt_world_needs *needs, const wt_plan *plan,
                       const wt_plan *running) {
    return r->program.roles[WT_ROLE_ACCUMULATE].kernel &&
           same_bytes(needs, &r->live.running, sizeof *needs) &&
           same_bytes(plan, running, sizeof *plan);
}

// Starts to compile what is missing, and leaves the world assuming `needs`.
static bool is_ready(wt_renderer *r, const wt_world_needs *needs, wt_plan *plan) {
    *plan = plan_for(r, needs);
    if (is_running(r, needs, plan, &r->plan)) return true;
    bool ready = wt_program_is_ready(wt_program_roles(plan) | r->live.extra_roles, r->device, plan,
                                     &r->world);
    return wt_restir_is_ready(r, plan) && ready;
}

// A CPU driver compiles a kernel when it first runs, so there nothing is gained unless asked for.
static bool keeps_general(const wt_renderer *r) {
    return r->settings.edits == WT_EDITS_PREPARED ||
           (r->settings.edits == WT_EDITS_LIVE &&
            wt_device_get_info(r->device)->type != WT_DEVICE_CPU);
}

void wt_live_plan(wt_renderer *r, const wt_camera_desc *camera) {
    wt_live *live = &r->live;
    const wt_world *world = &r->world;
    bool may_stand_in = keeps_general(r) && !world->is_new && (world->edited || live->standing_in);
    for (wt_role role = 0; role < WT_ROLE_COUNT; role++)
        if (OUTPUT_ROLES >> role & 1 && r->program.roles[role].kernel)
            live->extra_roles |= 1u << role;
    live->camera = *camera;
    live->standing_in = false;
    wt_plan plan;
    if (may_stand_in && !is_ready(r, &world->needs, &plan)) {
        wt_world_needs general = general_needs(world);
        live->standing_in =
            (covers(&live->running, &world->needs) && is_ready(r, &live->running, &plan)) ||
            is_ready(r, &general, &plan);
    }
    r->plan = live->standing_in ? plan : plan_for(r, &world->needs);
}

static wt_world_needs assumed_needs(const wt_world *world) {
    return (wt_world_needs){world->materials.needs, world->lights.features, world->features};
}

// An edit may also bring the first caustics, or take away the last.
static void prepare_general(wt_renderer *r) {
    const wt_render_settings *s = &r->settings;
    wt_world_needs assumed = assumed_needs(&r->world), general = general_needs(&r->world);
    const uint32_t present = r->live.caustics;
    const uint32_t caustics[] = {0, WT_CAUSTICS_PINPOINT |
                                        (s->caustics == WT_CAUSTICS_ON ? WT_CAUSTICS_ALL : 0)};
    for (int i = 0; i < (s->caustics == WT_CAUSTICS_OFF || s->bounces < 2 ? 1 : 2); i++) {
        wt_plan plan;
        r->live.caustics = caustics[i];
        // The first try may find the compiler busy.
        for (int tries = 0;
             tries < 2 && !is_ready(r, &general, &plan) && s->edits == WT_EDITS_PREPARED; tries++)
            wt_kernels_settle(r->device);
    }
    r->live.caustics = present;
    wt_world_assume(&r->world, &assumed);
}

wt_status wt_live_compile(wt_renderer *r, const wt_plan *before, wt_error *error) {
    wt_live *live = &r->live;
    wt_world_needs assumed = assumed_needs(&r->world);
    // A process waits for the general kernels before it ends, so one of stills must not start them.
    live->in_use |= !r->world.is_new && (r->world.edited || r->history.frame);
    bool wanted = keeps_general(r) && (live->in_use || r->settings.edits == WT_EDITS_PREPARED);
    uint32_t prepared = wanted ? live->extra_roles | (r->settings.edits + 1u) : 0;
    bool same = is_running(r, &assumed, &r->plan, before);
    if (!same) {
        r->program = (wt_program){0};
        live->running = assumed;
        // What would be compiled later, one after another, takes idle cores now.
        uint32_t roles = wt_program_roles(&r->plan);
        if (!live->standing_in && wt_device_get_info(r->device)->type != WT_DEVICE_CPU) {
            roles |= wt_read_roles(&r->settings);
            (void)wt_restir_is_ready(r, &r->plan);
        }
        wt_status status =
            wt_program_compile(&r->program, roles, r->device, &r->plan, &r->world, error);
        if (status == WT_OK)
            status = wt_queues_attach(&r->queues, r->device, &r->plan, &r->program, error);
        if (status != WT_OK) r->program = (wt_program){0};
        WT_TRY(status);
    }
    if (prepared && (!same || prepared != live->prepared)) prepare_general(r);
    live->prepared = prepared;
    return WT_OK;
}

bool wt_live_can_specialise(wt_renderer *r) {
    if (!r->live.standing_in || r->plan.restir) return false; // its kernels change with a commit
    wt_plan plan;
    bool ready = is_ready(r, &r->world.needs, &plan);
    wt_world_assume(&r->world, &r->live.running);
    return ready;
}

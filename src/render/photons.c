#include "render/photons.h"

#include "base/error.h"

enum {
    LEAST_PHOTONS = 1 << 12,
    PIXELS_PER_PHOTON = 4,
    THINNING = 8, // small caustics may do with this many times fewer
    LEAST_TRIALS = WT_MARKS * WT_PILOTS_PER_BIN,
    MOST_TRIALS = WT_GUIDE_BINS * WT_PILOTS_PER_BIN,
    CPU_MAP = 1 << 18, // keeps a submission short
    // In all maps together, unless they are large.
    CPU_PHOTONS = 1 << 16,
    GPU_PHOTONS = 1 << 20,
    SURVEY_FRAMES = 8,
    MOST_MAPS = 1024,
    GUIDE_BYTES = 16 * ((WT_GUIDE_LEVELS * (WT_GUIDE_BINS + 1) + 3) / 4),
};

_Static_assert(WT_MAX_PHOTONS == 1 << WT_PHOTON_INDEX_BITS,
               "a cell names its photon in these bits");

static bool is_pinpoint(const wt_light_desc *light) {
    if (!light->visible || !(light->intensity * wt_vec3_largest(wt_vec3_load(light->color)) > 0))
        return false;
    if (light->type != WT_LIGHT_DIRECTIONAL) return !wt_light_has_area(light);
    return 1 - cos(light->angular_diameter_radians / 2.0) <= WT_NARROW_SUN_VERSINE;
}

// Whether the scene has light for photons to carry.
static bool has_light(const wt_scene *scene, const wt_world *world, const wt_render_settings *s) {
    // A caustic takes one bounce to be cast and one to be seen.
    if (s->caustics == WT_CAUSTICS_OFF || s->bounces < 2) return false;
    if (s->caustics == WT_CAUSTICS_ON) {
        const wt_gpu_lights *lights = &world->lights.gpu;
        return lights->local_share > 0 || lights->sun_count || lights->environment.share > 0;
    }
    if (!(world->needs.lights & (WT_LIGHTS_PUNCTUAL | WT_LIGHTS_SUNS))) return false;
    for (size_t i = 0; s->estimator != WT_ESTIMATOR_BSDF && i < scene->lights.count; i++)
        if (is_pinpoint(&scene->lights.items[i])) return true;
    return false;
}

static uint64_t cell_bytes(const wt_photon_maps *maps, uint32_t samples) {
    return (uint64_t)samples * maps->room * WT_CELLS_PER_PHOTON * sizeof(wt_gpu_photon_cell);
}

static void choose_counts(wt_photon_maps *maps, const wt_device *device,
                          const wt_render_settings *s) {
    bool cpu = wt_device_get_info(device)->type == WT_DEVICE_CPU;
    uint64_t rule = (uint64_t)s->width * s->height / PIXELS_PER_PHOTON;
    rule = WT_CLAMP(rule, LEAST_PHOTONS, cpu ? CPU_MAP : WT_MAX_PHOTONS);
    maps->room = s->photons ? s->photons : (uint32_t)rule;
    maps->trials = LEAST_TRIALS;
    while (maps->trials < MOST_TRIALS && maps->trials * 8 <= maps->room) maps->trials *= 2;
    maps->levels = WT_GUIDE_LEVELS - (maps->trials == MOST_TRIALS);
    uint32_t all = cpu ? CPU_PHOTONS : WT_CLAMP(4 * maps->room, GPU_PHOTONS, WT_MAX_PHOTONS);
    maps->most = WT_CLAMP(all / maps->room, 1, MOST_MAPS);
}

static wt_status allocate(wt_photon_maps *maps, wt_device *device, wt_error *error) {
    uint64_t photons = WT_MAX((uint64_t)maps->most * maps->room, maps->trials);
    uint64_t bytes = cell_bytes(maps, maps->most) + photons * sizeof(wt_gpu_photon);
    if (maps->arrays.bytes < bytes) {
        wt_buffer_release(&maps->arrays);
        WT_TRY(wt_buffer_create(device, bytes, WT_MEMORY_DEVICE, "photons", &maps->arrays, error));
    }
    if (maps->survey.handle) return WT_OK;
    bytes = sizeof(wt_gpu_photon_survey) + GUIDE_BYTES +
            sizeof(wt_gpu_photon_grid) * MOST_MAPS * WT_GRIDS_PER_MAP;
    return wt_buffer_create(device, bytes, WT_MEMORY_DEVICE, "the photons' guides", &maps->survey,
                            error);
}

static wt_gpu_caustics describe(const wt_photon_maps *maps) {
    const wt_caster_set *set = &maps->casters;
    wt_address guides = maps->survey.address + sizeof(wt_gpu_photon_survey);
    return (wt_gpu_caustics){.casting = set->casting.address,
                             .casters = set->casters.address,
                             .caster_starts = set->caster_starts.address,
                             .triangle_starts = set->triangle_starts.address,
                             .beacons = set->beacons.address,
                             .survey = maps->survey.address,
                             .guides = guides,
                             .grids = guides + GUIDE_BYTES,
                             .photons = maps->arrays.address + cell_bytes(maps, maps->most),
                             .cells = maps->arrays.address,
                             .caster_count = set->count,
                             .beacon_count = set->beacon_count,
                             .room = maps->room,
                             .levels = maps->levels,
                             .bins = maps->trials / WT_PILOTS_PER_BIN};
}

wt_status wt_photon_maps_prepare(wt_photon_maps *maps, wt_device *device, const wt_scene *scene,
                                 const wt_world *world, const wt_render_settings *settings,
                                 uint32_t epoch, wt_plan *plan, wt_gpu_root *root,
                                 wt_error *error) {
    if (settings->photons > WT_MAX_PHOTONS)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "%u photons a sample, but the most is %d",
                       settings->photons, WT_MAX_PHOTONS);
    bool all_lights = settings->caustics == WT_CAUSTICS_ON;
    // A stale survey only adds noise, so in a sequence one serves several frames.
    bool next_frame = epoch > maps->epoch && maps->surveyed && ++maps->age < SURVEY_FRAMES;
    uint32_t room_before = maps->room;
    maps->epoch = epoch;
    maps->room = maps->samples = plan->caustics = 0;
    maps->surveyed = false;
    if (!has_light(scene, world, settings)) {
        wt_photon_maps_release(maps);
        return WT_OK;
    }
    WT_TRY(wt_caster_set_update(&maps->casters, device, scene, world, all_lights, error));
    if (!maps->casters.count) return WT_OK;
    choose_counts(maps, device, settings);
    maps->surveyed = next_frame && maps->room == room_before;
    if (!maps->surveyed) maps->age = 0;
    WT_TRY(allocate(maps, device, error));
    plan->caustics = WT_CAUSTICS_PINPOINT | (all_lights ? WT_CAUSTICS_ALL : 0) |
                     (maps->casters.buried ? WT_CAUSTICS_BURIED : 0) |
                     (world->materials.features & WT_FEATURE_DISPERSION ? WT_CAUSTICS_SPECTRAL : 0);
    root->caustics = describe(maps);
    root->caustics.epoch = epoch;
    root->caustics.least =
        settings->photons ? maps->room : WT_MAX(maps->room / THINNING, LEAST_PHOTONS);
    return WT_OK;
}

void wt_photon_maps_release(wt_photon_maps *maps) {
    wt_caster_set_release(&maps->casters);
    wt_buffer_release(&maps->survey);
    wt_buffer_release(&maps->arrays);
    *maps = (wt_photon_maps){0};
}

// Runs one step of a photon kernel to its end.
static void run(const wt_recorder *r, wt_role role, wt_gpu_batch batch, uint32_t step,
                uint32_t threads) {
    batch.step = step;
    batch.slot_count = threads;
    wt_commands_push(r->commands, &batch, sizeof batch);
    wt_program_launch(r->commands, r->plan, &r->program->roles[role], threads);
    wt_commands_barrier(r->commands);
}

// Each round of trials follows the guides of those before it, and makes one more. The last measures
// how densely photons land. None depends on a sample's index.
static void survey(const wt_photon_maps *maps, const wt_recorder *r) {
    const wt_gpu_batch one = {.samples = 1};
    wt_commands_fill(r->commands, &maps->survey, 0, offsetof(wt_gpu_photon_survey, scores), 0);
    wt_commands_barrier(r->commands);
    run(r, WT_ROLE_PHOTONS, one, WT_PHOTONS_SOUND, WT_VIEW_SIDE * WT_VIEW_SIDE + WT_MARKS);
    for (uint32_t level = 0; level <= maps->levels; level++) {
        run(r, WT_ROLE_PHOTONS, one, level, maps->trials);
        run(r, WT_ROLE_PHOTON_PLAN, one, level, maps->trials / WT_PILOTS_PER_BIN);
        run(r, WT_ROLE_PHOTON_PLAN, one, WT_PHOTONS_GUIDE + level, r->plan->group_size);
    }
}

uint64_t wt_photon_maps_fill(wt_photon_maps *maps, const wt_recorder *r,
                             const wt_gpu_batch *batch) {
    if (!maps->room ||
        (batch->first_sample == maps->first_sample && batch->samples <= maps->samples))
        return 0;
    maps->first_sample = batch->first_sample;
    maps->samples = batch->samples;
    wt_commands_barrier(r->commands); // the batch before may still read the maps
    if (!maps->surveyed) survey(maps, r);
    maps->surveyed = true;
    wt_commands_fill(r->commands, &maps->arrays, 0, cell_bytes(maps, batch->samples), 0);
    run(r, WT_ROLE_PHOTON_PLAN, *batch, WT_PHOTONS_MAP, batch->samples);
    run(r, WT_ROLE_PHOTONS, *batch, WT_PHOTONS_MAP, batch->samples * maps->room);
    wt_schedule_mark(r, WT_STAGE_PHOTONS);
    return (uint64_t)batch->samples * maps->room;
}

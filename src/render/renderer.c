// Creating a renderer and committing a scene to it.
#include "render/renderer.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/transform.h"
#include "gpu/upload.h"
#include "render/aov_layers.h"
#include "render/debug_view.h"
#include "render/noise.h"
#include "scene/check.h"

_Static_assert(sizeof(wt_gpu_root) <= WT_ROOT_BYTES, "the root outgrew its uniform buffer");
_Static_assert(WT_WORK_COUNT == WT_LANES_KINDS &&
                   WT_STAGE_COUNT * WT_WORK_COUNT <= WT_LANES_COUNTERS,
               "the tallies count lanes for each stage and kind of work");
_Static_assert(sizeof(wt_gpu_shading) == 64, "two shading records fill a cache line");

static wt_status create(wt_renderer *r, wt_error *error) {
    const uint64_t bytes = WT_TALLY_COUNT * sizeof(wt_gpu_tally);
    WT_TRY(wt_commands_create(r->device, &r->commands, error));
    WT_TRY(wt_buffer_create(r->device, bytes, WT_MEMORY_DEVICE, "counters", &r->tallies, error));
    for (wt_flight *flight = r->flights; flight < r->flights + WT_COUNT(r->flights); flight++) {
        WT_TRY(wt_commands_create(r->device, &flight->commands, error));
        WT_TRY(wt_buffer_create(r->device, bytes, WT_MEMORY_READBACK, "counters", &flight->tallies,
                                error));
    }
    return wt_team_create(r, error);
}

wt_status wt_renderer_create(wt_device *device, wt_renderer **renderer, wt_error *error) {
    wt_renderer *made = *renderer = calloc(1, sizeof *made);
    if (!made) return wt_fail_memory(error);
    made->device = device;
    made->upload_losses = wt_upload_losses(device);
    wt_status status = create(made, error);
    if (status == WT_OK) return WT_OK;
    wt_renderer_destroy(made);
    *renderer = NULL;
    return status;
}

// Releases all that one commit leaves on the device for the next.
static void forget_scene(wt_renderer *renderer) {
    wt_adaptive_release(&renderer->adaptive);
    wt_photon_maps_release(&renderer->photons);
    wt_replay_memory_release(&renderer->replay);
    wt_history_release(&renderer->history);
    wt_picture_release(&renderer->picture);
    wt_nrc_release(&renderer->nrc);
    wt_restir_release(&renderer->restir);
    wt_queues_release(&renderer->queues);
    wt_world_release(&renderer->world);
    renderer->program = (wt_program){0};
}

void wt_renderer_destroy(wt_renderer *renderer) {
    if (!renderer) return;
    wt_commands_destroy(renderer->commands);
    wt_device *heir = wt_team_destroy(renderer->team);
    for (size_t i = 0; i < WT_COUNT(renderer->flights); i++) {
        wt_commands_destroy(renderer->flights[i].commands);
        wt_buffer_release(&renderer->flights[i].tallies);
    }
    wt_buffer_release(&renderer->first_hits);
    wt_buffer_release(&renderer->debug_view);
    wt_buffer_release(&renderer->readback.buffer);
    wt_buffer_release(&renderer->stack.buffer);
    wt_buffer_release(&renderer->exported);
    wt_buffer_release(&renderer->film);
    wt_buffer_release(&renderer->guides);
    wt_buffer_release(&renderer->spreads);
    forget_scene(renderer);
    wt_buffer_release(&renderer->tallies);
    free(renderer);
    wt_device_destroy(heir);
}

static wt_gpu_camera place_camera(const wt_camera_desc *camera, const double origin[3],
                                  uint32_t height) {
    wt_transform frame = wt_transform_rigid(&camera->transform);
    for (int i = 0; i < 3; i++) frame.m[i][3] -= origin[i];
    double half_height = camera->projection == WT_PROJECTION_PERSPECTIVE
                             ? tan(camera->vertical_fov_radians / 2.0)
                             : camera->half_height;
    // An axis off the picture's centre shears a perspective view, and moves a parallel one.
    bool parallel = camera->projection == WT_PROJECTION_ORTHOGRAPHIC;
    for (int i = 0; i < 3; i++) {
        double *row = frame.m[i];
        double aside = 2 * half_height * (camera->shift[0] * row[0] - camera->shift[1] * row[1]);
        if (aside != 0) row[parallel ? 3 : 2] += parallel ? -aside : aside;
        if (camera->pixel_aspect > 0) row[0] *= camera->pixel_aspect;
    }
    return (wt_gpu_camera){.position = wt_transform_column(&frame, 3),
                           .right = wt_transform_column(&frame, 0),
                           .up = wt_transform_column(&frame, 1),
                           .forward = wt_vec3_scale(wt_transform_column(&frame, 2), -1),
                           .pixel_size = (float)(2 * half_height / height),
                           .near_distance = camera->near_distance,
                           .aperture_radius = camera->aperture_radius,
                           .focus_distance = camera->focus_distance};
}

// The traced size is rounded, so its pixels are not quite the shape of the finished picture's.
static float pixel_stretch(const wt_renderer *r) {
    return (float)((double)r->picture.size.x * r->settings.height /
                   ((double)r->picture.size.y * r->settings.width));
}

wt_gpu_camera wt_renderer_place_camera(wt_renderer *r, const wt_scene *scene,
                                       const wt_camera_desc *camera, uint32_t height) {
    wt_gpu_camera placed = place_camera(camera, r->world.origin, height);
    placed.right = wt_vec3_scale(placed.right, pixel_stretch(r));
    placed.media = wt_camera_media(&r->media, scene, &r->world.styles, camera,
                                   (double)r->settings.width / height);
    return placed;
}

// What an update does with the film.
typedef enum film_use { FILM_FIRST_FRAME, FILM_NEXT_FRAME, FILM_KEPT } film_use;

typedef struct preparation {
    wt_renderer *renderer;
    const wt_scene *scene;
    const wt_camera_desc *camera;
    film_use film;
} preparation;

static wt_status clear_film(wt_renderer *r, film_use use, wt_error *error) {
    uint64_t bytes = (uint64_t)r->settings.width * r->settings.height * sizeof(wt_gpu_film_pixel);
    bytes *= 1 + wt_layers_planes_before(r->plan.layers, WT_PLANE_COUNT);
    bool kept = use == FILM_NEXT_FRAME ? r->film.bytes >= bytes : r->film.bytes == bytes;
    if (!kept) {
        wt_buffer_release(&r->film);
        WT_TRY(wt_buffer_create(r->device, bytes, WT_MEMORY_DEVICE, "the film", &r->film, error));
    }
    WT_TRY(wt_noise_reset(r, error));
    // A pixel's first sample does not read it, so a sequence saves this.
    r->film_is_stale = use == FILM_NEXT_FRAME && kept && !r->plan.layers;
    return r->film_is_stale ? WT_OK : wt_buffer_clear(&r->film, bytes, error);
}

// All that does not need the trees.
static wt_status prepare(void *context, wt_error *error) {
    const preparation *p = context;
    wt_renderer *r = p->renderer;
    const wt_render_settings *s = &r->settings;
    wt_plan before = r->plan;
    wt_program program = r->program;
    if (p->scene) {
        wt_plan lit = before;
        WT_TRY(wt_photon_maps_prepare(&r->photons, r->device, p->scene, &r->world, s,
                                      r->history.samples, &lit, &r->root, error));
        r->live.caustics = lit.caustics;
        r->stats.photons = r->photons.room;
    }
    wt_live_plan(r, p->camera);
    // What a frame keeps for each slot was sized for its first plan.
    if (p->film == FILM_KEPT && wt_plan_slots(&r->plan) > wt_plan_slots(&before) &&
        s->edits != WT_EDITS_EXACT)
        r->plan.pool_size =
            WT_MAX(wt_plan_slots(&before) / r->plan.rounds / WT_BLOCK_SLOTS, 1) * WT_BLOCK_SLOTS;
    r->program = (wt_program){0}; // in case of a failure
    r->queues.only_grow = s->edits != WT_EDITS_EXACT && !r->world.is_new && r->world.edited;
    if (p->film != FILM_KEPT)
        r->tiles = wt_tiles_make(s->width, s->height, wt_plan_slots(&r->plan), s->macro_tiles);
    WT_TRY(wt_queues_update(&r->queues, r->device, &r->plan, &r->root, error));
    if (r->first_hits.bytes != (uint64_t)r->picture.size.x * r->picture.size.y * sizeof(wt_vec4))
        wt_buffer_release(&r->first_hits);
    if (p->film != FILM_KEPT) WT_TRY(clear_film(r, p->film, error));
    double start = wt_now_ms();
    if (p->film != FILM_KEPT) WT_TRY(wt_picture_compile(r, error));
    if (p->film != FILM_KEPT && r->history.frame == 0) r->nrc.rounds = 0;
    WT_TRY(wt_nrc_prepare(&r->nrc, r->device, &r->plan, s, &r->root, error));
    r->program = program;
    WT_TRY(wt_live_compile(r, &before, error));
    r->stats.compile_ms += wt_now_ms() - start;
    r->stats.schedule = r->plan.wavefront ? WT_SCHEDULE_WAVEFRONT : WT_SCHEDULE_MEGAKERNEL;
    r->stats.queue_bytes = wt_queues_bytes(&r->queues);
    r->stats.generated_commands = r->plan.levers.generated;
    r->stats.standing_in = r->live.standing_in;
    wt_levers_place_grid(&r->plan.levers, &r->world, &r->root.wavefront);
    return WT_OK;
}

wt_status wt_renderer_specialise(wt_renderer *r, wt_error *error) {
    return prepare(&(preparation){r, NULL, &r->live.camera, FILM_KEPT}, error);
}

wt_status wt_renderer_refine_lights(wt_renderer *r, wt_error *error) {
    wt_world *world = &r->world;
    WT_TRY(wt_light_set_refine(&world->lights, r->device, &world->placements,
                               world->materials.records.items, error));
    r->root.lights = world->lights.gpu;
    return WT_OK;
}

static void add_tree_times(wt_render_stats *stats, const wt_world *world) {
    wt_accel_times times = wt_world_times(world);
    stats->top_level_ms += times.top_level_ms;
    stats->refit_ms += times.refit_ms;
}

static wt_status require_uploads(const wt_renderer *r, wt_error *error) {
    if (r->upload_losses == wt_upload_losses(r->device)) return WT_OK;
    WT_TRY(wt_upload_flush(r->device, error)); // which names the cause, if nothing has yet
    return wt_fail(error, WT_ERROR_DEVICE,
                   "a failure has lost data on its way to the device; commit the scene again");
}

static wt_status follow(wt_renderer *r, const wt_scene *scene, const wt_camera_desc *camera,
                        film_use film, wt_error *error) {
    double start = wt_now_ms(), compile_ms = r->stats.compile_ms;
    const wt_render_settings *settings = &r->settings;
    r->committed = false;
    WT_TRY(require_uploads(r, error));
    WT_TRY(wt_check_camera(scene, camera, error));
    WT_TRY(wt_commands_wait(r->commands, error)); // an export may still read the film
    // A film's samples share one origin, so that none depends on which came before it.
    wt_world_options options = {
        r->stats.traversal != WT_TRAVERSAL_COMPUTE, settings->light_tree, settings->merge_budget,
        settings->edits == WT_EDITS_EXACT,          film == FILM_KEPT,    r->shelf};
    wt_world_hook hook = {prepare, &(preparation){r, scene, camera, film}};
    if (film == FILM_KEPT) add_tree_times(&r->stats, &r->world);
    uint64_t uploaded = wt_upload_total_bytes(r->device);
    WT_TRY(wt_world_update(&r->world, r->device, scene, options, hook, error));

    wt_gpu_root *root = &r->root;
    wt_world_fill_root(&r->world, root);
    root->film = r->film.address;
    wt_layers_fill_root(r, root);
    root->tallies = r->tallies.address;
    if (r->stack.count)
        WT_TRY(wt_stack_place(r, scene, error));
    else
        root->camera = wt_renderer_place_camera(r, scene, camera, settings->height);
    root->size = (wt_uvec2){settings->width, settings->height};
    // Neighbouring seeds must not give one pixel its neighbour's numbers.
    root->seed = wt_hash_finish32(settings->seed);
    root->bounces = settings->bounces;
    root->roulette_start = settings->roulette_start;
    root->light_candidates = settings->light_candidates;
    root->indirect_clamp = settings->indirect_clamp;
    if (film == FILM_NEXT_FRAME || (film == FILM_FIRST_FRAME && wt_render_keeps_history(settings)))
        WT_TRY(wt_history_follow(&r->history, r->device, scene, &r->world,
                                 camera->projection == WT_PROJECTION_ORTHOGRAPHIC, root, error));
    if (film != FILM_KEPT) WT_TRY(wt_picture_prepare(r, error));
    WT_TRY(wt_restir_follow(r, film == FILM_KEPT || r->history.frame != 0, error));

    r->stats.cooperative_matrices = r->nrc.network.cooperative;
    r->stats.baked_triangles += r->world.baked_triangles;
    r->stats.built_trees |= r->world.built_trees;
    r->stats.uploaded_bytes += wt_upload_total_bytes(r->device) - uploaded;
    r->stats.build_ms += wt_now_ms() - start - (r->stats.compile_ms - compile_ms);
    WT_TRY(require_uploads(r, error));
    r->committed = true;
    return WT_OK;
}

static wt_status begin_frame(wt_renderer *r, const wt_scene *scene, const wt_camera_desc *camera,
                             const wt_render_settings *settings, film_use film, wt_error *error) {
    if (r->upload_losses != wt_upload_losses(r->device)) {
        r->committed = false;
        WT_TRY(wt_commands_wait(r->commands, error));
        forget_scene(r);
        r->upload_losses = wt_upload_losses(r->device);
    }
    wt_history_advance(&r->history, scene, film == FILM_NEXT_FRAME && r->committed,
                       r->stats.samples);
    r->root.history.frame = r->history.frame;
    r->committed = false;
    wt_traversal traversal;
    WT_TRY(wt_render_check_settings(settings, error));
    WT_TRY(wt_plan_traversal(r->device, settings->traversal, &traversal, error));
    WT_TRY(wt_debug_view_check(settings, traversal, error));
    r->settings = *settings;
    WT_TRY(wt_picture_plan(&r->picture, r->history.frame ? &r->stats : NULL, &r->settings, error));
    if (settings->sample_offset <= INT32_MAX) r->settings.sample_offset += r->history.samples;
    r->stats = (wt_render_stats){.traversal = traversal, .render_scale = r->settings.render_scale};
    r->next_tile = r->skipped = r->submissions = 0;
    if (film == FILM_FIRST_FRAME) r->submission_slots = 0;
    return follow(r, scene, camera, film, error);
}

wt_status wt_renderer_commit(wt_renderer *r, const wt_scene *scene, const wt_camera_desc *camera,
                             const wt_render_settings *settings, wt_error *error) {
    if (wt_team_leads(r))
        return wt_team_change(r, WT_CHANGE_COMMIT, scene, camera, settings, error);
    return begin_frame(r, scene, camera, settings, FILM_FIRST_FRAME, error);
}

wt_status wt_renderer_next_frame(wt_renderer *r, const wt_scene *scene,
                                 const wt_camera_desc *camera, const wt_render_settings *settings,
                                 wt_error *error) {
    if (wt_team_leads(r))
        return wt_team_change(r, WT_CHANGE_NEXT_FRAME, scene, camera, settings, error);
    return begin_frame(r, scene, camera, settings, FILM_NEXT_FRAME, error);
}

wt_status wt_renderer_pose(wt_renderer *r, const wt_scene *scene, const wt_camera_desc *camera,
                           wt_error *error) {
    if (wt_team_leads(r)) return wt_team_change(r, WT_CHANGE_POSE, scene, camera, NULL, error);
    return follow(r, scene, camera, FILM_KEPT, error);
}

wt_status wt_renderer_require_indices(const wt_renderer *r, uint32_t samples, wt_error *error) {
    if ((uint64_t)wt_renderer_next_index(r) + samples <= UINT32_MAX) return WT_OK;
    return wt_fail(error, WT_ERROR_LIMIT, "sample indices must stay below 2^32");
}

wt_status wt_renderer_require_commit(const wt_renderer *renderer, wt_error *error) {
    if (renderer->committed) return require_uploads(renderer, error);
    return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "the renderer has no committed scene");
}

wt_render_stats wt_renderer_stats(const wt_renderer *renderer) {
    wt_render_stats stats = renderer->stats;
    add_tree_times(&stats, &renderer->world);
    stats.mean_samples = wt_adaptive_mean_samples(renderer);
    stats.gpu_bytes =
        wt_device_allocated_bytes(renderer->device) + wt_team_gpu_bytes(renderer->team);
    return stats;
}

uint32_t wt_renderer_registers(const wt_renderer *renderer, wt_stage stage) {
    uint32_t most = 0;
    for (wt_role role = 0; renderer->committed && role < WT_ROLE_COUNT; role++) {
        const wt_kernel *kernel = renderer->program.roles[role].kernel;
        if (!kernel || !wt_role_renders(role) || wt_role_stage(role) != stage) continue;
        uint32_t registers = wt_kernel_registers(kernel);
        most = WT_MAX(most, registers);
    }
    return most;
}

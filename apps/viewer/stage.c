// Every change gets a governed frame. Once none has come for a moment, the film is committed just
// as `render` would commit it, and refined.
#include "stage.h"

#include "settings.h"

static const double REST_DELAY_MS = 120, REFINE_MS = 33, FILL_PERIOD_MS = 250,
                    UNNOTICED_BUILD_MS = 100;

wt_status stage_open(stage *s, const wt_options *options, wt_log log, wt_error *error) {
    wt_device_desc desc = wt_device_defaults();
    desc.select = options->device;
    desc.traversal = options->render.traversal;
    desc.group = options->group;
    desc.host_imports = true;
    // The panel may ask for any of these.
    desc.all_traversals = desc.generated_commands = desc.cooperative_matrices = true;
    desc.validation = options->validation;
    desc.log = log;
    TRY(wt_device_create(&desc, &s->device, error));
    snprintf(s->report.device, sizeof s->report.device, "%s", wt_device_get_info(s->device)->name);
    s->report.device_bytes = wt_device_get_info(s->device)->memory_bytes;
    return wt_renderer_create(s->device, &s->renderer, error);
}

void stage_close(stage *s) {
    wt_image_release(&s->denoised);
    state_release(&s->now.state);
    wt_renderer_destroy(s->renderer);
    wt_device_destroy(s->device);
}

static wt_scene *scene_of(const stage *s) {
    return wt_asset_scene(s->now.state.document->asset);
}

static bool shapes_film_in_place(const wt_option *option) {
    return option_shapes_film(option) && option->group != WT_GROUP_CAMERA;
}

static bool edits_scene(const wt_option *option) {
    return option->group == WT_GROUP_SCENE || option->group == WT_GROUP_LIGHTING;
}

// Sorts the differences between two requests by what they make useless.
static void note_changes(stage *s, const request *r) {
    const view_state *old = &s->now.state, *new = &r->state;
    const wt_options a = options_for_job(&old->options), b = options_for_job(&new->options);
    wt_options compared = b;
    // Outputs that are traced when they are read ask nothing of the film.
    if ((a.render.aovs ^ b.render.aovs) >> WT_AOV_VARIANCE == 0)
        compared.render.aovs = a.render.aovs;
    s->edited |= new->edits != old->edits || options_differ(&a, &b, edits_scene);
    if (new->document != old->document) {
        s->has_film = s->governing = s->edited = false;
        s->sample_ms = s->first_build_ms = 0;
    }
    if (s->edited && r->commands_copied != s->now.commands_copied) {
        s->has_film = false;
        s->must_renew = true;
    }
    s->stale_film |= new->document != old->document || new->edits != old->edits ||
                     r->width != s->now.width || r->height != s->now.height ||
                     options_differ(&a, &compared, option_shapes_film) ||
                     b.samples < s->report.stats.samples ||
                     (a.samples != b.samples && (a.warm_up_frames || b.warm_up_frames));
    s->filter_refused &= !options_differ(&a, &b, shapes_film_in_place);
    s->stale_picture |= r->radiance != s->now.radiance || r->wants_fill != s->now.wants_fill ||
                        a.view.show != b.view.show || a.tonemap != b.tonemap ||
                        a.exposure.metered != b.exposure.metered ||
                        a.exposure.stops != b.exposure.stops;
    if (a.exposure.metered != b.exposure.metered) s->meter_at_ms = 0;
    if (s->report.phase == PHASE_SETTLED &&
        (b.samples > a.samples || (!isnan(a.time_limit) && !(b.time_limit <= a.time_limit))))
        s->report.phase = PHASE_REFINING;
}

wt_status stage_follow(stage *s, const request *r, wt_error *error) {
    note_changes(s, r);
    view_state kept = s->now.state;
    s->now = *r;
    s->now.state = kept;
    state_assign(&s->now.state, &r->state);
    document *d = r->state.document;
    if (!d) return WT_OK;
    if (!s->has_film) s->report.phase = PHASE_PREPARING;

    wt_options options = options_for_job(&r->state.options);
    options.render.width = r->width;
    options.render.height = r->height;
    options.render.time_stages = true;
    LIBRARY(s, wt_job_change(d->job, &options, error));
    if (d->layer.applied == r->state.edits && s->has_film) return WT_OK;
    size_t replaced = edits_count(d->layer.originals);
    TRY(edit_layer_set(&d->layer, scene_of(s), r->state.edits, error));
    // What an edit has let go of belongs where the animation has it now.
    return edits_count(d->layer.originals) < replaced ? wt_job_pose(d->job, error) : WT_OK;
}

static wt_status prepare(stage *s, wt_render_settings *settings, wt_error *error) {
    s->earlier_camera = s->camera;
    TRY(wt_job_prepare(s->now.state.document->job, &s->camera, settings, error));
    if (!s->has_film) s->earlier_camera = s->camera;
    s->width = settings->width;
    s->height = settings->height;
    s->report.stats = (wt_render_stats){0};
    s->sampling_ms = 0;
    s->stale_film = false;
    s->level = true;
    wt_image_release(&s->denoised);
    return WT_OK;
}

static bool filters_motion(const stage *s) {
    const wt_options *o = &s->now.state.options;
    if (s->filter_refused || o->view.show != WT_AOV_COLOR || o->render.debug_view ||
        o->render.transparent || o->render.shadow_catcher)
        return false;
    return o->view.motion == WT_MOTION_FILTERED ||
           (o->view.motion == WT_MOTION_AUTO &&
            wt_device_get_info(s->device)->type != WT_DEVICE_CPU);
}

static wt_status commit_moving(stage *s, wt_render_settings settings, quality q, wt_error *error) {
    settings.bounces = q.bounces;
    if (filters_motion(s)) {
        wt_render_settings filtered = settings;
        filtered.render_scale = (float)fmax(settings.render_scale * q.scale, WT_MIN_RENDER_SCALE);
        filtered.temporal_denoiser = true;
        filtered.guides = filtered.variance = false; // these serve only a picture at rest
        filtered.noise_threshold = 0;
        filtered.aovs = 0;
        wt_status status =
            wt_renderer_next_frame(s->renderer, scene_of(s), &s->camera, &filtered, error);
        if (status != WT_ERROR_INVALID_ARGUMENT && status != WT_ERROR_UNSUPPORTED) return status;
        s->filter_refused = true;
    }
    s->width = settings.width = (uint32_t)fmax(round(settings.width * q.scale), 1);
    s->height = settings.height = (uint32_t)fmax(round(settings.height * q.scale), 1);
    return wt_renderer_next_frame(s->renderer, scene_of(s), &s->camera, &settings, error);
}

static governor_goal goal_of(const wt_options *o) {
    return (governor_goal){1000 / o->view.target_fps, o->render.bounces, o->samples};
}

static wt_status move(stage *s, wt_error *error) {
    const wt_options *o = &s->now.state.options;
    if (o->view.target_fps > 0 && !s->governing)
        s->governor = governor_start(goal_of(o), s->sample_ms);
    s->governing = o->view.target_fps > 0;
    quality q = s->governing ? s->governor.quality : (quality){1, o->render.bounces, 1};
    q.bounces = (uint32_t)fmin(q.bounces, o->render.bounces);
    s->report.frame.quality = q;
    s->report.phase = PHASE_MOVING;
    wt_render_settings settings;
    TRY(prepare(s, &settings, error));
    LIBRARY(s, commit_moving(s, settings, q, error));
    LIBRARY(s, wt_renderer_render(s->renderer, q.samples, (wt_progress){0}, error));
    return WT_OK;
}

// A renderer that has followed edits converges to the same picture as a fresh one, but may have
// other noise. So a fresh one takes over where that is quick, or where a command must match.
static wt_status renew(stage *s, wt_error *error) {
    bool quick = s->first_build_ms < UNNOTICED_BUILD_MS && !s->report.stats.standing_in;
    if (!s->must_renew && !(s->edited && quick)) return WT_OK;
    wt_renderer *fresh;
    TRY(wt_renderer_create(s->device, &fresh, error));
    wt_renderer_destroy(s->renderer);
    s->renderer = fresh;
    s->edited = s->must_renew = false;
    return WT_OK;
}

static wt_status come_to_rest(stage *s, wt_error *error) {
    wt_render_settings settings;
    LIBRARY(s, renew(s, error));
    TRY(prepare(s, &settings, error));
    LIBRARY(s, wt_renderer_commit(s->renderer, scene_of(s), &s->camera, &settings, error));
    if (s->first_build_ms == 0) s->first_build_ms = wt_renderer_stats(s->renderer).build_ms;
    s->has_film = true;
    s->meter_at_ms = 0;
    s->report.phase = PHASE_REFINING;
    s->warm_up_left = options_for_job(&s->now.state.options).warm_up_frames;
    return WT_OK;
}

// As `render --warm-up` does, when the frame before has all its samples.
static wt_status warm_up(stage *s, wt_error *error) {
    wt_render_settings settings;
    TRY(prepare(s, &settings, error));
    s->warm_up_left--;
    LIBRARY(s, wt_renderer_next_frame(s->renderer, scene_of(s), &s->camera, &settings, error));
    return WT_OK;
}

// A script's frames have one sample each, so that its screenshot repeats.
static wt_status refine(stage *s, wt_progress interruption, wt_error *error) {
    const wt_options *o = &s->now.state.options;
    if (s->warm_up_left && wt_renderer_stats(s->renderer).samples >= o->samples)
        TRY(warm_up(s, error));
    uint32_t done = wt_renderer_stats(s->renderer).samples;
    double fitting = o->view.quit_after || s->sample_ms == 0 ? 1 : REFINE_MS / s->sample_ms;
    if (options_for_job(o).warm_up_frames) fitting = o->samples; // whole frames, as a job has them
    uint32_t samples = (uint32_t)clamp(fitting, 1, fmax((double)o->samples - done, 0));
    s->report.frame.quality = (quality){1, o->render.bounces, samples};
    double start = clock_ms();
    s->level = false;
    LIBRARY(s, wt_job_add_samples(s->now.state.document->job, s->renderer, &s->camera, samples,
                                  interruption, error));
    s->level = true;
    wt_render_stats stats = wt_renderer_stats(s->renderer);
    double ms = clock_ms() - start;
    s->sampling_ms += ms;
    if (stats.samples > done) s->sample_ms = ms / (stats.samples - done);
    bool finished =
        stats.samples >= o->samples || stats.converged || s->sampling_ms >= 1000 * o->time_limit;
    if (!finished || s->warm_up_left) return WT_OK;
    wt_image_release(&s->denoised);
    s->report.phase = o->denoiser == WT_DENOISER_OIDN ? PHASE_DENOISING : PHASE_SETTLED;
    s->meter_at_ms = 0;
    return WT_OK;
}

static wt_status denoise(stage *s, wt_error *error) {
    wt_guides guides = {0};
    wt_status status = wt_renderer_read(s->renderer, WT_AOV_COLOR, &s->denoised, error);
    if (status == WT_OK) status = wt_renderer_read_guides(s->renderer, &guides, error);
    if (status == WT_OK) status = wt_denoise(&s->denoised, &guides, s->interruption, error);
    wt_guides_release(&guides);
    if (status == WT_OK)
        s->report.phase = PHASE_SETTLED;
    else
        wt_image_release(&s->denoised);
    return status;
}

double stage_due_ms(const stage *s) {
    phase now = s->report.phase;
    if (!s->now.state.document || now == PHASE_FAILED || s->report.closed) return INFINITY;
    if (s->stale_film || s->stale_picture) return 0;
    return now == PHASE_MOVING ? s->rest_at_ms : now == PHASE_SETTLED ? INFINITY : 0;
}

static wt_status render(stage *s, wt_error *error) {
    if (s->stale_film && s->has_film) return move(s, error);
    if (!s->has_film || s->report.phase == PHASE_MOVING) TRY(come_to_rest(s, error));
    if (s->report.phase == PHASE_REFINING) return refine(s, s->interruption, error);
    return s->report.phase == PHASE_DENOISING ? denoise(s, error) : WT_OK;
}

// Returns how long the frame waited for the compiler.
static double take_figures(report *r, wt_render_stats now) {
    const wt_render_stats before = r->stats;
    r->stats = now;
    if (now.render_ms > before.render_ms) {
        r->gpu_ms = now.render_ms - before.render_ms;
        r->rays_per_second = (double)(now.rays - before.rays) / r->gpu_ms * 1000;
        for (int i = 0; i < WT_STAGE_COUNT; i++)
            r->stage_ms[i] = now.stage_ms[i] - before.stage_ms[i];
    }
    return now.compile_ms - before.compile_ms;
}

wt_status stage_step(stage *s, wt_error *error) {
    double start = clock_ms();
    bool only_shown = s->report.phase == PHASE_SETTLED && !s->stale_film;
    wt_status status = render(s, error);
    if (status == WT_ERROR_CANCELLED) return WT_OK;
    TRY(status);
    TRY(stage_show(s, error));
    report *r = &s->report;
    double compile_ms = take_figures(r, wt_renderer_stats(s->renderer)), end = clock_ms();
    r->frames++;
    if (!only_shown) r->frame.frame_ms = end - start - compile_ms;
    r->frame.moving = r->phase == PHASE_MOVING;
    if (r->frame.moving && s->governing)
        s->governor = governor_step(s->governor, goal_of(&s->now.state.options), r->frame.frame_ms);
    s->rest_at_ms = end + REST_DELAY_MS;
    if (!s->now.wants_fill || (end < s->fill_at_ms && r->phase != PHASE_SETTLED)) return WT_OK;
    s->fill_at_ms = end + FILL_PERIOD_MS;
    return wt_renderer_queue_fill(s->renderer, &r->fill, error);
}

bool stage_can_save(const stage *s) {
    return s->has_film && !s->stale_film && s->level && s->report.phase >= PHASE_REFINING &&
           s->report.phase <= PHASE_SETTLED && wt_renderer_stats(s->renderer).samples > 0;
}

wt_status stage_save(stage *s, const char *path, wt_error *error) {
    if (!s->now.state.document || s->report.phase == PHASE_FAILED)
        return refuse(error, WT_ERROR_NOT_FOUND, "%s: there is no picture to save", path);
    if (!s->has_film || s->stale_film || s->report.phase == PHASE_MOVING)
        TRY(come_to_rest(s, error));
    if (!stage_can_save(s)) TRY(refine(s, (wt_progress){0}, error));
    wt_job *job = s->now.state.document->job;
    TRY(wt_job_exposure(job, s->renderer, &s->report.exposure, error));
    wt_image_format format;
    TRY(wt_image_format_of(path, &format, error));
    if (s->now.state.options.view.show == WT_AOV_COLOR || format > WT_IMAGE_JPEG)
        return wt_job_save(job, s->renderer, path, s->report.exposure, error);
    wt_image codes = {0};
    wt_status status = stage_display(s, &codes, error);
    if (status == WT_OK) status = wt_image_save(path, &codes, error);
    wt_image_release(&codes);
    return status;
}

#include "render/picture.h"

#include "base/error.h"
#include "render/renderer.h"

#include <string.h>

bool wt_picture_needs_signals(const wt_render_settings *s) {
    return s->temporal_denoiser || s->scaler == WT_SCALER_TEMPORAL;
}

static wt_status check_settings(const wt_render_settings *s, wt_error *error) {
    if (!(s->render_scale >= WT_MIN_RENDER_SCALE && s->render_scale <= 1))
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "the render scale must be from %g to 1",
                       WT_MIN_RENDER_SCALE);
    if (!(s->sharpness >= 0 && s->sharpness <= 1))
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "the sharpness must be from 0 to 1");
    if (!(s->ray_budget >= 0))
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "the ray budget must not be negative");
    if ((unsigned)s->scaler > WT_SCALER_TEMPORAL)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "scaler %d is unknown", (int)s->scaler);
    bool temporal = wt_picture_needs_signals(s);
    if ((temporal || s->render_scale < 1) && (s->transparent || s->shadow_catcher))
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                       "a transparent picture can be neither scaled nor denoised over time");
    if (temporal && s->noise_threshold > 0)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                       "adaptive sampling cannot go with the temporal denoiser or scaler");
    return WT_OK;
}

static uint32_t traced_side(uint32_t side, float scale) {
    return WT_MAX((uint32_t)lround((double)side * scale), 1);
}

// Photons and training paths that outnumber this share of the camera's do not fall with the scale.
// Charged to the pixels, they would drive it to its least and save nothing.
static double rays_per_pixel(const wt_picture *picture, const wt_render_stats *frame) {
    const double charged_share = 0.25;
    double paths = (double)frame->samples * picture->frame.traced.x * picture->frame.traced.y;
    double others = (double)frame->samples * frame->photons + (double)picture->training_paths;
    return (double)frame->rays / (paths + WT_MAX(others - charged_share * paths, 0));
}

// Rays are counted, so unlike a clock they give every run the same scale. It changes only by steps
// that are worth the blur of resampling the history.
static float affordable_scale(const wt_picture *picture, const wt_render_stats *previous,
                              const wt_render_settings *s) {
    const double usual_rays = 8, least_step = 0.04;
    bool known = previous && previous->samples && previous->rays;
    double rays = known ? rays_per_pixel(picture, previous) : usual_rays;
    double scale = WT_CLAMP(sqrt(s->ray_budget / rays), WT_MIN_RENDER_SCALE, s->render_scale);
    if (scale > (1 - least_step) * s->render_scale) return s->render_scale;
    bool holds = known && fabs(scale / previous->render_scale - 1) < least_step;
    return holds ? WT_MIN(previous->render_scale, s->render_scale) : (float)scale;
}

wt_status wt_picture_plan(wt_picture *picture, const wt_render_stats *previous,
                          wt_render_settings *s, wt_error *error) {
    WT_TRY(check_settings(s, error));
    if (s->ray_budget > 0 && wt_picture_needs_signals(s))
        s->render_scale = affordable_scale(picture, previous, s);
    picture->training_paths = 0;
    picture->size = (wt_uvec2){s->width, s->height};
    picture->processed = s->render_scale < 1 || wt_picture_needs_signals(s);
    s->width = traced_side(s->width, s->render_scale);
    s->height = traced_side(s->height, s->render_scale);
    return WT_OK;
}

wt_status wt_picture_compile(wt_renderer *r, wt_error *error) {
    if (r->settings.temporal_denoiser)
        WT_TRY(wt_temporal_denoiser_compile(&r->picture.denoiser, r->device, error));
    return wt_scaler_compile(&r->picture.scaler, r->device, wt_scaler_of(&r->settings), error);
}

static uint32_t count_on(uint32_t frames) {
    return frames + (frames < UINT32_MAX);
}

static void advance(wt_picture *p, const wt_renderer *r) {
    const wt_post_frame before = p->frame;
    const wt_gpu_root *root = &r->root;
    const void *camera = &root->camera, *previous_camera = &p->camera; // compared as bytes
    bool remembers = p->recorded && root->history.frame > 0;
    bool still = remembers && !root->history.edited && p->bounces == root->bounces &&
                 memcmp(camera, previous_camera, sizeof p->camera) == 0 &&
                 before.finished.x == p->size.x && before.finished.y == p->size.y;
    p->frame = (wt_post_frame){.turn = before.turn ^ remembers,
                               .remembers = remembers,
                               .still_frames = still ? count_on(before.still_frames) : 0,
                               .since_edit = !remembers             ? UINT32_MAX
                                             : root->history.edited ? 0
                                                                    : count_on(before.since_edit),
                               .orthographic = r->plan.scene_features & WT_SCENE_ORTHOGRAPHIC,
                               .traced = root->size,
                               .finished = p->size,
                               .previous_traced = before.traced,
                               .previous_finished = before.finished};
    p->camera = root->camera;
    p->bounces = root->bounces;
    p->current = p->recorded = false;
}

wt_status wt_picture_prepare(wt_renderer *r, wt_error *error) {
    wt_picture *p = &r->picture;
    const wt_render_settings *s = &r->settings;
    advance(p, r);
    if (wt_picture_needs_signals(s))
        WT_TRY(wt_signals_prepare(&p->signals, r->device, &p->frame, wt_renderer_open_slots(r),
                                  wt_scaler_of(s) == WT_SCALER_TEMPORAL, &r->root, error));
    r->root.signals.first_sample = s->sample_offset;
    WT_TRY(wt_temporal_denoiser_prepare(&p->denoiser, r->device, &p->frame, s->temporal_denoiser,
                                        error));
    return wt_scaler_prepare(&p->scaler, r->device, &p->frame, s, error);
}

static const wt_buffer *traced_picture(const wt_renderer *r) {
    return r->picture.denoiser.on ? &r->picture.denoiser.result : &r->film;
}

const wt_buffer *wt_picture_buffer(const wt_renderer *r) {
    const wt_picture *p = &r->picture;
    return p->scaler.kind ? wt_scaler_result(&p->scaler, &p->frame) : traced_picture(r);
}

void wt_picture_record(wt_renderer *r, const wt_recorder *recorder) {
    wt_picture *p = &r->picture;
    p->current = true;
    r->readback.current = false;
    p->recorded = wt_picture_needs_signals(&r->settings);
    p->frame.samples = r->stats.samples;
    if (p->denoiser.on) wt_temporal_denoiser_record(&p->denoiser, recorder, &p->frame, &p->signals);
    wt_scaler_input input = {traced_picture(r)->address,
                             wt_temporal_denoiser_motions(&p->denoiser, &p->frame),
                             p->denoiser.staleness, &p->signals, &r->root.signals};
    if (p->scaler.kind) wt_scaler_record(&p->scaler, recorder, &p->frame, &input);
}

// Runs the filters in a submission of their own, which has been begun.
static wt_status filter(wt_renderer *r, wt_error *error) {
    wt_timeline timeline = {.count = 1};
    bool timed = r->settings.time_stages || r->settings.profile;
    wt_commands_bind(r->commands, r->world.materials.bindings, &r->root, sizeof r->root);
    wt_commands_timestamp(r->commands);
    wt_picture_record(r, &(wt_recorder){.commands = r->commands,
                                        .timeline = timed ? &timeline : NULL,
                                        .apart = r->settings.profile});
    wt_commands_timestamp(r->commands);
    WT_TRY(wt_commands_run(r->commands, error));
    return wt_loop_charge(r, r->commands, &timeline, &(double){0}, error);
}

static wt_status finish(wt_renderer *r, wt_picture_view *view, wt_error *error) {
    wt_picture *p = &r->picture;
    if (!r->film.address)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "there is no picture before a commit");
    *view = p->processed ? (wt_picture_view){wt_picture_buffer(r), p->size}
                         : (wt_picture_view){&r->film, {r->settings.width, r->settings.height}};
    if (p->processed ? p->current : !r->film_is_stale) return WT_OK;
    WT_TRY(wt_renderer_require_commit(r, error));
    WT_TRY(wt_commands_begin(r->commands, error));
    if (r->stats.samples) return filter(r, error);
    wt_commands_fill(r->commands, view->buffer, 0, view->buffer->bytes, 0);
    r->film_is_stale &= p->processed;
    return wt_commands_run(r->commands, error);
}

wt_status wt_picture_finish(wt_renderer *r, wt_picture_view *view, wt_error *error) {
    WT_TRY(wt_team_settle(r, error));
    return finish(r, view, error);
}

wt_status wt_picture_glance(wt_renderer *r, wt_picture_view *view, wt_error *error) {
    WT_TRY(wt_team_glance(r, error));
    return finish(r, view, error);
}

void wt_picture_release(wt_picture *picture) {
    wt_signals_release(&picture->signals);
    wt_temporal_denoiser_release(&picture->denoiser);
    wt_scaler_release(&picture->scaler);
}

// Rendering many views on a thread of their own.
#include "wavetrace/views.h"

#include "base/error.h"
#include "base/parallel.h"
#include "render/read.h"
#include "render/renderer.h"
#include "scene/check.h"

#include <stdatomic.h>
#include <string.h>

struct wt_views {
    wt_renderer *renderer;
    const wt_scene *scene;
    wt_render_settings settings;
    wt_views_desc desc; // owns its arrays
    bool singly;        // they cannot be stacked
    uint32_t stacked;   // the views being rendered

    pthread_t thread;
    atomic_uint finished;
    _Atomic double fraction;
    atomic_bool cancelled;
    pthread_mutex_t lock; // guards what follows
    pthread_cond_t changed;
    bool ended;
    wt_error result;
};

static bool report(wt_views *v, double fraction) {
    v->fraction = fraction;
    wt_progress progress = v->desc.progress;
    if (progress.report && !progress.report(progress.user, fraction)) v->cancelled = true;
    return !v->cancelled;
}

static bool report_stack(void *user, double fraction) {
    wt_views *v = user;
    // The whole is reported only once it has been read.
    return report(v, (v->finished + 0.999 * fraction * v->stacked) / v->desc.camera_count);
}

typedef struct unpacking {
    const wt_vec4 *records;
    float *colors;
} unpacking;

static void unpack(void *context, size_t begin, size_t end) {
    const unpacking *job = context;
    wt_readback_unpack(job->records + begin, end - begin, job->colors + 3 * begin);
}

static wt_status read_output(wt_views *v, const wt_views_output *output, wt_error *error) {
    wt_renderer *r = v->renderer;
    size_t pixels = (size_t)v->settings.width * v->settings.height;
    float *to = output->pixels + v->finished * pixels * wt_aov_channels(output->aov);
    if (output->aov == WT_AOV_COLOR && wt_readback_suits(r)) {
        WT_TRY(wt_readback_fetch(r, error));
        wt_parallel_for(pixels * v->stacked, 1 << 16, unpack,
                        &(unpacking){r->readback.buffer.mapped, to});
        return WT_OK;
    }
    wt_image image;
    WT_TRY(wt_renderer_read(r, output->aov, &image, error));
    memcpy(to, image.pixels, wt_image_bytes(&image));
    wt_image_release(&image);
    return WT_OK;
}

static wt_status commit_stack(wt_views *v, wt_error *error) {
    wt_renderer *r = v->renderer;
    const wt_views_desc *desc = &v->desc;
    const wt_camera_desc *cameras = desc->cameras + v->finished;
    uint32_t left = desc->camera_count - v->finished;
    v->stacked = v->singly ? 1 : wt_stack_size(r, &v->settings, cameras, left);
    // A last view alone keeps to the kernels of those before it.
    r->stack.count = v->stacked > 1 || (!v->singly && r->stack.count && left == 1) ? v->stacked : 0;
    r->stack.cameras = cameras;
    wt_render_settings tall = v->settings;
    tall.height *= v->stacked;
    return wt_renderer_commit(r, v->scene, cameras, &tall, error);
}

static wt_status render_stack(wt_views *v, wt_error *error) {
    wt_renderer *r = v->renderer;
    const wt_views_desc *desc = &v->desc;
    WT_TRY(commit_stack(v, error));
    if (r->plan.caustics && r->stack.count) { // photons follow the picture's size
        v->singly = true;
        WT_TRY(commit_stack(v, error));
    }
    WT_TRY(wt_renderer_render(r, desc->samples, (wt_progress){report_stack, v}, error));
    for (uint32_t i = 0; i < desc->output_count; i++)
        WT_TRY(read_output(v, &desc->outputs[i], error));
    v->finished += v->stacked;
    return WT_OK;
}

static void *run(void *argument) {
    wt_views *v = argument;
    wt_error error;
    wt_status status = WT_OK;
    while (status == WT_OK && v->finished < v->desc.camera_count)
        status = v->cancelled ? wt_fail(&error, WT_ERROR_CANCELLED, "the render was cancelled")
                              : render_stack(v, &error);
    if (status == WT_OK) report(v, 1);
    wt_error_context(&error, status, "view %u", v->finished);
    v->renderer->stack.count = 0;
    v->renderer->committed = false;
    pthread_mutex_lock(&v->lock);
    if (status != WT_OK) v->result = error;
    v->ended = true;
    pthread_cond_broadcast(&v->changed);
    pthread_mutex_unlock(&v->lock);
    return NULL;
}

static wt_status check_output(const wt_views_output *output, const wt_render_settings *s,
                              uint32_t views, wt_error *error) {
    uint32_t channels = wt_aov_channels(output->aov);
    if (!channels)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "views cannot give output %d",
                       (int)output->aov);
    if (wt_read_needs_samples(1u << output->aov) && s->render_scale != 1)
        return wt_fail(error, WT_ERROR_UNSUPPORTED,
                       "with a render scale, views give no output that averages the samples");
    double needed = (double)s->width * s->height * channels * views;
    if (needed > 0 && (!output->pixels || (double)output->float_count < needed))
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                       "output %d needs room for %.0f floats, but has %zu", (int)output->aov,
                       needed, output->pixels ? output->float_count : 0);
    return WT_OK;
}

static wt_status check(const wt_scene *scene, const wt_render_settings *settings,
                       const wt_views_desc *desc, wt_error *error) {
    if (!desc->camera_count || !desc->cameras || !desc->output_count || !desc->outputs)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "views need a camera and an output");
    for (uint32_t i = 0; i < desc->output_count; i++)
        WT_TRY(check_output(&desc->outputs[i], settings, desc->camera_count, error));
    for (uint32_t i = 0; i < desc->camera_count; i++)
        WT_TRY(wt_error_context(error, wt_check_camera(scene, &desc->cameras[i], error), "view %u",
                                i));
    return WT_OK;
}

static void release(wt_views *v) {
    pthread_cond_destroy(&v->changed);
    pthread_mutex_destroy(&v->lock);
    free((void *)v->desc.cameras);
    free((void *)v->desc.outputs);
    free(v);
}

wt_status wt_renderer_start_views(wt_renderer *renderer, const wt_scene *scene,
                                  const wt_render_settings *settings, const wt_views_desc *desc,
                                  wt_views **views, wt_error *error) {
    *views = NULL;
    WT_TRY(check(scene, settings, desc, error));
    wt_views *v = malloc(sizeof *v);
    if (!v) return wt_fail_memory(error);
    *v = (wt_views){.renderer = renderer,
                    .scene = scene,
                    .settings = *settings,
                    .desc = *desc,
                    .singly = desc->output_count > 1 || desc->outputs->aov != WT_AOV_COLOR,
                    .lock = PTHREAD_MUTEX_INITIALIZER,
                    .changed = PTHREAD_COND_INITIALIZER};
    wt_camera_desc *cameras = wt_duplicate(desc->cameras, desc->camera_count, sizeof *cameras);
    for (uint32_t i = 0; cameras && i < desc->camera_count; i++) cameras[i].name = NULL;
    v->desc.cameras = cameras;
    v->desc.outputs = wt_duplicate(desc->outputs, desc->output_count, sizeof *desc->outputs);
    if (!cameras || !v->desc.outputs || !wt_thread_start(&v->thread, run, v)) {
        release(v);
        return wt_fail_memory(error);
    }
    *views = v;
    return WT_OK;
}

double wt_views_progress(const wt_views *views) {
    return views->fraction;
}

uint32_t wt_views_finished(const wt_views *views) {
    return views->finished;
}

void wt_views_cancel(wt_views *views) {
    views->cancelled = true;
}

wt_status wt_views_wait(wt_views *v, double seconds, bool *ended, wt_error *error) {
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    double whole, part = modf(fmin(fmax(seconds, 0), 1e9) + (double)until.tv_nsec * 1e-9, &whole);
    until = (struct timespec){until.tv_sec + (time_t)whole, (long)(part * 1e9)};
    pthread_mutex_lock(&v->lock);
    while (!v->ended && pthread_cond_clockwait(&v->changed, &v->lock, CLOCK_MONOTONIC, &until) == 0)
        continue;
    wt_status status = v->result.status;
    if (ended) *ended = v->ended;
    if (status != WT_OK && error) *error = v->result;
    pthread_mutex_unlock(&v->lock);
    return status;
}

void wt_views_destroy(wt_views *views) {
    if (!views) return;
    wt_views_cancel(views);
    pthread_join(views->thread, NULL);
    release(views);
}

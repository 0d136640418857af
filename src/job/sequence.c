#include "job/sequence.h"

#include "base/vector.h"
#include "job/sampling.h"
#include "render/read.h"

// Each of these three names the first such option that is given, or is null.

static const char *needs_traced_size(const wt_options *o) {
    return o->render.shadow_catcher                ? "--shadow-catcher"
           : o->render.transparent                 ? "--transparent"
           : o->denoiser == WT_DENOISER_OIDN       ? "--denoiser oidn"
           : wt_read_needs_samples(o->render.aovs) ? "an --aov that averages the samples"
                                                   : NULL;
}

static const char *needs_plain_samples(const wt_options *o) {
    return o->render.shadow_catcher          ? "--shadow-catcher"
           : o->render.transparent           ? "--transparent"
           : o->denoiser == WT_DENOISER_OIDN ? "--denoiser oidn"
           : o->render.noise_threshold > 0   ? "--noise-threshold"
           : o->shutter_seconds > 0          ? "--shutter"
           : o->checkpoint                   ? "--checkpoint"
                                             : NULL;
}

static const char *filters_over_time(const wt_options *o) {
    return o->denoiser == WT_DENOISER_TEMPORAL      ? "--denoiser temporal"
           : o->render.scaler == WT_SCALER_TEMPORAL ? "--scaler temporal"
                                                    : NULL;
}

static wt_status refuse_pair(const char *one, const char *other, bool from_preset,
                             wt_error *error) {
    if (!one || !other) return WT_OK;
    return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "%s cannot go with %s%s", one, other,
                   from_preset ? ", which --preset realtime sets" : "");
}

wt_status wt_sequence_check_options(const wt_options *o, wt_command command, wt_error *error) {
    WT_TRY(refuse_pair(needs_plain_samples(o), filters_over_time(o),
                       o->preset && o->denoiser == WT_DENOISER_TEMPORAL, error));
    WT_TRY(refuse_pair(needs_traced_size(o), o->render.render_scale < 1 ? "--render-scale" : NULL,
                       false, error));
    if (filters_over_time(o) && o->render.ray_budget > 0)
        WT_TRY(refuse_pair(needs_traced_size(o), "--ray-budget", o->preset, error));
    if (command == WT_COMMAND_BENCH && o->denoiser == WT_DENOISER_OIDN)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                       "bench times the GPU, on which --denoiser oidn does not run");
    if (o->checkpoint && o->warm_up_frames)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                       "--checkpoint cannot resume --warm-up: it holds no history");
    return WT_OK;
}

wt_status wt_sequence_begin_frame(wt_job *job, wt_renderer *renderer, const wt_camera_desc *camera,
                                  const wt_render_settings *settings, int64_t step,
                                  wt_error *error) {
    const wt_scene *scene = wt_asset_scene(job->asset);
    if (wt_render_keeps_history(settings) && step + job->options.warm_up_frames > 0)
        return wt_renderer_next_frame(renderer, scene, camera, settings, error);
    return wt_renderer_commit(renderer, scene, camera, settings, error);
}

wt_status wt_sequence_warm_up(wt_job *job, wt_renderer *renderer, wt_progress progress,
                              wt_error *error) {
    const wt_options *options = &job->options;
    for (int64_t step = -(int64_t)options->warm_up_frames; step < 0; step++) {
        wt_camera_desc camera;
        wt_render_settings settings;
        WT_TRY(wt_job_prepare_step(job, WT_MAX(step, -(int64_t)options->frames.first), &camera,
                                   &settings, error));
        if (!wt_render_keeps_history(&settings)) {
            wt_log_write(options->load.log, WT_LOG_NOTICE,
                         "no option uses earlier frames, so --warm-up does nothing");
            break;
        }
        if (progress.report && !progress.report(progress.user, 0))
            return wt_fail(error, WT_ERROR_CANCELLED, "interrupted during the warm-up");
        wt_status status = wt_sequence_begin_frame(job, renderer, &camera, &settings, step, error);
        if (status == WT_OK)
            status = wt_job_sample(job, renderer, (wt_shutter){0}, (wt_progress){0}, error);
        WT_TRY(wt_error_context(error, status, "%s", job->path));
    }
    return WT_OK;
}

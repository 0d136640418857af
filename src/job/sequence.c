#include "job/sequence.h"

// The first of the options that need every pixel of the picture to be a pixel of the film.
static const char *needs_plain_film(const wt_options *o) {
    return o->render.shadow_catcher                 ? "--shadow-catcher"
           : o->render.transparent                  ? "--transparent"
           : o->render.aovs & ~(1u << WT_AOV_COLOR) ? "--aov"
           : o->denoiser == WT_DENOISER_OIDN        ? "--denoiser oidn"
                                                    : NULL;
}

wt_status wt_sequence_check_options(const wt_options *o, wt_error *error) {
    if (o->render.render_scale < 1 && needs_plain_film(o))
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "%s cannot go with --render-scale",
                       needs_plain_film(o));
    if (o->checkpoint && o->warm_up_frames)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                       "--checkpoint cannot resume --warm-up: it holds no history");
    return WT_OK;
}

wt_status wt_sequence_begin_frame(wt_job *job, wt_renderer *renderer, const wt_camera_desc *camera,
                                  const wt_render_settings *settings, uint32_t step,
                                  wt_progress progress, wt_error *error) {
    const wt_options *options = &job->options;
    const wt_scene *scene = wt_asset_scene(job->asset);
    bool keeps = wt_render_keeps_history(settings);
    if (keeps && step > 0) return wt_renderer_next_frame(renderer, scene, camera, settings, error);
    if (!keeps && step == 0 && options->warm_up_frames)
        wt_log_write(options->load.log, WT_LOG_NOTICE,
                     "no option uses earlier frames, so --warm-up does nothing");
    WT_TRY(wt_renderer_commit(renderer, scene, camera, settings, error));
    for (uint32_t i = 0; keeps && i < options->warm_up_frames; i++) {
        if (progress.report && !progress.report(progress.user, 0))
            return wt_fail(error, WT_ERROR_CANCELLED, "interrupted during the warm-up");
        WT_TRY(wt_renderer_render(renderer, options->samples, (wt_progress){0}, error));
        WT_TRY(wt_renderer_next_frame(renderer, scene, camera, settings, error));
    }
    return WT_OK;
}

// Changing an open job's options, and saving its picture at any time.
#include "wavetrace/job_live.h"

#include "job/saving.h"

#include <math.h>
#include <string.h>

static bool same_text(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

wt_status wt_job_change(wt_job *job, const wt_options *options, wt_error *error) {
    const wt_options before = job->options;
    if (options->denoiser == WT_DENOISER_OIDN && before.denoiser != WT_DENOISER_OIDN)
        WT_TRY(wt_denoise_check(error));
    job->options = *options;
    job->options.load = before.load;

    bool replaced = !same_text(options->environment, before.environment);
    bool turned = options->environment_intensity != before.environment_intensity ||
                  options->environment_rotation_degrees != before.environment_rotation_degrees;
    wt_status status = replaced ? wt_job_light(job, error)
                       : turned ? wt_job_turn_environment(job, error)
                                : WT_OK;
    if (status != WT_OK) {
        job->options = before;
        return status;
    }
    double time = options->load.time;
    bool moved = !isnan(time) && time != before.load.time;
    if (moved) job->options.load.time = time;
    // The overrides may speak of the environment too.
    return moved || (job->overrides && (replaced || turned)) ? wt_job_pose(job, error) : WT_OK;
}

void wt_job_watch_poses(wt_job *job, wt_pose_observer observer) {
    job->observer = observer;
}

wt_status wt_job_exposure(wt_job *job, wt_renderer *renderer, float *exposure, wt_error *error) {
    wt_options quiet = job->options;
    quiet.output = "any.png";
    quiet.load.log = (wt_log){0};
    return wt_choose_exposure(&quiet, wt_has_photometric_light(wt_asset_scene(job->asset)),
                              renderer, exposure, error);
}

static wt_status save(wt_job *job, wt_renderer *renderer, float exposure, wt_error *error) {
    const wt_options *options = &job->options;
    WT_TRY(wt_options_check(options, WT_COMMAND_RENDER, error));
    WT_TRY(wt_outputs_check(options, options->output, error));
    WT_TRY(wt_outputs_spare_inputs(job, options->output, error));
    wt_saving saving = {0};
    wt_status status = wt_saving_begin(&saving, job, options->output, renderer, exposure,
                                       WT_SAVE_SNAPSHOT, (wt_progress){0}, error);
    wt_saving_release(&saving);
    return status;
}

wt_status wt_job_save(wt_job *job, wt_renderer *renderer, const char *path, float exposure,
                      wt_error *error) {
    const char *output = job->options.output;
    job->options.output = path;
    wt_status status = save(job, renderer, exposure, error);
    job->options.output = output;
    return status;
}

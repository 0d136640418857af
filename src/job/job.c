// Opening a job, and posing its scene for a frame.
#include "job/job.h"
#include "base/clock.h"
#include "io/import_state.h"
#include "job/checkpoint.h"
#include "job/fingerprint.h"
#include "job/frame_record.h"
#include "job/option_idle.h"
#include "scene/scene.h"
#include "wavetrace/image_file.h"

#include <string.h>
#include <unistd.h>

// A sequence's bounds are taken from this many poses, so that one view frames all of it.
enum { MEASURED_POSES = 16 };

bool wt_job_is_blurred(const wt_job *job) {
    return job->options.shutter_seconds > 0 && wt_asset_duration(job->asset) > 0;
}

double wt_job_frame_time(const wt_job *job, int64_t step) {
    const wt_options *options = &job->options;
    if (options->frames.count) return (double)(options->frames.first + step) / options->fps;
    return isnan(options->load.time) ? wt_asset_start(job->asset) : options->load.time;
}

static wt_status override(wt_job *job, wt_error *error) {
    if (job->overrides)
        WT_TRY(wt_overrides_apply(job->overrides, wt_asset_scene(job->asset), error));
    return job->observer.posed ? job->observer.posed(job->observer.user, error) : WT_OK;
}

// An animation may set a value that is overridden.
wt_status wt_job_set_time(wt_job *job, double seconds, wt_error *error) {
    WT_TRY(wt_asset_set_time(job->asset, seconds, error));
    return override(job, error);
}

wt_status wt_job_pose(wt_job *job, wt_error *error) {
    double time = job->options.load.time;
    return isnan(time) ? override(job, error) : wt_job_set_time(job, time, error);
}

static wt_status pose(wt_job *job, int64_t step, wt_error *error) {
    if (job->options.frames.count == 0 && !wt_job_is_blurred(job)) return WT_OK;
    return wt_job_set_time(job, wt_job_frame_time(job, step), error);
}

static wt_status check_outputs(const wt_options *options, wt_error *error) {
    if (options->stats) WT_TRY(wt_file_check_output(options->stats, error));
    if (options->checkpoint && !wt_checkpoint_is_folder(options))
        WT_TRY(wt_file_check_output(options->checkpoint, error));
    if (!options->output) return WT_OK;
    // All frames go to one folder, so only a name that is taken can fail where the first did not.
    for (uint32_t step = 0; step < WT_MAX(options->frames.count, 1); step++) {
        wt_path path;
        WT_TRY(wt_output_path(options, options->frames.first + step, false, &path, error));
        if (step == 0 || access(path.text, F_OK) == 0)
            WT_TRY(wt_outputs_check(options, path.text, error));
    }
    return WT_OK;
}

static wt_status measure(wt_job *job, wt_error *error) {
    uint32_t frames = WT_MAX(job->options.frames.count, 1), poses = WT_MIN(frames, MEASURED_POSES);
    for (uint32_t i = poses; i-- > 0;) { // ends on the first frame
        WT_TRY(pose(job, i ? (uint32_t)((uint64_t)(frames - 1) * i / (poses - 1)) : 0, error));
        wt_scene_extent now = wt_scene_measure(wt_asset_scene(job->asset));
        if (now.instances == 0) continue;
        for (int axis = 0; job->extent.instances && axis < 3; axis++) {
            now.lower[axis] = fmin(now.lower[axis], job->extent.lower[axis]);
            now.upper[axis] = fmax(now.upper[axis], job->extent.upper[axis]);
        }
        job->extent = now;
    }
    return WT_OK;
}

static wt_status load(wt_job *job, wt_error *error) {
    const wt_options *options = &job->options;
    double start = wt_now_ms();
    WT_TRY(wt_views_load(job, error));
    WT_TRY(wt_asset_open(job->path, &options->load, &job->asset, error));
    if (options->overrides) WT_TRY(wt_overrides_open(options->overrides, &job->overrides, error));
    WT_TRY(override(job, error));
    WT_TRY(measure(job, error));
    if (job->extent.instances == 0)
        wt_log_write(options->load.log, WT_LOG_WARNING, "%s: the scene has no visible geometry",
                     job->path);
    if (options->frames.count > 1 && !options->turntable && !options->camera_path &&
        wt_asset_duration(job->asset) == 0)
        wt_log_write(options->load.log, WT_LOG_WARNING,
                     "%s: nothing moves, so all frames are the same", job->path);
    if (options->shutter_seconds > 0 && !wt_job_is_blurred(job))
        wt_log_write(options->load.log, WT_LOG_WARNING,
                     "%s: nothing moves, so --shutter blurs nothing", job->path);
    double rate = wt_asset_frame_rate(job->asset);
    if (options->frames.count && rate > 0 && rate != options->fps)
        wt_log_write(options->load.log, WT_LOG_WARNING,
                     "%s: frames are counted at %g a second; with --fps %g their numbers are the "
                     "stage's time codes",
                     job->path, options->fps, rate);
    wt_job_warn_of_idle_options(job);
    WT_TRY(wt_frame_records_open(job, error));
    WT_TRY(wt_job_light(job, error));
    WT_TRY(override(job, error)); // the environment too
    if (options->checkpoint || options->cluster ||
        (options->output && wt_has_extension(options->output, ".exr")))
        WT_TRY(wt_fingerprint_inputs(job, &job->scene_hash, error));
    job->load_ms = wt_now_ms() - start;
    return WT_OK;
}

wt_status wt_job_open(const char *path, const wt_options *options, wt_job **result,
                      wt_error *error) {
    *result = NULL;
    if (wt_cluster_rank(options->cluster) == 0) WT_TRY(check_outputs(options, error));
    if (options->denoiser == WT_DENOISER_OIDN) WT_TRY(wt_denoise_check(error));
    wt_job *job = calloc(1, sizeof *job);
    if (!job) return wt_fail_memory(error);
    job->options = *options;
    if (wt_cluster_rank(options->cluster))
        job->options.load.log = (wt_log){0}; // rank 0 says the same
    job->path = strdup(path);
    wt_status status = job->path ? load(job, error) : wt_fail_memory(error);
    if (status == WT_OK)
        *result = job;
    else
        wt_job_destroy(job);
    return status;
}

void wt_job_destroy(wt_job *job) {
    if (!job) return;
    wt_overrides_destroy(job->overrides);
    wt_asset_destroy(job->asset);
    free(job->views.items);
    free(job->path);
    free(job);
}

wt_asset *wt_job_asset(wt_job *job) {
    return job->asset;
}

wt_status wt_job_prepare_step(wt_job *job, int64_t step, wt_camera_desc *camera,
                              wt_render_settings *settings, wt_error *error) {
    *settings = wt_options_settings(&job->options);
    job->frame = (uint32_t)(job->options.frames.first + step);
    WT_TRY(pose(job, step, error));
    WT_TRY(wt_job_view(job, &job->options, camera, &settings->width, &settings->height, error));
    if (settings->shadow_catcher && isnan(settings->ground_height))
        settings->ground_height = wt_frame_lowest(job);
    return WT_OK;
}

wt_status wt_job_prepare(wt_job *job, wt_camera_desc *camera, wt_render_settings *settings,
                         wt_error *error) {
    return wt_job_prepare_step(job, 0, camera, settings, error);
}

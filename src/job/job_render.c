// Rendering and saving a job's frames.
#include "base/clock.h"
#include "job/frame_record.h"
#include "job/frame_sharing.h"
#include "job/job.h"
#include "job/look.h"
#include "job/sample_sharing.h"
#include "job/sampling.h"
#include "job/saving.h"
#include "job/sequence.h"

// One call of wt_job_render.
typedef struct run {
    wt_job *job;
    wt_renderer *renderer;
    wt_progress progress;
    wt_job_result *result;
    wt_camera_desc camera; // at the time of the frame
    wt_saving saving;
    wt_frame_sharing frames;
    uint32_t step; // the frame in hand, from 0
} run;

static bool report_frame(void *user, double fraction) {
    const run *r = user;
    double whole = (r->step + fraction) / wt_job_frame_count(r->job);
    return !r->progress.report || r->progress.report(r->progress.user, whole);
}

static bool report_denoising(void *user, double fraction) {
    (void)fraction;
    return report_frame(user, 1);
}

// Waits for the frame before this one, if that is still being saved.
static wt_status await_frame(run *r, wt_error *error) {
    wt_status status = wt_saving_await(&r->saving, error);
    if (status != WT_OK) r->result->frames--;
    return status;
}

// Every frame has the first one's exposure.
static wt_status choose_exposure(run *r, wt_error *error) {
    const wt_options *options = &r->job->options;
    bool photometric = wt_has_photometric_light(wt_asset_scene(r->job->asset));
    float *exposure = &r->result->exposure;
    if (r->step > 0 && wt_is_metered(options, true)) // the first frame may have other lights
        return wt_shift_await(&r->frames.shift, exposure)
                   ? WT_OK
                   : wt_fail(error, WT_ERROR_CANCELLED, "interrupted");
    WT_TRY(wt_choose_exposure(options, photometric, r->renderer, exposure, error));
    wt_shift_publish(&r->frames.shift, *exposure);
    return WT_OK;
}

static wt_status save(run *r, bool partial, wt_path *path, wt_error *error) {
    const wt_options *options = &r->job->options;
    double start = wt_now_ms();
    WT_TRY(await_frame(r, error));
    if (r->result->frames == 0) WT_TRY(choose_exposure(r, error));
    WT_TRY(wt_output_path(options, options->frames.first + r->step, partial, path, error));
    bool last = r->step + 1 == wt_job_frame_count(r->job);
    wt_save_kind kind = partial ? WT_SAVE_PARTIAL
                        : last  ? WT_SAVE_LAST_FRAME
                                : WT_SAVE_EARLIER_FRAME;
    WT_TRY(wt_saving_begin(&r->saving, r->job, path->text, r->renderer, r->result->exposure, kind,
                           (wt_progress){report_denoising, r}, error));
    r->result->write_ms += wt_now_ms() - start;
    return WT_OK;
}

static wt_status save_partial(run *r, wt_error *error) {
    uint32_t samples = wt_renderer_stats(r->renderer).samples;
    if (r->job->drop_unfinished) return wt_fail(error, WT_ERROR_CANCELLED, "interrupted");
    if (samples == 0)
        return wt_fail(error, WT_ERROR_CANCELLED, "interrupted before a sample was finished");
    wt_path path;
    WT_TRY(save(r, true, &path, error));
    return wt_fail(error, WT_ERROR_CANCELLED, "interrupted: saved %u of %u samples as %s", samples,
                   r->job->options.samples, path.text);
}

static wt_status pose_in_shutter(void *user, double fraction, wt_camera_desc *camera,
                                 wt_error *error) {
    const run *r = user;
    const wt_options *options = &r->job->options;
    double time = wt_job_frame_time(r->job, r->step) + (fraction - 0.5) * options->shutter_seconds;
    WT_TRY(wt_job_set_time(r->job, time, error));
    *camera = r->camera;
    uint32_t width, height;
    if (!wt_job_has_file_camera(r->job, options)) return WT_OK;
    return wt_job_view(r->job, options, camera, &width, &height, error);
}

static wt_status take_samples(run *r, wt_error *error) {
    wt_job *job = r->job;
    wt_progress progress = {report_frame, r};
    if (!report_frame(r, 0) && !wt_job_shares_samples(job)) return WT_ERROR_CANCELLED;
    wt_shutter shutter = {wt_job_is_blurred(job) ? pose_in_shutter : NULL, r};
    return wt_job_sample(job, r->renderer, shutter, progress, error);
}

static void tell_photons(const run *r) {
    const wt_options *options = &r->job->options;
    bool traced = wt_renderer_stats(r->renderer).photons > 0;
    if (options->render.caustics == WT_CAUSTICS_AUTO && traced)
        wt_log_write(options->load.log, WT_LOG_NOTICE,
                     "point, spot or sun light meets glass or a mirror: using photons for its "
                     "caustics (--caustics=off stops it)");
    if (options->render.caustics == WT_CAUSTICS_ON && !traced)
        wt_log_write(options->load.log, WT_LOG_NOTICE,
                     "--caustics traces no photons: they need a smooth surface, an uneven light "
                     "and two bounces");
}

static void tell_noise(const run *r) {
    const wt_options *options = &r->job->options;
    wt_render_stats stats = wt_renderer_stats(r->renderer);
    if (options->render.noise_threshold == 0) return;
    if (stats.noise == 0 && !stats.converged)
        wt_log_write(options->load.log, WT_LOG_NOTICE,
                     "%u samples are too few to sample adaptively", stats.samples);
    else
        wt_log_write(options->load.log, WT_LOG_NOTICE,
                     "noise %.2g at %.1f samples a pixel on average%s", stats.noise,
                     stats.mean_samples, stats.converged ? "" : "; some regions would take more");
}

wt_status wt_job_add_samples(wt_job *job, wt_renderer *renderer, const wt_camera_desc *camera,
                             uint32_t samples, wt_progress progress, wt_error *error) {
    if (!wt_job_is_blurred(job)) return wt_renderer_render(renderer, samples, progress, error);
    run r = {.job = job, .result = &(wt_job_result){0}, .camera = *camera};
    return wt_renderer_expose(renderer, wt_asset_scene(job->asset),
                              (wt_shutter){pose_in_shutter, &r}, samples, progress, error);
}

// The world's origin, and so its rounding, follows from the first frame that a renderer is given.
static wt_status start_like_rank_0(run *r, wt_error *error) {
    wt_render_settings settings;
    WT_TRY(wt_job_prepare(r->job, &r->camera, &settings, error));
    return wt_renderer_commit(r->renderer, wt_asset_scene(r->job->asset), &r->camera, &settings,
                              error);
}

static wt_status render_frame(run *r, wt_error *error) {
    wt_job *job = r->job;
    if (r->step > 0 && r->result->frames == 0) WT_TRY(start_like_rank_0(r, error));
    wt_path path;
    WT_TRY(wt_output_path(&job->options, job->options.frames.first + r->step, false, &path, error));
    WT_TRY(wt_outputs_spare_inputs(job, path.text, error));
    wt_render_settings settings;
    if (r->result->frames == 0) WT_TRY(wt_sequence_warm_up(job, r->renderer, r->progress, error));
    WT_TRY(wt_job_prepare_step(job, r->step, &r->camera, &settings, error));
    r->result->width = settings.width;
    r->result->height = settings.height;
    wt_status status =
        wt_sequence_begin_frame(job, r->renderer, &r->camera, &settings, r->result->frames, error);
    WT_TRY(wt_error_context(error, status, "%s", job->path));
    if (r->result->frames == 0) tell_photons(r);

    double start = wt_now_ms();
    status = take_samples(r, error);
    r->result->sample_ms += wt_now_ms() - start;
    if (wt_job_shares_samples(job) && wt_cluster_rank(job->options.cluster)) return status;
    if (status == WT_ERROR_CANCELLED || (status == WT_OK && !report_frame(r, 1)))
        return save_partial(r, error);
    WT_TRY(wt_error_context(error, status, "%s", job->path));
    tell_noise(r);
    wt_stats_add(&r->result->render, wt_renderer_stats(r->renderer));
    status = save(r, false, &path, error);
    return status == WT_ERROR_CANCELLED ? save_partial(r, error) : status;
}

// A first frame that is skipped still gives the others its exposure.
static wt_status skip_frame(run *r, uint32_t frame, wt_error *error) {
    const wt_options *options = &r->job->options;
    WT_TRY(await_frame(r, error)); // or two threads would call the options' `saved` at once
    WT_TRY(wt_frame_tell_files(r->job, frame, error));
    r->result->skipped++;
    wt_path path;
    wt_look look = {0};
    wt_error fault;
    if (r->step > 0) return WT_OK;
    if (wt_output_is_8_bit(options->output) &&
        wt_output_path(options, frame, false, &path, &fault) == WT_OK)
        wt_look_read(path.text, &look);
    wt_shift_publish(&r->frames.shift, r->result->exposure = look.exposure);
    return WT_OK;
}

static wt_status take_frame(run *r, wt_error *error) {
    uint32_t frame = r->job->options.frames.first + r->step;
    if (wt_frame_is_recorded(r->job, frame)) return skip_frame(r, frame, error);
    WT_TRY(render_frame(r, error));
    r->result->frames++;
    return WT_OK;
}

wt_status wt_job_render(wt_job *job, wt_renderer *renderer, wt_progress progress,
                        wt_job_result *result, wt_error *error) {
    *result = (wt_job_result){.load_ms = job->load_ms};
    WT_TRY(wt_options_check(&job->options, WT_COMMAND_RENDER, error));
    run r = {.job = job, .renderer = renderer, .progress = progress, .result = result};
    wt_status status = WT_OK;
    WT_TRY(wt_frames_begin(&r.frames, job, error));
    while (status == WT_OK && wt_frames_take(&r.frames, &r.step)) status = take_frame(&r, error);
    wt_status awaited = await_frame(&r, error);
    wt_saving_release(&r.saving);
    WT_TRY(wt_frames_end(&r.frames, awaited == WT_OK ? status : awaited, result, error));
    if (result->skipped)
        wt_log_write(job->options.load.log, WT_LOG_NOTICE,
                     "resuming %s: %u of %u frames were finished already", job->options.checkpoint,
                     result->skipped, wt_job_frame_count(job));
    if (result->render.invalid_samples)
        wt_log_write(job->options.load.log, WT_LOG_WARNING,
                     "%s: %llu samples overflowed single precision, and were counted as black",
                     job->path, (unsigned long long)result->render.invalid_samples);
    return WT_OK;
}

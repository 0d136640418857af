// The frame after a job's own, towards which its motion vectors point.
#include "job/job.h"

#include <math.h>

// NaN if the scene is not posed in time, or holds its pose through all the views.
static double moving_time(const wt_job *job) {
    const wt_options *options = &job->options;
    if (options->frames.count) return job->frame / options->fps;
    if (wt_job_frame_count(job) > 1) return NAN;
    return isnan(options->load.time) && options->shutter_seconds > 0 ? wt_asset_start(job->asset)
                                                                     : options->load.time;
}

static wt_status advance(void *user, wt_camera_desc *camera, wt_error *error) {
    wt_job *job = user;
    const wt_options *options = &job->options;
    double now = moving_time(job);
    if (!isnan(now)) WT_TRY(wt_job_set_time(job, now + 1 / options->fps, error));
    // A camera that was fitted to this pose would be fitted afresh to the next.
    if (!options->turntable && !options->camera_path && !wt_job_has_file_camera(job, options))
        return WT_OK;
    uint32_t width, height;
    job->frame++;
    wt_status status = wt_job_view(job, options, camera, &width, &height, error);
    job->frame--;
    return status;
}

wt_status wt_job_read_motion(wt_job *job, wt_renderer *renderer, wt_image *image, wt_error *error) {
    wt_camera_desc camera;
    uint32_t width, height;
    WT_TRY(wt_job_view(job, &job->options, &camera, &width, &height, error));
    WT_TRY(wt_renderer_read_motion(renderer, wt_asset_scene(job->asset), &camera,
                                   (wt_advance){advance, job}, image, error));
    double now = moving_time(job);
    return isnan(now) ? WT_OK : wt_job_set_time(job, now, error);
}

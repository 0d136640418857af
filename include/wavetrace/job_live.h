// The steps of a job one by one, for a program that shows its picture while the options change.
// Taken in this order, they give the picture of wt_job_render.
#ifndef WAVETRACE_JOB_LIVE_H
#define WAVETRACE_JOB_LIVE_H

#include "wavetrace/job.h"

// Gives an open job other options, whose text must outlive it. Of their `load` only the time is
// taken. An environment that cannot be loaded changes nothing.
WT_API wt_status wt_job_change(wt_job *job, const wt_options *options, wt_error *error);

// Hears of each pose, after the job's overrides, and may edit the scene further.
typedef struct wt_pose_observer {
    wt_status (*posed)(void *user, wt_error *error);
    void *user;
} wt_pose_observer;

WT_API void wt_job_watch_poses(wt_job *job, wt_pose_observer observer);
// Poses the scene again, if the options give a time.
WT_API wt_status wt_job_pose(wt_job *job, wt_error *error);

// What to commit for the job's first picture.
WT_API wt_status wt_job_prepare(wt_job *job, wt_camera_desc *camera, wt_render_settings *settings,
                                wt_error *error);

// As wt_renderer_render, but with the options' motion blur. `camera` is the committed one.
WT_API wt_status wt_job_add_samples(wt_job *job, wt_renderer *renderer,
                                    const wt_camera_desc *camera, uint32_t samples,
                                    wt_progress progress, wt_error *error);

// WT_AOV_MOTION, towards the next frame.
WT_API wt_status wt_job_read_motion(wt_job *job, wt_renderer *renderer, wt_image *image,
                                    wt_error *error);

// The stops by which the options brighten an 8-bit picture, metered from the film if need be.
WT_API wt_status wt_job_exposure(wt_job *job, wt_renderer *renderer, float *exposure,
                                 wt_error *error);

// Writes the film to `path`, with the options' further outputs and denoiser.
WT_API wt_status wt_job_save(wt_job *job, wt_renderer *renderer, const char *path, float exposure,
                             wt_error *error);

#endif

// The cameras, targets and masks that `fit` is given.
#ifndef WT_JOB_FIT_VIEWS_H
#define WT_JOB_FIT_VIEWS_H

#include "job/job.h"
#include "wavetrace/job_fit.h"

typedef struct wt_view_files {
    size_t camera; // among the file's, or the camera path's
    const char *mask_path;
    wt_image target, mask;
} wt_view_files;

// Starts zeroed. A view's name is its target's path.
typedef struct wt_fit_views {
    uint32_t count;
    wt_fit_view *views;
    wt_view_files *files;
} wt_fit_views;

// Release them after a failure too.
wt_status wt_fit_views_load(wt_job *job, const wt_fit_request *request, wt_fit_views *views,
                            wt_error *error);
// Keeps the names and the paths.
void wt_fit_views_drop_pixels(wt_fit_views *views);
void wt_fit_views_release(wt_fit_views *views);

#endif

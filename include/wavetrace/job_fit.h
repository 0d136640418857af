// Takes a job's scene and target files to a file of overrides, as `wavetrace fit` does.
#ifndef WAVETRACE_JOB_FIT_H
#define WAVETRACE_JOB_FIT_H

#include "wavetrace/fit.h"
#include "wavetrace/job.h"

// Every value that an option was given.
typedef struct wt_texts {
    const char *const *items;
    uint32_t count;
} wt_texts;

// The options that may be repeated. The others are the job's, for WT_COMMAND_FIT.
typedef struct wt_fit_request {
    wt_texts views, masks; // CAMERA=IMAGE
    wt_texts materials, emitters, textures, lights;
    // Hears of each step. It may be null.
    void (*stepped)(void *user, const wt_fit_state *state);
    void *user;
} wt_fit_request;

// When `progress` cancels, the values so far are saved as OUT.partial.json.
WT_API wt_status wt_job_fit(wt_job *job, wt_renderer *renderer, const wt_fit_request *request,
                            wt_progress progress, wt_fit_state *state, wt_error *error);

#endif

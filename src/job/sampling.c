#include "job/sampling.h"

#include "base/clock.h"
#include "job/checkpoint.h"
#include "job/sample_sharing.h"
#include "render/state.h"

#include <math.h>

typedef struct sampling {
    wt_sample_work work;
    wt_progress progress;
    uint32_t resumed, saved, first; // samples: at the start, in the checkpoint, before this stretch
    double start_ms, limit_ms, pause_ms;
} sampling;

static bool report(void *user, double fraction) {
    sampling *s = user;
    double now = wt_now_ms(), goal = s->work.job->options.samples;
    double done = (s->first - s->resumed + fraction * (goal - s->first)) / (goal - s->resumed);
    done = fmin(fmax(done, (now - s->start_ms) / (s->limit_ms - s->start_ms)), 1);
    s->work.cancelled |= s->progress.report && !s->progress.report(s->progress.user, done);
    return !s->work.cancelled && now < s->pause_ms;
}

static uint32_t samples_done(const sampling *s) {
    return wt_renderer_stats(s->work.renderer).samples;
}

// Samples until the picture is done or it is time to pause.
static wt_status run_stretch(sampling *s, wt_error *error) {
    const wt_options *options = &s->work.job->options;
    s->first = samples_done(s);
    bool saves = wt_checkpoint_holds_sums(options);
    s->pause_ms = saves ? wt_now_ms() + 1000 * options->checkpoint_seconds : INFINITY;
    s->pause_ms = fmin(s->pause_ms, s->limit_ms);
    if (wt_job_shares_samples(s->work.job))
        return wt_sharing_lead(&s->work, (wt_progress){report, s}, error);
    wt_error fault;
    wt_status status = wt_work_add_samples(&s->work, options->samples - s->first,
                                           (wt_progress){report, s}, &fault);
    if (status != WT_OK && status != WT_ERROR_CANCELLED)
        return wt_fail(error, status, "%s", fault.message);
    if (wt_renderer_is_level(s->work.renderer) || (s->work.cancelled && !saves)) return WT_OK;
    return wt_work_add_samples(&s->work, 1, (wt_progress){0}, error);
}

// A full disk does not end a render that may still finish.
static wt_status save_checkpoint(sampling *s, wt_error *error) {
    const wt_options *options = &s->work.job->options;
    if (!wt_checkpoint_holds_sums(options) || samples_done(s) == s->saved) return WT_OK;
    // A sequence's frame is about to be written and recorded.
    if (wt_checkpoint_is_folder(options) && samples_done(s) == options->samples &&
        !s->work.cancelled)
        return WT_OK;
    wt_error fault;
    wt_status status = wt_checkpoint_save(s->work.job, s->work.renderer, &fault);
    if (status == WT_OK)
        s->saved = samples_done(s);
    else if (status == WT_ERROR_IO)
        wt_log_write(options->load.log, WT_LOG_WARNING, "%s; it stays at %u samples", fault.message,
                     s->saved);
    else
        return wt_fail(error, status, "%s", fault.message);
    return WT_OK;
}

static wt_status sample(wt_sample_work work, wt_progress progress, wt_error *error) {
    wt_job *job = work.job;
    wt_renderer *renderer = work.renderer;
    const wt_options *options = &job->options;
    if (wt_checkpoint_holds_sums(options)) WT_TRY(wt_checkpoint_resume(job, renderer, error));
    sampling s = {work, progress, .start_ms = wt_now_ms()};
    s.resumed = s.saved = samples_done(&s);
    s.limit_ms = isnan(options->time_limit) ? INFINITY : s.start_ms + 1000 * options->time_limit;
    while (samples_done(&s) < options->samples && !wt_renderer_stats(renderer).converged) {
        WT_TRY(run_stretch(&s, error));
        WT_TRY(save_checkpoint(&s, error));
        if (s.work.cancelled) return wt_fail(error, WT_ERROR_CANCELLED, "the render was cancelled");
        if (wt_now_ms() < s.limit_ms || samples_done(&s) == options->samples) continue;
        wt_log_write(options->load.log, WT_LOG_NOTICE, "the time limit came at %u of %u samples",
                     samples_done(&s), options->samples);
        break;
    }
    return WT_OK;
}

wt_status wt_job_sample(wt_job *job, wt_renderer *renderer, wt_shutter shutter,
                        wt_progress progress, wt_error *error) {
    wt_sample_work work = {.job = job, .renderer = renderer, .shutter = shutter};
    bool shared = wt_job_shares_samples(job);
    if (shared && wt_cluster_rank(job->options.cluster))
        return wt_sharing_follow(&work, progress, error);
    wt_status status = sample(work, progress, error);
    if (shared && (status == WT_OK || status == WT_ERROR_CANCELLED)) wt_sharing_dismiss(&work);
    return status;
}

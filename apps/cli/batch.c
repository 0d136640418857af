// `wavetrace batch`.
#include "cli.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

// Where there is no terminal for a bar, progress is a line this often.
static const double LINE_PERIOD_SECONDS = 10;

typedef struct watch {
    char label[64];
    wt_progress bar;
    bool by_lines;
    double start, next_line;
} watch;

static wt_status finish(void *user, const wt_batch_job *job, wt_error *error) {
    (void)user;
    if (!job->options->stats) return WT_OK;
    return write_job_stats(job->job, job->device, NULL, job->result, job->options->stats, error);
}

// Skipped and refused jobs took no time, so the time left follows the rendered ones.
static bool report(void *user, const wt_batch_counts *counts) {
    watch *w = user;
    size_t settled = counts->skipped + counts->rendered + counts->failed;
    double done = (double)counts->rendered, left = (double)(counts->total - settled);
    double now = now_seconds();
    snprintf(w->label, sizeof w->label, "%zu of %zu jobs", settled, counts->total);
    if (w->by_lines && done > 0 && now >= w->next_line) {
        w->next_line = now + LINE_PERIOD_SECONDS;
        console_say(WT_LOG_NOTICE, "%s, %.0f s left", w->label, (now - w->start) * left / done);
    }
    return w->bar.report(w->bar.user, left > 0 ? done / (done + left) : 1);
}

static void summarise(const wt_batch_counts *c, double seconds) {
    console_say(WT_LOG_NOTICE, "%zu jobs: %zu rendered, %zu skipped, %zu failed, in %.2f s",
                c->total, c->rendered, c->skipped, c->failed, seconds);
    double jobs = (double)c->rendered;
    if (c->rendered)
        console_say(WT_LOG_NOTICE,
                    "%.0f pictures an hour; ms a job, overlapping: load %.1f, build %.1f, "
                    "compile %.1f, render %.1f, write %.1f",
                    (double)c->pictures * 3600 / seconds, c->load_ms / jobs, c->build_ms / jobs,
                    c->compile_ms / jobs, c->render_ms / jobs, c->write_ms / jobs);
}

int run_batch(session *s) {
    wt_options *options = &s->options;
    static watch w;
    w.bar = console_progress(w.label, options->quiet, true);
    w.by_lines = !options->quiet && !isatty(STDERR_FILENO);
    w.start = now_seconds();
    w.next_line = w.start + LINE_PERIOD_SECONDS;
    options->load.log = console_log(options->quiet);
    console_catch_termination();
    signal(SIGPIPE, SIG_IGN); // the pictures are still wanted when nobody reads the messages

    wt_batch_counts counts;
    wt_error error;
    wt_status status = wt_batch_run(s->scenes[0], options, (wt_batch_observer){finish, report, &w},
                                    &counts, &error);
    console_end_progress();
    if (!options->quiet && (status == WT_OK || counts.rendered))
        summarise(&counts, now_seconds() - w.start);
    if (status != WT_OK) return console_fail(&error);
    s->ranks_agree = true;
    return counts.failed ? EXIT_FAILED : EXIT_DONE;
}

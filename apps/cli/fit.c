// `wavetrace fit`.
#include "cli.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>

static const double LINE_PERIOD_SECONDS = 1;

// Speaks at least once a second, and at each power of two, so that a fast fit shows its course too.
static void tell_step(void *user, const wt_fit_state *state) {
    double *last = user, now = now_seconds();
    if (!state->done && (state->step & (state->step - 1)) && now < *last + LINE_PERIOD_SECONDS)
        return;
    *last = now;
    char doubt[48] = "";
    if (isfinite(state->error))
        snprintf(doubt, sizeof doubt, ", values within about %.2g", state->error);
    console_say(WT_LOG_NOTICE, "step %u: loss %.4g at %u spp%s", state->step, state->loss,
                state->samples, doubt);
}

int run_fit(session *s) {
    signal(SIGPIPE, SIG_IGN); // the result is still wanted when nobody reads the messages
    console_catch_termination();
    const wt_options *options = &s->options;
    double start = now_seconds(), last_line = start;
    wt_fit_request request = {all_values("view"),
                              all_values("mask"),
                              all_values("material"),
                              all_values("emission"),
                              all_values("texture"),
                              all_values("light"),
                              options->quiet ? NULL : tell_step,
                              &last_line};
    wt_error error;
    session_open_device(s, wt_options_device(options));
    if (session_load(s, s->scenes[0], &error) != WT_OK || session_await_device(s, &error) != WT_OK)
        return console_fail(&error);

    wt_fit_state state;
    wt_progress progress = console_progress("Fitting", options->quiet, true);
    wt_status status = wt_job_fit(s->job, s->renderer, &request, progress, &state, &error);
    console_end_progress();
    if (status != WT_OK) return console_fail(&error);
    if (!options->quiet)
        console_say(WT_LOG_NOTICE, "wrote %s: %u steps, %.2f s on %s", options->fit.output,
                    state.step, now_seconds() - start, wt_device_get_info(s->device)->name);
    return EXIT_DONE;
}

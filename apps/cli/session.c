// Opens the device while the scene loads, and closes both.
#include "cli.h"

static void *open_device(void *argument) {
    session *s = argument;
    if (wt_device_create(&s->device_desc, &s->device, &s->open_error) == WT_OK)
        wt_renderer_create(s->device, &s->renderer, &s->open_error);
    return NULL;
}

void session_open_device(session *s, wt_device_desc desc) {
    s->device_desc = desc;
    s->device_desc.log = console_log(s->options.quiet);
    s->opening = pthread_create(&s->opener, NULL, open_device, s) == 0;
    if (!s->opening) open_device(s);
}

wt_status session_await_device(session *s, wt_error *error) {
    if (s->opening) pthread_join(s->opener, NULL);
    s->opening = false;
    if (s->renderer) return WT_OK;
    *error = s->open_error;
    return error->status;
}

wt_status session_load(session *s, const char *path, wt_error *error) {
    wt_job_destroy(s->job);
    s->options.load.log = console_log(s->options.quiet);
    s->options.load.progress = console_progress("Loading", s->options.quiet, false);
    wt_status status = wt_job_open(path, &s->options, &s->job, error);
    console_end_progress();
    return status;
}

void session_close(session *s) {
    session_await_device(s, &(wt_error){0});
    wt_renderer_destroy(s->renderer);
    wt_device_destroy(s->device);
    wt_job_destroy(s->job);
}

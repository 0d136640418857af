// whole_process SCENE NAME=VALUE...: a small program that loads, renders and writes, for
// extremes.py. The names are those of `wavetrace render`'s options.
#include <wavetrace/wavetrace.h>

#include <stdio.h>
#include <string.h>

static bool options_failed(char **words, wt_options *options, wt_error *error) {
    for (; *words; words++) {
        char *value = strchr(*words, '=');
        if (value) *value++ = '\0';
        if (wt_options_set(options, WT_COMMAND_RENDER, *words, value ? value : "true", error))
            return true;
    }
    return false;
}

int main(int argc, char **argv) {
    if (argc < 3) return fputs("usage: whole_process SCENE output=FILE NAME=VALUE...\n", stderr), 2;
    wt_options options = wt_options_defaults(WT_COMMAND_RENDER);
    wt_error error;
    wt_job *job = NULL;
    wt_device *device = NULL;
    wt_renderer *renderer = NULL;
    wt_job_result result;
    bool failed = options_failed(argv + 2, &options, &error);
    wt_device_desc desc = wt_options_device(&options);
    failed = failed || wt_job_open(argv[1], &options, &job, &error) ||
             wt_device_create(&desc, &device, &error) ||
             wt_renderer_create(device, &renderer, &error) ||
             wt_job_render(job, renderer, (wt_progress){0}, &result, &error);
    if (failed) fprintf(stderr, "%s\n", error.message);
    wt_renderer_destroy(renderer);
    wt_device_destroy(device);
    wt_job_destroy(job);
    return failed;
}

// `wavetrace render`.
#include "cli.h"

#include <signal.h>

static void add_shares(json_t *object, const wt_renderer *renderer) {
    wt_share shares[WT_MAX_DEVICES];
    uint32_t count = renderer ? wt_renderer_shares(renderer, shares, WT_MAX_DEVICES) : 0;
    if (count < 2) return;
    json_t *list = json_array();
    for (const wt_share *share = shares; share < shares + count; share++) {
        const json_field fields[] = {
            {"name", json_text(share->name)},
            {"share", json_real(share->work)},
            {"speed", json_real(share->speed)},
            {"route",
             share->route ? json_text(choice_name("mgpu-transfer", share->route)) : json_null()},
            {"lost", json_boolean(share->lost)},
            {"transfers", json_integer(share->transfers)},
            {"transfer_ms", json_real(share->transfer_ms)},
            {"merge_ms", json_real(share->merge_ms)},
        };
        json_array_append_new(list, json_fields(fields, COUNT(fields)));
    }
    json_object_set_new(object, "devices", list);
}

wt_status write_job_stats(wt_job *job, const wt_device *device, const wt_renderer *renderer,
                          const wt_job_result *result, const char *path, wt_error *error) {
    wt_asset *asset = wt_job_asset(job);
    wt_scene_extent extent = wt_scene_measure(wt_asset_scene(asset));
    const json_field fields[] = {
        {"device", json_text(wt_device_get_info(device)->name)},
        {"width", json_integer(result->width)},
        {"height", json_integer(result->height)},
        {"frames", json_integer(result->frames)},
        {"triangles", json_integer((json_int_t)extent.triangles)},
        {"instances", json_integer(extent.instances)},
        {"load_ms", json_real(result->load_ms)},
        {"write_ms", json_real(result->write_ms)},
        {"exposure", json_real(result->exposure)},
        {"ignored", json_asset_list(asset, WT_ASSET_IGNORED)},
    };
    json_t *object = json_fields(fields, COUNT(fields));
    json_object_update_new(object, json_render_stats(&result->render));
    add_shares(object, renderer);
    return json_write(object, path, error);
}

int run_render(session *s) {
    signal(SIGPIPE, SIG_IGN); // the picture is still wanted when nobody reads the messages
    const wt_options *options = &s->options;
    if (options->checkpoint || options->cluster) console_catch_termination();
    double start = now_seconds();
    wt_error error;
    session_open_device(s, wt_options_device(options));
    if (session_load(s, s->scenes[0], &error) != WT_OK || session_await_device(s, &error) != WT_OK)
        return console_fail(&error);

    wt_job_result result;
    wt_progress progress = console_progress("Rendering", options->quiet, true);
    wt_status status = wt_job_render(s->job, s->renderer, progress, &result, &error);
    console_end_progress();
    if (status == WT_OK && options->stats)
        status = write_job_stats(s->job, s->device, s->renderer, &result, options->stats, &error);
    if (status != WT_OK) return console_fail(&error);

    if (!options->quiet && result.frames)
        console_say(WT_LOG_NOTICE, "wrote %s: %ux%u, %u spp, %.2f s on %s, %.3f s of it sampling",
                    options->output, result.width, result.height, result.render.samples,
                    now_seconds() - start, wt_device_get_info(s->device)->name,
                    result.sample_ms / 1000);
    return EXIT_DONE;
}

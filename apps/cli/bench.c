// `wavetrace bench`: times frames on one device, with one load of each scene.
#include "bench.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double STANDARD_PIXELS = 3840 * 2160;
// A GPU's clocks take most of a second to rise from idle, and fall again during a compilation.
static const double LONG_WARM_UP_SECONDS = 1, SHORT_WARM_UP_SECONDS = 0.1, IDLE_SECONDS = 0.5;
static const double SWAY_RADIANS = 0.01;
enum { PROFILED_FRAMES = 3 };

typedef struct bench {
    session *s;
    double last_timed;       // when the last row's timed frames ended
    wt_render_stats *frames; // room for --runs of them
    uint32_t frame;          // counts those of sequences
    double wall_ms;          // the mean over the last frames, host time included
    json_t *rows;
} bench;

// History costs most to follow when the camera moves, so it turns to and fro.
static wt_camera_desc sway(wt_camera_desc camera, uint32_t frame) {
    double angle = SWAY_RADIANS * sin(0.2 * frame), aside = sin(angle), ahead = cos(angle);
    for (int i = 0; i < 3; i++) {
        double *row = camera.transform.m[i], x = row[0], z = row[2];
        row[0] = ahead * x - aside * z;
        row[2] = aside * x + ahead * z;
        row[3] += angle * x;
    }
    return camera;
}

// Renders one frame, and gives its own rays and times. Settings that keep history get the next
// frame of a sequence.
static wt_status time_frame(bench *b, const wt_camera_desc *camera,
                            const wt_render_settings *settings, uint32_t samples,
                            wt_render_stats *frame, wt_error *error) {
    wt_renderer *renderer = b->s->renderer;
    wt_render_stats before = wt_renderer_stats(renderer);
    if (before.samples && wt_render_keeps_history(settings)) {
        wt_camera_desc moved = sway(*camera, ++b->frame);
        wt_status status = wt_renderer_next_frame(renderer, wt_asset_scene(wt_job_asset(b->s->job)),
                                                  &moved, settings, error);
        if (status != WT_OK) return status;
        before = wt_renderer_stats(renderer);
    }
    wt_status status = wt_renderer_render(renderer, samples, (wt_progress){0}, error);
    *frame = wt_renderer_stats(renderer);
    frame->rays -= before.rays;
    frame->render_ms -= before.render_ms;
    for (int i = 0; i < WT_STAGE_COUNT; i++) frame->stage_ms[i] -= before.stage_ms[i];
    return status;
}

static int compare_frames(const void *a, const void *b) {
    double x = ((const wt_render_stats *)a)->render_ms, y = ((const wt_render_stats *)b)->render_ms;
    return (x > y) - (x < y);
}

// Commits, which clears the film, unless `goes_on`; and leaves `count` frames in `b->frames`,
// fastest first.
static wt_status time_frames(bench *b, const wt_camera_desc *camera,
                             const wt_render_settings *settings, uint32_t samples, uint32_t count,
                             bool goes_on, wt_error *error) {
    wt_renderer *renderer = b->s->renderer;
    wt_scene *scene = wt_asset_scene(wt_job_asset(b->s->job));
    wt_status status =
        goes_on ? WT_OK : wt_renderer_commit(renderer, scene, camera, settings, error);
    double start = now_seconds();
    for (uint32_t i = 0; status == WT_OK && i < count; i++)
        status = time_frame(b, camera, settings, samples, &b->frames[i], error);
    b->wall_ms = 1000 * (now_seconds() - start) / count;
    if (status == WT_OK) qsort(b->frames, count, sizeof *b->frames, compare_frames);
    return status;
}

static wt_status warm_up(bench *b, const wt_options *options, const wt_camera_desc *camera,
                         const wt_render_settings *settings, wt_error *error) {
    double seconds = options->warm_up_seconds;
    if (isnan(seconds))
        seconds = now_seconds() - b->last_timed < IDLE_SECONDS ? SHORT_WARM_UP_SECONDS
                                                               : LONG_WARM_UP_SECONDS;
    wt_status status = WT_OK;
    for (double end = now_seconds() + seconds; status == WT_OK && now_seconds() < end;)
        status = time_frame(b, camera, settings, options->samples, b->frames, error);
    return status;
}

static wt_status film_mean(wt_renderer *renderer, double *mean, wt_error *error) {
    wt_image film;
    wt_status status = wt_renderer_read(renderer, WT_AOV_COLOR, &film, error);
    if (status != WT_OK) return status;
    size_t count = wt_image_bytes(&film) / sizeof(float);
    const float *values = film.pixels;
    double sum = 0;
    for (size_t i = 0; i < count; i++) sum += values[i];
    *mean = sum / (double)count;
    wt_image_release(&film);
    return WT_OK;
}

// Counting slows the kernels, so it has a frame of its own.
static wt_status count_lanes(bench *b, const wt_camera_desc *camera, uint32_t samples,
                             bench_row *row, wt_error *error) {
    wt_render_settings settings = row->settings;
    settings.count_lanes = true;
    wt_status status = time_frames(b, camera, &settings, samples, 1, false, error);
    memcpy(row->stats.lanes, b->frames[0].lanes, sizeof row->stats.lanes);
    return status;
}

static wt_status measure(bench *b, const wt_options *options, const wt_camera_desc *camera,
                         bench_row *row, wt_error *error) {
    uint32_t samples = options->samples, runs = options->runs;
    wt_render_settings settings = row->settings;
    wt_status status = time_frames(b, camera, &settings, samples, 1, false, error);
    if (status != WT_OK) return status;
    row->stats = b->frames[0];

    // The timed frames start from a clear film, so that every row averages the same samples.
    // A sequence goes on instead, with its history.
    bool goes_on = wt_render_keeps_history(&settings);
    status = warm_up(b, options, camera, &settings, error);
    if (status == WT_OK) status = time_frames(b, camera, &settings, samples, runs, goes_on, error);
    if (status != WT_OK) return status;
    b->last_timed = now_seconds();
    const wt_render_stats *low = &b->frames[(runs - 1) / 2], *high = &b->frames[runs / 2];
    row->stats.render_ms = (low->render_ms + high->render_ms) / 2;
    row->stats.rays = (low->rays + high->rays) / 2;
    row->wall_ms = b->wall_ms;
    row->fastest_ms = b->frames[0].render_ms;
    row->slowest_ms = b->frames[runs - 1].render_ms;

    for (wt_stage stage = 0; stage < WT_STAGE_COUNT; stage++)
        row->registers[stage] =
            options->registers ? wt_renderer_registers(b->s->renderer, stage) : 0;

    settings.profile = true;
    uint32_t profiled = runs < PROFILED_FRAMES ? runs : PROFILED_FRAMES;
    status = film_mean(b->s->renderer, &row->mean, error);
    if (status == WT_OK)
        status = time_frames(b, camera, &settings, samples, profiled, goes_on, error);
    for (int i = 0; i < WT_STAGE_COUNT; i++)
        row->stats.stage_ms[i] = b->frames[profiled / 2].stage_ms[i];
    if (status == WT_OK && options->lanes) status = count_lanes(b, camera, samples, row, error);
    return status;
}

static uint32_t standard_side(double aspect) {
    return (uint32_t)fmin(fmax(round(sqrt(STANDARD_PIXELS * aspect)), 1), WT_MAX_PICTURE_SIDE);
}

static uint32_t device_traversals(const wt_device_info *info) {
    return (uint32_t)info->has_query << WT_TRAVERSAL_QUERY |
           (uint32_t)info->has_pipeline << WT_TRAVERSAL_PIPELINE | 1u << WT_TRAVERSAL_COMPUTE;
}

// A row that fails is reported, and the rest go on.
static void run_variant(bench *b, const char *scene, const variant *v) {
    const wt_options *options = &v->options;
    bench_row row = {.scene = scene, .variant = v->label, .settings = wt_options_settings(options)};
    wt_render_settings *settings = &row.settings;
    wt_camera_desc camera;
    wt_error error;
    if (wt_job_view(b->s->job, options, &camera, &settings->width, &settings->height, &error)) {
        console_fail(&error);
        return;
    }
    if (options->render.width == 0) {
        double aspect = (double)settings->width / settings->height;
        settings->width = standard_side(aspect);
        settings->height = standard_side(1 / aspect);
    }
    uint32_t traversals = options->traversals;
    if (!traversals) traversals = device_traversals(wt_device_get_info(b->s->device));
    for (uint32_t t = 0; traversals >> t; t++)
        for (uint32_t s = 0; options->schedules >> s; s++) {
            if (!(traversals >> t & options->schedules >> s & 1)) continue;
            settings->traversal = t;
            settings->schedule = s;
            if (measure(b, options, &camera, &row, &error) != WT_OK) {
                console_say(WT_LOG_ERROR, "%s (%s %s%s%s): %s", scene, choice_name("traversal", t),
                            choice_name("schedule", s), *v->label ? " " : "", v->label,
                            error.message);
                continue;
            }
            print_table_row(&row);
            json_array_append_new(b->rows, json_bench_row(&row));
        }
}

// Enables an extension only if some row may use it.
static void open_device(session *s, const variant *variants, size_t count) {
    wt_device_desc desc = wt_options_device(&s->options);
    bool only_compute = true, only_auto = true;
    for (size_t i = 0; i < count; i++) {
        wt_device_desc own = wt_options_device(&variants[i].options);
        desc.generated_commands |= own.generated_commands;
        desc.cooperative_matrices |= own.cooperative_matrices;
        only_compute &= variants[i].options.traversals == 1u << WT_TRAVERSAL_COMPUTE;
        only_auto &= variants[i].options.traversals == 1u << WT_TRAVERSAL_AUTO;
    }
    desc.traversal = only_compute ? WT_TRAVERSAL_COMPUTE : WT_TRAVERSAL_AUTO;
    desc.all_traversals = !only_compute && !only_auto;
    session_open_device(s, desc);
}

static wt_status run_scenes(bench *b, const variant *variants, size_t count, wt_error *error) {
    session *s = b->s;
    open_device(s, variants, count);
    bool headed = false;
    for (size_t i = 0; i < s->scene_count; i++) {
        if (session_load(s, s->scenes[i], error) != WT_OK) {
            console_fail(error);
            continue;
        }
        if (session_await_device(s, error) != WT_OK) return error->status;
        if (!headed) print_table_head(wt_device_get_info(s->device), variants, count);
        headed = true;
        for (size_t v = 0; v < count; v++) run_variant(b, s->scenes[i], &variants[v]);
    }
    print_table_means(b->rows, s->scene_count);
    if (!s->options.report || json_array_size(b->rows) == 0) return WT_OK;
    const wt_device_info *info = wt_device_get_info(s->device);
    return json_write(json_pack("{so so ss si sO}", "device", json_text(info->name), "driver",
                                json_text(info->driver), "version", wt_version(), "runs",
                                (int)s->options.runs, "results", b->rows),
                      s->options.report, error);
}

int run_bench(session *s) {
    const variant *variants;
    size_t count;
    int exit_status = parse_sweep(&s->options, &variants, &count);
    if (exit_status != EXIT_DONE) return exit_status;
    wt_error error = out_of_memory;
    if (s->options.report && wt_file_check_output(s->options.report, &error) != WT_OK)
        return console_fail(&error);

    bench b = {.s = s, .frames = calloc(s->options.runs, sizeof *b.frames), .rows = json_array()};
    if (!b.frames || !b.rows || run_scenes(&b, variants, count, &error) != WT_OK)
        exit_status = console_fail(&error);
    free(b.frames);
    json_decref(b.rows);
    return exit_status;
}

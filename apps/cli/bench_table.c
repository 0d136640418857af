// The results of `wavetrace bench`, as a table and as JSON.
#include "bench.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { SCENE_WIDTH = 18 };

static bool has_column[WT_STAGE_COUNT];

static double rays_per_second(const wt_render_stats *stats) {
    return stats->render_ms > 0 ? (double)stats->rays / stats->render_ms * 1e3 : 0;
}

static int stage_width(wt_stage stage) {
    int length = (int)strlen(wt_stage_name(stage));
    return length > 7 ? length : 7;
}

static bool may_run(const wt_options *options, wt_stage stage) {
    const wt_render_settings s = wt_options_settings(options);
    switch (stage) {
    case WT_STAGE_DENOISE: return s.temporal_denoiser;
    case WT_STAGE_SCALE:
        return s.temporal_denoiser || s.scaler == WT_SCALER_TEMPORAL || s.render_scale < 1;
    case WT_STAGE_NRC_PATHS:
    case WT_STAGE_NRC_TRAIN:
    case WT_STAGE_NRC_QUERY: return s.nrc;
    case WT_STAGE_PHOTONS: return s.caustics != WT_CAUSTICS_OFF;
    case WT_STAGE_RESTIR_SHIFT:
    case WT_STAGE_RESTIR_RAYS:
    case WT_STAGE_RESTIR_MERGE: return s.restir;
    default: return true;
    }
}

void print_table_head(const wt_device_info *device, const variant *variants, size_t count) {
    printf("%s, %s. GPU milliseconds a frame; stages are timed apart, with no overlap.\n",
           device->name, device->driver);
    printf("%-*s %-9s %-9s %-10s %9s %8s %8s %10s", SCENE_WIDTH, "scene", "size", "traversal",
           "schedule", "ms", "Mrays/s", "queue MB", "mean");
    for (wt_stage stage = 0; stage < WT_STAGE_COUNT; stage++) {
        for (size_t i = 0; i < count; i++)
            has_column[stage] |= may_run(&variants[i].options, stage);
        if (has_column[stage]) printf(" %*s", stage_width(stage), wt_stage_name(stage));
    }
    printf("  variant\n");
}

// The share of lanes that were active, by stage and kind of work, wherever any were counted.
static json_t *json_lanes(const wt_render_stats *stats) {
    json_t *stages = json_object();
    for (wt_stage stage = 0; stage < WT_STAGE_COUNT; stage++) {
        json_t *shares = json_object();
        for (wt_work work = 0; work < WT_WORK_COUNT; work++) {
            wt_lane_count lanes = stats->lanes[stage][work];
            if (lanes.all)
                json_object_set_new(shares, wt_work_name(work),
                                    json_real((double)lanes.active / (double)lanes.all));
        }
        if (json_object_size(shares)) json_object_set(stages, wt_stage_name(stage), shares);
        json_decref(shares);
    }
    return stages;
}

static void print_lanes(const wt_render_stats *stats) {
    json_t *stages = json_lanes(stats), *shares, *share;
    const char *stage, *work, *lead = "  active lanes:";
    json_object_foreach(stages, stage, shares) {
        printf("%s %s", lead, stage);
        json_object_foreach(shares, work, share)
            printf(" %s %.0f%%", work, 100 * json_real_value(share));
        lead = ",";
    }
    if (json_object_size(stages)) printf("\n");
    json_decref(stages);
}

void print_table_row(const bench_row *row) {
    const char *slash = strrchr(row->scene, '/'), *name = slash ? slash + 1 : row->scene;
    const wt_render_stats *stats = &row->stats;
    char size[32];
    snprintf(size, sizeof size, "%ux%u", row->settings.width, row->settings.height);
    int padding = SCENE_WIDTH - (int)strlen(name);
    print_text(name);
    printf("%*s %-9s %-9s %-10s %9.3f %8.1f %8.1f %10.6g", padding > 0 ? padding : 0, "", size,
           choice_name("traversal", stats->traversal), choice_name("schedule", stats->schedule),
           stats->render_ms, rays_per_second(stats) * 1e-6, (double)stats->queue_bytes * 1e-6,
           row->mean);
    for (wt_stage stage = 0; stage < WT_STAGE_COUNT; stage++) {
        if (!has_column[stage]) continue;
        if (stats->stage_ms[stage] > 0)
            printf(" %*.2f", stage_width(stage), stats->stage_ms[stage]);
        else
            printf(" %*s", stage_width(stage), "-");
    }
    printf("%s%s\n", *row->variant ? "  " : "", row->variant);
    bool any = false;
    for (wt_stage stage = 0; stage < WT_STAGE_COUNT; stage++) {
        if (!row->registers[stage]) continue;
        printf("%s %s %u", any ? "," : "  registers:", wt_stage_name(stage), row->registers[stage]);
        any = true;
    }
    if (any) printf("\n");
    print_lanes(stats);
    fflush(stdout);
}

json_t *json_bench_row(const bench_row *row) {
    const wt_render_stats *stats = &row->stats;
    const json_field fields[] = {
        {"scene", json_text(row->scene)},
        {"variant", json_text(row->variant)},
        {"wall_ms", json_real(row->wall_ms)},
        {"width", json_integer(row->settings.width)},
        {"height", json_integer(row->settings.height)},
        {"bounces", json_integer(row->settings.bounces)},
        {"fastest_ms", json_real(row->fastest_ms)},
        {"slowest_ms", json_real(row->slowest_ms)},
        {"rays_per_second", json_real(rays_per_second(stats))},
        {"mean", isfinite(row->mean) ? json_real(row->mean) : json_null()},
    };
    json_t *object = json_fields(fields, COUNT(fields));
    json_object_update_new(object, json_render_stats(stats));
    json_t *registers = json_object();
    for (wt_stage stage = 0; stage < WT_STAGE_COUNT; stage++)
        if (row->registers[stage])
            json_object_set_new(registers, wt_stage_name(stage),
                                json_integer(row->registers[stage]));
    json_object_set_new(object, "registers", registers);
    json_object_set_new(object, "lane_utilisation", json_lanes(stats));
    return object;
}

static const char *text_of(const json_t *row, const char *key) {
    return json_string_value(json_object_get(row, key));
}

static bool same_kind(const json_t *a, const json_t *b) {
    static const char *const keys[] = {"traversal", "schedule", "variant"};
    for (size_t i = 0; i < COUNT(keys); i++)
        if (!json_equal(json_object_get(a, keys[i]), json_object_get(b, keys[i]))) return false;
    return true;
}

void print_table_means(json_t *rows, size_t scene_count) {
    size_t i, j;
    json_t *row, *other;
    if (scene_count < 2) return;
    json_array_foreach(rows, i, row) {
        size_t count = 0;
        double sum = 0;
        json_array_foreach(rows, j, other) {
            if (!same_kind(row, other)) continue;
            if (j < i) break;
            sum += log(json_number_value(json_object_get(other, "render_ms")));
            count++;
        }
        if (count == scene_count)
            printf("%-*s %-9s %-10s %9.3f  %s\n", SCENE_WIDTH + 10, "geometric mean",
                   text_of(row, "traversal"), text_of(row, "schedule"), exp(sum / (double)count),
                   text_of(row, "variant"));
    }
}

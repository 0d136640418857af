// Times several devices. With `devices=LIST` it compares that group with its first device alone.
// Without, it times on one GPU each share that 2, 4 and 8 GPUs would take, and projects from that.
//
//     bench_devices [OPTION=VALUE...] SCENE...     the options are those of `wavetrace bench`
#include "base/clock.h"
#include "common.h"
#include "render/team_state.h"
#include "wavetrace/job.h"

#include <stdio.h>
#include <string.h>

enum { MAX_RUNS = 99, FRAMES = 8, COUNTS = 3, PICTURE_SAMPLES = 256 };
static const double WARM_UP_MS = 600, ROUND_MS = 250;
static const uint32_t GPUS[COUNTS] = {2, 4, 8};

static wt_options options;

static void say(void *user, wt_log_level level, const char *message) {
    (void)user, (void)level;
    fprintf(stderr, "%s\n", message);
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values, uint32_t count) {
    qsort(values, count, sizeof *values, compare);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

typedef struct shot {
    wt_job *job;
    const char *name;
    wt_camera_desc camera;
    wt_render_settings settings;
} shot;

static shot load(const char *path) {
    const char *slash = strrchr(path, '/');
    shot s = {.name = slash ? slash + 1 : path, .settings = options.render};
    require(wt_job_open(path, &options, &s.job, &error));
    require(wt_job_view(s.job, &options, &s.camera, &s.settings.width, &s.settings.height, &error));
    return s;
}

static void begin(wt_renderer *r, const shot *s) {
    require(wt_renderer_next_frame(r, wt_asset_scene(wt_job_asset(s->job)), &s->camera,
                                   &s->settings, &error));
}

// By the host's clock, until `gather` has the whole film on the primary.
static double time_until(wt_renderer *r, const shot *s, uint32_t calls, uint32_t samples,
                         wt_status (*gather)(wt_renderer *, wt_error *)) {
    begin(r, s);
    double start = wt_now_ms();
    for (uint32_t i = 0; i < calls; i++)
        require(wt_renderer_render(r, samples, (wt_progress){0}, &error));
    require(gather(r, &error));
    return wt_now_ms() - start;
}

static double time_calls(wt_renderer *r, const shot *s, uint32_t calls, uint32_t samples) {
    return time_until(r, s, calls, samples, wt_team_settle);
}

static void warm_up(wt_renderer *r, const shot *s) {
    static bool warm;
    double end = wt_now_ms() + (warm ? 0 : WARM_UP_MS);
    do time_calls(r, s, 2, 2);
    while (wt_now_ms() < end);
    warm = true;
}

static wt_renderer *open_renderer(wt_group_desc group) {
    wt_device_desc desc = wt_device_defaults();
    desc.group = group;
    desc.select = group.devices ? NULL : options.device;
    desc.log.write = say;
    wt_device *device;
    wt_renderer *renderer;
    require(wt_device_create(&desc, &device, &error));
    require(wt_renderer_create(device, &renderer, &error));
    return renderer;
}

typedef struct timing {
    double picture[MAX_RUNS], frames[MAX_RUNS], frame[MAX_RUNS * FRAMES];
    double shown[MAX_RUNS * FRAMES], merge[MAX_RUNS * FRAMES], work;
} timing;

static void time_run(wt_renderer *r, const shot *s, uint32_t run, timing *t) {
    wt_share shares[2] = {0};
    t->picture[run] = time_calls(r, s, 1, options.samples);
    wt_renderer_shares(r, shares, 2);
    t->work = 1 - shares[0].work;
    t->frames[run] = time_calls(r, s, FRAMES, 1) / FRAMES;
    for (uint32_t i = run * FRAMES; i < (run + 1) * FRAMES; i++) {
        t->frame[i] = time_calls(r, s, 1, 1);
        wt_renderer_shares(r, shares, 2);
        t->merge[i] = shares[1].merge_ms;
    }
    for (uint32_t i = run * FRAMES; i < (run + 1) * FRAMES; i++)
        t->shown[i] = time_until(r, s, 1, 1, wt_team_glance);
    require(wt_team_settle(r, &error));
}

// The two take turns, so that both meet the same clocks.
static void compare_group(char **paths, int count) {
    wt_renderer *renderers[] = {open_renderer((wt_group_desc){0}), open_renderer(options.group)};
    printf(
        "| Scene | Alone: %u samples, ms | Together | Its share | Alone: frames that add up, ms | "
        "Together | Alone: a finished frame, ms | Together | Its merge, ms | Shown in 8 bits |\n"
        "|---|---|---|---|---|---|---|---|---|---|\n",
        options.samples);
    for (int i = 0; i < count; i++) {
        shot s = load(paths[i]);
        static timing t[2];
        uint32_t runs = options.runs;
        for (int side = 0; side < 2; side++) warm_up(renderers[side], &s);
        for (uint32_t run = 0; run < runs; run++)
            for (int side = 0; side < 2; side++) time_run(renderers[side], &s, run, &t[side]);
        double picture = median(t[0].picture, runs), frames = median(t[0].frames, runs);
        double frame = median(t[0].frame, runs * FRAMES);
        printf("| %s | %.1f | %.1f %% | %.0f %% | %.2f | %.1f %% | %.2f | %.1f %% | %.3f | %.1f %% "
               "|\n",
               s.name, picture, 100 * picture / median(t[1].picture, runs), 100 * t[1].work, frames,
               100 * frames / median(t[1].frames, runs), frame,
               100 * frame / median(t[1].frame, runs * FRAMES), median(t[1].merge, runs * FRAMES),
               100 * frame / median(t[1].shown, runs * FRAMES));
        wt_job_destroy(s.job);
    }
}

// Two logical devices on one GPU, of which only the first renders.
typedef struct rig {
    wt_renderer *alone, *sharer;
    wt_device *other;
    wt_tile_list list;
    wt_buffer list_buffer;
} rig;

// For one of `gpus` equal shares of the tiles, or of all of them if that is 1.
typedef struct transfer {
    double pack_ms, merge_ms, blend_ms; // GPU time
    double carry_ms[WT_TRANSFER_STAGED + 1];
    double sketch_ms[3]; // packing, the host route, merging
} transfer;

static wt_stint share_of(const rig *g, uint32_t index, uint32_t gpus, uint32_t samples) {
    uint32_t first = wt_tile_list_cut(&g->list, (uint32_t)(g->list.count * index / gpus));
    uint32_t end = wt_tile_list_cut(&g->list, (uint32_t)(g->list.count * (index + 1) / gpus));
    return (wt_stint){first, end - first, 0, samples, 0};
}

static double time_parcel(const rig *g, const wt_bridge *bridge, const wt_stint *stint,
                          uint32_t mode) {
    wt_renderer *r = g->sharer;
    wt_parcel parcel = {mode, 0, wt_stint_list(stint, &g->list_buffer), stint->blocks, 1, 1};
    double ms[FRAMES], times[2];
    for (int i = 0; i < FRAMES; i++) {
        require(wt_commands_begin(r->commands, &error));
        wt_commands_timestamp(r->commands);
        require(wt_team_record_parcel(r, r->commands, bridge, WT_SIDE_PRIMARY, 0, parcel, &error));
        wt_commands_timestamp(r->commands);
        require(wt_commands_run(r->commands, &error));
        require(wt_commands_times(r->commands, 2, times, &error));
        ms[i] = times[1];
    }
    return median(ms, FRAMES);
}

static double time_carry(wt_bridge *bridge, uint64_t bytes) {
    double ms[3];
    for (size_t i = 0; i < WT_COUNT(ms); i++) {
        double start = wt_now_ms();
        require(wt_bridge_carry(bridge, WT_SIDE_MEMBER, 0, bytes, &(wt_side){0}, &error));
        ms[i] = wt_now_ms() - start;
    }
    return median(ms, WT_COUNT(ms));
}

static void time_transfers(const rig *g, transfer transfers[COUNTS + 1]) {
    uint64_t block_bytes = wt_parcel_block_bytes(g->sharer);
    for (wt_transfer route = WT_TRANSFER_P2P; route <= WT_TRANSFER_STAGED; route++) {
        wt_bridge *bridge;
        require(wt_bridge_create(g->sharer->device, g->other, g->list.count * block_bytes, route,
                                 &bridge, &error));
        fprintf(stderr, "route %d is %s\n", route, wt_bridge_get_info(bridge)->name);
        for (uint32_t i = 0; i <= COUNTS; i++) {
            wt_stint stint = share_of(g, 0, i < COUNTS ? GPUS[i] : 1, 1);
            transfers[i].carry_ms[route] = time_carry(bridge, stint.blocks * block_bytes);
            if (route != WT_TRANSFER_HOST) continue;
            transfers[i].sketch_ms[0] = time_parcel(g, bridge, &stint, WT_PARCEL_PACK_SKETCH);
            transfers[i].sketch_ms[1] =
                time_carry(bridge, (uint64_t)stint.blocks * WT_SKETCH_BLOCK_BYTES);
            transfers[i].sketch_ms[2] = time_parcel(g, bridge, &stint, WT_PARCEL_UNPACK_SKETCH);
            transfers[i].pack_ms = time_parcel(g, bridge, &stint, WT_PARCEL_PACK);
            transfers[i].merge_ms = time_parcel(g, bridge, &stint, WT_PARCEL_UNPACK);
            transfers[i].blend_ms = time_parcel(g, bridge, &stint, WT_PARCEL_BLEND);
        }
        wt_bridge_destroy(bridge);
    }
    printf("| Tiles, ms | Pack | p2p | host | staged | Merge | Merge as samples | A sketch by host "
           "| Its merge |\n"
           "|---|---|---|---|---|---|---|---|---|\n");
    for (uint32_t i = 0; i <= COUNTS; i++) {
        const transfer *t = &transfers[i];
        printf("| 1/%u | %.3f | %.2f | %.2f | %.2f | %.3f | %.3f | %.2f | %.3f |\n",
               i < COUNTS ? GPUS[i] : 1, t->pack_ms, t->carry_ms[WT_TRANSFER_P2P],
               t->carry_ms[WT_TRANSFER_HOST], t->carry_ms[WT_TRANSFER_STAGED], t->merge_ms,
               t->blend_ms, t->sketch_ms[1], t->sketch_ms[2]);
    }
}

static double time_stint(const rig *g, wt_stint stint, uint32_t runs) {
    double ms[MAX_RUNS];
    for (uint32_t run = 0; run < runs; run++, stint.first_sample += stint.samples) {
        double start = wt_now_ms();
        wt_status status =
            wt_stint_launch(g->sharer, &stint, &g->list_buffer, (wt_progress){0}, &error);
        require(wt_loop_land(g->sharer, status, &error));
        ms[run] = wt_now_ms() - start;
    }
    return median(ms, runs);
}

static double slowest_share(const rig *g, uint32_t gpus, uint32_t samples, uint32_t runs) {
    double slowest = 0;
    for (uint32_t i = 0; i < gpus; i++)
        slowest = fmax(slowest, time_stint(g, share_of(g, i, gpus, samples), runs));
    return slowest;
}

// The transfers into the primary come one after another, and so do the merges.
static double transfer_time(const transfer *t, uint32_t gpus) {
    return (gpus - 1) * t->carry_ms[WT_TRANSFER_HOST];
}

// A picture is rounds of `spp` samples, as timed here. Each is merged, and all transfers but the
// last overlap the next round.
static void project_scene(const rig *g, const shot *s, const transfer transfers[COUNTS + 1]) {
    const transfer *whole = &transfers[COUNTS];
    double frames[MAX_RUNS], rounds = (double)PICTURE_SAMPLES / options.samples;
    double picture = rounds * time_calls(g->alone, s, 1, options.samples);
    double range = time_stint(g, share_of(g, 0, 1, options.samples), 1);
    for (uint32_t run = 0; run < options.runs; run++) frames[run] = time_calls(g->alone, s, 1, 1);
    double frame = median(frames, options.runs), speedups[5][COUNTS];
    for (uint32_t i = 0; i < COUNTS; i++) {
        const transfer *t = &transfers[i];
        uint32_t gpus = GPUS[i];
        double kernels = t->pack_ms + (gpus - 1) * t->merge_ms, copies = transfer_time(t, gpus);
        double tiles = slowest_share(g, gpus, options.samples, 1) + kernels;
        double samples = range + whole->pack_ms + (gpus - 1) * whole->blend_ms;
        double share = slowest_share(g, gpus, 1, options.runs);
        speedups[0][i] = picture / (rounds * fmax(tiles, copies) + copies);
        double films = transfer_time(whole, gpus);
        speedups[1][i] = picture / (rounds / gpus * fmax(samples, films) + films);
        // The first call's results travel, and then only those of each round.
        double calls = PICTURE_SAMPLES, sendings = calls * share / ROUND_MS + 2;
        speedups[2][i] = calls * frame / (calls * share + sendings * kernels + copies);
        speedups[3][i] = frame / (share + kernels + copies);
        const double *sketch = t->sketch_ms;
        speedups[4][i] = frame / (share + sketch[0] + (gpus - 1) * (sketch[1] + sketch[2]));
    }
    printf("| %s | %.1f |", s->name, frame);
    for (size_t kind = 0; kind < WT_COUNT(speedups); kind++)
        printf(" %.2f, %.2f, %.2f |", speedups[kind][0], speedups[kind][1], speedups[kind][2]);
    printf("\n");
}

static void project(char **paths, int count) {
    rig g = {.alone = open_renderer((wt_group_desc){0})};
    wt_device_desc desc = {.select = options.device, .group.devices = ""};
    wt_device *first;
    require(wt_device_create_member(&desc, &first, &error));
    require(wt_device_create_member(&desc, &g.other, &error));
    require(wt_renderer_create(first, &g.sharer, &error));
    wt_shelf shelf = wt_shelf_make(1);
    g.sharer->takes_stints = true;
    g.sharer->shelf = &shelf; // as a member of a team has
    transfer transfers[COUNTS + 1];
    for (int i = 0; i < count; i++) {
        shot s = load(paths[i]);
        begin(g.alone, &s);
        warm_up(g.sharer, &s);
        if (!wt_tile_list_make(&g.list, g.sharer)) require(wt_fail_memory(&error));
        require(wt_tile_list_upload(&g.list, first, &g.list_buffer, &error));
        if (i == 0) {
            time_transfers(&g, transfers);
            printf("\nProjected speed-up on 2, 4 and 8 GPUs, by the host route\n\n"
                   "| Scene | A frame on one, ms | %d samples, by tiles | By samples | Frames that "
                   "add up | A finished frame | A frame shown in 8 bits "
                   "|\n|---|---|---|---|---|---|---|\n",
                   PICTURE_SAMPLES);
        }
        warm_up(g.alone, &s);
        project_scene(&g, &s, transfers);
        wt_job_destroy(s.job);
    }
}

int main(int argc, char **argv) {
    options = wt_options_defaults(WT_COMMAND_BENCH);
    options.render.width = 3840;
    options.render.height = 2160;
    options.samples = 16;
    options.runs = 3;
    setvbuf(stdout, NULL, _IOLBF, 0);
    int first = 1;
    for (char *value; first < argc && (value = strchr(argv[first], '=')); first++) {
        *value++ = '\0';
        require(wt_options_set(&options, WT_COMMAND_BENCH, argv[first], value, &error));
    }
    if (first == argc || options.runs > MAX_RUNS)
        require(wt_fail(&error, WT_ERROR_INVALID_ARGUMENT,
                        "usage: [OPTION=VALUE...] SCENE..., with at most %d runs", MAX_RUNS));
    (options.group.devices ? compare_group : project)(argv + first, argc - first);
    _Exit(EXIT_SUCCESS); // a slow device may still be compiling
}

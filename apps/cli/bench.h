// The parts of `wavetrace bench`.
#ifndef WT_CLI_BENCH_H
#define WT_CLI_BENCH_H

#include "cli.h"

// The command's options, changed by one part of --sweep. The first variant changes nothing.
typedef struct variant {
    const char *label;
    wt_options options;
} variant;

// sweep.c. The variants last until the process ends. Returns the exit status.
int parse_sweep(const wt_options *base, const variant **variants, size_t *count);

// One scene, variant, traversal and schedule. Times and rays are for one frame.
typedef struct bench_row {
    const char *scene, *variant;
    wt_render_settings settings;
    wt_render_stats stats; // of the first commit, but with the median frame's rays and times
    double fastest_ms, slowest_ms;
    double wall_ms;                     // the mean by the host's clock
    double mean;                        // of the film's channels after the timed frames
    uint32_t registers[WT_STAGE_COUNT]; // 0 unless asked for
} bench_row;

// bench_table.c. Each prints to the standard output.
// The table has a column for each stage that one of the variants may run.
void print_table_head(const wt_device_info *device, const variant *variants, size_t count);
void print_table_row(const bench_row *row);
// Geometric means over the scenes, for the rows that all of them have.
void print_table_means(json_t *rows, size_t scene_count);

json_t *json_bench_row(const bench_row *row);

#endif

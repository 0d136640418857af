// Says what path replay is to differentiate, in the kernels' terms.
#ifndef WT_RENDER_REPLAY_ROWS_H
#define WT_RENDER_REPLAY_ROWS_H

#include "interop/replay.h"
#include "scene/scene.h"
#include "wavetrace/gradient.h"

// A row for each of the descriptor's materials, then for each of its lights.
typedef struct wt_replay_table {
    wt_gpu_replay_row *rows;
    uint32_t *row_of; // see wt_gpu_replay
    uint32_t row_count, row_of_count;
    uint32_t first_light, first_sun, environment_row;
    uint32_t texels;
    uint32_t parameters, features; // the WT_REPLAY_* and WT_FEATURE_* of all rows
} wt_replay_table;

// Release the table after a failure too.
wt_status wt_replay_table_make(const wt_scene *scene, const wt_gradient_desc *desc,
                               wt_replay_table *table, wt_error *error);
void wt_replay_table_release(wt_replay_table *table);

// Those of the wt_parameter bits that the material's model reads.
uint32_t wt_material_parameters(const wt_material_desc *desc, uint32_t parameters);

// What turns the sum of a row's three emission sums, or each one, into a derivative.
double wt_replay_emission_scale(const wt_scene *scene, const wt_gradient_desc *desc, uint32_t row);

#endif

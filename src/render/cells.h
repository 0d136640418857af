// The noise of each cell of a picture, and which cells go on taking samples.
#ifndef WT_RENDER_CELLS_H
#define WT_RENDER_CELLS_H

#include "base/memory.h"
#include "interop/path.h"

typedef struct wt_listed_block {
    uint32_t cells[WT_BLOCK_CELLS];
} wt_listed_block;

typedef struct wt_cell_noise {
    wt_vec2 halves;      // the variance of a sample, relative to its pixel, as last measured
    float variance;      // what is believed of it
    uint32_t stopped_at; // samples; 0 while the cell goes on
} wt_cell_noise;

// Sums over the cells in a block, of their measured variances.
typedef struct wt_cell_moments {
    double cells, variance, square, product; // the last of the two halves
} wt_cell_moments;

// Over pixels.
typedef struct wt_cell_sums {
    double variance, deviation, squared_error;
    double stopped, stopped_samples;
    uint32_t going; // cells
} wt_cell_sums;

// All zero if every cell goes on for ever.
typedef struct wt_cells {
    wt_uvec2 pixels, blocks, size; // the cells fill the blocks, and so overhang the picture
    wt_cell_noise *noise;          // row by row
    wt_cell_moments *moments;      // of each block
    wt_cell_sums *rows;            // of blocks
    wt_cell_sums sums;
} wt_cells;

// False if memory runs out.
bool wt_cells_make(wt_cells *cells, wt_uvec2 pixels, wt_uvec2 blocks);
void wt_cells_release(wt_cells *cells);

// Takes in each cell's squared errors after `samples`, and stops those that are quiet enough.
void wt_cells_judge(wt_cells *cells, const wt_vec2 *errors, uint32_t samples, float threshold);

// Packs the cells that go on, of the blocks from `first` up to `end`. Returns the list's length.
uint32_t wt_cells_list(const wt_cells *cells, wt_uvec2 first, wt_uvec2 end, wt_listed_block *list);

// 0 while the pixel goes on.
static inline uint32_t wt_cells_stopped_at(const wt_cells *c, uint32_t x, uint32_t y) {
    return c->noise ? c->noise[y / WT_CELL_SIDE * c->size.x + x / WT_CELL_SIDE].stopped_at : 0;
}

#endif

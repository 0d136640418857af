// For a given number of samples, the picture's mean squared error is least when each cell takes
// them in proportion to its standard deviation (Neyman allocation). Giving every cell the same
// error would take them in proportion to the variance, and gain nothing on an even share.
#include "render/cells.h"

#include "base/parallel.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    ACROSS = WT_BLOCK_WIDTH / WT_CELL_SIDE,
    DOWN = WT_BLOCK_HEIGHT / WT_CELL_SIDE,
    TASK_BLOCKS = 1024
};
// A cell counts as having at least this share of its own variance and of that around it.
static const double LEAST_SHARE = 1.0 / 8;

bool wt_cells_make(wt_cells *c, wt_uvec2 pixels, wt_uvec2 blocks) {
    *c = (wt_cells){
        .pixels = pixels, .blocks = blocks, .size = {blocks.x * ACROSS, blocks.y * DOWN}};
    c->noise = wt_allocate_zeroed((size_t)c->size.x * c->size.y, sizeof *c->noise);
    c->moments = wt_allocate((size_t)blocks.x * blocks.y, sizeof *c->moments);
    c->rows = wt_allocate(blocks.y, sizeof *c->rows);
    return c->noise && c->moments && c->rows;
}

void wt_cells_release(wt_cells *c) {
    free(c->noise);
    free(c->moments);
    free(c->rows);
    *c = (wt_cells){0};
}

static uint32_t covered(uint32_t cell, uint32_t pixels) {
    return WT_MIN(pixels - WT_MIN(cell * WT_CELL_SIDE, pixels), WT_CELL_SIDE);
}

static float pixels_in(const wt_cells *c, uint32_t x, uint32_t y) {
    return (float)(covered(x, c->pixels.x) * covered(y, c->pixels.y));
}

typedef struct judgement {
    wt_cells *cells;
    const wt_vec2 *errors;
    uint32_t samples;
    float most_variance; // with which a cell stops now
} judgement;

static double measured(const wt_cell_noise *cell) {
    return 0.5 * (cell->halves.x + cell->halves.y);
}

static void take_in_rows(void *context, size_t begin, size_t end) {
    const judgement j = *(const judgement *)context;
    wt_cells *c = j.cells;
    memset(c->moments + begin * c->blocks.x, 0, (end - begin) * c->blocks.x * sizeof *c->moments);
    for (uint32_t y = (uint32_t)begin * DOWN; y < end * DOWN; y++)
        for (uint32_t x = 0, at = y * c->size.x; x < c->size.x; x++, at++) {
            wt_cell_noise *cell = &c->noise[at];
            float samples = (float)j.samples;
            if (!cell->stopped_at)
                cell->halves = (wt_vec2){j.errors[at].x * samples, j.errors[at].y * samples};
            wt_cell_moments *block = &c->moments[y / DOWN * c->blocks.x + x / ACROSS];
            block->cells += pixels_in(c, x, y) > 0;
            block->variance += measured(cell);
            block->square += measured(cell) * measured(cell);
            block->product += (double)cell->halves.x * cell->halves.y;
        }
}

// A cell that has missed the rare bright paths that its neighbours found only looks quiet, and
// stopping it would darken the picture. A true difference between cells shows in both of their
// halves, and luck in one. So a cell is believed as far as the halves agree in the nine blocks.
typedef struct surroundings {
    double variance, trust;
} surroundings;

static surroundings look_around(const wt_cells *c, uint32_t x, uint32_t y) {
    wt_cell_moments all = {0};
    for (uint32_t j = y - (y > 0); j < WT_MIN(y + 2, c->blocks.y); j++)
        for (uint32_t i = x - (x > 0); i < WT_MIN(x + 2, c->blocks.x); i++) {
            const wt_cell_moments *block = &c->moments[j * c->blocks.x + i];
            all.cells += block->cells;
            all.variance += block->variance;
            all.square += block->square;
            all.product += block->product;
        }
    double mean = all.variance / all.cells;
    double shared = all.product - mean * all.variance, spread = all.square - mean * all.variance;
    // Among so few cells, luck alone can make half of the spread look shared.
    return (surroundings){
        mean, spread > 0 && 2 * shared > spread ? 2 * shared / fmax(spread, shared) - 1 : 0};
}

static void weigh_in_rows(void *context, size_t begin, size_t end) {
    const judgement j = *(const judgement *)context;
    wt_cells *c = j.cells;
    for (uint32_t row = (uint32_t)begin; row < end; row++) {
        wt_cell_sums sums = {0};
        for (uint32_t column = 0; column < c->blocks.x; column++) {
            surroundings around = look_around(c, column, row);
            for (uint32_t i = 0; i < WT_BLOCK_CELLS; i++) {
                uint32_t x = column * ACROSS + i % ACROSS, y = row * DOWN + i / ACROSS;
                wt_cell_noise *cell = &c->noise[y * c->size.x + x];
                double own = measured(cell), pixels = pixels_in(c, x, y);
                double likely = around.variance + around.trust * (own - around.variance);
                cell->variance = (float)WT_MAX(likely, LEAST_SHARE * WT_MAX(own, around.variance));
                sums.variance += pixels * likely;
                sums.deviation += pixels * sqrt(WT_MAX(likely, 0));
                sums.squared_error +=
                    pixels * own / (cell->stopped_at ? cell->stopped_at : j.samples);
            }
        }
        c->rows[row] = sums;
    }
}

static void stop_in_rows(void *context, size_t begin, size_t end) {
    const judgement *j = context;
    wt_cells *c = j->cells;
    for (uint32_t y = (uint32_t)begin * DOWN; y < end * DOWN; y++) {
        wt_cell_sums sums = c->rows[y / DOWN];
        for (uint32_t x = 0; x < c->size.x; x++) {
            wt_cell_noise *cell = &c->noise[y * c->size.x + x];
            double pixels = pixels_in(c, x, y);
            if (!cell->stopped_at && (pixels == 0 || cell->variance <= j->most_variance))
                cell->stopped_at = j->samples;
            sums.going += !cell->stopped_at;
            sums.stopped += cell->stopped_at ? pixels : 0;
            sums.stopped_samples += pixels * cell->stopped_at;
        }
        c->rows[y / DOWN] = sums;
    }
}

// The rows are added in their order, so that no decision depends on the threads.
static void for_rows(judgement *j, void (*body)(void *context, size_t begin, size_t end)) {
    wt_cells *c = j->cells;
    wt_parallel_for(c->blocks.y, wt_divide_up(TASK_BLOCKS, c->blocks.x), body, j);
    c->sums = (wt_cell_sums){0};
    for (const wt_cell_sums *row = c->rows; row < c->rows + c->blocks.y; row++) {
        c->sums.variance += row->variance;
        c->sums.deviation += row->deviation;
        c->sums.squared_error += row->squared_error;
        c->sums.stopped += row->stopped;
        c->sums.stopped_samples += row->stopped_samples;
        c->sums.going += row->going;
    }
}

void wt_cells_judge(wt_cells *c, const wt_vec2 *errors, uint32_t samples, float threshold) {
    judgement j = {c, errors, samples, 0};
    wt_parallel_for(c->blocks.y, wt_divide_up(TASK_BLOCKS, c->blocks.x), take_in_rows, &j);
    for_rows(&j, weigh_in_rows);
    // The deviation of the picture's noisy parts is the mean of the cells' deviations, each
    // weighted by itself, which an empty background does not lower.
    if (c->sums.variance > 0) {
        double most =
            (double)samples * threshold * threshold * c->sums.deviation / c->sums.variance;
        j.most_variance = (float)fmin(most * most, 1e38);
    }
    for_rows(&j, stop_in_rows);
}

uint32_t wt_cells_list(const wt_cells *c, wt_uvec2 first, wt_uvec2 end, wt_listed_block *list) {
    size_t count = 0;
    bool all = c->sums.stopped == 0; // then the blocks stay whole
    for (uint32_t row = first.y; row < end.y; row++)
        for (uint32_t column = first.x; column < end.x; column++)
            for (uint32_t i = 0; i < WT_BLOCK_CELLS; i++) {
                uint32_t x = (column * ACROSS + i % ACROSS) * WT_CELL_SIDE;
                uint32_t y = (row * DOWN + i / ACROSS) * WT_CELL_SIDE;
                if (!all && wt_cells_stopped_at(c, x, y)) continue;
                list[count / WT_BLOCK_CELLS].cells[count % WT_BLOCK_CELLS] = x | y << 16;
                count++;
            }
    for (; count % WT_BLOCK_CELLS; count++)
        list[count / WT_BLOCK_CELLS].cells[count % WT_BLOCK_CELLS] = WT_NO_CELL;
    return (uint32_t)(count / WT_BLOCK_CELLS);
}

// Macro-tiles: the picture cut into rectangles of whole blocks, each small enough for one batch.
#ifndef WT_RENDER_TILES_H
#define WT_RENDER_TILES_H

#include "interop/path.h"

typedef struct wt_tiles {
    wt_uvec2 blocks; // across and down the picture
    wt_uvec2 grid;   // tiles across and down
} wt_tiles;

// The fewest tiles, at least `least` if the picture has that many blocks, of at most `slots`
// pixels each; of those, the squarest.
wt_tiles wt_tiles_make(uint32_t width, uint32_t height, uint32_t slots, uint32_t least);

static inline uint32_t wt_tiles_count(const wt_tiles *tiles) {
    return tiles->grid.x * tiles->grid.y;
}

// A batch of so many blocks, which are yet to be named.
wt_gpu_batch wt_tiles_blocks(uint32_t count, uint32_t samples);
// Sets everything but the batch's sample numbers.
wt_gpu_batch wt_tiles_batch(const wt_tiles *tiles, uint32_t index, uint32_t samples);

#endif

// A stint: some samples of some tiles, which is the unit of work that devices share.
#ifndef WT_RENDER_STINT_H
#define WT_RENDER_STINT_H

#include "base/memory.h"
#include "render/adaptive.h"

enum { WT_TILE_SIDE = 64, WT_TILE_BLOCKS = WT_TILE_SIDE * WT_TILE_SIDE / WT_BLOCK_SLOTS };

// The blocks that take samples, tile by tile. The tiles are in the order of a Bayer matrix: the
// first half is a checkerboard, and any range is spread evenly over the picture.
typedef WT_ARRAY(wt_listed_block) wt_tile_list;

// Leaves out the cells that adaptive sampling has stopped. False if memory runs out.
bool wt_tile_list_make(wt_tile_list *list, const wt_renderer *renderer);
// The start of a tile, or the list's end: the first from `position` on.
uint32_t wt_tile_list_cut(const wt_tile_list *list, uint32_t position);
// Copies it to a device buffer, which starts zeroed. Nothing in flight may use that.
wt_status wt_tile_list_upload(const wt_tile_list *list, wt_device *device, wt_buffer *buffer,
                              wt_error *error);

typedef struct wt_stint {
    uint32_t first_block, blocks; // in the list
    uint32_t first_sample, samples;
    uint32_t film_samples; // that those blocks already have in the film
} wt_stint;

static inline double wt_stint_slots(const wt_stint *stint) {
    return (double)stint->blocks * stint->samples * WT_BLOCK_SLOTS;
}

static inline uint64_t wt_stint_list(const wt_stint *stint, const wt_buffer *list) {
    return list->address + (uint64_t)stint->first_block * sizeof(wt_listed_block);
}

// Submits the stint, and leaves its end in flight for wt_loop_land. The renderer's count of samples
// does not change. If `progress` cancels it, the film is left in no known state.
wt_status wt_stint_launch(wt_renderer *renderer, const wt_stint *stint, const wt_buffer *list,
                          wt_progress progress, wt_error *error);

#endif

#include "render/stint.h"

#include "base/error.h"
#include "gpu/upload.h"
#include "render/renderer.h"

enum {
    ACROSS = WT_TILE_SIDE / WT_BLOCK_WIDTH,
    DOWN = WT_TILE_SIDE / WT_BLOCK_HEIGHT,
    TILE_MASK = ~((WT_TILE_SIDE - 1) * 0x10001) // of a corner
};

// The rank's highest two bits place the tile in its square of 2x2, and so on outwards.
static wt_uvec2 bayer_place(uint32_t rank, uint32_t levels) {
    wt_uvec2 place = {0, 0};
    for (uint32_t level = levels; level-- > 0; rank >>= 2) {
        place.x |= ((rank >> 1 ^ rank) & 1) << level;
        place.y |= (rank & 1) << level;
    }
    return place;
}

bool wt_tile_list_make(wt_tile_list *list, const wt_renderer *r) {
    wt_uvec2 blocks = r->tiles.blocks;
    list->count = 0;
    if (!wt_array_reserve(list, (size_t)blocks.x * blocks.y)) return false;
    uint32_t levels = 0;
    while ((uint32_t)ACROSS << levels < blocks.x || (uint32_t)DOWN << levels < blocks.y) levels++;
    for (uint32_t rank = 0; rank < 1u << 2 * levels; rank++) {
        wt_uvec2 tile = bayer_place(rank, levels);
        wt_uvec2 first = {tile.x * ACROSS, tile.y * DOWN};
        wt_uvec2 end = {WT_MIN(first.x + ACROSS, blocks.x), WT_MIN(first.y + DOWN, blocks.y)};
        list->count += wt_cells_list(&r->adaptive.cells, first, end, list->items + list->count);
    }
    return true;
}

uint32_t wt_tile_list_cut(const wt_tile_list *list, uint32_t position) {
    while (position > 0 && position < list->count &&
           !((list->items[position].cells[0] ^ list->items[position - 1].cells[0]) &
             (uint32_t)TILE_MASK))
        position++;
    return WT_MIN(position, (uint32_t)list->count);
}

wt_status wt_tile_list_upload(const wt_tile_list *list, wt_device *device, wt_buffer *buffer,
                              wt_error *error) {
    uint64_t bytes = list->count * sizeof *list->items;
    WT_TRY(wt_buffer_reserve(device, bytes, 0, "the list of tiles", buffer, error));
    WT_TRY(wt_buffer_write(buffer, 0, list->items, bytes, error));
    return wt_upload_flush(device, error);
}

// The loop renders a list of blocks for adaptive sampling, so the stint takes that list's place.
wt_status wt_stint_launch(wt_renderer *r, const wt_stint *stint, const wt_buffer *list,
                          wt_progress progress, wt_error *error) {
    wt_adaptive adaptive = r->adaptive;
    uint64_t listed_blocks = r->root.listed_blocks;
    uint32_t samples = r->stats.samples, skipped = r->skipped;
    // Then macro-tiles serve.
    bool whole = !adaptive.listed && stint->blocks == r->tiles.blocks.x * r->tiles.blocks.y;
    r->adaptive = (wt_adaptive){.listed = whole ? 0 : stint->blocks, .long_passes = true};
    r->root.listed_blocks = wt_stint_list(stint, list);
    r->stats.samples = stint->film_samples;
    r->skipped = stint->first_sample - r->settings.sample_offset - stint->film_samples;
    r->in_stint = true;
    wt_status status = wt_loop_launch(r, stint->samples, progress, error);
    r->in_stint = false;
    r->adaptive = adaptive;
    r->root.listed_blocks = listed_blocks;
    r->stats.samples = samples;
    r->skipped = skipped;
    r->next_tile = 0;
    return status;
}

#include "render/tiles.h"

wt_tiles wt_tiles_make(uint32_t width, uint32_t height, uint32_t slots, uint32_t least) {
    wt_uvec2 blocks = {(uint32_t)wt_divide_up(width, WT_BLOCK_WIDTH),
                       (uint32_t)wt_divide_up(height, WT_BLOCK_HEIGHT)};
    wt_tiles best = {blocks, blocks};
    uint64_t best_cost = UINT64_MAX;
    for (uint32_t across = 1; across <= blocks.x; across++) {
        uint64_t wide = wt_divide_up(blocks.x, across), tall = slots / WT_BLOCK_SLOTS / wide;
        if (!tall) continue;
        uint64_t down = WT_MAX(wt_divide_up(blocks.y, tall), wt_divide_up(least, across));
        if (down > blocks.y) continue;
        uint64_t perimeter = wide * WT_BLOCK_WIDTH + wt_divide_up(blocks.y, down) * WT_BLOCK_HEIGHT;
        uint64_t cost = (across * down) << 32 | perimeter;
        if (cost >= best_cost) continue;
        best_cost = cost;
        best.grid = (wt_uvec2){across, (uint32_t)down};
    }
    return best;
}

static uint32_t inverse(uint32_t divisor) {
    return (uint32_t)wt_divide_up(1u << 31, divisor);
}

wt_gpu_batch wt_tiles_blocks(uint32_t count, uint32_t samples) {
    return (wt_gpu_batch){.samples = samples,
                          .samples_inverse = inverse(samples),
                          .slot_count = count * samples * WT_BLOCK_SLOTS};
}

wt_gpu_batch wt_tiles_batch(const wt_tiles *tiles, uint32_t index, uint32_t samples) {
    wt_uvec2 blocks = tiles->blocks, grid = tiles->grid;
    uint32_t x = index % grid.x, y = index / grid.x;
    uint32_t left = x * blocks.x / grid.x, across = (x + 1) * blocks.x / grid.x - left;
    uint32_t top = y * blocks.y / grid.y, down = (y + 1) * blocks.y / grid.y - top;
    wt_gpu_batch batch = wt_tiles_blocks(across * down, samples);
    batch.corner = (wt_uvec2){left * WT_BLOCK_WIDTH, top * WT_BLOCK_HEIGHT};
    batch.blocks_across = across;
    batch.blocks_across_inverse = inverse(across);
    return batch;
}

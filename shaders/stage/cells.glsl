// The pixels of a block that is a list of cells.
#ifndef WT_STAGE_CELLS_GLSL
#define WT_STAGE_CELLS_GLSL

#include "interop/path.h"

// `inside` is where the pixel would be in a block of the picture, whose cells go row by row.
uvec2 wt_listed_pixel(wt_read_u32s list, uint block, uvec2 inside) {
    uvec2 cell = inside / WT_CELL_SIDE;
    uint corner =
        list.at[block * WT_BLOCK_CELLS + cell.y * (WT_BLOCK_WIDTH / WT_CELL_SIDE) + cell.x];
    return uvec2(corner & 0xffffu, corner >> 16) + inside % WT_CELL_SIDE;
}

#endif

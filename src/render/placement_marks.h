// Finding the placements that an update must visit.
#ifndef WT_RENDER_PLACEMENT_MARKS_H
#define WT_RENDER_PLACEMENT_MARKS_H

#include "render/placement.h"

struct wt_block_marks {
    uint64_t bits[WT_BLOCK_PLACEMENTS / 64];
    bool listed; // in `edited_blocks`
};

void wt_placements_mark_all(wt_placements *placements);
// Turns the marks into `edits` and `edited_blocks`, of which only the indices are filled.
wt_status wt_placements_list_marked(wt_placements *placements, wt_error *error);

#endif

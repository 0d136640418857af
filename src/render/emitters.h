// Which placements give light, and the numbers of their lights.
#ifndef WT_RENDER_EMITTERS_H
#define WT_RENDER_EMITTERS_H

#include "interop/root.h"
#include "render/placement.h"

enum { WT_MOST_PATCHED_LIGHTS = 64 }; // of one emitter

// Starts zeroed.
typedef struct wt_emitters {
    WT_ARRAY(uint32_t) glowing;    // the visible placements that emit or are unlit, in order
    WT_ARRAY(uint32_t) renumbered; // those whose `first_light` the last listing changed
    WT_ARRAY(uint32_t) moved;      // those whose lights can be patched, unless it is stale
    uint64_t light_count;
    wt_box boxes[WT_GLOW_BOXES]; // they enclose all that glows
    uint32_t box_count;
    bool stale; // they must be listed again, and their lights made again
} wt_emitters;

// Notes the placements that the last update has relit. If `may_patch` is set, a few small ones that
// have only moved do not make the list stale. False if memory runs out.
bool wt_emitters_follow(wt_emitters *emitters, wt_placements *placements, bool may_patch);
// Sets the placements' `first_light`, in a time that follows the number that glow.
wt_status wt_emitters_list(wt_emitters *emitters, wt_placements *placements, wt_error *error);
// Of a placement that emits.
uint32_t wt_emitter_light_count(const wt_placement *placement);
void wt_emitters_release(wt_emitters *emitters);

#endif

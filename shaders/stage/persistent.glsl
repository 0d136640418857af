// Persistent threads: a lane that has finished its item takes the next from the queue, so that a
// subgroup does not wait for its slowest lane (Aila and Laine 2009).
#ifndef WT_STAGE_PERSISTENT_GLSL
#define WT_STAGE_PERSISTENT_GLSL

#include "stage/queue.glsl"

#ifndef WT_TRAVERSAL_PIPELINE // a ray-generation shader cannot count on subgroups

// New work is handed out once this many 32nds of the lanes are idle.
const uint WT_IDLE_LIMIT = 8u;
// A subgroup reserves between so many items with one atomic.
const uint WT_LEAST_FETCH = 24u, WT_FETCH_SIZE = 64u;

// The subgroup's reserved items; the same in all its lanes. None remain once next > end.
uint wt_fetch_next = 0u, wt_fetch_end = 0u;

bool wt_fetch_exhausted() {
    return wt_fetch_next > wt_fetch_end;
}

// Whether idle lanes should hand in their results and call wt_fetch. Once the items have run out,
// whether no more than `last` 32nds of the lanes are busy.
bool wt_fetch_due(bool idle, uint last) {
    uint busy = subgroupBallotBitCount(subgroupBallot(!idle));
    return busy <= (wt_fetch_exhausted() ? last : 32u - WT_IDLE_LIMIT) * gl_SubgroupSize / 32u;
}

// Whether all its items have been reserved, by this kernel or one beside it. All lanes call it.
bool wt_queue_has_run_out(uint queue) {
    uint cursor = 0u;
    if (subgroupElect()) cursor = atomicAdd(wt_queue_at(queue).cursor, 0u);
    return subgroupBroadcastFirst(cursor) >= wt_queue_at(queue).count;
}

// Lets a subgroup with no idle lane learn that the items have run out. All lanes call it.
void wt_fetch_peek(uint queue) {
    if (wt_fetch_next == wt_fetch_end && wt_queue_has_run_out(queue)) wt_fetch_next++;
}

// All lanes call it. Returns an item for as many idle lanes as it can, and WT_NONE for the rest.
uint wt_fetch(uint queue, bool idle) {
    if (wt_fetch_next == wt_fetch_end) {
        uint first = 0u, count = wt_queue_at(queue).count;
        // Shares shrink as the queue runs out, so that the subgroups finish together.
        // A short queue is spread thin, since an item is the quicker for having few neighbours.
        uint subgroups = gl_NumWorkGroups.x * gl_NumSubgroups;
        uint least = clamp(count / subgroups, 1u, WT_LEAST_FETCH);
        uint size = clamp((count - wt_fetch_end) / subgroups, least, WT_FETCH_SIZE);
        if (subgroupElect()) first = atomicAdd(wt_queue_at(queue).cursor, size);
        first = subgroupBroadcastFirst(first);
        wt_fetch_end = min(first + size, count);
        wt_fetch_next = first < count ? first : count + 1u;
    }
    if (wt_fetch_exhausted()) return WT_NONE;
    uvec4 lanes = subgroupBallot(idle);
    uint item = wt_fetch_next + subgroupBallotExclusiveBitCount(lanes);
    wt_fetch_next = min(wt_fetch_next + subgroupBallotBitCount(lanes), wt_fetch_end);
    return idle && item < wt_fetch_end ? item : WT_NONE;
}

#endif
#endif

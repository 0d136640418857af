// Counting how many of a subgroup's lanes take part in each kind of work.
#ifndef WT_SCENE_LANES_GLSL
#define WT_SCENE_LANES_GLSL

#include "scene/root.glsl"

#ifdef WT_TRAVERSAL_PIPELINE
// Vulkan promises subgroup operations only in compute shaders.
#define wt_note_lanes(work)
#else
layout(constant_id = WT_CONSTANT_COUNTED_STAGE) const uint WT_COUNTED_STAGE = 0u;

// `work` is one of WT_LANES_*.
void wt_note_lanes(uint work) {
    if (WT_COUNTED_STAGE == 0u) return;
    uint busy = subgroupBallotBitCount(subgroupBallot(true));
    if (!subgroupElect()) return;
    uint tally = gl_WorkGroupID.x % WT_TALLY_COUNT;
    uint counter = (WT_COUNTED_STAGE - 1u) * WT_LANES_KINDS + work;
    atomicAdd(wt_root.tallies.at[tally].active_lanes[counter], busy);
    atomicAdd(wt_root.tallies.at[tally].all_lanes[counter], gl_SubgroupSize);
}
#endif

#endif

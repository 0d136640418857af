// The octant queues: a step's paths, listed by the signs of their rays' directions.
#ifndef WT_STAGE_OCTANTS_GLSL
#define WT_STAGE_OCTANTS_GLSL

#include "scene/root.glsl"

// `queue` is the step's queue of paths.
#define wt_octant_count(queue, octant) wt_root.wavefront.queues.at[queue].octant_counts[octant]

uint wt_octant_of(vec3 direction) {
    uvec3 signs = floatBitsToUint(direction) >> 31;
    return signs.x | signs.y << 1 | signs.z << 2;
}

// Two queues grow from the ends of one poolful of entries. All eight hold no more than that.
uint wt_octant_entry(uint octant, uint position) {
    uint size = wt_root.wavefront.pool_size;
    return (octant >> 1) * size + ((octant & 1u) == 0u ? position : size - 1u - position);
}

#ifdef WT_TRAVERSAL_PIPELINE
#define wt_octant_reserve(queue, octant) atomicAdd(wt_octant_count(queue, octant), 1u)
#else
// The first lane of each octant reserves for the rest, and all do so in one atomic instruction.
uint wt_octant_reserve(uint queue, uint octant) {
    uvec4 peers = subgroupBallot(true);
    [[unroll]] for (uint bit = 1u; bit < WT_OCTANT_COUNT; bit <<= 1) {
        uvec4 set = subgroupBallot((octant & bit) != 0u);
        peers &= (octant & bit) != 0u ? set : ~set;
    }
    uint rank = subgroupBallotExclusiveBitCount(peers), first = 0u, position = 0u;
    if (rank == 0u)
        first = atomicAdd(wt_octant_count(queue, octant), subgroupBallotBitCount(peers));
    [[unroll]] for (uint each = 0u; each < WT_OCTANT_COUNT; each++) {
        uint start = subgroupMax(octant == each ? first : 0u);
        if (octant == each) position = start + rank;
    }
    return position;
}
#endif

void wt_octant_append(uint queue, vec3 direction, uint path_index) {
    uint octant = wt_octant_of(direction), position = wt_octant_reserve(queue, octant);
    wt_root.wavefront.octants.at[wt_octant_entry(octant, position)] = path_index;
}

// The path that is number `item` when the queues are laid end to end.
uint wt_octant_path(uint queue, uint item) {
    uint octant = 0u;
    [[unroll]] for (uint each = 0u; each < WT_OCTANT_COUNT - 1u; each++) {
        uint count = wt_octant_count(queue, each);
        if (octant == each && item >= count) item -= count, octant++;
    }
    return wt_root.wavefront.octants.at[wt_octant_entry(octant, item)];
}

#endif

// What schedules need beside the stages: thread indices, queues, pools and counters.
#ifndef WT_STAGE_QUEUE_GLSL
#define WT_STAGE_QUEUE_GLSL

#include "math/chunk.glsl"
#include "stage/octants.glsl"
#include "stage/path.glsl"

layout(constant_id = WT_CONSTANT_MODE) const uint WT_MODE = 0u;
#define wt_mode_has(mode) ((WT_MODE & (mode)) != 0u)

#ifdef WT_TRAVERSAL_PIPELINE
layout(constant_id = WT_CONSTANT_GROUP_SIZE) const uint WT_GROUP_SIZE = 128u;
#define wt_thread() gl_LaunchIDEXT.x
#else
layout(local_size_x_id = WT_CONSTANT_GROUP_SIZE) in;
#define WT_GROUP_SIZE gl_WorkGroupSize.x
#define wt_thread() gl_GlobalInvocationID.x
#endif

#define wt_queue_at(queue) wt_root.wavefront.queues.at[queue]

uint wt_step_queue(uint step, uint kind) {
    return step * WT_QUEUES_PER_STEP + kind;
}

uint wt_groups_for(uint count) {
    return (count + WT_GROUP_SIZE - 1u) / WT_GROUP_SIZE;
}

// Reserves `count` entries, and keeps the queue's launch size up to date.
uint wt_queue_reserve(uint queue, uint count) {
    uint first = atomicAdd(wt_queue_at(queue).count, count);
    uint groups = wt_groups_for(first + count);
    if (groups != wt_groups_for(first)) atomicMax(wt_queue_at(queue).groups, groups);
    return first;
}

void wt_tally_rays(uint rays) {
    if (rays != 0u) atomicAdd(wt_root.tallies.at[wt_thread() % WT_TALLY_COUNT].rays, rays);
}

#ifdef WT_TRAVERSAL_PIPELINE
// Vulkan promises subgroup operations only in compute shaders.
#define wt_queue_append(queue) wt_queue_reserve(queue, 1u)
#define wt_count_rays wt_tally_rays
#else
// An entry for each active lane, with one atomic. `queue` is the same in all of them.
uint wt_queue_append(uint queue) {
    uvec4 lanes = subgroupBallot(true);
    uint first = 0u;
    if (subgroupElect()) first = wt_queue_reserve(queue, subgroupBallotBitCount(lanes));
    return subgroupBroadcastFirst(first) + subgroupBallotExclusiveBitCount(lanes);
}

void wt_count_rays(uint rays) {
    rays = subgroupAdd(rays);
    if (subgroupElect()) wt_tally_rays(rays);
}
#endif

#define wt_pool_at(pool, array, index) wt_chunk_at(wt_root.wavefront.pools[pool].array, index)

// What a ray does not need is never read if it is never used.
wt_path wt_pool_load(uint pool, uint index) {
    uvec4 a = wt_pool_at(pool, origins, index), b = wt_pool_at(pool, directions, index);
    uvec4 c = wt_pool_at(pool, weights, index), d = uvec4(0u);
    if (wt_scene_has(WT_SCENE_PATH_EXTRAS)) d = wt_pool_at(pool, extras, index);
    return wt_path(wt_chunk_vector(a), wt_chunk_vector(b), wt_chunk_vector(c), wt_chunk_float(c),
                   a.w, b.w, d.xy, d.z, wt_chunk_float(d));
}

wt_ray wt_pool_load_ray(uint pool, uint index) {
    return wt_path_ray(wt_pool_load(pool, index));
}

// Appending is also the compaction: only paths that go on are stored, side by side.
void wt_pool_append(uint pool, uint queue, wt_path path) {
    uint index = wt_queue_append(queue);
    if (wt_mode_has(WT_MODE_OCTANTS) && pool != WT_POOL_PARKED)
        wt_octant_append(queue, path.direction, index);
    wt_pool_at(pool, origins, index) = wt_chunk(path.origin, path.slot);
    wt_pool_at(pool, directions, index) = wt_chunk(path.direction, path.state);
    wt_pool_at(pool, weights, index) = wt_chunk(path.throughput, path.pdf);
    if (wt_scene_has(WT_SCENE_PATH_EXTRAS))
        wt_pool_at(pool, extras, index) =
            uvec4(path.media, path.normal, floatBitsToUint(path.travelled));
}

// The slot that this thread starts in this step; false if there is none.
bool wt_fresh_slot(out uint slot) {
    uint queue = wt_step_queue(wt_batch.step, WT_QUEUE_FRESH);
    slot = wt_queue_at(queue).cursor + wt_thread();
    return wt_thread() < wt_queue_at(queue).count && wt_pixel_exists(wt_slot_pixel(slot));
}

#endif

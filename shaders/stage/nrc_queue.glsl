// Filling the queues of the neural radiance cache.
#ifndef WT_STAGE_NRC_QUEUE_GLSL
#define WT_STAGE_NRC_QUEUE_GLSL

#include "stage/nrc.glsl"
#include "stage/queue.glsl"

void wt_nrc_store(wt_nrc_queries queries, uint index) {
    wt_gpu_nrc_query q = wt_nrc_query;
    wt_chunk_at(queries, 2u * index) = wt_chunk(q.position, q.slot);
    wt_chunk_at(queries, 2u * index + 1u) = uvec4(q.surface, q.gloss, q.weight);
    wt_nrc_met = false;
}

// After wt_shade: queues the path's query, if it has ended in the cache.
void wt_nrc_enqueue() {
    if (WT_NRC == WT_NRC_ASKS && wt_nrc_met)
        wt_nrc_store(wt_root.nrc.queries, wt_queue_append(wt_root.nrc.queue));
}

#endif

// Gives this step as many fresh slots as the compacted pool has room for.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "stage/queue.glsl"

void main() {
    if (wt_thread() != 0u) return;
    uint before = wt_step_queue(wt_batch.step - 1u, WT_QUEUE_FRESH);
    uint fresh = wt_step_queue(wt_batch.step, WT_QUEUE_FRESH);
    uint first = wt_queue_at(before).cursor + wt_queue_at(before).count;
    uint room = wt_root.wavefront.pool_size -
                wt_queue_at(wt_step_queue(wt_batch.step, WT_QUEUE_PATHS)).count;
    uint count = min(room, wt_batch.slot_count - first);
    wt_queue_at(fresh).cursor = first;
    wt_queue_at(fresh).count = count;
    wt_queue_at(fresh).groups = wt_groups_for(count);
}

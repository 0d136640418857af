// Puts each of this step's paths in the bin of the archetype that it hit.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "stage/bins.glsl"
#include "stage/queue.glsl"

void main() {
    uint index = wt_thread(), step = wt_batch.step;
    if (index >= wt_queue_at(wt_step_queue(step, WT_QUEUE_PATHS)).count) return;
    uint own = wt_bin_of_hit(wt_root.wavefront.hits.at[index]);
    [[unroll]] for (uint bin = 0u; bin < WT_BIN_COUNT; bin++) if (bin == own)
        wt_root.wavefront.bins[bin]
            .at[wt_queue_append(wt_step_queue(step, WT_QUEUE_ARCHETYPES + bin))] = index;
}

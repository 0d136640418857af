// The last pass of the counting sort: lists each path at its place in its bin or octant queue.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "stage/queue.glsl"

void main() {
    uint index = wt_thread();
    if (index >= wt_queue_at(wt_step_queue(wt_batch.step, WT_QUEUE_PATHS)).count) return;
    wt_gpu_rank own = wt_root.wavefront.ranks.at[index];
    if (own.key == WT_NONE) return;
    uint bin = own.key / WT_KEYS_PER_BIN;
    uint position = wt_root.wavefront.tables.at[0].key_starts[own.key] + own.rank;
    if (wt_mode_has(WT_MODE_OCTANTS))
        wt_root.wavefront.octants.at[wt_octant_entry(bin, position)] = index;
    else
        wt_root.wavefront.bins[bin].at[position] = index;
}

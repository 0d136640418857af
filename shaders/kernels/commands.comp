// Writes a device-generated command for each of this step's bins that is not empty.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "stage/queue.glsl"

// A bit for each bin that has a kernel. The execution set holds those, in order.
layout(constant_id = WT_CONSTANT_BIN) const uint WT_BINS = 0u;

void main() {
    if (wt_thread() != 0u) return;
    uint count = 0u;
    for (uint bin = 0u; bin < WT_BIN_COUNT; bin++) {
        uint groups = wt_queue_at(wt_step_queue(wt_batch.step, WT_QUEUE_ARCHETYPES + bin)).groups;
        if (groups != 0u)
            wt_root.wavefront.tables.at[0].commands[count++] =
                wt_gpu_command(bitCount(WT_BINS & (1u << bin) - 1u), uint[3](groups, 1u, 1u));
    }
    wt_root.wavefront.tables.at[0].command_count = count;
}

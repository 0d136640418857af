// Writes a device-generated command for each of this step's bins that is not empty.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "stage/queue.glsl"

void main() {
    if (wt_thread() != 0u) return;
    uint count = 0u;
    for (uint bin = 0u; bin < WT_BIN_COUNT; bin++) {
        uint groups = wt_queue_at(wt_step_queue(wt_batch.step, WT_QUEUE_ARCHETYPES + bin)).groups;
        if (groups != 0u)
            wt_root.wavefront.tables.at[0].commands[count++] =
                wt_gpu_command(bin, uint[3](groups, 1u, 1u));
    }
    wt_root.wavefront.tables.at[0].command_count = count;
}

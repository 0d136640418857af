// Starts this step's fresh paths.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "stage/generate.glsl"
#include "stage/queue.glsl"

void main() {
    uint slot, step = wt_batch.step;
    if (wt_fresh_slot(slot))
        wt_pool_append(step & 1u, wt_step_queue(step, WT_QUEUE_PATHS), wt_generate(slot));
}

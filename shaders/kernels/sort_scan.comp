// The second pass of the counting sort: turns the keys' counts into their first positions, and
// clears the counts for the next sort. A workgroup takes one bin or octant.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "stage/queue.glsl"

shared uint sums[WT_GROUP_SIZE];

#define tables wt_root.wavefront.tables.at[0]

void main() {
    uint bin = gl_WorkGroupID.x, own = gl_LocalInvocationIndex;
    const uint share = (WT_KEYS_PER_BIN + WT_GROUP_SIZE - 1u) / WT_GROUP_SIZE;
    uint first = bin * WT_KEYS_PER_BIN + own * share;
    uint end = min(first + share, (bin + 1u) * WT_KEYS_PER_BIN);
    uint sum = 0u;
    for (uint key = first; key < end; key++) sum += tables.key_counts[key];
    sums[own] = sum;
    barrier();

    uint position = 0u;
    for (uint i = 0u; i < own; i++) position += sums[i];
    for (uint key = first; sum != 0u && key < end; key++) {
        tables.key_starts[key] = position;
        position += tables.key_counts[key];
        tables.key_counts[key] = 0u;
    }
    if (own != WT_GROUP_SIZE - 1u || position == 0u) return;
    if (wt_mode_has(WT_MODE_OCTANTS))
        wt_octant_count(wt_step_queue(wt_batch.step, WT_QUEUE_PATHS), bin) = position;
    else
        wt_queue_reserve(wt_step_queue(wt_batch.step, WT_QUEUE_ARCHETYPES + bin), position);
}

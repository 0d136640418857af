// Either pass of path replay, in the place of a wavefront's shade kernels or of the megakernel.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "trace/trace.glsl"

#include "replay/segment.glsl"
#include "stage/generate.glsl"
#include "stage/queue.glsl"

bool wt_start(out wt_path path, out wt_ledger ledger) {
    bool parked = wt_replay_has(WT_REPLAY_WHOLE_PATHS);
    if (!wt_mode_has(WT_MODE_GENERATE)) {
        uint queue =
            parked ? wt_root.wavefront.parked_queue : wt_step_queue(wt_batch.step, WT_QUEUE_PATHS);
        if (wt_thread() >= wt_queue_at(queue).count) return false;
        path = wt_pool_load(parked ? WT_POOL_PARKED : wt_batch.step & 1u, wt_thread());
        ledger = wt_ledger_load(path.slot);
        return true;
    }
    uint slot;
    if (!wt_fresh_slot(slot) || wt_adjoint_at(wt_slot_pixel(slot)) == vec3(0.0)) return false;
    path = wt_generate(slot);
    ledger = wt_ledger(vec3(0.0), 0u, 0u);
    if (wt_replay.replaying == 0u) return true;
    ledger = wt_ledger_load(slot);
    return ledger.needed != 0u;
}

void main() {
    wt_path path;
    wt_ledger ledger;
    if (!wt_start(path, ledger)) return;
    bool alive;
    do {
        wt_gpu_hit hit;
        if (wt_mode_has(WT_MODE_INTERSECT))
            hit = wt_trace_closest(wt_path_ray(path));
        else
            hit = wt_root.wavefront.hits.at[wt_thread()];
        alive = wt_replay_segment(path, hit, ledger);
    } while (alive && wt_replay_has(WT_REPLAY_WHOLE_PATHS));
    wt_ledger_store(path.slot, ledger);
    if (wt_replay_has(WT_REPLAY_WHOLE_PATHS)) return;
    uint next = wt_batch.step + 1u;
    bool parks = wt_path_segment(path) == wt_root.wavefront.depth;
    if (alive && parks) wt_pool_append(WT_POOL_PARKED, wt_root.wavefront.parked_queue, path);
    if (alive && !parks) wt_pool_append(next & 1u, wt_step_queue(next, WT_QUEUE_PATHS), path);
}

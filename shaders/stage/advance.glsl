// The body of a wavefront shade kernel: takes paths one segment on. In a kernel that can trace
// (WT_TRACES), WT_MODE says which neighbouring stages it runs too.
#ifndef WT_STAGE_ADVANCE_GLSL
#define WT_STAGE_ADVANCE_GLSL

#include "stage/generate.glsl"
#include "stage/nrc_queue.glsl"
#include "stage/queue.glsl"
#include "stage/shade.glsl"

layout(constant_id = WT_CONSTANT_BIN) const uint WT_BIN = WT_NONE;

// If the ray arrives, `mark` is added to the slot's w.
void wt_shadow_append(wt_shadow shadow, uint slot, float mark) {
    uint index = wt_queue_append(wt_step_queue(wt_batch.step, WT_QUEUE_SHADOWS));
    wt_chunk_at(wt_root.wavefront.shadow_origins, index) = wt_chunk(shadow.origin, shadow.distance);
    wt_chunk_at(wt_root.wavefront.shadow_directions, index) = wt_chunk(shadow.direction, slot);
    wt_root.wavefront.shadow_radiance.at[index] = vec4(shadow.radiance, mark);
}

void wt_advance() {
    uint step = wt_batch.step, index = wt_thread();
    wt_path path;
    wt_gpu_hit hit = WT_MISS;
    if (wt_mode_has(WT_MODE_GENERATE)) {
        if (!wt_fresh_slot(index)) return;
        path = wt_generate(index);
    } else {
        uint kind = WT_BIN == WT_NONE ? WT_QUEUE_PATHS : WT_QUEUE_ARCHETYPES + WT_BIN;
        if (index >= wt_queue_at(wt_step_queue(step, kind)).count) return;
        if (WT_BIN != WT_NONE) index = wt_root.wavefront.bins[WT_BIN % WT_BIN_COUNT].at[index];
        path = wt_pool_load(step & 1u, index);
        if (!wt_mode_has(WT_MODE_INTERSECT) && WT_BIN != WT_BIN_MISS)
            hit = wt_root.wavefront.hits.at[index];
    }
#ifdef WT_TRACES
    if (wt_mode_has(WT_MODE_INTERSECT)) hit = wt_trace_closest(wt_path_ray(path));
#endif

    bool first = wt_path_segment(path) == 0u;
    float mark = float(wt_signal_seeks(path)), arrived = 0.0;
    vec3 radiance;
    wt_shadow shadow;
    bool alive = wt_shade(path, hit, radiance, shadow);
    wt_nrc_enqueue();
    bool parks = wt_path_segment(path) == wt_root.wavefront.depth;
    if (alive && parks) wt_pool_append(WT_POOL_PARKED, wt_root.wavefront.parked_queue, path);
    if (alive && !parks)
        wt_pool_append(step + 1u & 1u, wt_step_queue(step + 1u, WT_QUEUE_PATHS), path);
    bool lit = shadow.distance > 0.0;
    if (lit && !wt_mode_has(WT_MODE_SHADOW))
        wt_shadow_append(shadow, wt_account_slot(wt_shadow_account, path.slot), mark);
#ifdef WT_TRACES
    wt_count_rays(uint(wt_mode_has(WT_MODE_INTERSECT)) + uint(lit && wt_mode_has(WT_MODE_SHADOW)));
    if (lit && wt_mode_has(WT_MODE_SHADOW)) {
        vec3 passed = wt_trace_any(wt_shadow_ray(shadow));
        radiance += wt_account_add(wt_shadow_account, path.slot, shadow.radiance * passed);
        if (mark != 0.0) arrived = passed.g;
    }
#endif
    if (first)
        wt_slot_light(path.slot) = vec4(radiance, arrived);
    else if (radiance != vec3(0.0))
        wt_slot_light(path.slot) += vec4(radiance, arrived);
}

#endif

// Finds the closest hit of each of this step's paths.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "stage/queue.glsl"

uint wt_own_index; // in the pool, of the path whose ray this lane holds

wt_ray wt_item_ray(uint item) {
    if (wt_mode_has(WT_MODE_OCTANTS))
        item = wt_own_index = wt_octant_path(wt_step_queue(wt_batch.step, WT_QUEUE_PATHS), item);
    return wt_pool_load_ray(wt_batch.step & 1u, item);
}

void wt_item_finish(uint item, wt_gpu_hit hit, vec3 light) {
    wt_uvec2s(wt_root.wavefront.hits).at[wt_mode_has(WT_MODE_OCTANTS) ? wt_own_index : item] =
        uvec2(hit.instance, hit.triangle);
}

#define WT_SHADOW_RAYS false
#include "stage/trace_queue.glsl"

void main() {
    wt_trace_queue(wt_step_queue(wt_batch.step, WT_QUEUE_PATHS));
}

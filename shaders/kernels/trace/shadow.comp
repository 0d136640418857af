// Adds the light of each of this step's shadow rays that arrives.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "stage/queue.glsl"

uint wt_item_slot; // kept, so that finishing waits for one load and not two in a row

wt_ray wt_item_ray(uint item) {
    uvec4 a = wt_chunk_read(wt_root.wavefront.shadow_origins, item);
    uvec4 b = wt_chunk_read(wt_root.wavefront.shadow_directions, item);
    wt_item_slot = b.w;
    return wt_shadow_ray(
        wt_shadow(wt_chunk_vector(a), wt_chunk_vector(b), wt_chunk_float(a), vec3(0.0)));
}

void wt_item_finish(uint item, wt_gpu_hit hit, vec3 light) {
    if (wt_max3(light) > 0.0)
        wt_slot_light(wt_item_slot) += wt_root.wavefront.shadow_radiance.at[item] * light.rgbg;
}

#define WT_SHADOW_RAYS true
#include "stage/trace_queue.glsl"

void main() {
    wt_trace_queue(wt_step_queue(wt_batch.step, WT_QUEUE_SHADOWS));
}

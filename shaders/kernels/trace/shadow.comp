// Adds the light of each of this step's shadow rays that arrives.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "stage/queue.glsl"

wt_ray wt_item_ray(uint item) {
    wt_gpu_shadow_origin start = wt_root.wavefront.shadow_origins.at[item];
    vec3 direction = wt_root.wavefront.shadow_directions.at[item].direction;
    return wt_shadow_ray(wt_shadow(start.origin, direction, start.distance, vec3(0.0)));
}

void wt_item_finish(uint item, wt_gpu_hit hit, vec3 light) {
    if (wt_max3(light) > 0.0)
        wt_root.slots.at[wt_root.wavefront.shadow_directions.at[item].slot] +=
            wt_root.wavefront.shadow_radiance.at[item] * vec4(light, 0.0);
}

#define WT_SHADOW_RAYS true
#include "stage/trace_queue.glsl"

void main() {
    wt_trace_queue(wt_step_queue(wt_batch.step, WT_QUEUE_SHADOWS));
}

// The body of a kernel that traces a queue of rays. Its includer defines WT_SHADOW_RAYS,
// `wt_ray wt_item_ray(uint item)` and `void wt_item_finish(uint item, wt_gpu_hit, vec3 light)`.
#ifndef WT_STAGE_TRACE_QUEUE_GLSL
#define WT_STAGE_TRACE_QUEUE_GLSL

#include "stage/persistent.glsl"
#include "trace/trace.glsl"

#ifdef WT_TRAVERSAL_COMPUTE
#include "stage/share_rays.glsl"
#endif

void wt_trace_queue(uint queue) {
    if (wt_thread() == 0u) atomicAdd(wt_root.tallies.at[0].rays, wt_queue_at(queue).count);
#ifdef WT_TRAVERSAL_COMPUTE
    if (wt_mode_has(WT_MODE_PERSISTENT)) {
        wt_walk_stop();
        for (uint item = WT_NONE;;) {
            bool idle = !wt_walk_busy();
            if (idle && item != WT_NONE) wt_item_finish(item, wt_walk_hit, wt_walk_light());
            if (wt_fetch_exhausted()) {
                wt_share_rays(idle ? WT_NONE : item);
                return;
            }
            uint next = wt_fetch(queue, idle);
            if (idle) item = next;
            if (next != WT_NONE) wt_walk_begin(wt_item_ray(item));
            while (!wt_fetch_due(!wt_walk_busy(), WT_SHARING_LIMIT)) wt_walk_step(WT_SHADOW_RAYS);
        }
    }
#endif
    uint item = wt_thread();
    if (item >= wt_queue_at(queue).count) return;
    if (WT_SHADOW_RAYS)
        wt_item_finish(item, WT_MISS, wt_trace_any(wt_item_ray(item)));
    else
        wt_item_finish(item, wt_trace_closest(wt_item_ray(item)), vec3(0.0));
}

#endif

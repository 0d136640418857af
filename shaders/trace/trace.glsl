// Traversal, as the build chose it for this kernel:
//
//     wt_gpu_hit wt_trace_closest(wt_ray ray);
//     vec3 wt_trace_any(wt_ray ray); // the share of light that arrives
#ifndef WT_TRACE_TRACE_GLSL
#define WT_TRACE_TRACE_GLSL

#ifdef WT_TRAVERSAL_COMPUTE
#include "trace/walk.glsl"
#else
#ifdef WT_TRAVERSAL_QUERY
#include "trace/query.glsl"
#else
#include "trace/pipeline.glsl"
#endif

// The driver culls by instance, and merged meshes share one. Few rays meet a culled face, so a ray
// goes at full speed first, and again with every candidate inspected only if it met one.
wt_gpu_hit wt_trace_closest(wt_ray ray) {
    bool culls = wt_scene_has(WT_SCENE_CULLED) && ray.culls;
    for (uint flags = wt_driver_flags();; flags = gl_RayFlagsNoOpaqueEXT) {
        bool back;
        wt_gpu_hit hit = wt_driver_closest(ray, flags, back);
        if (!culls || flags == gl_RayFlagsNoOpaqueEXT || !wt_driver_culled(hit, back)) return hit;
    }
}
#endif

#endif

// The `pipeline` traversal: VK_KHR_ray_tracing_pipeline, with the shaders of kernels/hit/.
#ifndef WT_TRACE_PIPELINE_GLSL
#define WT_TRACE_PIPELINE_GLSL

#include "trace/payload.glsl"

layout(location = 0) rayPayloadEXT wt_payload wt_result;

void wt_pipeline_trace(wt_ray ray, uint flags) {
    traceRayEXT(wt_driver_accel(), flags, 0xffu, 0u, 0u, 0u, ray.origin, 0.0, ray.direction,
                ray.distance, 0);
}

wt_gpu_hit wt_driver_closest(wt_ray ray, uint flags, out bool back) {
    wt_result.triangle = ray.seed;
    if (wt_scene_has(WT_SCENE_RESTYLED)) wt_result.instance = uint(ray.culls);
    wt_pipeline_trace(ray, flags);
    back = false;
    if (wt_result.instance == WT_NONE) return WT_MISS;
    back = wt_result.instance >= WT_PAYLOAD_BACK;
    return wt_gpu_hit(wt_result.instance & ~WT_PAYLOAD_BACK, wt_result.triangle);
}

vec3 wt_trace_any(wt_ray ray) {
    wt_result.instance = 0u;
    if (wt_scene_has(WT_SCENE_FILTERED)) wt_result.transmittance = vec3(1.0);
    wt_pipeline_trace(ray, wt_driver_flags() | gl_RayFlagsTerminateOnFirstHitEXT |
                               gl_RayFlagsSkipClosestHitShaderEXT);
    if (wt_result.instance != WT_NONE) return vec3(0.0);
    return wt_scene_has(WT_SCENE_FILTERED) ? wt_result.transmittance : vec3(1.0);
}

#endif

// The `query` traversal: VK_KHR_ray_query.
#ifndef WT_TRACE_QUERY_GLSL
#define WT_TRACE_QUERY_GLSL

#include "trace/driver.glsl"

#define wt_query_get(what, committed) rayQueryGetIntersection##what##EXT(query, committed)
#define wt_query_triangle(committed)                                                               \
    wt_driver_hit(wt_query_get(InstanceCustomIndex, committed),                                    \
                  wt_query_get(GeometryIndex, committed), wt_query_get(PrimitiveIndex, committed))

// Runs one query. A shadow ray returns some hit if it is blocked.
wt_gpu_hit wt_query(wt_ray ray, uint flags, bool shadow, out bool back, inout vec3 transmittance) {
    rayQueryEXT query;
    rayQueryInitializeEXT(query, wt_driver_accel(), flags, 0xffu, ray.origin, 0.0, ray.direction,
                          ray.distance);
    wt_gpu_hit shape = WT_MISS;
    while (rayQueryProceedEXT(query)) {
        uint index = wt_query_get(InstanceCustomIndex, false);
        bool triangle = !wt_scene_has(WT_SCENE_SHAPES) ||
                        wt_query_get(Type, false) == gl_RayQueryCandidateIntersectionTriangleEXT;
        vec2 crossings = vec2(0.0);
        float limit = ray.distance;
        if (!triangle) {
            crossings = wt_shape_crossings(wt_instance_at(index).flags,
                                           wt_query_get(ObjectRayOrigin, false),
                                           wt_query_get(ObjectRayDirection, false), false);
            if (wt_query_get(Type, true) != gl_RayQueryCommittedIntersectionNoneEXT)
                limit = wt_query_get(T, true);
        }
        for (uint side = 0u; side < (triangle ? 1u : 2u); side++) {
            wt_gpu_hit hit = wt_gpu_hit(index, side);
            bool behind = side == 1u;
            float distance = behind ? crossings.y : crossings.x;
            if (triangle) {
                hit = wt_query_triangle(false);
                behind = !wt_query_get(FrontFace, false);
            } else if (!(distance > 0.0 && distance <= limit)) {
                continue;
            }
            if (shadow ? !wt_driver_blocks(hit, ray, transmittance)
                       : !wt_driver_stops(hit, behind, ray))
                continue;
            if (triangle) {
                rayQueryConfirmIntersectionEXT(query);
            } else {
                rayQueryGenerateIntersectionEXT(query, distance);
                shape = hit;
            }
            break;
        }
    }
    uint type = wt_query_get(Type, true);
    back = false;
    if (type == gl_RayQueryCommittedIntersectionNoneEXT) return WT_MISS;
    if (shadow) return wt_gpu_hit(0u, 0u);
    if (type == gl_RayQueryCommittedIntersectionGeneratedEXT) return shape;
    back = !wt_query_get(FrontFace, true);
    return wt_query_triangle(true);
}

wt_gpu_hit wt_driver_closest(wt_ray ray, uint flags, out bool back) {
    vec3 unused = vec3(1.0);
    return wt_query(ray, flags, false, back, unused);
}

vec3 wt_trace_any(wt_ray ray) {
    bool back;
    vec3 transmittance = vec3(1.0);
    uint flags = wt_driver_flags() | gl_RayFlagsTerminateOnFirstHitEXT;
    return wt_query(ray, flags, true, back, transmittance).instance == WT_NONE ? transmittance
                                                                               : vec3(0.0);
}

#endif

// Traces each probe through the driver's structure. A shape is hit at distance 1.
#version 460
#extension GL_GOOGLE_include_directive : require
#if defined(WT_TRAVERSAL_PIPELINE)
#extension GL_EXT_ray_tracing : require
#elif defined(WT_TRAVERSAL_QUERY)
#extension GL_EXT_ray_query : require
#endif
#include "../gpu_probe.glsl"

layout(push_constant, scalar) uniform push_block {
    wt_address structure;
    probe_array probes;
};

#if defined(WT_TRAVERSAL_PIPELINE)

layout(location = 0) rayPayloadEXT probe ray;

void main() {
    ray = probes.at[gl_LaunchIDEXT.x];
    traceRayEXT(accelerationStructureEXT(structure), gl_RayFlagsCullBackFacingTrianglesEXT, 0xff, 0,
                0, 0, ray.origin, 0.0, ray.direction, 100.0, 0);
    probes.at[gl_LaunchIDEXT.x] = ray;
}

#elif defined(WT_TRAVERSAL_QUERY)

void main() {
    probe ray = probes.at[gl_GlobalInvocationID.x];
    rayQueryEXT query;
    rayQueryInitializeEXT(query, accelerationStructureEXT(structure),
                          gl_RayFlagsCullBackFacingTrianglesEXT, 0xff, ray.origin, 0.0,
                          ray.direction, 100.0);
    while (rayQueryProceedEXT(query)) {
        if (rayQueryGetIntersectionTypeEXT(query, false) ==
            gl_RayQueryCandidateIntersectionTriangleEXT) {
            ray.filter_calls++;
            rayQueryConfirmIntersectionEXT(query);
        } else {
            if (!rayQueryGetIntersectionCandidateAABBOpaqueEXT(query)) ray.filter_calls++;
            rayQueryGenerateIntersectionEXT(query, 1.0);
        }
    }
    uint type = rayQueryGetIntersectionTypeEXT(query, true);
    ray.distance = 0.0;
    if (type != gl_RayQueryCommittedIntersectionNoneEXT) {
        ray.distance = rayQueryGetIntersectionTEXT(query, true);
        ray.custom_index = rayQueryGetIntersectionInstanceCustomIndexEXT(query, true);
        ray.geometry = rayQueryGetIntersectionGeometryIndexEXT(query, true);
        ray.primitive = rayQueryGetIntersectionPrimitiveIndexEXT(query, true);
        if (type == gl_RayQueryCommittedIntersectionTriangleEXT)
            ray.front = uint(rayQueryGetIntersectionFrontFaceEXT(query, true));
    }
    probes.at[gl_GlobalInvocationID.x] = ray;
}

#else

// The compute traversal does not use the driver's structure.
void main() {}

#endif

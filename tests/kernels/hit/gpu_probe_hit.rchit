// Notes what a probe hit.
#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_ray_tracing : require
#include "../gpu_probe.glsl"

layout(location = 0) rayPayloadInEXT probe ray;

void main() {
    ray.distance = gl_HitTEXT;
    ray.custom_index = gl_InstanceCustomIndexEXT;
    ray.geometry = gl_GeometryIndexEXT;
    ray.primitive = gl_PrimitiveID;
    ray.front = uint(gl_HitKindEXT == gl_HitKindFrontFacingTriangleEXT);
}

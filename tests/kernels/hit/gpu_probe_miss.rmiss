// Notes that a probe hit nothing.
#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_ray_tracing : require
#include "../gpu_probe.glsl"

layout(location = 0) rayPayloadInEXT probe ray;

void main() {
    ray.distance = 0.0;
}

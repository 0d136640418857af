// Writes the normal and the depth at each pixel's centre to the buffer at wt_root.film.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "trace/trace.glsl"

#include "bsdf/material.glsl"
#include "stage/generate.glsl"
#include "stage/queue.glsl"

void main() {
    uvec2 pixel = wt_slot_pixel(wt_thread());
    if (wt_thread() >= wt_batch.slot_count || !wt_pixel_exists(pixel)) return;
    wt_ray ray = wt_ray(vec3(0.0), vec3(0.0), WT_FAR, true, WT_NONE);
    wt_camera_ray(vec2(pixel) + 0.5, vec2(0.0), ray.origin, ray.direction);
    wt_gpu_hit hit = wt_trace_closest(ray);
    vec4 result = vec4(0.0);
    if (hit.instance != WT_NONE) {
        wt_contact contact = wt_contact_at(hit, ray.origin, ray.direction, 0.0);
        result.xyz = wt_bsdf_prepare(contact.point, -ray.direction, 1.0, 0.0, true).normal;
        result.w = wt_root.camera.near_distance +
                   contact.distance * dot(ray.direction, wt_root.camera.forward);
    }
    wt_vec4s(wt_root.film).at[pixel.y * wt_root.size.x + pixel.x] = result;
}

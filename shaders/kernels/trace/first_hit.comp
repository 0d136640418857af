// Writes one record of interop/aov.h for each pixel's centre, to the buffer at wt_root.film.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "trace/trace.glsl"

#include "bsdf/material.glsl"
#include "interop/aov.h"
#include "stage/generate.glsl"
#include "stage/queue.glsl"

vec4 wt_describe(wt_gpu_hit hit, wt_contact contact, vec3 direction, bool shape) {
    wt_point point = contact.point;
    vec3 axis = normalize(cross(wt_root.camera.up, wt_root.camera.right));
    float cosine = dot(direction, axis), near = wt_root.camera.near_distance;
    if (wt_batch.step == WT_FIRST_NORMAL)
        return vec4(wt_bsdf_prepare(point, -direction, 1.0, 0.0, true).normal,
                    near + contact.distance * cosine);
    if (wt_batch.step == WT_FIRST_POSITION) return vec4(contact.position, 1.0);
    if (wt_batch.step == WT_FIRST_GEOMETRIC_NORMAL)
        return vec4(point.geometric_normal, near / cosine + contact.distance);
    wt_surface s = wt_surface_resolve(point.material, wt_record_of(point.material), point.at, 0.0);
    if (wt_batch.step == WT_FIRST_ALBEDO) return vec4(s.base_color, 0.0);
    if (shape) return vec4(point.at.uvs[0], s.roughness, s.metallic);
    // A contact has UVs only if its material needs them.
    vec2 uvs[3] = wt_root.geometry.shadings.at[hit.triangle].uvs;
    return vec4(wt_interpolate(uvs, 0u, contact.weights), s.roughness, s.metallic);
}

wt_gpu_anchor wt_anchor(wt_gpu_hit hit, wt_contact contact, bool shape) {
    if (shape) return wt_gpu_anchor(hit.instance + 1u, 0u, vec2(0.0));
    bool swapped = (wt_root.geometry.shadings.at[hit.triangle].flags & WT_TRIANGLE_SWAPPED) != 0u;
    return wt_gpu_anchor(hit.instance + 1u,
                         hit.triangle - wt_instance_at(hit.instance).first_triangle,
                         swapped ? contact.weights.zy : contact.weights.yz);
}

void main() {
    uvec2 pixel = wt_slot_pixel(wt_thread());
    if (wt_thread() >= wt_batch.slot_count || !wt_pixel_exists(pixel)) return;
    uint index = pixel.y * wt_root.size.x + pixel.x;
    wt_ray ray = wt_ray(vec3(0.0), vec3(0.0), WT_FAR, true, WT_NONE);
    wt_camera_ray(vec2(pixel) + 0.5, vec2(0.0), ray.origin, ray.direction);
    wt_gpu_hit hit = wt_trace_closest(ray);
    if (hit.instance == WT_NONE) {
        wt_uvec4s(wt_root.film).at[index] = uvec4(0u);
        return;
    }
    wt_contact contact = wt_contact_at(hit, ray.origin, ray.direction, 0.0);
    bool shape = wt_instance_is_shape(wt_instance_at(hit.instance).flags);
    if (wt_batch.step == WT_FIRST_IDENTITY)
        wt_identities(wt_root.film).at[index] =
            wt_gpu_identity(hit.instance + 1u, contact.point.material + 1u, uint[2](0u, 0u));
    else if (wt_batch.step == WT_FIRST_ANCHOR)
        wt_anchors(wt_root.film).at[index] = wt_anchor(hit, contact, shape);
    else
        wt_vec4s(wt_root.film).at[index] = wt_describe(hit, contact, ray.direction, shape);
}

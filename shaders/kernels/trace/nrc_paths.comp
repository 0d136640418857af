// Traces the cache's training paths, from pixels all over the picture, and fills its training
// queue.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "trace/trace.glsl"

#include "stage/generate.glsl"
#include "stage/nrc_queue.glsl"
#include "stage/shade.glsl"

// A path that is still passing through glass after so many segments is dropped.
const uint WT_MOST_SEGMENTS = 32u;

void main() {
    uint paths = wt_root.nrc.paths, own = wt_thread();
    if (own >= paths) return;
    uint share = wt_batch.slot_count / paths;
    uint bits = wt_hash(own ^ wt_hash(wt_batch.first_sample));
    wt_path path = wt_generate(own * share + bits % share);
    // Short paths must show the cache every count of bounces left, so half of them start late.
    bits = wt_hash(bits);
    if (wt_root.bounces <= WT_NRC_MAX_BOUNCES && wt_root.bounces > wt_root.nrc.depth &&
        bits >> 31 != 0u)
        wt_nrc_spent = 1u + bits % (wt_root.bounces - wt_root.nrc.depth);
    wt_gpu_nrc_link link = wt_gpu_nrc_link(vec3(0.0), 0.0, vec3(0.0), 0u);
    uint vertices = 0u, rays = 0u;
    for (bool alive = true; alive && wt_path_segment(path) < WT_MOST_SEGMENTS;) {
        vec3 emitted;
        wt_shadow shadow;
        wt_nrc_last = vertices == wt_root.nrc.depth;
        alive = wt_shade(path, wt_trace_closest(wt_path_ray(path)), emitted, shadow);
        if (wt_nrc_met) {
            link.light += wt_nrc_emitted;
            link.carry = wt_nrc_arrival;
            if (vertices > 0u) wt_root.nrc.links.at[(vertices - 1u) * paths + own] = link;
            wt_nrc_store(wt_root.nrc.vertices, vertices++ * paths + own);
            link = wt_gpu_nrc_link(vec3(0.0), wt_nrc_view, vec3(0.0), 0u);
        }
        link.light += emitted;
        rays += shadow.distance > 0.0 ? 2u : 1u;
        if (shadow.distance > 0.0)
            link.light += shadow.radiance * wt_trace_any(wt_shadow_ray(shadow));
    }
    if (vertices > 0u) wt_root.nrc.links.at[(vertices - 1u) * paths + own] = link;
    for (; vertices <= wt_root.nrc.depth; vertices++)
        wt_root.nrc.vertices.at[vertices * paths + own].slot = WT_NONE;
    wt_count_rays(rays);
}

// The hybrid shift (Lin et al. 2022): traces a path from another surface with a sample's random
// numbers, to the vertex that reconnects or, if the sample has none, to the end of its prefix.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "trace/trace.glsl"

#include "restir/reconnect.glsl"

uint wt_own_rays = 0u;

wt_shift wt_replay_prefix(wt_path path, wt_gpu_hit hit, wt_indirect r, out wt_shadow ray) {
    ray = WT_NO_SHADOW;
    bool sums = wt_shape_kind(r.shape) == WT_SHAPE_REPLAY;
    vec3 sum = vec3(0.0);
    float diffuse = 0.0;
    for (uint segment = 0u; segment <= WT_LAST_PREFIX_SEGMENT; segment++) {
        bool counts = sums && wt_account_met(path) == WT_ACCOUNT_PREFIX;
        if (hit.instance == WT_NONE) {
            if (counts && wt_path_phase(path) != WT_PHASE_READY) sum += wt_shade_miss(path);
            break;
        }
        wt_vertex vertex;
        vec3 emitted;
        uint fate = wt_vertex_arrive(path, hit, r.numbers, vertex, emitted);
        if (counts) sum += emitted;
        if (fate == WT_PATH_ENDS) break;
        bool due = !sums && segment + 1u == wt_shape_segment(r.shape);
        bool joins = fate == WT_PATH_SCATTERS && wt_vertex_joins(path, vertex);
        if (!sums && (joins || (due && fate == WT_PATH_PASSES))) break;
        if (due) {
            wt_shift shift = wt_reconnect(path, vertex, r, ray);
            shift.diffuse = diffuse;
            return shift;
        }
        if (fate == WT_PATH_PASSES) {
            wt_phase_pass(path);
        } else {
            if (sums && wt_vertex_takes_light(vertex) &&
                wt_account_sampled(path, joins) == WT_ACCOUNT_PREFIX) {
                vec3 scattered, u = wt_sobol(r.numbers, wt_path_set(path, WT_SET_LIGHT));
                wt_shadow shadow = wt_shade_light(path, vertex, u, scattered);
                wt_own_rays += uint(shadow.distance > 0.0);
                if (shadow.distance > 0.0)
                    sum += shadow.radiance * wt_trace_any(wt_shadow_ray(shadow));
            }
            wt_bsdf_sample next =
                wt_bsdf_draw(vertex.bsdf, wt_sobol(r.numbers, wt_path_set(path, WT_SET_BSDF)));
            if (segment == 0u) diffuse = wt_sample_diffuse_part(vertex.bsdf, next);
            wt_phase_scatter(path, vertex, next, joins);
            if (!wt_vertex_leave(path, vertex, next, r.numbers)) break;
        }
        if (!wt_path_is_prefix(path)) break;
        wt_ray onward = wt_path_ray(path);
        onward.seed = wt_random_bits(r.numbers, wt_path_set(path, WT_SET_COVERAGE));
        hit = wt_trace_closest(onward);
        wt_own_rays++;
    }
    float density = wt_mean3(sum);
    return density > 0.0 && density < WT_FAR ? wt_shift(sum * r.flux, density, diffuse, true)
                                             : WT_NO_SHIFT;
}

void main() {
    if (wt_thread() < wt_queue_at(WT_QUEUE_REPLAYS).count) {
        wt_gpu_prefix_job job = wt_restir.replays.at[wt_thread()];
        wt_surfaces surfaces = wt_restir.current.surfaces;
        wt_indirect_reservoirs reservoirs = wt_restir.current.indirect;
        if (job.previous == WT_JOB_PREVIOUS_SURFACE) surfaces = wt_restir.previous.surfaces;
        if (job.previous == WT_JOB_PREVIOUS_RESERVOIR) reservoirs = wt_restir.previous.indirect;
        wt_indirect r = wt_indirect_load(reservoirs, job.reservoir);
        wt_gpu_hit hit;
        wt_path path = wt_surface_path(surfaces, job.surface, hit);
        wt_shadow ray;
        wt_shift shift = wt_replay_prefix(path, hit, r, ray);
        wt_shift_submit(WT_INDIRECT, job.shift, shift, ray, wt_reconnection_seed(r));
    }
    wt_count_rays(wt_own_rays);
}

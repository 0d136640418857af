// Shifts samples of indirect light: a fresh path's and the previous frame's to each other's
// surface, or with WT_MODE_SPATIAL a pixel's partners' to its own.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "restir/fresh.glsl"
#include "restir/reconnect.glsl"

// Chooses one of the fresh path's accounts as the pixel's sample.
wt_indirect wt_gather(uint index) {
    uint slot = wt_thread();
    wt_gpu_start start = wt_restir.starts.at[slot];
    wt_sampler numbers = wt_path_sampler(slot);
    uint state = wt_random_bits(numbers, WT_SET_GATHER);
    wt_indirect r = wt_indirect(WT_SHAPE_NONE, WT_MISS, vec2(0.0), 0u, vec3(0.0), numbers, 1u, 0u);
    wt_shift own = WT_NO_SHIFT;
    vec3 total = vec3(0.0);
    float sum = 0.0, chosen = 0.0;
    [[unroll]] for (uint account = WT_ACCOUNT_PREFIX; account < WT_ACCOUNT_COUNT; account++) {
        bool prefix = account == WT_ACCOUNT_PREFIX;
        if (prefix ? !wt_reuses_whole_paths() : start.shape == WT_SHAPE_NONE) continue;
        vec3 held = wt_root.slots.at[wt_account_slot(account, slot)].rgb;
        if (!(wt_max3(held) > 0.0)) continue;
        uint way = account == WT_ACCOUNT_SCATTERED ? 1u : 0u;
        vec4 tint = prefix ? vec4(1.0) : wt_restir.joins.at[slot].tints[way];
        vec3 flux = prefix ? vec3(1.0) : held / tint.w;
        wt_shift seen = wt_shift(tint.rgb * held, wt_mean3(prefix ? held : tint.rgb * tint.w),
                                 start.diffuse, true);
        float weight = wt_indirect_weight(seen, flux);
        if (!(weight < WT_FAR)) continue;
        sum += weight;
        total += seen.value;
        if (!(wt_random_float(state) * sum < weight)) continue;
        r.shape = prefix ? WT_SHAPE_REPLAY : start.shape;
        r.direction = prefix ? 0u : wt_restir.joins.at[slot].directions[way];
        r.flux = flux;
        own = seen;
        chosen = weight;
    }
    if (wt_shape_kind(r.shape) == WT_SHAPE_SURFACE) {
        uvec4 chunk = wt_chunk_read(wt_restir.joins, 4u * slot);
        r.hit = wt_gpu_hit(chunk.x, chunk.y);
        r.place = uintBitsToFloat(chunk.zw);
    }
    float gain = chosen > 0.0 ? sum / chosen : 0.0;
    r.flux *= gain;
    own.value *= gain;
    wt_look look = wt_look_unpack(wt_restir.current.surfaces.at[index].look);
    vec3 residual = (total - own.value) * wt_steady_share(look, start.diffuse) / look.albedo;
    wt_indirect_store(index, r, state);
    wt_estimate_store(wt_restir.current.estimates[WT_INDIRECT], index, wt_estimate(own, residual),
                      state);
    return r;
}

// Whether the shift needs the surface's vertex here. If not, it has been dealt with.
bool wt_shift_reconnects(wt_indirect r, wt_gpu_prefix_job replay) {
    if (wt_shape_segment(r.shape) == 1u) return true;
    if (wt_reuses_whole_paths() && r.shape != WT_SHAPE_NONE)
        wt_chunk_at(wt_restir.replays, wt_queue_append(WT_QUEUE_REPLAYS)) =
            uvec4(replay.surface, replay.reservoir, replay.shift, replay.previous);
    else
        wt_shift_submit(WT_INDIRECT, replay.shift, WT_NO_SHIFT, WT_NO_SHADOW, 0u);
    return false;
}

void wt_shift_in_time(uint index) {
    wt_indirect r = wt_gather(index);
    uint previous = wt_restir.starts.at[wt_thread()].previous;
    if (previous == WT_NONE || wt_restir.caps[WT_INDIRECT] == 0u) return;
    // The fresh sample goes back, for its MIS weight, unless that scene is gone.
    [[dont_unroll]] for (uint plane = uint(wt_reuse_is(WT_REUSE_EDITED)); plane < 2u; plane++) {
        wt_gpu_prefix_job job = wt_gpu_prefix_job(previous, index, wt_shift_index(index, plane),
                                                  WT_JOB_PREVIOUS_SURFACE);
        wt_surfaces surfaces = wt_restir.previous.surfaces;
        if (plane == 1u) {
            r = wt_indirect_load(wt_restir.previous.indirect, previous);
            if (r.age >= wt_restir.max_age) r.shape = WT_SHAPE_NONE;
            job = wt_gpu_prefix_job(index, previous, job.shift, WT_JOB_PREVIOUS_RESERVOIR);
            surfaces = wt_restir.current.surfaces;
        }
        if (!wt_shift_reconnects(r, job)) continue;
        wt_path path;
        wt_gpu_hit hit;
        wt_vertex vertex;
        wt_shadow ray = WT_NO_SHADOW;
        wt_shift shift = WT_NO_SHIFT;
        if (wt_surface_vertex(surfaces, job.surface, path, hit, vertex))
            shift = wt_reconnect(path, vertex, r, ray);
        wt_shift_submit(WT_INDIRECT, job.shift, shift, ray, wt_reconnection_seed(r));
    }
}

void wt_shift_in_space(uvec2 pixel, uint index) {
    wt_site site = wt_site_load(wt_restir.current.surfaces, index);
    wt_path path;
    wt_gpu_hit hit;
    wt_vertex vertex;
    if (!wt_surface_vertex(wt_restir.current.surfaces, index, path, hit, vertex)) return;
    uint taps = 0u;
    for (uint tap = 0u; tap < wt_restir.taps; tap++) {
        uint partner = wt_tap_surface(pixel, site, WT_INDIRECT, tap);
        if (partner == WT_NONE) continue;
        taps |= wt_tap_bit(WT_INDIRECT, tap);
        wt_indirect r = wt_indirect_load(wt_restir.current.indirect, partner);
        wt_gpu_prefix_job job = wt_gpu_prefix_job(index, partner, wt_shift_index(index, tap), 0u);
        if (!wt_shift_reconnects(r, job)) continue;
        wt_shadow ray;
        wt_shift shift = wt_reconnect(path, vertex, r, ray);
        wt_shift_submit(WT_INDIRECT, job.shift, shift, ray, wt_reconnection_seed(r));
    }
    if (taps != 0u) atomicOr(wt_restir.remainders.at[index].taps, taps);
}

void main() {
    uvec2 pixel;
    uint index;
    if (!wt_thread_pixel(pixel, index) || !wt_surface_exists(index)) return;
    if (wt_mode_has(WT_MODE_SPATIAL))
        wt_shift_in_space(pixel, index);
    else
        wt_shift_in_time(index);
}

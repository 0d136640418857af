// Shifts samples of direct light to each pixel's surface: a fresh one and the previous frame's, or
// with WT_MODE_SPATIAL those of its partners.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "restir/direct.glsl"

// Resampled importance sampling among the frame's candidates.
wt_direct wt_draw_candidates(uvec2 pixel, wt_path path, wt_vertex vertex, out wt_shift shift,
                             out wt_shadow ray) {
    wt_direct chosen = wt_direct(WT_NONE, vec2(0.0), 0.0, 1u, 0u);
    shift = WT_NO_SHIFT;
    ray = WT_NO_SHADOW;
    uint count = wt_restir.candidates;
    wt_sampler numbers = wt_sampler_make(pixel, wt_batch.first_sample * count, wt_root.seed);
    uint state = wt_random_bits(numbers, WT_SET_CANDIDATE);
    float sum = 0.0;
    for (uint i = 0u; i < count; i++, numbers.index++) {
        vec3 u = wt_sobol(numbers, WT_SET_LIGHT);
        u.xy = wt_direct_numbers(u.xy);
        wt_light_sample light =
            wt_light_draw(vertex.contact.position, wt_vertex_light_normal(path, vertex), u);
        if (!(light.pdf > 0.0)) continue;
        light.pdf /= light.chance;
        light.source = wt_source_of(light);
        wt_shadow aimed;
        wt_shift seen = wt_light_shift(path, vertex, light, aimed);
        float weight = seen.density / light.chance;
        sum += weight;
        if (!(wt_random_float(state) * sum < weight)) continue;
        chosen.source = light.source;
        chosen.u = u.xy;
        shift = seen;
        ray = aimed;
    }
    if (chosen.source != WT_NONE) chosen.weight = sum / (float(count) * shift.density);
    return chosen;
}

// The densities of two samples at the previous frame's surface. `own` holds those at this one.
vec2 wt_previous_densities(uint previous, wt_direct samples[2], vec3 position, inout vec2 own) {
    vec2 densities = vec2(0.0);
    if (wt_reuse_is(WT_REUSE_EDITED)) {
        vec3 before = wt_site_load(wt_restir.previous.surfaces, previous).position;
        [[dont_unroll]] for (uint i = 0u; i < 4u; i++) {
            float reach = wt_direct_reach(i % 2u == 0u ? samples[0] : samples[1],
                                          i < 2u ? before : position, i < 2u);
            densities = mix(densities, vec2(reach), equal(uvec2(i), uvec2(0u, 1u)));
            own = mix(own, vec2(reach), equal(uvec2(i), uvec2(2u, 3u)));
        }
        return densities;
    }
    // The previous sample's own was kept, cut short as every stored density is.
    densities.y = wt_estimate_load(wt_restir.previous.estimates[WT_DIRECT], previous).own.density;
    wt_path path;
    wt_gpu_hit hit;
    wt_vertex vertex;
    wt_shadow ray;
    if (wt_surface_vertex(wt_restir.previous.surfaces, previous, path, hit, vertex))
        densities.x = wt_density_cut(wt_direct_shift(path, vertex, samples[0], ray).density);
    own = vec2(wt_density_cut(own.x), wt_density_cut(own.y));
    return densities;
}

void wt_shift_in_time(uvec2 pixel, uint index) {
    wt_path path;
    wt_gpu_hit hit;
    wt_vertex vertex;
    bool lit = wt_surface_vertex(wt_restir.current.surfaces, index, path, hit, vertex) &&
               wt_resamples_light(path, vertex);
    uint previous = wt_previous_surface(pixel, hit, vertex.contact);
    wt_restir.starts.at[wt_thread()].previous = previous;
    wt_direct samples[2];
    samples[0] = samples[1] = wt_direct(WT_NONE, vec2(0.0), 0.0, 0u, 0u);
    if (!lit) {
        wt_direct_store(index, samples[0]);
        return;
    }
    wt_shift shift;
    wt_shadow ray;
    samples[0] = wt_draw_candidates(pixel, path, vertex, shift, ray);
    wt_shift_submit(WT_DIRECT, wt_shift_index(index, 0u), shift, ray, 0u);

    if (previous != WT_NONE) samples[1] = wt_direct_load(wt_restir.previous.direct, previous);
    if (samples[1].count != 0u) {
        if (samples[1].age >= wt_restir.max_age) samples[1].source = WT_NONE;
        vec2 own = vec2(shift.density, 0.0);
        shift = wt_direct_shift(path, vertex, samples[1], ray);
        wt_shift_submit(WT_DIRECT, wt_shift_index(index, 1u), shift, ray, 0u);
        own.y = shift.density;
        uint count = min(samples[1].count, wt_restir.caps[WT_DIRECT]);
        vec2 before =
            float(count) * wt_previous_densities(previous, samples, vertex.contact.position, own);
        samples[0].weight *= wt_balance(own.x, before.x);
        samples[0].count += count;
        wt_restir.starts.at[wt_thread()].carried = samples[1].weight * wt_balance(before.y, own.y);
    }
    wt_direct_store(index, samples[0]);
}

void wt_shift_in_space(uvec2 pixel, uint index) {
    wt_path path;
    wt_gpu_hit hit;
    wt_vertex vertex;
    if (wt_direct_load(wt_restir.current.direct, index).count == 0u ||
        !wt_surface_vertex(wt_restir.current.surfaces, index, path, hit, vertex))
        return;
    wt_site site = wt_site_load(wt_restir.current.surfaces, index);
    uint taps = 0u;
    for (uint tap = 0u; tap < wt_restir.taps; tap++) {
        uint partner = wt_tap_surface(pixel, site, WT_DIRECT, tap);
        if (partner == WT_NONE) continue;
        taps |= wt_tap_bit(WT_DIRECT, tap);
        wt_direct other = wt_direct_load(wt_restir.current.direct, partner);
        wt_shadow ray;
        wt_shift shift = wt_direct_shift(path, vertex, other, ray);
        shift.value *= other.weight;
        wt_shift_submit(WT_DIRECT, wt_shift_index(index, tap), shift, ray, 0u);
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
        wt_shift_in_time(pixel, index);
}

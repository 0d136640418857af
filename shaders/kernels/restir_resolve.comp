// Spatial reuse: leaves in each slot its pixel's and its partners' samples, weighed by pairwise MIS
// (Bitterli 2021). All of them count and none is chosen, since the result is not reused again.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "restir/shifts.glsl"

vec3 wt_own_radiance, wt_own_specular = vec3(0.0);

void wt_add(vec3 radiance, float diffuse) {
    wt_own_radiance += radiance;
    wt_own_specular += (1.0 - diffuse) * radiance;
}

float wt_count_at(uint kind, uint index) {
    return float(kind == WT_DIRECT ? wt_direct_load(wt_restir.current.direct, index).count
                                   : wt_indirect_load(wt_restir.current.indirect, index).count);
}

void wt_resolve(uint kind, uvec2 pixel, uint index, uint taps, wt_look look) {
    float count = wt_count_at(kind, index), others = 0.0;
    if (count == 0.0) return;
    // A pair counts only if both have shifted; rounding may have parted their tests.
    for (uint tap = 0u; tap < wt_restir.taps; tap++) {
        uint bit = wt_tap_bit(kind, tap);
        if ((taps & bit) == 0u) continue;
        uint partner = wt_pixel_index(wt_tap_partner(pixel, kind, tap));
        if ((wt_restir.remainders.at[partner].taps & bit) != 0u)
            others += wt_count_at(kind, partner);
        else
            taps ^= bit;
    }
    wt_estimate own = wt_estimate_load(wt_restir.current.estimates[kind], index);
    float share = others > 0.0 ? 0.0 : 1.0;
    vec3 residual = count * own.residual;
    for (uint tap = 0u; tap < wt_restir.taps; tap++) {
        if ((taps & wt_tap_bit(kind, tap)) == 0u) continue;
        uint partner = wt_pixel_index(wt_tap_partner(pixel, kind, tap));
        wt_estimate theirs = wt_estimate_load(wt_restir.current.estimates[kind], partner);
        wt_shift here = wt_shift_load(kind, wt_shift_index(index, tap));
        wt_shift there = wt_shift_load(kind, wt_shift_index(partner, tap));
        float their_count = wt_count_at(kind, partner), pair = their_count / others;
        share += pair * wt_balance(count * wt_shift_target(kind, own.own),
                                   others * wt_shift_target(kind, there));
        wt_add(here.value * pair *
                   wt_balance(others * wt_shift_target(kind, theirs.own),
                              count * wt_shift_target(kind, here)),
               here.diffuse);
        residual += their_count * theirs.residual;
    }
    wt_add(share * own.own.value, own.own.diffuse);
    wt_add(residual * look.albedo / (count + others), look.broad ? look.diffuse : 1.0);
}

// Tells the denoiser how much is specular. What the path kept for itself goes by its first lobe.
void wt_signal(vec3 remainder) {
    uint slot = wt_thread();
    remainder -= wt_root.signals.slot_emissions.at[slot].rgb;
    remainder *= wt_unpack_root(wt_root.signals.slot_lobes.at[slot].specular_share);
    wt_signal_specular(slot, wt_own_specular + remainder);
}

void main() {
    uvec2 pixel;
    uint index;
    if (!wt_thread_pixel(pixel, index)) return;
    uvec4 remainder = wt_chunk_read(wt_restir.remainders, index);
    wt_own_radiance = wt_chunk_vector(remainder);
    if (wt_surface_exists(index)) {
        wt_look look = wt_look_unpack(wt_restir.current.surfaces.at[index].look);
        wt_resolve(WT_DIRECT, pixel, index, remainder.w, look);
        if (wt_reuses_indirect()) wt_resolve(WT_INDIRECT, pixel, index, remainder.w, look);
        if (wt_scene_has(WT_SCENE_SIGNALS) && wt_count_at(WT_DIRECT, index) != 0.0)
            wt_signal(wt_chunk_vector(remainder));
    }
    wt_root.slots.at[wt_thread()] = vec4(wt_own_radiance, 0.0);
}

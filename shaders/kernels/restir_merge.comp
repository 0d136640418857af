// Temporal reuse: resamples each pixel's fresh sample and the previous frame's into its reservoirs,
// by generalised RIS with the balance heuristic (Lin et al. 2022).
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "restir/shifts.glsl"

uint wt_own_state;
wt_look wt_own_look;

// The values hold their MIS weights, and `residual` is what is carried over. Stores the estimate.
// Returns whether the previous sample is kept; `gain` multiplies the kept one's weight.
bool wt_merge(uint kind, uint index, wt_shift fresh, wt_shift previous, vec2 weights, vec3 residual,
              out float gain) {
    float sum = weights.x + weights.y;
    bool old = wt_random_float(wt_own_state) * sum < weights.y;
    gain = sum / (old ? weights.y : weights.x);
    wt_shift kept = old ? previous : fresh;
    kept.value *= gain;
    residual += (fresh.value * wt_steady_share(wt_own_look, fresh.diffuse) +
                 previous.value * wt_steady_share(wt_own_look, previous.diffuse) -
                 kept.value * wt_steady_share(wt_own_look, kept.diffuse)) /
                wt_own_look.albedo;
    if (!(gain < WT_FAR)) {
        gain = 0.0;
        kept = WT_NO_SHIFT;
    }
    if (!(wt_mean3(abs(residual) + kept.value) < WT_FAR)) {
        gain = 0.0;
        kept = WT_NO_SHIFT;
        residual = vec3(0.0);
    }
    wt_estimate_store(wt_restir.current.estimates[kind], index, wt_estimate(kept, residual),
                      wt_own_state);
    return old;
}

// The share of the previous residual that a pixel with this new count keeps.
float wt_residual_share(uint count) {
    return (1.0 - 1.0 / float(count)) * wt_restir.fade;
}

// The shift kernel has already applied the MIS weights, as they need no ray.
void wt_merge_direct(uint index, wt_gpu_start start) {
    wt_direct r = wt_direct_load(wt_restir.current.direct, index);
    if (r.count == 0u) return;
    wt_shift fresh = wt_shift_load(WT_DIRECT, wt_shift_index(index, 0u)), previous = WT_NO_SHIFT;
    vec3 residual = vec3(0.0);
    if (r.count > 1u) {
        previous = wt_shift_load(WT_DIRECT, wt_shift_index(index, 1u));
        residual =
            wt_residual_share(r.count) *
            wt_estimate_load(wt_restir.previous.estimates[WT_DIRECT], start.previous).residual;
    } else {
        start.carried = 0.0; // unwritten if the path ended in the radiance cache at once
    }
    fresh.value *= r.weight;
    previous.value *= start.carried;
    vec2 weights = vec2(r.weight * wt_shift_target(WT_DIRECT, fresh),
                        start.carried * wt_shift_target(WT_DIRECT, previous));
    float gain;
    if (wt_merge(WT_DIRECT, index, fresh, previous, weights, residual, gain)) {
        wt_direct old = wt_direct_load(wt_restir.previous.direct, start.previous);
        r = wt_direct(old.source, old.u, start.carried, r.count, old.age + 1u);
    }
    r.weight *= gain;
    if (gain == 0.0) r = wt_direct(WT_NONE, vec2(0.0), 0.0, r.count, 0u);
    wt_direct_store(index, r);
}

// The history's MIS weight for a path with these densities. The balance heuristic alone would let a
// sample grow `count` times in one frame, as it does where a pixel slips into a corner.
float wt_history_share(uint count, float before, float now) {
    const float most_growth = 2.0;
    return min(wt_balance(float(count) * before, now), most_growth * before / max(now, 1e-37));
}

void wt_merge_indirect(uint index, wt_gpu_start start) {
    if (start.previous == WT_NONE || wt_restir.caps[WT_INDIRECT] == 0u) return;
    wt_indirect r = wt_indirect_load(wt_restir.current.indirect, index);
    wt_indirect old = wt_indirect_load(wt_restir.previous.indirect, start.previous);
    wt_estimate now = wt_estimate_load(wt_restir.current.estimates[WT_INDIRECT], index);
    wt_estimate before =
        wt_estimate_load(wt_restir.previous.estimates[WT_INDIRECT], start.previous);
    wt_shift previous = wt_shift_load(WT_INDIRECT, wt_shift_index(index, 1u));
    uint count = min(old.count, wt_restir.caps[WT_INDIRECT]);
    float back = now.own.density;
    if (!wt_reuse_is(WT_REUSE_EDITED))
        back = wt_shift_target(WT_INDIRECT, wt_shift_load(WT_INDIRECT, wt_shift_index(index, 0u)));
    vec2 shares = vec2(1.0 - wt_history_share(count, back, now.own.density),
                       wt_history_share(count, before.own.density, previous.density));
    vec2 weights =
        shares * vec2(wt_indirect_weight(now.own, r.flux), wt_indirect_weight(previous, old.flux));
    now.own.value *= shares.x;
    previous.value *= shares.y;
    vec3 residual =
        now.residual / float(count + 1u) + wt_residual_share(count + 1u) * before.residual;
    float gain;
    old.age++;
    if (wt_merge(WT_INDIRECT, index, now.own, previous, weights, residual, gain)) {
        r = old;
        shares.x = shares.y;
    }
    r.flux *= shares.x * gain;
    r.count = count + 1u;
    if (gain == 0.0) {
        r.shape = WT_SHAPE_NONE;
        r.flux = vec3(0.0);
    }
    wt_indirect_store(index, r, wt_own_state);
}

void main() {
    uvec2 pixel;
    uint index;
    if (!wt_thread_pixel(pixel, index)) return;
    wt_chunk_at(wt_restir.remainders, index) = wt_chunk(wt_root.slots.at[wt_thread()].rgb, 0u);
    if (!wt_surface_exists(index)) {
        wt_direct_store(index, wt_direct(WT_NONE, vec2(0.0), 0.0, 0u, 0u));
        return;
    }
    wt_gpu_start start = wt_restir.starts.at[wt_thread()];
    wt_own_state = wt_random_bits(wt_slot_sampler(wt_thread()), WT_SET_MERGE);
    wt_own_look = wt_look_unpack(wt_restir.current.surfaces.at[index].look);
    wt_merge_direct(index, start);
    if (wt_reuses_indirect()) wt_merge_indirect(index, start);
}

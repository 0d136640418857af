// One segment of path replay (Vicini, Speierer and Jakob 2021). The first pass sums a path's light
// in its slot. The second traces the same path and takes the light off again, so that at each
// vertex the slot holds what is still to come, and nothing is stored for a vertex.
#ifndef WT_REPLAY_SEGMENT_GLSL
#define WT_REPLAY_SEGMENT_GLSL

#include "replay/credit.glsl"
#include "replay/photon.glsl"

#include "math/chunk.glsl"
#include "stage/accumulate.glsl"

struct wt_ledger {
    vec3 radiance;
    uint touched; // segments up to the last that met a parameter
    uint needed;  // those up to the last that did and got light: the second pass ends there
};

wt_ledger wt_ledger_load(uint slot) {
    uvec4 chunk = wt_chunk_at(wt_root.slots, slot);
    return wt_ledger(wt_chunk_vector(chunk), chunk.w & 0xffffu, chunk.w >> 16);
}

void wt_ledger_store(uint slot, wt_ledger ledger) {
    wt_chunk_at(wt_root.slots, slot) =
        wt_chunk(ledger.radiance, ledger.touched | ledger.needed << 16);
}

vec3 wt_adjoint_at(uvec2 pixel) {
    uint i = 3u * (pixel.y * wt_root.size.x + pixel.x);
    wt_read_f32s adjoint = wt_replay.adjoint;
    return vec3(adjoint.at[i], adjoint.at[i + 1u], adjoint.at[i + 2u]);
}

// The light of one segment, as it reaches the camera.
struct wt_segment_light {
    vec3 emitted, sampled, gathered;
    vec3 unlit;    // what each unit of an unlit base colour would bring
    bool filtered; // the sample came through something
};

vec3 wt_segment_sum(wt_segment_light light) {
    return WT_CAUSTICS == 0u ? light.emitted + light.sampled
                             : light.emitted + light.sampled + light.gathered;
}

void wt_ledger_note(inout wt_ledger ledger, wt_path before, bool missed, wt_segment_light light) {
    if (wt_seen.parameters != 0u || wt_seen.light_row != WT_NONE || light.gathered != vec3(0.0) ||
        (wt_replay_has(WT_REPLAY_EMISSION) && missed) ||
        (wt_replay_has(WT_REPLAY_WINDOW) && light.filtered))
        ledger.touched = wt_path_segment(before) + 1u;
    ledger.radiance += wt_segment_sum(light);
    vec3 arrived = wt_segment_sum(light) + light.unlit;
    if (wt_sample_is_invalid(ledger.radiance)) ledger.touched = ledger.needed = 0u;
    if (ledger.touched == 0u || arrived == vec3(0.0)) return;
    ledger.needed = ledger.touched;
    float size = min(wt_max3(abs(wt_adjoint_at(wt_slot_pixel(before.slot))) * arrived), 1e38);
    if (floatBitsToUint(size) > wt_replay.peak.at[0])
        atomicMax(wt_replay.peak.at[0], floatBitsToUint(size));
}

void wt_credit_sky(wt_path path, vec3 adjoint) {
    vec3 normal = wt_light_normal(path.normal), weight = adjoint * path.throughput;
    float total = wt_light_shares(normal);
    bool carried = wt_path_is_carried(path);
    float kept = carried ? 1.0 - wt_environment_carried(path.direction) : 1.0;
    wt_credit_emission(wt_replay.environment_row,
                       kept * weight * wt_environment_escaped(path.direction, total, path.pdf));
    for (uint i = 0u; wt_lights_have(WT_LIGHTS_SUN_DISKS) && i < wt_sun_count(); i++)
        if (!carried || !wt_sun_is_carried(wt_sun_at(i)))
            wt_credit_emission(
                wt_replay.row_of.at[wt_replay.first_sun + i],
                weight * wt_sun_escaped(wt_sun_at(i), path.direction, normal, total, path.pdf));
}

const uint WT_MOST_WINDOWS = 64u;

// Follows a shadow ray that arrived from surface to surface.
void wt_credit_windows(wt_shadow shadow, uint seed, vec3 loss) {
    wt_ray ray = wt_shadow_ray(shadow);
    ray.seed = seed;
    for (uint i = 0u; i < WT_MOST_WINDOWS; i++) {
        wt_gpu_hit hit = wt_trace_closest(ray);
        if (hit.instance == WT_NONE) return;
        wt_contact contact = wt_contact_at(hit, ray.origin, ray.direction, 0.0);
        uint row = wt_replay.row_of.at[contact.point.material], parameters = wt_row_parameters(row);
        if ((parameters & WT_REPLAY_WINDOW) != 0u)
            wt_credit_surface(row, parameters, contact.point,
                              wt_window_slopes(contact.point, ray.direction, parameters, loss));
        ray.origin = wt_contact_spawn(contact, ray.direction, true);
        ray.distance -= contact.distance;
        if (!(ray.distance > 0.0)) return;
    }
}

// `onward` is the light that the path's later segments bring.
void wt_credit_segment(wt_path before, bool missed, wt_shadow shadow, wt_segment_light light,
                       vec3 onward) {
    wt_credited_pixel = wt_slot_pixel(before.slot);
    vec3 adjoint =
        wt_adjoint_at(wt_credited_pixel) * ldexp(1.0, -wt_sum_exponent(wt_replay.peak.at[0]));
    if (wt_replay_has(WT_REPLAY_EMISSION)) {
        if (missed) wt_credit_sky(before, adjoint);
        wt_credit_emission(wt_seen.row, adjoint * light.emitted);
        wt_credit_emission(wt_seen.light_row, adjoint * light.sampled);
    }
    // One copy of the derivatives serves the vertex, then its gather, and then the photon's way.
    vec3 sampled = adjoint * light.sampled, later = adjoint * onward,
         carried = adjoint * light.gathered;
    wt_flight f;
    wt_sampler numbers;
    [[dont_unroll]] for (uint turn = 0u;; turn++) {
        if ((wt_seen.parameters & WT_REPLAY_SURFACE) != 0u) {
            wt_slopes slopes = wt_slopes(adjoint * light.unlit, 0.0, 0.0);
            if (wt_seen.scattered) slopes = wt_vertex_slopes(sampled, later);
            wt_credit_surface(wt_seen.row, wt_seen.parameters, wt_seen.point, slopes);
        }
        if (wt_replay_has(WT_REPLAY_WINDOW) && light.filtered)
            wt_credit_windows(shadow, wt_hash(wt_path_ray(before).seed),
                              turn == 0u ? sampled : carried);
        if (WT_CAUSTICS == 0u || carried == vec3(0.0)) return;
        light.filtered = turn == 1u;
        if (turn == 0u) {
            wt_seen.to_light = wt_seen.photon_source;
            wt_seen.part = wt_gathered_relayed ? WT_PART_UNRELAYED : WT_PART_ALL;
        }
        if (turn == 1u) {
            if (!wt_reflight_begin(f, numbers, before)) return;
            if (wt_replay_has(WT_REPLAY_EMISSION))
                wt_credit_emission(wt_light_row(f.light), carried);
            shadow = f.shadow;
        }
        if (turn != 0u && !wt_reflight_step(f, numbers)) return;
        bool drawn = turn != 0u && wt_seen.part == WT_PART_ALL;
        sampled = drawn ? vec3(0.0) : carried;
        later = drawn ? carried : vec3(0.0);
    }
}

// Returns whether the path goes on. Both passes run this one copy, so they round alike.
bool wt_replay_segment(inout wt_path path, wt_gpu_hit hit, inout wt_ledger ledger) {
    wt_path before = path;
    wt_segment_light light = wt_segment_light(vec3(0.0), vec3(0.0), vec3(0.0), vec3(0.0), false);
    wt_shadow shadow;
    wt_observe_begin();
    bool alive = wt_shade(path, hit, light.emitted, shadow), missed = hit.instance == WT_NONE;
    if (WT_CAUSTICS != 0u) light.gathered = wt_seen.gathered;
    if (shadow.distance > 0.0) {
        vec3 passed = wt_trace_any(wt_shadow_ray(shadow));
        light.sampled = shadow.radiance * passed;
        light.filtered = passed != vec3(0.0) && passed != vec3(1.0);
    }
    if (wt_seen.parameters != 0u && wt_material_has(wt_seen.point.material, WT_FEATURE_UNLIT))
        light.unlit = path.throughput;
    if (wt_replay.replaying == 0u) {
        wt_ledger_note(ledger, before, missed, light);
        return alive && !wt_sample_is_invalid(ledger.radiance);
    }
    // What is left may be no more than the rounding of what has gone.
    vec3 gone = wt_segment_sum(light);
    ledger.radiance -= gone;
    bvec3 real = greaterThan(ledger.radiance, 4.0 * WT_EPSILON * gone);
    wt_credit_segment(before, missed, shadow, light,
                      alive ? mix(vec3(0.0), ledger.radiance, real) : vec3(0.0));
    return alive && wt_path_segment(path) < ledger.needed;
}

#endif

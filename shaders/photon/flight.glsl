// A photon's flight. It starts where it meets its first specular surface: light is sampled there
// as for any hit, so photons come from every kind of light, and none is spent on empty space.
#ifndef WT_PHOTON_FLIGHT_GLSL
#define WT_PHOTON_FLIGHT_GLSL

#include "trace/trace.glsl"

#include "photon/adjoint.glsl"
#include "photon/aim.glsl"
#include "stage/vertex.glsl"

// Beside those of a path, whose camera sets a photon has no use for.
const uint WT_SET_PLACE = WT_SET_PIXEL, WT_SET_AIM = WT_SET_LENS, WT_SET_SOURCE = 0x10000u;
const uint WT_SET_FATE = WT_SET_LIGHT;
const float WT_RELAY_CHANCE = 0.4, WT_FIRST_SKEW_LIMIT = 8.0;
const uint WT_LIGHT_CANDIDATES = 4u, WT_MOST_WALLS = 32u, WT_TRIAL_SEGMENTS = 12u;

struct wt_flight {
    wt_path path; // its throughput is a camera path's, so that roulette treats it alike
    wt_gpu_hit hit;
    float flux;      // times the throughput
    bool unfindable; // from a point, and by deltas alone
    float skew;      // the factor in it that shading normals have made
    bool may_relay;
    float distance; // from the light
    float inverse_range_squared;
    uint rays;
    wt_light_sample light; // for path replay, as is the ray to it
    wt_shadow shadow;
};

// A few lights are drawn and one is kept, since some are not the photons' or are far weaker.
// Its pdf becomes the inverse of its weight.
wt_light_sample wt_flight_light(wt_aim aim, wt_sampler numbers) {
    const uint varied = WT_LIGHTS_POWER | WT_LIGHTS_TREE | WT_LIGHTS_MANY_SUNS | WT_LIGHTS_NORMAL |
                        WT_LIGHTS_ENVIRONMENT_MAP | WT_LIGHTS_TEXTURED;
    uint count = wt_lights_have(varied) ? WT_LIGHT_CANDIDATES : 1u;
    float u = wt_sobol_1d(numbers, WT_SET_SOURCE + 1u), total = 0.0, own = 0.0;
    wt_light_sample kept = wt_light_sample_none();
    [[dont_unroll]] for (uint i = 0u; i < count; i++) {
        wt_sampler candidate = wt_sampler(numbers.pixel_seed, numbers.index * count + i);
        wt_light_sample light =
            wt_light_draw(aim.position, vec3(0.0), wt_sobol(candidate, WT_SET_SOURCE));
        if (!(light.pdf > 0.0)) continue;
        wt_shade_emitter(light);
        light.radiance *= wt_carried_share(light);
        float weight =
            wt_max3(light.radiance) / light.pdf * (abs(dot(light.direction, aim.normal)) + 0.1);
        if (!(weight > 0.0)) continue;
        total += weight;
        float chance = weight / total;
        if (u < chance || own == 0.0) {
            kept = light;
            own = weight;
        }
        u = min(u < chance ? u / chance : (u - chance) / (1.0 - chance), WT_BELOW_ONE);
    }
    kept.pdf *= own > 0.0 ? float(count) * own / total : 0.0;
    return kept;
}

// The solids that hold `point`: those that a ray from it leaves without having entered them.
uvec2 wt_media_around(vec3 point, inout uint rays) {
    const vec3 up = vec3(0.0123, 0.99976, 0.0181);
    uvec2 entered = uvec2(0u), around = uvec2(0u);
    for (uint walls = 0u, found = 0u; walls < WT_MOST_WALLS && found < 4u; walls++) {
        wt_gpu_hit hit = wt_trace_closest(wt_ray(point, up, WT_FAR, false, WT_NONE));
        rays++;
        if (hit.instance == WT_NONE) break;
        wt_contact contact = wt_contact_at(hit, point, up, 0.0);
        point = wt_contact_spawn(contact, up, true);
        uint material = contact.point.material;
        if (!wt_material_is_solid(material)) continue;
        uvec2 before = entered;
        entered = contact.point.front ? wt_media_enter(entered, material)
                                      : wt_media_leave(entered, material);
        if (contact.point.front || entered != before) continue;
        uint entry = material + 1u << 16u * (found & 1u);
        around |= found++ < 2u ? uvec2(entry, 0u) : uvec2(0u, entry);
    }
    return around;
}

// Returns whether light arrives at `aim`.
bool wt_flight_start(out wt_flight f, wt_aim aim, wt_sampler numbers) {
    f.rays = 0u;
    wt_light_sample light = wt_flight_light(aim, numbers);
    if (!(light.pdf > 0.0 && aim.area > 0.0)) return false;
    f.hit = aim.hit;
    if (wt_instance_is_shape(wt_instance_at(aim.hit.instance).flags))
        f.hit.triangle = uint(dot(light.direction, aim.normal) < 0.0);
    wt_contact contact = wt_contact_at(f.hit, aim.position, -light.direction, 0.0);
    uint material = contact.point.material;
    uvec2 media = uvec2(0u);
    if (wt_caustics_have(WT_CAUSTICS_BURIED) && !light.distant)
        media = wt_media_around(light.target, f.rays);
    bool inside = !contact.point.front && wt_material_is_solid(material);
    if (inside && !light.distant && wt_media_leave(media, material) == media)
        media = wt_media_enter(media, material);
    wt_shadow shadow =
        wt_shadow_towards(light, wt_contact_spawn(contact, light.direction, false), media,
                          light.radiance * wt_material_coverage(material, contact.point.at));
    vec3 arrives = shadow.radiance * wt_trace_any(wt_shadow_ray(shadow));
    f.rays++;
    if (!(wt_max3(arrives) > 0.0)) return false;

    f.distance = light.distant ? 0.0 : shadow.distance;
    f.inverse_range_squared = light.delta && !light.distant
                                  ? wt_root.lights.records.at[light.source].inverse_range_squared
                                  : 0.0;
    f.unfindable = light.delta;
    f.light = light;
    f.shadow = shadow;
    f.skew = abs(dot(light.direction, aim.normal));
    float strongest = wt_max3(arrives) * wt_square(wt_media_medium(media, 0.0).ior);
    f.path =
        wt_path(aim.position, -light.direction, arrives / strongest, -1.0, 0u, 0u, media, 0u, 0.0);
    f.flux = strongest * abs(dot(light.direction, aim.normal)) * (aim.area / light.pdf) /
             max(wt_range_fade(wt_square(f.distance), f.inverse_range_squared), 1e-6);
    return f.flux > 0.0;
}

wt_gpu_photon wt_flight_land(wt_flight f, wt_contact contact, bool relayed) {
    vec3 color = f.path.throughput;
    float strongest = wt_max3(color);
    color /= strongest;
    // A light's range is measured along the whole path.
    float flux = f.flux * strongest * wt_range_fade(wt_square(f.distance), f.inverse_range_squared);
    uint path = wt_path_bounce(f.path) << 16 | (relayed ? WT_PHOTON_RELAYED : 0u) |
                ((f.path.state & WT_STATE_SPECTRAL) != 0u ? WT_PHOTON_SPECTRAL : 0u);
    return wt_gpu_photon(contact.position, wt_octahedral_encode(contact.point.geometric_normal),
                         wt_octahedral_encode(-f.path.direction), flux < 1e38 ? flux : 0.0,
                         packUnorm2x16(color.rg), packUnorm2x16(vec2(color.b, 0.0)) | path);
}

// A focus lights its surroundings as a small lamp does, which camera paths would seldom hit. So
// there, some photons go on by the diffuse lobe.
bool wt_flight_relays(wt_flight f, wt_contact contact) {
    wt_gpu_material record = wt_record_of(contact.point.material);
    bool textured = wt_slot_filled(record, WT_SLOT_METALLIC_ROUGHNESS);
    return f.may_relay && wt_path_segment(f.path) != 0u && record.transmission == 0.0 &&
           (record.metallic < 1.0 || textured) &&
           float(wt_crowd_at(wt_survey.crowd_grid, contact.position)) >= wt_survey.crowded;
}

// Returns whether the photon goes on.
bool wt_flight_leave(inout wt_flight f, wt_contact contact, vec3 direction, bool through,
                     wt_sampler numbers) {
    f.path.origin = wt_contact_spawn(contact, direction, through);
    f.path.direction = normalize(direction);
    f.path.state += WT_STATE_BOUNCE + WT_STATE_SEGMENT;
    return wt_max3(f.path.throughput) > 0.0 && wt_path_segment(f.path) != WT_LAST_SEGMENT &&
           wt_path_bounce(f.path) < wt_root.bounces && wt_survives(f.path, numbers, false);
}

// Scatters the photon at its hit. Returns whether it goes on; if it lands, `landed` is set.
bool wt_flight_step(inout wt_flight f, wt_sampler numbers, inout wt_gpu_photon landed) {
    wt_contact contact = wt_contact_at(f.hit, f.path.origin, f.path.direction, 0.0);
    uint material = contact.point.material;
    f.path.throughput *= wt_media_transmittance(f.path.media, contact.distance);
    f.distance += contact.distance;
    uvec2 beyond, outside;
    if (!wt_media_cross(f.path.media, contact.point, beyond, outside)) {
        f.path.media = beyond;
        return wt_pass_through(f.path, contact);
    }
    // The gather gives a wavelength its weight.
    if (wt_material_disperses(material)) f.path.state |= WT_STATE_SPECTRAL;
    float wavelength = wt_path_wavelength(f.path, numbers, material);
    vec3 u = wt_sobol(numbers, wt_path_set(f.path, WT_SET_BSDF));
    vec3 fate = wt_sobol(numbers, wt_path_set(f.path, WT_SET_FATE));
    vec3 normal = contact.point.geometric_normal, source = -f.path.direction;
    bool relays = wt_flight_relays(f, contact), relayed = relays && fate.x >= 1.0 - WT_RELAY_CHANCE;
    // The diffuse lobe is not reciprocal, so it is weighed for the view that a camera path has.
    vec3 view = relayed ? wt_frame_about(normal) * wt_sample_cosine(u.xy) : source;
    wt_bsdf bsdf = wt_bsdf_prepare(contact.point, view, wt_media_medium(outside, wavelength).ior,
                                   wavelength, !wt_scene_has(WT_SCENE_PRIMARY_NORMAL_MAPS));
    if (!bsdf.scatters) return false;
    if (relayed) {
        float cosine = max(dot(source, normal), 1e-3);
        f.path.throughput *= wt_relayed_lobe(bsdf, source) * (WT_PI / cosine);
        f.flux /= WT_RELAY_CHANCE;
        f.may_relay = f.unfindable = false;
        return wt_flight_leave(f, contact, view, false, numbers);
    }
    if (relays) {
        f.flux /= 1.0 - WT_RELAY_CHANCE;
        fate.x /= 1.0 - WT_RELAY_CHANCE;
    }

    // Light samples find what lands on the first surface, or passes straight through it.
    bool first = wt_path_segment(f.path) == 0u, sharp = wt_bsdf_is_sharp(bsdf);
    float kept = wt_keep_specular_lobes(bsdf, first);
    float lands = first || !bsdf.has_smooth_part ? 0.0
                  : sharp                        ? (f.unfindable ? 0.125 : 0.0)
                  : kept > 0.0                   ? clamp(1.0 - kept, 0.05, 0.98)
                                                 : 1.0;
    if (fate.x < lands) {
        // The skew has no bound and so an endless variance. Its limit rises with the samples.
        float limit = WT_FIRST_SKEW_LIMIT * pow(float(numbers.index) + 1.0, 1.0 / 3.0);
        f.flux *= min(limit / f.skew, 1.0) / lands;
        landed = wt_flight_land(f, contact, relays);
        return false;
    }
    if (!(kept > 0.0)) return false;

    float gain;
    wt_bsdf_sample next = wt_adjoint_draw(bsdf, u, fate.yz, gain);
    f.path.throughput *= next.weight;
    f.flux *= gain / (1.0 - lands);
    f.skew *= gain / wt_square(next.eta);
    if (!(wt_max3(f.path.throughput) > 0.0 && f.flux > 0.0)) return false;
    if ((next.flags & WT_LOBE_PASSTHROUGH) != 0u) return wt_pass_through(f.path, contact);

    bool through = (next.flags & WT_LOBE_TRANSMIT) != 0u;
    if (through) f.path.media = beyond;
    if ((next.flags & WT_LOBE_DELTA) == 0u) f.unfindable = false;
    return wt_flight_leave(f, contact, next.direction, through, numbers);
}

// Starts the photon with place `index` of `count` on the line. Returns whether light arrives.
bool wt_flight_begin(out wt_flight f, uint index, uint count, uint guides, bool trial,
                     wt_sampler numbers) {
    uint fraction = uint(wt_sobol_1d(numbers, WT_SET_PLACE) * 8388608.0) << 8;
    uint noise = wt_random_bits(numbers, WT_SET_PLACE);
    uint place = wt_line_stretch(index, count, fraction | noise >> 24);
    float density = wt_follow_guides(place, guides, !trial, noise);
    wt_aim aim = wt_aim_at(place, density, wt_sobol(numbers, WT_SET_AIM).xy, noise);
    aim.area /= float(count);
    bool flies = wt_flight_start(f, aim, numbers);
    f.may_relay = !trial;
    return flies;
}

// Returns whether the photon hits anything.
bool wt_flight_trace(inout wt_flight f, wt_sampler numbers) {
    uint seed = wt_random_bits(numbers, wt_path_set(f.path, WT_SET_COVERAGE));
    f.hit = wt_trace_closest(wt_ray(f.path.origin, f.path.direction, WT_FAR, false, seed));
    f.rays++;
    return f.hit.instance != WT_NONE;
}

// Flies that photon. The result has no flux if it did not land. A `trial` is cut short, since a
// launch waits for its last photon.
wt_gpu_photon wt_fly(uint index, uint count, uint guides, bool trial, wt_sampler numbers,
                     out uint rays) {
    wt_gpu_photon landed = wt_gpu_photon(vec3(0.0), 0u, 0u, 0.0, 0u, 0u);
    wt_flight f;
    bool flies = wt_flight_begin(f, index, count, guides, trial, numbers);
    uint segments = trial ? WT_TRIAL_SEGMENTS : WT_LAST_SEGMENT;
    while (flies && wt_flight_step(f, numbers, landed) && wt_path_segment(f.path) < segments)
        flies = wt_flight_trace(f, numbers);
    rays = f.rays;
    return landed;
}

#endif

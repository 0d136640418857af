// The pieces of the shade stage: arriving at a surface, sampling a light there, and leaving it.
#ifndef WT_STAGE_VERTEX_GLSL
#define WT_STAGE_VERTEX_GLSL

#include "stage/path.glsl"

#include "light/lights.glsl"
#include "restir/mode.glsl"
#include "stage/caustics.glsl"
#include "stage/media.glsl"

const wt_shadow WT_NO_SHADOW = wt_shadow(vec3(0.0), vec3(0.0), 0.0, vec3(0.0));

// Ray cones choose mip levels. They are kept far narrower than a pixel or a lobe, so that the
// converged picture is not blurred.
float wt_path_spread(wt_path path) {
    if ((path.state & WT_STATE_DIFFUSED) != 0u) return 1.0 / 128.0;
    return wt_scene_has(WT_SCENE_ORTHOGRAPHIC) ? 0.0 : wt_root.camera.pixel_size / 64.0;
}

// Lights are chosen by a normal that the path can carry: octahedral, or 0 for none.
bool wt_lights_use_normal() {
    return wt_lights_have(WT_LIGHTS_TREE | WT_LIGHTS_NORMAL);
}

vec3 wt_light_normal(uint code) {
    return wt_lights_use_normal() && code != 0u ? wt_octahedral_decode(code) : vec3(0.0);
}

// Limits light that has scattered `bounces` times and whose last leg was `distance` long.
vec3 wt_clamp_indirect(vec3 radiance, uint bounces, float distance) {
    if (!wt_scene_has(WT_SCENE_CLAMP) || bounces < 2u) return radiance;
    float limit = wt_root.indirect_clamp;
    if (wt_scene_has(WT_SCENE_CLAMP_DISTANCE) && distance < WT_FAR) limit /= max(1.0, distance);
    return radiance * min(1.0, limit / max(wt_max3(radiance), 1e-30));
}

vec3 wt_shade_miss(wt_path path) {
    if (!wt_lights_have(WT_LIGHTS_DISTANT)) return vec3(0.0);
    vec3 normal = wt_light_normal(path.normal);
    vec3 radiance = wt_path_is_carried(path) ? wt_light_uncarried(path.direction, normal, path.pdf)
                                             : wt_light_escaped(path.direction, normal, path.pdf);
    return wt_clamp_indirect(path.throughput * radiance, wt_path_bounce(path), WT_FAR);
}

vec3 wt_shade_emission(wt_path path, wt_contact contact) {
    if (!wt_materials_have(WT_FEATURE_EMISSION)) return vec3(0.0);
    wt_point point = contact.point;
    vec3 radiance = wt_material_unlit(point.material, point.at);
    bool carried = wt_caustics_have(WT_CAUSTICS_ALL) && wt_path_is_carried(path);
    if (contact.light != WT_NONE && path.pdf != 0.0 && !carried) {
        float weight = 1.0;
        if (path.pdf > 0.0)
            weight = wt_mis_weight(
                wt_rival_pdf(path.pdf, wt_path_bounce(path) - 1u),
                wt_light_pdf(contact.light, path.origin - path.travelled * path.direction,
                             wt_light_normal(path.normal), contact.position, path.direction));
        vec3 emitted = wt_material_emitted(point.material, point.at, point.front,
                                           abs(dot(point.geometric_normal, path.direction)));
        radiance += weight * wt_material_shape(point.material, emitted, -path.direction);
    }
    return wt_clamp_indirect(path.throughput * radiance, wt_path_bounce(path),
                             path.travelled + contact.distance);
}

// Reads a textured or shaped emitter's radiance at the point that was drawn.
void wt_shade_emitter(inout wt_light_sample light) {
    if (wt_lights_have(WT_LIGHTS_TEXTURED) && light.instance != WT_NONE) {
        uint material = wt_instance_at(light.instance).material;
        wt_coordinates at = wt_coordinates_at(light.instance, light.triangle, light.barycentrics);
        light.radiance = wt_material_emitted(material, at, light.front, light.cosine) *
                         wt_material_coverage(material, at);
        light.radiance = wt_material_shape(material, light.radiance, -light.direction);
    }
}

// What wt_shade knows of a surface that scatters.
struct wt_vertex {
    wt_contact contact;
    wt_bsdf bsdf;
    uvec2 beyond;       // the media on the surface's other side
    uint normal_before; // the path's `normal` as it arrived
    bool last;          // the path has no bounce left, and may only pass through thin glass
};

// The normal that lights are chosen with.
vec3 wt_vertex_light_normal(wt_path path, wt_vertex vertex) {
    return wt_lights_use_normal()  ? wt_light_normal(path.normal)
           : vertex.bsdf.transmits ? vec3(0.0)
                                   : vertex.contact.point.geometric_normal;
}

// The ray from `origin` to a light sample. Its radiance is `radiance`, less what `media` absorb.
wt_shadow wt_shadow_towards(wt_light_sample light, vec3 origin, uvec2 media, vec3 radiance) {
    wt_shadow shadow = wt_shadow(origin, light.direction, WT_FAR, radiance);
    if (light.distant) return shadow;
    vec3 span = light.target - shadow.origin;
    float length_squared = max(dot(span, span), 1e-36);
    shadow.direction = span * inversesqrt(length_squared);
    shadow.distance = sqrt(length_squared);
    shadow.radiance *= wt_media_transmittance(media, shadow.distance);
    // Stop short by the rounding of the direction, which counts most at a grazing emitter.
    float slant = light.delta ? 1.0 : max(abs(light.cosine), 1e-3);
    shadow.distance *= 1.0 - 16.0 * WT_EPSILON / slant;
    return shadow;
}

// The same from a vertex.
wt_shadow wt_vertex_shadow(wt_path path, wt_vertex vertex, wt_light_sample light, vec3 radiance) {
    bool through =
        vertex.bsdf.transmits && dot(light.direction, vertex.contact.point.geometric_normal) < 0.0;
    return wt_shadow_towards(light, wt_contact_spawn(vertex.contact, light.direction, through),
                             through ? vertex.beyond : path.media, radiance);
}

// Draws a light, and returns what it adds to the path if nothing is in its way. `scattered` is
// the BSDF's factor in that.
vec3 wt_vertex_draw_light(wt_path path, wt_vertex vertex, vec3 u, out wt_light_sample light,
                          out vec3 scattered) {
    light = wt_light_draw(vertex.contact.position, wt_vertex_light_normal(path, vertex), u);
    if (!(light.pdf > 0.0)) return vec3(0.0);
    wt_shade_emitter(light);
    if (wt_photons_pass(path, vertex.bsdf) && wt_material_casts(vertex.contact.point.material))
        light.radiance *= 1.0 - wt_carried_share(light);
    float pdf;
    scattered = wt_bsdf_eval(vertex.bsdf, light.direction, pdf);
    vec3 radiance = scattered * light.radiance;
    if (!light.distant) pdf = wt_rival_pdf(pdf, wt_path_bounce(path));
    bool alone = light.delta || wt_scene_has(WT_SCENE_LIGHT_ONLY);
    return radiance *
           (path.throughput * ((alone ? 1.0 : wt_mis_weight(light.pdf, pdf)) / light.pdf));
}

// The same, as one of several candidates, kept in proportion to what it adds (Talbot et al. 2005).
// They are stratified over the lights, and lie on a rank-1 lattice within a light.
vec3 wt_vertex_resample_light(wt_path path, wt_vertex vertex, vec3 u, out wt_light_sample light,
                              out vec3 scattered) {
    float count = float(wt_root.light_candidates), total = 0.0;
    uint bits = wt_hash(floatBitsToUint(u.x) ^ wt_hash(floatBitsToUint(u.z)));
    vec3 color = vec3(0.0);
    for (float i = 0.0; i < count; i++) {
        vec3 own = vec3(fract(u.xy + i * vec2(0.75487767, 0.56984029)), (u.z + i) / count);
        wt_light_sample candidate;
        vec3 factor;
        vec3 radiance = wt_vertex_draw_light(path, vertex, min(own, 0.99999994), candidate, factor);
        float weight = radiance.x + radiance.y + radiance.z;
        if (!(weight > 0.0)) continue;
        total += weight;
        bits = wt_hash(bits);
        if (wt_unit_float(bits) * total > weight) continue;
        light = candidate;
        scattered = factor;
        color = radiance / weight;
    }
    return color * (total / count);
}

// Next-event estimation.
wt_shadow wt_shade_light(wt_path path, wt_vertex vertex, vec3 u, out vec3 scattered) {
    wt_light_sample light;
    vec3 radiance = wt_scene_has(WT_SCENE_RESAMPLED)
                        ? wt_vertex_resample_light(path, vertex, u, light, scattered)
                        : wt_vertex_draw_light(path, vertex, u, light, scattered);
    if (!(wt_max3(radiance) > 0.0)) return WT_NO_SHADOW;
    wt_shadow shadow = wt_vertex_shadow(path, vertex, light, radiance);
    shadow.radiance =
        wt_clamp_indirect(shadow.radiance, wt_path_bounce(path) + 1u, shadow.distance);
    return shadow;
}

// Whether a ray could find light without scattering again. A last ray that cannot is not traced.
bool wt_may_find_light(vec3 origin, vec3 direction) {
    if (wt_lights_have(WT_LIGHTS_DISTANT)) return true;
    vec3 slope = 1.0 / mix(direction, vec3(1e-20), lessThan(abs(direction), vec3(1e-20)));
    for (uint i = 0u; i < wt_root.glow_count; i++) {
        vec3 a = (wt_root.glow_lower[i] - origin) * slope,
             b = (wt_root.glow_upper[i] - origin) * slope;
        if (max(wt_max3(min(a, b)), 0.0) <= -wt_max3(-max(a, b)) * 1.00001) return true;
    }
    return false;
}

// Russian roulette. Radiance inside a solid is scaled by its index squared, which is no loss.
bool wt_survives(inout wt_path path, wt_sampler numbers, bool glints) {
    uint bounce = wt_path_bounce(path);
    if (bounce < wt_root.roulette_start || WT_NRC == WT_NRC_TRAINS) return true;
    if (wt_path_is_prefix(path)) return true;
    float chance = wt_max3(path.throughput) * wt_square(wt_media_medium(path.media, 0.0).ior);
    if (glints) chance *= WT_GLINT_FAVOUR;
    // Light trapped in clear glass must end too. A fixed toll would give a white room's long paths
    // weights that grow exponentially, and so an infinite variance.
    chance = min(chance, bounce < 16u ? 1.0 : 1.0 - 2.0 / float(max(bounce, 40u)));
    path.throughput /= chance;
    return wt_sobol_1d(numbers, wt_path_set(path, WT_SET_ROULETTE)) < chance;
}

// Moves the path through a surface that does not turn it.
bool wt_pass_through(inout wt_path path, wt_contact contact) {
    path.origin = wt_contact_spawn(contact, path.direction, true);
    path.travelled += contact.distance;
    path.state += WT_STATE_SEGMENT;
    return wt_path_segment(path) != WT_LAST_SEGMENT;
}

// Chooses the path's wavelength the first time that it matters; 0 before then.
float wt_path_wavelength(inout wt_path path, wt_sampler numbers, uint material) {
    if (!wt_materials_have(WT_FEATURE_DISPERSION)) return 0.0;
    bool chosen = (path.state & WT_STATE_SPECTRAL) != 0u;
    if (!chosen && !wt_material_disperses(material)) return 0.0;
    float u = wt_sobol_1d(numbers, WT_SET_WAVELENGTH);
    if (!chosen) path.throughput *= wt_wavelength_weight(u);
    path.state |= WT_STATE_SPECTRAL;
    return wt_wavelength_sample(u);
}

// What became of a path at its hit.
const uint WT_PATH_ENDS = 0u, WT_PATH_PASSES = 1u, WT_PATH_SCATTERS = 2u;

// Brings the path to a surface, and finds the light that it meets there. The vertex's contact
// always holds, and the rest of it only if the path scatters.
uint wt_vertex_arrive(inout wt_path path, wt_gpu_hit hit, wt_sampler numbers, out wt_vertex vertex,
                      out vec3 emitted) {
    wt_contact contact = wt_contact_at(hit, path.origin, path.direction, wt_path_spread(path));
    vertex.contact = contact;
    uint material = contact.point.material;
    path.throughput *= wt_media_transmittance(path.media, contact.distance);
    emitted = wt_shade_emission(path, contact);

    uvec2 beyond, outside;
    if (!wt_media_cross(path.media, contact.point, beyond, outside)) {
        // There is no interface, but shadow rays stop here.
        path.media = beyond;
        path.pdf = -1.0;
        wt_note_specular(path, material);
        return wt_pass_through(path, contact) ? WT_PATH_PASSES : WT_PATH_ENDS;
    }
    vertex.beyond = beyond;
    vertex.last = wt_path_bounce(path) == wt_root.bounces;
    if (vertex.last && !wt_materials_have(WT_FEATURE_THIN_GLASS)) return WT_PATH_ENDS;

    float wavelength = wt_path_wavelength(path, numbers, material);
    bool normal_maps =
        !wt_scene_has(WT_SCENE_PRIMARY_NORMAL_MAPS) || (path.state & WT_STATE_DIFFUSED) == 0u;
    vertex.bsdf =
        wt_bsdf_prepare(contact.point, -path.direction, wt_media_medium(outside, wavelength).ior,
                        wavelength, normal_maps);
    if (!vertex.bsdf.scatters) return WT_PATH_ENDS;

    vertex.normal_before = path.normal;
    if (wt_lights_use_normal())
        path.normal = vertex.bsdf.transmits
                          ? 0u
                          : max(wt_octahedral_encode(contact.point.geometric_normal), 1u);
    return WT_PATH_SCATTERS;
}

bool wt_vertex_takes_light(wt_vertex vertex) {
    return !vertex.last && vertex.bsdf.has_smooth_part && !wt_scene_has(WT_SCENE_BSDF_ONLY);
}

// The light of photons, which arrives from `source`. It is clamped as a light sample is.
vec3 wt_shade_photons(wt_path path, wt_vertex vertex, wt_sampler numbers, out vec3 source) {
    return wt_clamp_indirect(wt_photons_gather(path, vertex.contact, vertex.bsdf, numbers, source),
                             wt_path_bounce(path) + 1u, 0.0);
}

// Sends the path on in the direction that was drawn. Returns whether it goes on.
bool wt_vertex_leave(inout wt_path path, wt_vertex vertex, wt_bsdf_sample next,
                     wt_sampler numbers) {
    path.throughput *= next.weight;
    if (!(wt_max3(path.throughput) > 0.0)) return false;
    if (wt_materials_have(WT_FEATURE_THIN_GLASS) && (next.flags & WT_LOBE_PASSTHROUGH) != 0u) {
        // Shadow rays pass here too, so the last scattering still shares this ray with them.
        path.normal = vertex.normal_before;
        return wt_pass_through(path, vertex.contact);
    }
    if (vertex.last) return false;

    wt_note_scattering(path, vertex.contact.point.material, vertex.bsdf, next);
    bool through = (next.flags & WT_LOBE_TRANSMIT) != 0u;
    if (through) path.media = vertex.beyond;
    path.origin = wt_contact_spawn(vertex.contact, next.direction, through);
    path.direction = normalize(next.direction);
    path.travelled = 0.0;
    path.pdf = (next.flags & WT_LOBE_DELTA) != 0u || wt_scene_has(WT_SCENE_BSDF_ONLY) ? -1.0
               : wt_scene_has(WT_SCENE_LIGHT_ONLY)                                    ? 0.0
                                                                                      : next.pdf;
    path.state += WT_STATE_BOUNCE + WT_STATE_SEGMENT;
    if ((next.flags & WT_LOBE_DIFFUSE) != 0u) path.state |= WT_STATE_DIFFUSED;
    if (wt_path_segment(path) == WT_LAST_SEGMENT ||
        !wt_survives(path, numbers, wt_path_seeks_glints(path)))
        return false;
    return wt_path_bounce(path) < wt_root.bounces ||
           (!wt_ray_has_no_share(path.pdf, wt_path_bounce(path) - 1u) &&
            wt_may_find_light(path.origin, path.direction));
}

#endif

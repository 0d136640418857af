// Records each path's first surface as the path is shaded, so that no camera ray is traced twice.
// A flat mirror is passed over for the surface that it shows. Without WT_SCENE_SIGNALS all of this
// compiles to nothing.
#ifndef WT_STAGE_SIGNALS_GLSL
#define WT_STAGE_SIGNALS_GLSL

#include "stage/path.glsl"

#include "bsdf/draw.glsl"
#include "math/chunk.glsl"
#include "math/packing.glsl"
#include "scene/history.glsl"

#define wt_signal_at(array, slot) wt_chunk_at(wt_root.signals.array, slot)

// Whether the path's next hit is the surface to record.
bool wt_signal_seeks(wt_path path) {
    return wt_scene_has(WT_SCENE_SIGNALS) && (path.state & WT_STATE_SEEKING) != 0u;
}

bool wt_signal_is_mirrored(wt_path path) {
    return (path.state & WT_STATE_REFLECTED) != 0u;
}

// A point (w = 1) or a direction (w = 0), as it appears to the camera.
vec4 wt_signal_apparent(wt_path path, vec4 v) {
    if (!wt_signal_is_mirrored(path)) return v;
    vec4 plane = uintBitsToFloat(wt_signal_at(slot_directs, path.slot));
    return vec4(v.xyz - 2.0 * dot(plane, v) * plane.xyz, v.w);
}

uvec4 wt_signal_place(vec4 now, vec4 before, vec3 normal) {
    vec3 seen = wt_apply_rows(wt_root.signals.to_picture, now);
    vec2 pixel = wt_scene_has(WT_SCENE_ORTHOGRAPHIC) ? seen.xy : seen.xy / max(seen.z, 1e-30);
    vec2 previous;
    float previous_depth;
    wt_previous_pixel(before, previous, previous_depth);
    vec2 motion = previous * vec2(wt_root.size) / vec2(max(wt_root.history.size, 1u)) - pixel;
    // Rounding must not blur the history of a still view.
    bool still = dot(motion, motion) < 1e-5 || !wt_has_history();
    motion = still ? vec2(0.0) : clamp(motion, -WT_LARGEST_HALF, WT_LARGEST_HALF);
    vec2 depths = vec2(max(seen.z, 1e-30), previous_depth);
    if (now.w == 0.0) depths = vec2(WT_FAR, previous_depth > 0.0 ? WT_FAR : 0.0);
    return uvec4(floatBitsToUint(depths.x), packSnorm4x8(vec4(normal, 1.0)), packHalf2x16(motion),
                 floatBitsToUint(depths.y));
}

void wt_signal_store(uint slot, uvec4 place, vec3 emitted) {
    wt_signal_at(slot_places, slot) = place;
    wt_signal_at(slot_lobes, slot) = uvec4(0u);
    wt_signal_at(slot_emissions, slot) = wt_chunk(emitted, 0.0);
}

void wt_signal_reach(inout wt_path path, float distance) {
    if (!wt_scene_has(WT_SCENE_SIGNALS) || (path.state & WT_STATE_REFLECTED) == 0u) return;
    wt_root.signals.slot_lobes.at[path.slot].reach = distance;
    path.state &= ~WT_STATE_REFLECTED;
}

// One of the next two is called for each of a path's segments.

void wt_signal_miss(inout wt_path path, vec3 emitted) {
    if (!wt_signal_seeks(path)) {
        wt_signal_reach(path, WT_FAR);
        return;
    }
    vec4 direction = wt_signal_apparent(path, vec4(path.direction, 0.0));
    wt_signal_store(path.slot, wt_signal_place(direction, direction, vec3(0.0)), emitted);
}

void wt_signal_hit(inout wt_path path, wt_gpu_hit hit, wt_contact contact, vec3 emitted) {
    if (!wt_signal_seeks(path)) {
        wt_signal_reach(path, contact.distance);
        return;
    }
    uvec4 place =
        wt_signal_place(wt_signal_apparent(path, vec4(contact.position, 1.0)),
                        wt_signal_apparent(path, vec4(wt_previous_position(hit, contact), 1.0)),
                        wt_signal_apparent(path, vec4(contact.point.normal, 0.0)).xyz);
    wt_signal_store(path.slot, place, emitted);
}

// Of the lobe that reflects most.
float wt_signal_roughness(wt_bsdf b) {
    wt_shares p = b.layers.shares;
    float base = p.specular + p.through;
    if (p.sheen >= max(base, p.coat)) return 1.0;
    return sqrt(p.coat > base ? b.coat.alpha.x : sqrt(b.base.alpha.x * b.base.alpha.y));
}

// Follows wt_signal_hit if the surface scatters. Until wt_signal_light and wt_signal_scatter say
// better, the light is divided as the albedos are.
void wt_signal_lobes(wt_path path, wt_bsdf b) {
    if (!wt_signal_seeks(path)) return;
    wt_shares p = b.layers.shares;
    float cosine = clamp(dot(b.base.normal, b.wo), 1e-6, 1.0), roughness = wt_signal_roughness(b);
    // A rough surface's facets are not seen at grazing angles.
    cosine = mix(cosine, 1.0, 0.5 * roughness);
    vec3 diffuse = b.layers.diffuse + b.layers.diffuse_through, specular = b.layers.sheen;
    if (p.specular > 0.0) specular += wt_bsdf_specular_color(b, cosine);
    if (p.coat > 0.0) specular += wt_bsdf_coat_color(b, cosine);
    if (p.through > 0.0) specular += b.layers.through + 0.04 * b.layers.glass;
    if (wt_max3(specular) > 0.0) specular += 0.01;
    vec3 tint = wt_signal_is_mirrored(path) ? path.throughput : vec3(1.0);
    wt_signal_at(slot_lobes, path.slot) =
        uvec4(wt_pack_root(diffuse * tint), wt_pack_root(specular * tint),
              wt_pack_root(specular / max(diffuse + specular, 1e-30)), 0u);
    wt_root.signals.slot_places.at[path.slot].normal =
        packSnorm4x8(vec4(wt_signal_apparent(path, vec4(b.normal, 0.0)).xyz, roughness));
}

// `value` is the whole BSDF's, times the cosine.
vec3 wt_diffuse_share(wt_bsdf b, vec3 wi, vec3 value) {
    bool above = dot(b.geometric_normal, wi) > 0.0;
    vec3 diffuse = wt_bsdf_diffuse_lobes(b, wi, wt_mirror(wi, b.geometric_normal), above).rgb;
    return clamp(diffuse / max(value, 1e-30), 0.0, 1.0);
}

vec3 wt_diffuse_share(wt_bsdf b, vec3 wi) {
    return wt_diffuse_share(b, wi, wt_bsdf_all_lobes(b, wi).rgb);
}

void wt_signal_light(wt_path path, wt_bsdf b, wt_shadow shadow) {
    if (!wt_signal_seeks(path) || shadow.distance == 0.0) return;
    vec3 share = 1.0 - wt_diffuse_share(b, shadow.direction);
    wt_signal_at(slot_directs, path.slot) = wt_chunk(shadow.radiance, wt_pack_root(share));
    wt_root.signals.slot_emissions.at[path.slot].w = shadow.distance;
}

void wt_signal_scatter(inout wt_path path, wt_gpu_hit hit, wt_contact contact, wt_bsdf b,
                       wt_bsdf_sample next) {
    if (!wt_signal_seeks(path)) return;
    bool delta = (next.flags & WT_LOBE_DELTA) != 0u;
    vec3 share = vec3(1.0), normal = b.geometric_normal;
    if (!delta && next.pdf != WT_PDF_INDIRECT_ONLY)
        share -= wt_diffuse_share(b, next.direction, next.weight * next.pdf);
    if (next.pdf != WT_PDF_INDIRECT_ONLY)
        wt_root.signals.slot_lobes.at[path.slot].specular_share = wt_pack_root(share);

    bool mirror = !b.has_smooth_part && !b.transmits && distance(b.normal, normal) < 2e-4 &&
                  !wt_instance_is_shape(wt_instance_at(hit.instance).flags);
    if (mirror && !wt_signal_is_mirrored(path))
        wt_signal_at(slot_directs, path.slot) = wt_chunk(normal, -dot(normal, contact.position));
    else
        path.state &= ~(WT_STATE_SEEKING | WT_STATE_REFLECTED);
    if ((next.flags & WT_LOBE_DIFFUSE) == 0u) path.state |= WT_STATE_REFLECTED;
}

// In place of those two, for a stage that knows how much of the slot's light is specular.
void wt_signal_specular(uint slot, vec3 specular) {
    if (!wt_scene_has(WT_SCENE_SIGNALS)) return;
    wt_signal_at(slot_directs, slot) = wt_chunk(specular, wt_pack_root(vec3(1.0)));
    wt_root.signals.slot_lobes.at[slot].specular_share = 0u;
    wt_root.signals.slot_emissions.at[slot].w = -1.0;
}

#endif

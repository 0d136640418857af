// What the shade stage does for ReSTIR: it notes each path's first surface and its reconnection
// vertex, and divides its light among the accounts.
#ifndef WT_RESTIR_FRESH_GLSL
#define WT_RESTIR_FRESH_GLSL

#include "restir/phases.glsl"

// The account of the shadow ray that wt_shade has just given.
uint wt_shadow_account = WT_ACCOUNT_PLAIN;

uint wt_account_slot(uint account, uint slot) {
    return wt_reuses_indirect() ? account * wt_restir.account_size + slot : slot;
}

// Returns the part of `radiance` that the schedule should add to the path's own slot.
vec3 wt_account_add(uint account, uint slot, vec3 radiance) {
    if (!wt_reuses_indirect() || account == WT_ACCOUNT_PLAIN) return radiance;
    if (radiance != vec3(0.0))
        wt_root.slots.at[wt_account_slot(account, slot)] += vec4(radiance, 0.0);
    return vec3(0.0);
}

// `scatters` says whether the camera ray has come to `vertex`.
void wt_fresh_begin(wt_path path, wt_gpu_hit hit, wt_vertex vertex, bool scatters) {
    uint pixel = wt_pixel_index(wt_slot_pixel(path.slot));
    if (scatters)
        wt_surface_store(pixel, hit, path.direction, vertex);
    else
        wt_restir.current.surfaces.at[pixel].normal_distance = 0u;
    if (wt_reuses_whole_paths())
        wt_root.slots.at[wt_account_slot(WT_ACCOUNT_PREFIX, path.slot)] = vec4(0.0);
}

// Notes one of the two ways in which light comes to a reconnection vertex. `carried` is what the
// pixel gets of it, and `density` is that with which the path came. Returns a grey to carry in its
// place, so that no colour of the light is lost to this pixel's own.
vec3 wt_join_note(uint slot, uint way, vec3 direction, vec3 carried, float density) {
    float grey = wt_max3(carried);
    wt_restir.joins.at[slot].tints[way] =
        grey > 0.0 ? vec4(carried / grey, grey * density) : vec4(0.0);
    wt_restir.joins.at[slot].directions[way] = wt_octahedral_encode(direction);
    return vec3(grey);
}

// The density, per unit of area, with which the path came to its vertex.
float wt_join_density(wt_path path, wt_contact contact) {
    return path.pdf * abs(dot(contact.point.geometric_normal, path.direction)) /
           max(wt_square(contact.distance), 1e-30);
}

void wt_join_surface(wt_path path, wt_gpu_hit hit, wt_contact contact) {
    wt_restir.starts.at[path.slot].shape =
        wt_shape_pack(WT_SHAPE_SURFACE, path.state, contact.point.front);
    wt_chunk_at(wt_restir.joins, 4u * path.slot) =
        uvec4(hit.instance, hit.triangle, floatBitsToUint(wt_place_of(hit, contact)));
    wt_root.slots.at[wt_account_slot(WT_ACCOUNT_LIGHT, path.slot)] = vec4(0.0);
    wt_root.slots.at[wt_account_slot(WT_ACCOUNT_SCATTERED, path.slot)] = vec4(0.0);
}

// Returns what is left of `emitted` for the path's own slot.
vec3 wt_fresh_miss(wt_path path, vec3 emitted) {
    wt_vertex none;
    if (wt_path_segment(path) == 0u) wt_fresh_begin(path, WT_MISS, none, false);
    if (!wt_reuses_indirect() || !wt_lights_have(WT_LIGHTS_DISTANT)) return emitted;
    if (wt_path_phase(path) != WT_PHASE_READY)
        return wt_account_add(wt_account_met(path), path.slot, emitted);
    // A shift looks the sky up again, so the flux is only the contribution weight.
    wt_restir.starts.at[path.slot].shape = wt_shape_pack(WT_SHAPE_SKY, path.state, false);
    vec3 grey = wt_join_note(path.slot, 1u, path.direction, emitted, path.pdf);
    wt_root.slots.at[wt_account_slot(WT_ACCOUNT_LIGHT, path.slot)] = vec4(0.0);
    wt_root.slots.at[wt_account_slot(WT_ACCOUNT_SCATTERED, path.slot)] = vec4(grey, 0.0);
    return vec3(0.0);
}

// After wt_vertex_arrive has made `path` of `before`. Returns whether the path joins here.
bool wt_fresh_arrive(wt_path before, inout wt_path path, wt_gpu_hit hit, wt_vertex vertex,
                     uint fate, inout vec3 emitted) {
    if (wt_path_segment(before) == 0u)
        wt_fresh_begin(before, hit, vertex, fate == WT_PATH_SCATTERS);
    if (!wt_reuses_indirect()) return false;
    emitted = wt_account_add(wt_account_met(before), path.slot, emitted);
    if (fate == WT_PATH_PASSES) wt_phase_pass(path);
    if (fate != WT_PATH_SCATTERS) return false;
    bool joins = wt_vertex_joins(path, vertex);
    if (joins) wt_join_surface(path, hit, vertex.contact);
    wt_shadow_account = wt_account_sampled(path, joins);
    return joins;
}

// A replay gathers no photons, so only those beyond a reconnection vertex are reused.
vec3 wt_fresh_photons(wt_path path, vec3 gathered) {
    bool reused = wt_path_phase(path) == WT_PHASE_SUFFIX;
    return wt_account_add(reused ? WT_ACCOUNT_SCATTERED : WT_ACCOUNT_PLAIN, path.slot, gathered);
}

// wt_shade_light, for any mode.
wt_shadow wt_fresh_light(wt_path path, wt_vertex vertex, vec3 u, bool joins) {
    if (WT_RESTIR != 0u && wt_resamples_light(path, vertex)) return WT_NO_SHADOW;
    vec3 carried = path.throughput, scattered;
    if (joins) path.throughput = vec3(wt_max3(carried));
    wt_shadow shadow = wt_shade_light(path, vertex, u, scattered);
    if (!joins || shadow.distance == 0.0) return shadow;
    vec3 grey = wt_join_note(path.slot, 0u, shadow.direction, carried * scattered,
                             wt_join_density(path, vertex.contact));
    shadow.radiance *= grey / max(path.throughput * scattered, 1e-30);
    return shadow;
}

// Before wt_vertex_leave.
void wt_fresh_leave(inout wt_path path, wt_vertex vertex, inout wt_bsdf_sample next, bool joins) {
    if (wt_path_segment(path) == 0u)
        wt_chunk_at(wt_restir.starts, path.slot) = uvec4(
            WT_SHAPE_NONE, floatBitsToUint(wt_sample_diffuse_part(vertex.bsdf, next)), WT_NONE, 0u);
    if (!wt_reuses_indirect()) return;
    wt_phase_scatter(path, vertex, next, joins);
    if (!joins || wt_path_phase(path) != WT_PHASE_SUFFIX) return;
    path.throughput = wt_join_note(path.slot, 1u, next.direction, path.throughput * next.weight,
                                   wt_join_density(path, vertex.contact) * next.pdf);
    next.weight = vec3(1.0);
}

#endif

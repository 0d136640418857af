// Which pixels reuse each other's samples, and handing a shift's ray to the kernel that traces it.
#ifndef WT_RESTIR_SHIFTS_GLSL
#define WT_RESTIR_SHIFTS_GLSL

#include "restir/phases.glsl"
#include "scene/history.glsl"
#include "stage/queue.glsl"

// The share of its target density that a light keeps in shadow. As it is not 0, which lights a
// reservoir may hold does not depend on what is in the way, and reusing the previous frame takes
// no ray in that frame's scene.
const float WT_SHADOWED_SHARE = 0.5;

float wt_shift_target(uint kind, wt_shift shift) {
    return shift.density * (shift.visible ? 1.0 : kind == WT_DIRECT ? WT_SHADOWED_SHARE : 0.0);
}

// What an indirect sample is resampled by. It is not 0 even if the light's colour is lost on this
// surface, since another surface may count on finding the sample here.
float wt_indirect_weight(wt_shift shift, vec3 flux) {
    return wt_mean3(shift.value) + 0.02 * wt_shift_target(WT_INDIRECT, shift) * wt_mean3(flux);
}

// The share of a sample's value that changes little from pixel to pixel, and so joins the residual.
float wt_steady_share(wt_look look, float diffuse) {
    return look.broad ? 1.0 : diffuse;
}

// The balance heuristic's weight for the first of two, each a density times a count.
float wt_balance(float own, float other) {
    return own > 0.0 ? 1.0 / (1.0 + other / own) : 0.0;
}

bool wt_reuse_is(uint flag) {
    return (wt_restir.flags & flag) != 0u;
}

// This thread's pixel, as an index. False if it has none.
bool wt_thread_pixel(out uvec2 pixel, out uint index) {
    pixel = wt_slot_pixel(wt_thread());
    index = wt_pixel_index(pixel);
    return wt_thread() < wt_batch.slot_count && wt_pixel_exists(pixel);
}

// False if the surface no longer scatters, as rounding may have it at a grazing angle.
bool wt_surface_vertex(wt_surfaces surfaces, uint pixel, out wt_path path, out wt_gpu_hit hit,
                       out wt_vertex vertex) {
    path = wt_surface_path(surfaces, pixel, hit);
    vec3 emitted;
    return wt_vertex_arrive(path, hit, wt_sampler(0u, 0u), vertex, emitted) == WT_PATH_SCATTERS;
}

// The normal and depth tests.
bool wt_sites_agree(wt_site a, wt_site b) {
    vec3 apart = a.position - b.position;
    float nearer = min(a.distance, b.distance);
    return nearer > 0.0 && dot(a.normal, b.normal) > 0.85 &&
           abs(dot(apart, a.normal + b.normal)) < 0.02 * nearer &&
           dot(apart, apart) < wt_square(0.25 * nearer);
}

// The previous frame's pixel that held this surface, or WT_NONE.
//
// It is found from the point that was hit. The pixel's centre would round the same way in frame
// after frame, and a history would creep across the surface and its shadows.
uint wt_previous_surface(uvec2 pixel, wt_gpu_hit hit, wt_contact contact) {
    if (wt_restir.caps[WT_DIRECT] == 0u) return WT_NONE;
    wt_site site = wt_site(contact.position, contact.point.normal, contact.distance);
    uvec2 size = wt_restir.previous.size;
    vec2 place = (vec2(pixel) + 0.5) * vec2(size) / vec2(wt_root.size);
    if (wt_reuse_is(WT_REUSE_REPROJECTS)) {
        site.position = wt_previous_position(hit, contact);
        site.normal = wt_previous_normal(hit.instance, site.normal);
        float depth;
        if (!wt_previous_pixel(vec4(site.position, 1.0), place, depth)) return WT_NONE;
    }
    // The nearest point among that pixel's and its neighbours'. A farther one makes fireflies.
    uint best = WT_NONE;
    float least = WT_FAR;
    for (uint i = 0u; i < 9u; i++) {
        uint k = (i + 4u) % 9u;
        uvec2 other = uvec2(place) + uvec2(k % 3u, k / 3u) - 1u;
        if (any(greaterThanEqual(other, size))) continue;
        uint index = other.y * size.x + other.x;
        wt_site found = wt_site_load(wt_restir.previous.surfaces, index);
        float apart = distance(found.position, site.position);
        if (!wt_sites_agree(site, found) || apart >= least) continue;

        best = index;
        least = apart;
    }
    return best;
}

const uint WT_TAP_BITS = 3u; // of the side of the squares below

// Pixels reuse each other in pairs, so that each shift serves both: one's estimate and the other's
// MIS weight. A tap pairs the pixels within each square of a grid that moves from frame to frame.
// The partner may be outside the picture.
uvec2 wt_tap_partner(uvec2 pixel, uint kind, uint tap) {
    const uint bits = WT_TAP_BITS, last = (1u << bits) - 1u;
    uint seed = wt_hash(wt_hash(wt_batch.first_sample ^ wt_root.seed) + 2u * tap + kind);
    uvec2 offset = uvec2(seed, seed >> 8) & last, moved = pixel + offset;
    uint flips =
        1u + wt_hash(seed ^ (moved.x >> bits | moved.y >> bits << 16)) % ((1u << 2u * bits) - 1u);
    return (moved ^ uvec2(flips & last, flips >> bits)) - offset;
}

uint wt_tap_bit(uint kind, uint tap) {
    return 1u << 8u * kind + tap;
}

// The partner's index if the two surfaces agree, else WT_NONE.
uint wt_tap_surface(uvec2 pixel, wt_site site, uint kind, uint tap) {
    uvec2 partner = wt_tap_partner(pixel, kind, tap);
    if (!wt_pixel_exists(partner)) return WT_NONE;
    uint index = wt_pixel_index(partner);
    return wt_sites_agree(site, wt_site_load(wt_restir.current.surfaces, index)) ? index : WT_NONE;
}

// Stores a shift, and queues the ray that may find it hidden. `kind` is a constant.
void wt_shift_submit(uint kind, uint index, wt_shift shift, wt_shadow ray, uint seed) {
    wt_chunk_at(wt_restir.shifts[kind], index) = wt_chunk(shift.value, wt_marks_pack(shift));
    if (!shift.visible || ray.distance == 0.0) return;
    uint item = wt_queue_append(WT_QUEUE_SHIFT_RAYS + kind);
    wt_restir.rays[kind].at[2u * item] = wt_chunk(ray.origin, ray.distance);
    wt_restir.rays[kind].at[2u * item + 1u] = wt_chunk(ray.direction, index);
    if (kind == WT_INDIRECT && wt_materials_have(WT_FEATURE_ALPHA))
        wt_restir.ray_seeds.at[item] = seed;
}

#endif

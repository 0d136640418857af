// Packing and unpacking what ReSTIR stores.
#ifndef WT_RESTIR_RECORDS_GLSL
#define WT_RESTIR_RECORDS_GLSL

#include "math/chunk.glsl"
#include "stage/vertex.glsl"

#define wt_restir wt_root.restir

// Sets of random numbers that no segment has.
const uint WT_SET_CANDIDATE = 0x10000u, WT_SET_GATHER = 0x10001u, WT_SET_MERGE = 0x10002u;

uint wt_pixel_index(uvec2 pixel) {
    return pixel.y * wt_root.size.x + pixel.x;
}

// Rounds to bfloat16, in the high half, up or down at random so that the mean is kept.
uvec3 wt_round_at_random(vec3 v, inout uint state) {
    uint bits = wt_light_bits(state);
    return floatBitsToUint(v) + (uvec3(bits, bits >> 8, bits >> 16) & 0xffffu) & 0xffff0000u;
}

float wt_random_float(inout uint state) {
    return wt_unit_float(wt_light_bits(state));
}

// What resampling knows of a surface's material.
struct wt_look {
    vec3 albedo;   // never 0
    float diffuse; // the diffuse lobes' share of it
    bool broad;    // no lobe that reuses light is sharp
};

wt_look wt_look_of(wt_bsdf b) {
    wt_shares p = b.layers.shares;
    bool sharp =
        (p.specular + p.through > 0.0 && !wt_ggx_is_smooth(b.base) && !wt_ggx_is_broad(b.base)) ||
        (p.coat > 0.0 && !wt_ggx_is_smooth(b.coat) && !wt_ggx_is_broad(b.coat));
    vec3 albedo = b.layers.diffuse + b.layers.diffuse_through;
    if (wt_flags_have(b.flags, WT_FEATURE_SPECULAR))
        albedo += b.layers.through + wt_bsdf_specular_color(b, 1.0);
    return wt_look(albedo, p.diffuse + p.diffuse_through, !sharp);
}

uint wt_look_pack(wt_look look) {
    return packUnorm4x8(vec4(sqrt(max(look.albedo, 0.01)), look.diffuse)) & ~(1u << 24) |
           uint(look.broad) << 24;
}

wt_look wt_look_unpack(uint code) {
    vec4 v = unpackUnorm4x8(code);
    return wt_look(v.rgb * v.rgb, float(code >> 25) / 127.0, (code >> 24 & 1u) != 0u);
}

// The part of a surface that says whether another may reuse it.
struct wt_site {
    vec3 position, normal;
    float distance; // from the camera; 0 if there is no surface
};

uint wt_site_pack(vec3 normal, float distance) {
    vec2 folded = unpackSnorm2x16(wt_octahedral_encode(normal));
    return packSnorm4x8(vec4(folded, 0.0, 0.0)) |
           floatBitsToUint(max(distance, 1e-30)) + 0x8000u & 0xffff0000u;
}

wt_site wt_site_load(wt_surfaces surfaces, uint pixel) {
    uvec4 chunk = wt_chunk_read(surfaces, 2u * pixel);
    vec3 normal = wt_octahedral_decode(packSnorm2x16(unpackSnorm4x8(chunk.w).xy));
    return wt_site(wt_chunk_vector(chunk), normal, uintBitsToFloat(chunk.w & 0xffff0000u));
}

bool wt_surface_exists(uint pixel) {
    return wt_restir.current.surfaces.at[pixel].normal_distance != 0u;
}

void wt_surface_store(uint pixel, wt_gpu_hit hit, vec3 direction, wt_vertex vertex) {
    wt_contact contact = vertex.contact;
    wt_chunk_at(wt_restir.current.surfaces, 2u * pixel) =
        wt_chunk(contact.position, wt_site_pack(contact.point.normal, contact.distance));
    wt_chunk_at(wt_restir.current.surfaces, 2u * pixel + 1u) =
        uvec4(hit.instance, hit.triangle, wt_octahedral_encode(direction),
              wt_look_pack(wt_look_of(vertex.bsdf)));
}

// The camera ray that found a surface.
wt_path wt_surface_path(wt_surfaces surfaces, uint pixel, out wt_gpu_hit hit) {
    wt_site site = wt_site_load(surfaces, pixel);
    uvec4 chunk = wt_chunk_read(surfaces, 2u * pixel + 1u);
    hit = wt_gpu_hit(chunk.x, chunk.y);
    vec3 direction = wt_octahedral_decode(chunk.z);
    uvec2 media = wt_scene_has(WT_SCENE_MEDIA) ? wt_root.camera.media : uvec2(0u);
    return wt_path(site.position - site.distance * direction, direction, vec3(1.0), -1.0, 0u, 0u,
                   media, 0u, 0.0);
}

// A sample as one surface sees it.
struct wt_shift {
    vec3 value;    // radiance, times the sample's contribution weight
    float density; // of the target, in a measure that all surfaces share, so with the Jacobian
    float diffuse; // the share of `value` that the surface's diffuse lobes scatter
    bool visible;
};

const wt_shift WT_NO_SHIFT = wt_shift(vec3(0.0), 0.0, 0.0, false);
const uint WT_MARK_VISIBLE = 1u;

// Every density is cut to a bfloat16 alike, so MIS weights still add up to 1.
float wt_density_cut(float density) {
    return uintBitsToFloat(floatBitsToUint(density) & 0xffff0000u);
}

uint wt_marks_pack(wt_shift shift) {
    return floatBitsToUint(wt_density_cut(shift.density)) |
           uint(clamp(shift.diffuse, 0.0, 1.0) * 32767.0 + 0.5) << 1 | uint(shift.visible);
}

wt_shift wt_shift_unpack(vec3 value, uint marks) {
    bool visible = (marks & WT_MARK_VISIBLE) != 0u;
    return wt_shift(visible ? value : vec3(0.0), uintBitsToFloat(marks & 0xffff0000u),
                    float(marks >> 1 & 0x7fffu) / 32767.0, visible);
}

uint wt_shift_index(uint pixel, uint plane) {
    return plane * wt_root.size.x * wt_root.size.y + pixel;
}

#define wt_shift_load(kind, index) wt_shift_from(wt_chunk_read(wt_restir.shifts[kind], index))

wt_shift wt_shift_from(uvec4 chunk) {
    return wt_shift_unpack(wt_chunk_vector(chunk), chunk.w);
}

// What a reservoir gives its own pixel.
struct wt_estimate {
    wt_shift own;
    // Over the albedo: what the pixel's past samples gave, less what the one that it kept stands
    // for. Its mean is 0, so it may be added anywhere.
    vec3 residual;
};

wt_estimate wt_estimate_load(wt_estimates estimates, uint pixel) {
    uvec4 chunk = wt_chunk_at(estimates, pixel);
    return wt_estimate(wt_shift_unpack(uintBitsToFloat(chunk.xyz << 16), chunk.w),
                       uintBitsToFloat(chunk.xyz & 0xffff0000u));
}

void wt_estimate_store(wt_estimates estimates, uint pixel, wt_estimate e, inout uint state) {
    uvec3 value = wt_round_at_random(e.own.value, state) >> 16;
    wt_chunk_at(estimates, pixel) =
        uvec4(value | wt_round_at_random(e.residual, state), wt_marks_pack(e.own));
}

// A light, and the random numbers that pick a point on it.
struct wt_direct {
    uint source;
    vec2 u;
    float weight;
    uint count, age; // M is 0 where the surface takes no light from a reservoir
};

const float WT_DIRECT_STEPS = 2097152.0;

vec2 wt_direct_numbers(vec2 u) {
    return (floor(u * WT_DIRECT_STEPS) + 0.5) / WT_DIRECT_STEPS;
}

wt_direct wt_direct_load(wt_direct_reservoirs reservoirs, uint pixel) {
    uvec4 chunk = wt_chunk_at(reservoirs, pixel);
    return wt_direct(chunk.x, (vec2(chunk.zw & 0x1fffffu) + 0.5) / WT_DIRECT_STEPS,
                     uintBitsToFloat(chunk.y), chunk.z >> 21 & 0x1ffu,
                     chunk.w >> 21 | chunk.z >> 30 << 11);
}

void wt_direct_store(uint pixel, wt_direct r) {
    uvec2 counts = uvec2(r.count | r.age >> 11 << 9, r.age) << 21;
    wt_chunk_at(wt_restir.current.direct, pixel) =
        uvec4(r.source, floatBitsToUint(r.weight), uvec2(r.u * WT_DIRECT_STEPS) | counts);
}

// How an indirect sample is shifted.
const uint WT_SHAPE_NONE = 0u;
const uint WT_SHAPE_REPLAY = 1u;  // by its random numbers alone
const uint WT_SHAPE_SURFACE = 2u; // by them up to a vertex, which is then joined to a stored one
const uint WT_SHAPE_SKY = 3u;     // the same, but joined to a direction
const uint WT_LAST_PREFIX_SEGMENT = 7u;

// `state` is the path's as it comes to the reconnection vertex.
uint wt_shape_pack(uint kind, uint state, bool front) {
    return kind | (state & 7u) << 2 | (state >> 12 & 7u) << 5 |
           uint((state & WT_STATE_DIFFUSED) != 0u) << 8 | uint(front) << 9;
}

uint wt_shape_kind(uint shape) {
    return shape & 3u;
}

uint wt_shape_segment(uint shape) {
    return shape >> 2 & 7u;
}

uint wt_shape_state(uint shape) {
    return wt_shape_segment(shape) | (shape >> 5 & 7u) << 12 |
           ((shape >> 8 & 1u) != 0u ? WT_STATE_DIFFUSED : 0u);
}

bool wt_shape_front(uint shape) {
    return shape >> 9 != 0u;
}

struct wt_indirect {
    uint shape;
    wt_gpu_hit hit;
    vec2 place;     // see wt_place_of
    uint direction; // octahedral
    vec3 flux;
    wt_sampler numbers;
    uint count, age;
};

const float WT_PLACE_STEPS = 16777215.0;

wt_indirect wt_indirect_load(wt_indirect_reservoirs reservoirs, uint pixel) {
    uvec4 a = wt_chunk_at(reservoirs, 2u * pixel), b = wt_chunk_at(reservoirs, 2u * pixel + 1u);
    return wt_indirect(b.w & 0x3ffu, wt_gpu_hit(a.x, a.y),
                       vec2(a.w & 0xffffffu, a.w >> 24 | (b.y & 0xffffu) << 8) / WT_PLACE_STEPS,
                       a.z, uintBitsToFloat(uvec3(b.x << 16, b.xy & 0xffff0000u)),
                       wt_sampler(b.z & ~WT_SHORT_INDEX, b.z & WT_SHORT_INDEX), b.w >> 10 & 0x1ffu,
                       b.w >> 19);
}

void wt_indirect_store(uint pixel, wt_indirect r, inout uint state) {
    uvec2 place = uvec2(roundEven(clamp(r.place, 0.0, 1.0) * WT_PLACE_STEPS));
    uvec3 flux = wt_round_at_random(r.flux, state);
    wt_chunk_at(wt_restir.current.indirect, 2u * pixel) =
        uvec4(r.hit.instance, r.hit.triangle, r.direction, place.x | place.y << 24);
    wt_chunk_at(wt_restir.current.indirect, 2u * pixel + 1u) =
        uvec4(flux.r >> 16 | flux.g, flux.b | place.y >> 8, r.numbers.pixel_seed | r.numbers.index,
              r.shape | r.count << 10 | r.age << 19);
}

// Two numbers from 0 to 1 that find a contact again on its triangle or shape.
vec2 wt_place_of(wt_gpu_hit hit, wt_contact contact) {
    uint flags = wt_instance_at(hit.instance).flags;
    if (!wt_instance_is_shape(flags)) return contact.weights.yz;
    vec4 position = vec4(contact.position, 1.0);
    return wt_shape_uv(flags, wt_apply_rows(wt_instance_at(hit.instance).to_object, position));
}

vec3 wt_place_position(wt_gpu_hit hit, vec2 place) {
    uint flags = wt_instance_at(hit.instance).flags;
    vec3 p;
    if (!wt_instance_is_shape(flags)) {
        wt_gpu_triangle t = wt_root.geometry.triangles.at[hit.triangle];
        p = t.p0 + place.x * (t.p1 - t.p0) + place.y * (t.p2 - t.p0);
    } else if ((flags & WT_INSTANCE_DISK) != 0u) {
        p = vec3(2.0 * place - 1.0, 0.0);
    } else {
        float around = 2.0 * WT_PI * (place.x - 0.5), sine = sin(WT_PI * place.y);
        p = vec3(sine * sin(around), cos(WT_PI * place.y), sine * cos(around));
    }
    if (!wt_scene_has(WT_SCENE_PLACED) || (flags & WT_INSTANCE_MERGED) != 0u) return p;
    return wt_apply_rows(wt_instance_at(hit.instance).to_world, vec4(p, 1.0));
}

#endif

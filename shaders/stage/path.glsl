// A path, and the pixel and sample that its slot stands for.
#ifndef WT_STAGE_PATH_GLSL
#define WT_STAGE_PATH_GLSL

#include "trace/filter.glsl"

#include "stage/cells.glsl"

layout(push_constant, scalar) uniform wt_batch_block {
    wt_gpu_batch wt_batch;
};

#define wt_slot_light(slot) wt_root.slots.at[wt_batch.first_slot + (slot)]

layout(constant_id = WT_CONSTANT_NRC) const uint WT_NRC = WT_NRC_OFF;

struct wt_path {
    vec3 origin, direction, throughput;
    // Of the last scattering, per solid angle. Negative if light sampling could not have found
    // what this ray finds, and 0 if only light sampling may count it.
    float pdf;
    uint slot;
    uint state;      // the counts and flags below
    uvec2 media;     // the solids that the path is inside; see stage/media.glsl
    uint normal;     // at the last scattering, as lights were chosen with it
    float travelled; // from the last scattering to `origin`, through thin glass
};

// A segment is one ray. A bounce is a segment that began with a scattering.
const uint WT_STATE_SEGMENT = 1u, WT_LAST_SEGMENT = 0xfffu;
const uint WT_STATE_BOUNCE = 1u << 12;
const uint WT_STATE_DIFFUSED = 1u << 22; // has bounced off a diffuse lobe
const uint WT_STATE_SPECTRAL = 1u << 23; // carries one wavelength
// See stage/caustics.glsl. Photons were gathered, and could have come by every scattering since;
// and the last of those was at a material that they start from.
const uint WT_STATE_GATHERED = 1u << 27, WT_STATE_CARRIED = 1u << 28;
const uint WT_STATE_PHASE_SHIFT = 24u; // three bits for restir/mode.glsl
// For stage/signals.glsl: its first surface is still to come, and its last lobe was specular.
const uint WT_STATE_SEEKING = 1u << 31, WT_STATE_REFLECTED = 1u << 30;

uint wt_path_segment(wt_path path) {
    return path.state & WT_LAST_SEGMENT;
}

uint wt_path_bounce(wt_path path) {
    return path.state >> 12 & 0x3ffu;
}

// The sets of random numbers: the camera's, then these for each segment.
const uint WT_SET_PIXEL = 0u, WT_SET_LENS = 1u, WT_SET_WAVELENGTH = 2u;
const uint WT_SET_LIGHT = 3u, WT_SET_BSDF = 4u, WT_SET_ROULETTE = 5u, WT_SET_COVERAGE = 6u;

uint wt_path_set(wt_path path, uint set) {
    return set + 4u * wt_path_segment(path);
}

// Exact while value * divisor is below 2^31.
uint wt_divide(uint value, uint inverse) {
    uint high, low;
    umulExtended(value << 1, inverse, high, low);
    return high;
}

// Pixel `index` of a block of the batch. Each 32 in a row cover 8x4 pixels.
uvec2 wt_block_pixel(uint block, uint index) {
    uint row = wt_divide(block, wt_batch.blocks_across_inverse);
    uvec2 inside = uvec2(index & 7u | index >> 2 & 8u, index >> 3 & 3u | index >> 4 & 4u);
    if (wt_scene_has(WT_SCENE_ADAPTIVE) && wt_batch.blocks_across == 0u)
        return wt_listed_pixel(wt_root.listed_blocks, wt_batch.first_listed + block, inside);
    return wt_batch.corner + inside +
           uvec2(block - row * wt_batch.blocks_across, row) *
               uvec2(WT_BLOCK_WIDTH, WT_BLOCK_HEIGHT);
}

uint wt_slot_block(uint slot) {
    return wt_divide(slot / WT_BLOCK_SLOTS, wt_batch.samples_inverse);
}

uvec2 wt_slot_pixel(uint slot) {
    return wt_block_pixel(wt_slot_block(slot), slot % WT_BLOCK_SLOTS);
}

// Blocks overhang the picture's right and bottom edges.
bool wt_pixel_exists(uvec2 pixel) {
    return all(lessThan(pixel, wt_root.size));
}

// The pixel within its own view.
uvec2 wt_slot_view_pixel(uint slot) {
    uvec2 pixel = wt_slot_pixel(slot);
    if (wt_scene_has(WT_SCENE_STACKED)) pixel.y %= wt_root.stacked_height;
    return pixel;
}

wt_sampler wt_slot_sampler(uint slot) {
    uint index = slot / WT_BLOCK_SLOTS - wt_slot_block(slot) * wt_batch.samples;
    return wt_sampler_make(wt_slot_view_pixel(slot), wt_batch.first_sample + index, wt_root.seed);
}

const uint WT_SHORT_INDEX = 0xffu;

// The numbers of a path beyond its camera. A short sampler fits in one word: its index is within
// WT_SHORT_INDEX, and its seed is outside.
wt_sampler wt_path_sampler(uint slot) {
    wt_sampler s = wt_slot_sampler(slot);
    if (!wt_scene_has(WT_SCENE_SHORT_SAMPLERS)) return s;
    return wt_sampler(wt_hash(s.pixel_seed + s.index / (WT_SHORT_INDEX + 1u)) & ~WT_SHORT_INDEX,
                      s.index & WT_SHORT_INDEX);
}

wt_ray wt_path_ray(wt_path path) {
    uint seed = 0u;
    if (wt_materials_have(WT_FEATURE_ALPHA))
        seed = wt_random_bits(wt_path_sampler(path.slot), wt_path_set(path, WT_SET_COVERAGE));
    return wt_ray(path.origin, path.direction, WT_FAR, wt_path_bounce(path) == 0u, seed);
}

// A light sample, waiting to learn whether it arrives.
struct wt_shadow {
    vec3 origin, direction;
    float distance; // 0 if there is none
    vec3 radiance;
};

wt_ray wt_shadow_ray(wt_shadow shadow) {
    return wt_ray(shadow.origin, shadow.direction, shadow.distance, false, 0u);
}

#endif

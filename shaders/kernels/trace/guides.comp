// Adds the batch's camera rays to the denoiser's guides, which are at wt_root.film. A ray goes on
// through glass and mirrors, as the film's does, to the first surface that would blur it.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "trace/trace.glsl"

#include "stage/generate.glsl"
#include "stage/queue.glsl"
#include "stage/shade.glsl"

const uint LAST_SEGMENT = 15u;
const float SHARP_ALPHA = 0.01; // a roughness of 0.1
const float SHARP_SHARE = 0.75; // of the light that a surface scatters

bool wt_keeps_image(wt_bsdf b) {
    wt_shares p = b.layers.shares;
    float sharp = (b.base.alpha.x <= SHARP_ALPHA ? p.specular + p.through : 0.0) +
                  (b.coat.alpha.x <= SHARP_ALPHA ? p.coat : 0.0);
    return sharp > SHARP_SHARE;
}

// Radiance inside a solid is scaled by its index squared, which is no tint.
vec3 wt_tint(wt_path path) {
    return path.throughput * wt_square(wt_media_medium(path.media, 0.0).ior);
}

void wt_add_sample(inout wt_gpu_guide sums, uint slot) {
    wt_path path = wt_generate(slot);
    vec3 albedo = vec3(0.0), normal = vec3(0.0), glow = vec3(0.0);
    for (bool going = true; going;) {
        wt_gpu_hit hit = wt_trace_closest(wt_path_ray(path));
        bool background = hit.instance == WT_NONE && wt_path_segment(path) == 0u;
        if (wt_mode_has(WT_MODE_TRANSPARENT) && background) return;
        if (hit.instance != WT_NONE) {
            wt_contact contact =
                wt_contact_at(hit, path.origin, path.direction, wt_path_spread(path));
            wt_bsdf bsdf = wt_bsdf_prepare(contact.point, -path.direction, 1.0, 0.0, true);
            normal = bsdf.normal;
            going = wt_keeps_image(bsdf) && wt_path_segment(path) < LAST_SEGMENT;
            if (!going)
                albedo = wt_bsdf_reflectance(bsdf) * wt_tint(path) *
                         wt_media_transmittance(path.media, contact.distance);
        }
        vec3 emitted;
        wt_shadow unused;
        path.pdf = -1.0; // no light is sampled, so this ray counts all that it finds
        going = wt_shade(path, hit, emitted, unused) && going;
        glow += emitted;
    }
    // Textured lamps and the sky have detail to keep too.
    glow = min(glow, 1e30);
    albedo += glow / (1.0 + glow);
    if (any(isnan(albedo + normal)) || any(isinf(albedo))) return;
    sums.albedo += albedo;
    sums.normal += normal;
    sums.emission += wt_max3(glow);
}

void main() {
    uint block = wt_thread() / WT_BLOCK_SLOTS, index = wt_thread() % WT_BLOCK_SLOTS;
    uint slot = block * wt_batch.samples * WT_BLOCK_SLOTS + index;
    uvec2 pixel = wt_block_pixel(block, index);
    if (slot >= wt_batch.slot_count || !wt_pixel_exists(pixel)) return;
    uint at = pixel.y * wt_root.size.x + pixel.x;
    wt_gpu_guide sums = wt_guide_sums(wt_root.film).at[at];
    for (uint i = 0u; i < wt_batch.samples; i++) wt_add_sample(sums, slot + i * WT_BLOCK_SLOTS);
    wt_guide_sums(wt_root.film).at[at] = sums;
}

// Traces a batch's camera rays again, and adds each pixel's samples, in order, to the film's
// further planes. Takes the background out of the slots of a transparent picture.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "trace/trace.glsl"

#include "stage/accumulate.glsl"
#include "stage/catcher.glsl"
#include "stage/generate.glsl"
#include "stage/parts.glsl"
#include "stage/queue.glsl"

uint wt_own_pixel, wt_own_rays = 0u;

void wt_plane_add(uint plane, vec3 value, uint count) {
    wt_gpu_film_pixel film = wt_root.planes[plane].at[wt_own_pixel];
    wt_accumulate(film, value, count);
    wt_root.planes[plane].at[wt_own_pixel] = film;
}

#define wt_matte_at(first, entry)                                                                  \
    wt_uvec2s(uvec2(wt_root.planes[(first) + (entry) / 2u])).at[2u * wt_own_pixel + (entry) % 2u]

// `id` is 0 for the background. In a full list, an id that was seen only once makes room.
void wt_matte_add(uint first, uint id, uint count) {
    wt_matte_at(first, 0u) = uvec2(0u, count);
    if (id == 0u) return;
    uint rare = 0u;
    for (uint entry = 1u; entry < 2u * WT_MATTE_PLANES; entry++) {
        uvec2 pair = wt_matte_at(first, entry);
        if (pair.x == id || pair.x == 0u) {
            wt_matte_at(first, entry) = uvec2(id, pair.y + 1u);
            return;
        }
        if (pair.y == 1u) rare = entry;
    }
    if (rare != 0u) wt_matte_at(first, rare) = uvec2(id, 1u);
}

void wt_add_sample(uint slot, uint count) {
    wt_path path = wt_generate(slot);
    wt_gpu_hit hit = wt_trace_closest(wt_path_ray(path));
    wt_own_rays++;
    vec3 point;
    vec2 ground = vec2(0.0);
    if (wt_mode_has(WT_MODE_CATCHER) && wt_catcher_meets(path, hit, point)) {
        hit = WT_MISS;
        ground = wt_catcher_light(point, wt_slot_sampler(slot), wt_own_rays);
    }
    bool covered = hit.instance != WT_NONE, hidden = wt_mode_has(WT_MODE_TRANSPARENT) && !covered;
    if (hidden) wt_slot_light(slot) = vec4(0.0);
    if (wt_mode_has(WT_MODE_COVER)) wt_plane_add(WT_PLANE_COVER, vec3(covered, ground), count);
    if (wt_mode_has(WT_MODE_MATTES)) {
        uint material = covered ? wt_instance_at(hit.instance).material + 1u : 0u;
        wt_matte_add(WT_PLANE_MATTES, hit.instance + 1u, count);
        wt_matte_add(WT_PLANE_MATTES + WT_MATTE_PLANES, material, count);
    }
    if (!wt_mode_has(WT_MODE_PARTS)) return;
    vec3 radiance = wt_slot_light(slot).xyz;
    if (wt_sample_is_invalid(radiance)) {
        radiance = vec3(0.0);
        hit = WT_MISS;
    }
    wt_parts parts = wt_parts_of(radiance, path, hit, wt_own_rays);
    wt_plane_add(WT_PLANE_DIFFUSE, parts.diffuse, count);
    wt_plane_add(WT_PLANE_SPECULAR, parts.specular, count);
    wt_plane_add(WT_PLANE_EMISSION, parts.emission, count);
}

void main() {
    uint block = wt_thread() / WT_BLOCK_SLOTS, index = wt_thread() % WT_BLOCK_SLOTS;
    uint slot = block * wt_batch.samples * WT_BLOCK_SLOTS + index;
    if (slot >= wt_batch.slot_count) return;
    uvec2 pixel = wt_block_pixel(block, index);
    if (!wt_pixel_exists(pixel)) return;
    wt_own_pixel = pixel.y * wt_root.size.x + pixel.x;
    for (uint i = 0u; i < wt_batch.samples; i++)
        wt_add_sample(slot + i * WT_BLOCK_SLOTS, wt_batch.film_samples + i + 1u);
    wt_count_rays(wt_own_rays);
}

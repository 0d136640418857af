// Adds the batch's slots to the film, each pixel's in the order of its samples.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "stage/accumulate.glsl"
#include "stage/gather.glsl"
#include "stage/queue.glsl"

void main() {
    uint block = wt_thread() / WT_BLOCK_SLOTS, index = wt_thread() % WT_BLOCK_SLOTS;
    uint slot = block * wt_batch.samples * WT_BLOCK_SLOTS + index;
    if (slot >= wt_batch.slot_count) return;
    uvec2 pixel = wt_block_pixel(block, index);
    if (!wt_pixel_exists(pixel)) return;
    wt_gpu_film_pixel film = wt_film_load(pixel);
    uint at = pixel.y * wt_root.size.x + pixel.x;
    vec3 squares = vec3(0.0);
    if (wt_mode_has(WT_MODE_VARIANCE)) squares = wt_root.spreads.at[at].squares;
    for (uint i = 0u; i < wt_batch.samples; i++) {
        vec3 radiance = wt_slot_light(slot + i * WT_BLOCK_SLOTS).xyz, before = film.mean;
        wt_accumulate(film, radiance, wt_batch.film_samples + i + 1u);
        if (wt_mode_has(WT_MODE_VARIANCE))
            squares = wt_add_square(squares, radiance, before, film.mean);
    }
    wt_film_at(pixel) = film;
    if (wt_scene_has(WT_SCENE_SIGNALS)) wt_gather(slot, at);
    if (wt_mode_has(WT_MODE_VARIANCE))
        wt_root.spreads.at[at] = wt_gpu_spread(squares, wt_batch.film_samples + wt_batch.samples);
}

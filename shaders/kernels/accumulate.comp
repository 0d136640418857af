// Adds the batch's slots to the film, each pixel's in the order of its samples.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "stage/accumulate.glsl"
#include "stage/queue.glsl"

void main() {
    uint block = wt_thread() / WT_BLOCK_SLOTS, index = wt_thread() % WT_BLOCK_SLOTS;
    uint slot = block * wt_batch.samples * WT_BLOCK_SLOTS + index;
    uvec2 pixel = wt_block_pixel(block, index);
    if (slot >= wt_batch.slot_count || !wt_pixel_exists(pixel)) return;
    wt_gpu_film_pixel film = wt_film_load(pixel);
    for (uint i = 0u; i < wt_batch.samples; i++)
        wt_accumulate(film, wt_root.slots.at[slot + i * WT_BLOCK_SLOTS].xyz,
                      wt_batch.film_samples + i + 1u);
    wt_film_at(pixel) = film;
}

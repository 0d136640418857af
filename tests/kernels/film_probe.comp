// Adds the batch's samples to each pixel of the film. Pixel i is given slot i's colour, times
// slot i's fourth number in every thousandth sample.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "stage/accumulate.glsl"

layout(local_size_x = 8) in;

void main() {
    uvec2 pixel = uvec2(gl_GlobalInvocationID.x, 0u);
    vec4 value = wt_root.slots.at[pixel.x];
    wt_gpu_film_pixel film = wt_film_load(pixel);
    for (uint i = wt_batch.film_samples; i < wt_batch.film_samples + wt_batch.samples; i++)
        wt_accumulate(film, value.rgb * (i % 1000u == 500u ? value.a : 1.0), i + 1u);
    wt_film_at(pixel) = film;
}

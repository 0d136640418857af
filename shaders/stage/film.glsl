// A pixel of the film: a running mean with 34 significant bits.
#ifndef WT_STAGE_FILM_GLSL
#define WT_STAGE_FILM_GLSL

#include "interop/path.h"

// What one step of a residual is worth: 2^-10 of the mean's last place.
vec3 wt_residual_unit(vec3 mean) {
    return uintBitsToFloat(max(floatBitsToUint(mean) & 0x7f800000u, 34u << 23) - (33u << 23));
}

// Adds the mean of `samples` more, which make `count` in all. Every kernel rounds it alike.
void wt_film_add(inout wt_gpu_film_pixel film, vec3 radiance, float samples, uint count) {
    int bits = int(film.residuals);
    precise vec3 residual =
        vec3(ivec3(bits << 22, bits << 12, bits << 2) >> 22) * wt_residual_unit(film.mean);
    precise vec3 change = (radiance - film.mean - residual) * (samples / float(count)) + residual;
    precise vec3 mean = film.mean + change;
    precise vec3 lost = (change - (mean - film.mean)) / wt_residual_unit(mean);
    // Dithered, or a long run of changes below half a step would all be lost.
    precise vec3 dithered = lost + (float(count * 0x9e3779b9u >> 20) + 0.5) / 4096.0;
    uvec3 steps = uvec3(ivec3(clamp(floor(dithered), -512.0, 511.0))) & 0x3ffu;
    film = wt_gpu_film_pixel(mean, steps.x | steps.y << 10 | steps.z << 20);
}

#endif

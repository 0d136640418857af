// The accumulate stage: a running mean with 34 significant bits.
#ifndef WT_STAGE_ACCUMULATE_GLSL
#define WT_STAGE_ACCUMULATE_GLSL

#include "stage/path.glsl"

#define wt_film_at(pixel) wt_root.film.at[(pixel).y * wt_root.size.x + (pixel).x]

// What one step of a residual is worth: 2^-10 of the mean's last place.
vec3 wt_residual_unit(vec3 mean) {
    return uintBitsToFloat(max(floatBitsToUint(mean) & 0x7f800000u, 34u << 23) - (33u << 23));
}

wt_gpu_film_pixel wt_film_load(uvec2 pixel) {
    if (wt_batch.film_samples == 0u) return wt_gpu_film_pixel(vec3(0.0), 0u);
    return wt_film_at(pixel);
}

bool wt_sample_is_invalid(vec3 radiance) {
    return any(greaterThanEqual(floatBitsToUint(radiance) & 0x7fffffffu, uvec3(0x7f800000u)));
}

// Adds sample number `count`, from 1. Every kernel rounds it alike.
void wt_accumulate(inout wt_gpu_film_pixel film, vec3 radiance, uint count) {
    if (wt_sample_is_invalid(radiance)) {
        radiance = vec3(0.0);
        atomicAdd(wt_root.tallies.at[0].invalid_samples, 1u);
    }
    int bits = int(film.residuals);
    precise vec3 residual =
        vec3(ivec3(bits << 22, bits << 12, bits << 2) >> 22) * wt_residual_unit(film.mean);
    precise vec3 change = (radiance - film.mean - residual) * (1.0 / float(count)) + residual;
    precise vec3 mean = film.mean + change;
    precise vec3 lost = (change - (mean - film.mean)) / wt_residual_unit(mean);
    // Dithered, or a long run of changes below half a step would all be lost.
    precise vec3 dithered = lost + (float(count * 0x9e3779b9u >> 20) + 0.5) / 4096.0;
    uvec3 steps = uvec3(ivec3(clamp(floor(dithered), -512.0, 511.0))) & 0x3ffu;
    film = wt_gpu_film_pixel(mean, steps.x | steps.y << 10 | steps.z << 20);
}

// Welford's update, for a sample that moved the mean from `before` to `after`.
vec3 wt_add_square(vec3 squares, vec3 radiance, vec3 before, vec3 after) {
    if (wt_sample_is_invalid(radiance)) radiance = vec3(0.0);
    vec3 first = min(abs(radiance - before), 1e18), second = min(abs(radiance - after), 1e18);
    precise vec3 sum = squares + first * second;
    return min(sum, 1e38);
}

#endif

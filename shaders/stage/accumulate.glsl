// The accumulate stage: adding samples to the film.
#ifndef WT_STAGE_ACCUMULATE_GLSL
#define WT_STAGE_ACCUMULATE_GLSL

#include "stage/film.glsl"
#include "stage/path.glsl"

#define wt_film_at(pixel) wt_root.film.at[(pixel).y * wt_root.size.x + (pixel).x]

wt_gpu_film_pixel wt_film_load(uvec2 pixel) {
    if (wt_batch.film_samples == 0u) return wt_gpu_film_pixel(vec3(0.0), 0u);
    return wt_film_at(pixel);
}

bool wt_sample_is_invalid(vec3 radiance) {
    return any(greaterThanEqual(floatBitsToUint(radiance) & 0x7fffffffu, uvec3(0x7f800000u)));
}

// Adds sample number `count`, from 1.
void wt_accumulate(inout wt_gpu_film_pixel film, vec3 radiance, uint count) {
    if (wt_sample_is_invalid(radiance)) {
        radiance = vec3(0.0);
        atomicAdd(wt_root.tallies.at[0].invalid_samples, 1u);
    }
    wt_film_add(film, radiance, 1.0, count);
}

// Welford's update, for a sample that moved the mean from `before` to `after`.
vec3 wt_add_square(vec3 squares, vec3 radiance, vec3 before, vec3 after) {
    if (wt_sample_is_invalid(radiance)) radiance = vec3(0.0);
    vec3 first = min(abs(radiance - before), 1e18), second = min(abs(radiance - after), 1e18);
    precise vec3 sum = squares + first * second;
    return min(sum, 1e38);
}

#endif

// Runs paths: fresh ones to their end with WT_MODE_GENERATE, else a leg of the wavefront's tail.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "trace/trace.glsl"

#include "stage/accumulate.glsl"
#include "stage/generate.glsl"
#include "stage/nrc_queue.glsl"
#include "stage/persistent.glsl"
#include "stage/shade.glsl"

wt_path wt_own_path;
vec3 wt_own_radiance;
float wt_own_arrived = 0.0; // the slot's w, for stage/signals.glsl
uint wt_own_rays = 0u;

bool wt_start(uint item) {
    if (wt_mode_has(WT_MODE_GENERATE)) {
        wt_own_path = wt_generate(item);
        wt_own_radiance = vec3(0.0);
        wt_own_arrived = 0.0;
        return wt_pixel_exists(wt_slot_pixel(item));
    }
    wt_own_path = wt_pool_load(wt_batch.leg.from_pool, item);
    wt_own_radiance = wt_slot_light(wt_own_path.slot).xyz;
    if (wt_scene_has(WT_SCENE_SIGNALS)) wt_own_arrived = wt_slot_light(wt_own_path.slot).w;
    return true;
}

// Returns whether the path goes on.
bool wt_segment() {
    bool seeks = wt_signal_seeks(wt_own_path);
    vec3 emitted;
    wt_shadow shadow;
    bool alive = wt_shade(wt_own_path, wt_trace_closest(wt_path_ray(wt_own_path)), emitted, shadow);
    wt_nrc_enqueue();
    wt_own_radiance += emitted;
    wt_own_rays += shadow.distance > 0.0 ? 2u : 1u;
    if (shadow.distance > 0.0) {
        vec3 passed = wt_trace_any(wt_shadow_ray(shadow));
        wt_own_radiance +=
            wt_account_add(wt_shadow_account, wt_own_path.slot, shadow.radiance * passed);
        if (seeks) wt_own_arrived = passed.g;
    }
    return alive;
}

// A pixel's only sample has no order to keep, and goes straight to the film.
void wt_finish() {
    if (wt_mode_has(WT_MODE_GENERATE) && !wt_mode_has(WT_MODE_VARIANCE) && wt_batch.samples == 1u) {
        uvec2 pixel = wt_slot_pixel(wt_own_path.slot);
        wt_gpu_film_pixel film = wt_film_load(pixel);
        wt_accumulate(film, wt_own_radiance, wt_batch.film_samples + 1u);
        wt_film_at(pixel) = film;
    } else {
        wt_slot_light(wt_own_path.slot) = vec4(wt_own_radiance, wt_own_arrived);
    }
}

#ifndef WT_TRAVERSAL_PIPELINE
// Counts down the leg's segments. All lanes call it.
bool wt_leg_is_over(inout uint segments) {
    if (wt_mode_has(WT_MODE_GENERATE) || segments == WT_NONE) return false;
    wt_fetch_peek(wt_batch.leg.from_queue);
    if (!wt_fetch_exhausted()) return false;
    const uint grace = 2u; // about as long as the other kernel's last rays take
    if (wt_batch.leg.beside != WT_NONE && segments > grace &&
        wt_queue_has_run_out(wt_batch.leg.beside))
        segments = grace;
    return segments-- == 0u;
}
#endif

void main() {
    bool fresh = wt_mode_has(WT_MODE_GENERATE);
    uint queue = fresh ? WT_QUEUE_FRESH : wt_batch.leg.from_queue;
#ifndef WT_TRAVERSAL_PIPELINE
    if (wt_mode_has(WT_MODE_PERSISTENT)) {
        uint segments = wt_batch.leg.segments;
        for (bool alive = false, held = false;;) {
            if (held && (!alive || wt_fetch_exhausted())) wt_finish();
            if (wt_fetch_exhausted()) {
                if (!fresh && alive)
                    wt_pool_append(wt_batch.leg.to_pool, wt_batch.leg.to_queue, wt_own_path);
                break;
            }
            uint item = wt_fetch(queue, !alive);
            if (!alive) held = alive = item != WT_NONE && wt_start(item);
            while (!wt_fetch_due(!alive, 0u) && !wt_leg_is_over(segments))
                if (alive) alive = wt_segment();
        }
        wt_count_rays(wt_own_rays);
        return;
    }
#endif
    if (wt_thread() < wt_queue_at(queue).count && wt_start(wt_thread())) {
        while (wt_segment()) continue;
        wt_finish();
    }
    wt_count_rays(wt_own_rays);
}

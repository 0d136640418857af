// What drawing a light yields.
#ifndef WT_LIGHT_SAMPLE_GLSL
#define WT_LIGHT_SAMPLE_GLSL

#include "math/basics.glsl"
#include "scene/root.glsl"

struct wt_light_sample {
    vec3 direction; // unit, towards the light
    vec3 target;    // the end of the shadow ray, just off the emitter; unset if `distant`
    bool distant;
    bool delta;    // no ray can hit the light
    vec3 radiance; // irradiance on a surface that faces the light, if `delta`
    float pdf;     // per solid angle, times that of the choice; only the latter if `delta`; 0 fails
    uint instance; // WT_NONE if `radiance` is final; else the material must be asked at this point:
    uint triangle;
    vec2 barycentrics; // the UV of a sphere or disk
    bool front;
    float cosine; // at the emitter, positive
    uint light;   // for wt_light_pdf; WT_NONE if `distant` or `delta`
    uint source;  // its record; if `distant`, its sun, or WT_NONE for the environment
    float chance; // of wt_light_draw's choosing that
};

wt_light_sample wt_light_sample_none() {
    return wt_light_sample(vec3(0.0, 0.0, 1.0), vec3(0.0), false, false, vec3(0.0), 0.0, WT_NONE,
                           0u, vec2(0.0), true, 1.0, WT_NONE, WT_NONE, 1.0);
}

// Uniform in the cone about +Z whose half-angle has the versine (1 - cos) `versine`.
vec3 wt_sample_cone(vec2 u, float versine) {
    float drop = u.x * versine;
    return vec3(wt_sample_disk(vec2(drop * (2.0 - drop), u.y)), 1.0 - drop);
}

// How much a receiver wants light that arrives at `cosine` to its normal. It is never zero, because
// a shading normal may see a little of what is below the horizon.
float wt_light_welcome(float cosine) {
    return max(cosine, 0.03 + 0.028 * cosine);
}

// What to add to a cosine with `normal`, so that a zero normal welcomes every direction.
float wt_light_openness(vec3 normal) {
    return normal == vec3(0.0) ? 1.0 : 0.0;
}

#endif

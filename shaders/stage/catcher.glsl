// The shadow catcher: a level, matt ground that only camera rays meet.
#ifndef WT_STAGE_CATCHER_GLSL
#define WT_STAGE_CATCHER_GLSL

#include "stage/shade.glsl"

// Whether a camera ray reaches the ground before `hit`. A surface that lies on it is seen.
bool wt_catcher_meets(wt_path path, wt_gpu_hit hit, out vec3 point) {
    float ground = wt_root.ground_height, height = path.origin.y - ground;
    if (!(height > 0.0 && path.direction.y < -1e-9)) return false;
    point = path.origin - path.direction * (height / path.direction.y);
    point.y = ground;
    if (hit.instance == WT_NONE) return true;
    wt_contact contact = wt_contact_at(hit, path.origin, path.direction, 0.0);
    return contact.position.y < ground - 64.0 * WT_EPSILON * (abs(ground) + contact.distance);
}

vec2 wt_catcher_test(vec3 light, vec3 point, vec3 direction, float distance, inout uint rays) {
    if (!(wt_max3(light) > 0.0)) return vec2(0.0);
    rays++;
    vec3 passes = wt_trace_any(wt_ray(point, direction, distance, false, 0u));
    return vec2(wt_luminance(light), wt_luminance(light * (1.0 - passes)));
}

// Estimates the direct light that the point would get in the open, and the part that is blocked.
// Both come from the same rays, so their ratio has no noise where all or none is blocked.
vec2 wt_catcher_light(vec3 point, wt_sampler numbers, inout uint rays) {
    const vec3 up = vec3(0.0, 1.0, 0.0);
    vec2 sum = vec2(0.0);
    wt_light_sample light = wt_light_draw(point, up, wt_sobol(numbers, WT_SET_LIGHT));
    if (light.pdf > 0.0 && light.direction.y > 0.0) {
        wt_shade_emitter(light);
        float pdf = light.direction.y / WT_PI;
        float weight = light.distant && !light.delta ? wt_mis_weight(light.pdf, pdf) : 1.0;
        float distance = light.distant ? WT_FAR : 0.9999 * length(light.target - point);
        sum = wt_catcher_test(light.radiance * (weight * pdf / light.pdf), point, light.direction,
                              distance, rays);
    }
    if (!wt_lights_have(WT_LIGHTS_DISTANT)) return sum;
    vec3 direction = wt_sample_cosine(wt_sobol(numbers, WT_SET_BSDF).xy).xzy;
    return sum + wt_catcher_test(wt_light_escaped(direction, up, direction.y / WT_PI), point,
                                 direction, WT_FAR, rays);
}

#endif

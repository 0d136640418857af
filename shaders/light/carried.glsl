// The share of each light's caustics that photons carry. Camera paths keep the rest.
#ifndef WT_LIGHT_CARRIED_GLSL
#define WT_LIGHT_CARRIED_GLSL

#include "light/lights.glsl"

layout(constant_id = WT_CONSTANT_CAUSTICS) const uint WT_CAUSTICS = 0u;
#define wt_caustics_have(features) ((WT_CAUSTICS & (features)) != 0u)

bool wt_sun_is_carried(wt_gpu_sun sun) {
    return wt_caustics_have(WT_CAUSTICS_ALL) || sun.versine <= WT_NARROW_SUN_VERSINE;
}

// Dim, even light is left to camera paths, which find it with little noise.
float wt_environment_carried(vec3 direction) {
    if (!wt_caustics_have(WT_CAUSTICS_ALL) || !wt_lights_have(WT_LIGHTS_ENVIRONMENT_MAP) ||
        wt_environment.share == 0.0)
        return 0.0;
    float pdf = wt_environment_look(direction).w;
    return pdf > 0.0 ? wt_mis_weight(pdf, 1.0 / WT_PI) : 0.0;
}

float wt_carried_share(wt_light_sample light) {
    if (!light.distant) return float(light.delta || wt_caustics_have(WT_CAUSTICS_ALL));
    if (light.source == WT_NONE) return wt_environment_carried(light.direction);
    return float(wt_sun_is_carried(wt_sun_at(light.source)));
}

// As wt_light_escaped, less what photons carry.
vec3 wt_light_uncarried(vec3 direction, vec3 normal, float bsdf_pdf) {
    float total = wt_light_shares(normal);
    vec3 radiance = wt_environment_escaped(direction, total, bsdf_pdf) *
                    (1.0 - wt_environment_carried(direction));
    for (uint i = 0u; wt_lights_have(WT_LIGHTS_SUN_DISKS) && i < wt_sun_count(); i++)
        if (!wt_sun_is_carried(wt_sun_at(i)))
            radiance += wt_sun_escaped(wt_sun_at(i), direction, normal, total, bsdf_pdf);
    return radiance;
}

#endif

// Next-event estimation: drawing one of the scene's lights, and the densities that MIS needs.
//
// `normal` is the receiver's, on the side that can be lit, or zero if both can. All three functions
// must be given the same one for a path's vertex.
#ifndef WT_LIGHT_LIGHTS_GLSL
#define WT_LIGHT_LIGHTS_GLSL

#include "light/choice.glsl"
#include "light/environment.glsl"
#include "light/flat.glsl"
#include "light/sphere.glsl"

uint wt_sun_count() {
    if (wt_lights_have(WT_LIGHTS_MANY_SUNS)) return wt_root.lights.sun_count;
    return wt_lights_have(WT_LIGHTS_SUNS) ? 1u : 0u;
}

wt_gpu_sun wt_sun_at(uint index) {
    if (wt_lights_have(WT_LIGHTS_MANY_SUNS)) return wt_root.lights.suns.at[index];
    return wt_root.lights.first_sun;
}

// A sun below the horizon gives up most of its samples.
float wt_sun_share(wt_gpu_sun sun, vec3 normal) {
    if (!wt_lights_have(WT_LIGHTS_NORMAL)) return sun.share;
    float highest = dot(normal, sun.direction) + sqrt(2.0 * sun.versine);
    return sun.share * min(4.0 * wt_light_welcome(highest + wt_light_openness(normal)), 1.0);
}

// What the shares of the suns, the environment and the local lights add up to.
float wt_light_shares(vec3 normal) {
    if (!wt_lights_have(WT_LIGHTS_NORMAL)) return 1.0;
    float total = wt_root.lights.local_share + wt_environment.share;
    for (uint i = 0u; i < wt_sun_count(); i++) total += wt_sun_share(wt_sun_at(i), normal);
    return max(total, 1e-30);
}

float wt_local_share(vec3 normal) {
    if (!wt_lights_have(WT_LIGHTS_SUNS | WT_LIGHTS_ENVIRONMENT_MAP)) return 1.0;
    return wt_root.lights.local_share / wt_light_shares(normal);
}

wt_light_sample wt_sun_draw(wt_gpu_sun sun, vec2 u) {
    wt_light_sample drawn = wt_light_sample_none();
    drawn.distant = true;
    drawn.delta = !wt_lights_have(WT_LIGHTS_SUN_DISKS) || sun.versine == 0.0;
    drawn.direction = drawn.delta ? sun.direction
                                  : wt_frame_about(sun.direction) * wt_sample_cone(u, sun.versine);
    drawn.radiance = sun.emission;
    drawn.pdf = drawn.delta ? 1.0 : 1.0 / (2.0 * WT_PI * sun.versine);
    return drawn;
}

float wt_range_fade(float squared_distance, float inverse_range_squared) {
    return max(1.0 - wt_square(squared_distance * inverse_range_squared), 0.0);
}

// The cone and the range fade as KHR_lights_punctual recommends.
wt_light_sample wt_punctual_draw(wt_gpu_light light, vec3 from) {
    wt_light_sample drawn = wt_light_sample_none();
    vec3 to = light.position - from;
    float squared = dot(to, to);
    if (squared < 1e-24) return drawn;
    drawn.direction = to * inversesqrt(squared);
    drawn.target = light.position - drawn.direction * light.lift - 8.0 * WT_EPSILON * to;
    drawn.delta = true;
    float cone = (-dot(light.z, drawn.direction) - light.cos_outer) * light.cone_scale;
    float fade =
        wt_square(clamp(cone, 0.0, 1.0)) * wt_range_fade(squared, light.inverse_range_squared);
    drawn.radiance = light.emission * (fade / squared);
    drawn.pdf = fade > 0.0 ? 1.0 : 0.0;
    return drawn;
}

wt_light_sample wt_local_draw(wt_gpu_light light, vec3 from, vec2 u) {
    if (wt_light_is(light, WT_LIGHTS_PUNCTUAL)) return wt_punctual_draw(light, from);
    wt_light_sample drawn;
    if (wt_light_is(light, WT_LIGHTS_SPHERES))
        drawn = wt_sphere_draw(light, from, u);
    else
        drawn = wt_flat_draw(light, from, u);
    drawn.radiance = light.emission;
    drawn.light = light.index;
    if (wt_lights_have(WT_LIGHTS_TEXTURED) && (light.flags & WT_LIGHTS_TEXTURED) != 0u) {
        drawn.instance = light.instance;
        drawn.triangle = light.triangle;
    }
    return drawn;
}

// `u.z` chooses the light and `u.xy` the point on it.
wt_light_sample wt_light_draw(vec3 position, vec3 normal, vec3 u) {
    wt_light_sample drawn = wt_light_sample_none();
    float probability = wt_local_share(normal);
    if (wt_lights_have(WT_LIGHTS_LOCAL) &&
        (!wt_lights_have(WT_LIGHTS_SUNS | WT_LIGHTS_ENVIRONMENT_MAP) || u.z < probability)) {
        wt_gpu_light light =
            wt_local_choose(position, normal, vec3(u.xy, u.z / probability), probability);
        if (probability > 0.0) drawn = wt_local_draw(light, position, u.xy);
        drawn.source = light.index;
    } else {
        float total = wt_light_shares(normal);
        float rest = u.z * total - wt_root.lights.local_share - wt_environment.share;
        if (wt_lights_have(WT_LIGHTS_ENVIRONMENT_MAP) && wt_environment.share > 0.0 &&
            (rest < 0.0 || wt_sun_count() == 0u)) {
            drawn = wt_environment_draw(u.xy);
            probability = wt_environment.share / total;
        } else if (wt_sun_count() != 0u) {
            uint index = 0u;
            for (; index + 1u < wt_sun_count(); index++) {
                rest -= wt_sun_share(wt_sun_at(index), normal);
                if (rest < 0.0) break;
            }
            drawn = wt_sun_draw(wt_sun_at(index), u.xy);
            drawn.source = index;
            probability = wt_sun_share(wt_sun_at(index), normal) / total;
        }
    }
    drawn.chance = probability;
    // A NaN fails here too.
    drawn.pdf *= probability;
    drawn.pdf = drawn.pdf > 0.0 && drawn.pdf < WT_FAR ? drawn.pdf : 0.0;
    return drawn;
}

// The density with which wt_light_draw(from, normal) yields `hit`, which is on light `index` and in
// the unit `direction`. It is 0 where light sampling does not reach.
float wt_light_pdf(uint index, vec3 from, vec3 normal, vec3 hit, vec3 direction) {
    if (!wt_lights_have(WT_LIGHTS_LOCAL & ~WT_LIGHTS_PUNCTUAL)) return 0.0;
    wt_gpu_light light = wt_root.lights.records.at[index];
    if (light.place == WT_NONE) return 0.0;
    float pdf = wt_light_is(light, WT_LIGHTS_SPHERES) ? wt_sphere_pdf(light, from, hit, direction)
                                                      : wt_flat_pdf(light, from, hit);
    if (pdf > 0.0) pdf *= wt_local_share(normal) * wt_local_probability(light, from, normal);
    return pdf > 0.0 && pdf < WT_FAR ? pdf : 0.0;
}

float wt_escaped_weight(float bsdf_pdf, float light_pdf) {
    if (bsdf_pdf < 0.0 || light_pdf <= 0.0) return 1.0;
    return bsdf_pdf > 0.0 ? wt_mis_weight(bsdf_pdf, light_pdf) : 0.0;
}

// In this and the next, `total` is wt_light_shares.
vec3 wt_environment_escaped(vec3 direction, float total, float bsdf_pdf) {
    if (!wt_lights_have(WT_LIGHTS_ENVIRONMENT_MAP) || wt_environment.width == 0u)
        return wt_lights_have(WT_LIGHTS_CONSTANT_ENVIRONMENT) ? wt_environment.color : vec3(0.0);
    vec4 value = wt_environment_look(direction);
    return value.rgb * wt_escaped_weight(bsdf_pdf, value.w * wt_environment.share / total);
}

vec3 wt_sun_escaped(wt_gpu_sun sun, vec3 direction, vec3 normal, float total, float bsdf_pdf) {
    vec3 chord = direction - sun.direction;
    if (dot(chord, chord) >= 2.0 * sun.versine) return vec3(0.0);
    float pdf = wt_sun_share(sun, normal) / (total * 2.0 * WT_PI * sun.versine);
    return sun.emission * wt_escaped_weight(bsdf_pdf, pdf);
}

// The radiance that a ray finds when it leaves the scene, weighted against light sampling. A
// negative `bsdf_pdf` takes all of it, and 0 only what light sampling does not reach.
vec3 wt_light_escaped(vec3 direction, vec3 normal, float bsdf_pdf) {
    float total = wt_light_shares(normal);
    vec3 radiance = wt_environment_escaped(direction, total, bsdf_pdf);
    for (uint i = 0u; wt_lights_have(WT_LIGHTS_SUN_DISKS) && i < wt_sun_count(); i++)
        radiance += wt_sun_escaped(wt_sun_at(i), direction, normal, total, bsdf_pdf);
    return radiance;
}

#endif

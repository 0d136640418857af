// Shifting a light sample to a surface (Bitterli et al. 2020).
//
// A sample is a light and the two random numbers that pick a point on it. Another surface draws
// from the same light with the same numbers, so a sample follows a light that moves, and the ratio
// of the two draws' densities is the Jacobian.
#ifndef WT_RESTIR_DIRECT_GLSL
#define WT_RESTIR_DIRECT_GLSL

#include "restir/shifts.glsl"

// Added to a BSDF's value and, in proportion, to a texture's in the target density. A reservoir
// may then hold any light that shines on its position, whatever the materials are.
const float WT_BSDF_FLOOR = 2e-4, WT_TEXTURE_FLOOR = 0.01;

// A source is a light's record, WT_SUNS plus a sun's index, or this.
const uint WT_SKY = 0x7fffffffu, WT_SUNS = 0x80000000u;

uint wt_source_of(wt_light_sample light) {
    return !light.distant            ? light.source
           : light.source == WT_NONE ? WT_SKY
                                     : WT_SUNS + light.source;
}

// The sample's `source` is as above. Its `pdf` leaves out the choice of the light, and is 0 if
// there is no such light.
wt_light_sample wt_source_draw(uint source, vec2 u, vec3 from) {
    wt_light_sample drawn = wt_light_sample_none();
    if (wt_lights_have(WT_LIGHTS_LOCAL) && source < wt_restir.light_count) {
        wt_gpu_light light = wt_root.lights.records.at[source];
        if (light.place != WT_NONE && light.index == source) drawn = wt_local_draw(light, from, u);
    } else if (source == WT_SKY) {
        if (wt_lights_have(WT_LIGHTS_ENVIRONMENT_MAP) && wt_environment.share > 0.0)
            drawn = wt_environment_draw(u);
    } else if (source - WT_SUNS < wt_sun_count()) {
        drawn = wt_sun_draw(wt_sun_at(source - WT_SUNS), u);
    }
    drawn.source = source;
    if (!(drawn.pdf < WT_FAR)) drawn.pdf = 0.0;
    return drawn;
}

// The probability that wt_light_draw chooses a source that exists.
float wt_source_chance(uint source, vec3 from, vec3 normal) {
    if (wt_lights_have(WT_LIGHTS_LOCAL) && source < WT_SKY)
        return wt_local_share(normal) *
               wt_local_probability(wt_root.lights.records.at[source], from, normal);
    float share =
        source == WT_SKY ? wt_environment.share : wt_sun_share(wt_sun_at(source - WT_SUNS), normal);
    return share / wt_light_shares(normal);
}

// What a surface gets from a light, with a contribution weight of 1 and nothing in the way.
// `light` is as wt_source_draw gives it.
wt_shift wt_light_shift(wt_path path, wt_vertex vertex, wt_light_sample light, out wt_shadow ray) {
    ray = WT_NO_SHADOW;
    if (!(light.pdf > 0.0)) return WT_NO_SHIFT;
    float least = WT_TEXTURE_FLOOR * wt_mean3(light.radiance);
    wt_shade_emitter(light);
    float pdf;
    vec3 scattered = wt_bsdf_eval(vertex.bsdf, light.direction, pdf);
    float diffuse = wt_diffuse_part(vertex.bsdf, light.direction, scattered);
    // The path's own ray finds the rest of this light.
    if (!light.distant) pdf = wt_rival_pdf(pdf, 0u);
    if (!light.delta && pdf > WT_NO_RIVAL) {
        float chance = wt_source_chance(light.source, vertex.contact.position,
                                        wt_vertex_light_normal(path, vertex));
        scattered *= chance > 0.0 ? wt_mis_weight(chance * light.pdf, pdf) : 0.0;
    }
    float density =
        (wt_mean3(scattered) + WT_BSDF_FLOOR) * max(wt_mean3(light.radiance), least) / light.pdf;
    ray = wt_vertex_shadow(path, vertex, light,
                           path.throughput * scattered * light.radiance / light.pdf);
    return wt_shift(ray.radiance, density, diffuse, wt_max3(ray.radiance) > 0.0);
}

wt_shift wt_direct_shift(wt_path path, wt_vertex vertex, wt_direct r, out wt_shadow ray) {
    return wt_light_shift(path, vertex, wt_source_draw(r.source, r.u, vertex.contact.position),
                          ray);
}

// After an edit the previous frame's materials are gone, so MIS weighs by how strongly a light
// shines on a position. This is positive just where that frame's target density was.
float wt_direct_reach(wt_direct r, vec3 from, bool previous) {
    if (r.source == WT_NONE) return 0.0;
    if (r.source == WT_SKY)
        return float(previous ? wt_reuse_is(WT_REUSE_ENVIRONMENT) : wt_environment.share > 0.0);
    if (r.source >= WT_SUNS)
        return float(r.source - WT_SUNS <
                     (previous ? wt_restir.previous_sun_count : wt_root.lights.sun_count));
    if (!wt_lights_have(WT_LIGHTS_LOCAL) ||
        r.source >= (previous ? wt_restir.previous_light_count : wt_restir.light_count))
        return 0.0;
    wt_light_records records = wt_root.lights.records;
    if (previous) records = wt_restir.previous_lights;
    wt_gpu_light light = records.at[r.source];
    if (light.place == WT_NONE || light.index != r.source) return 0.0;
    wt_light_sample drawn = wt_local_draw(light, from, r.u);
    return drawn.pdf > 0.0 ? wt_mean3(drawn.radiance) / drawn.pdf : 0.0;
}

#endif

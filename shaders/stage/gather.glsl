// Divides a pixel's finished samples by what stage/signals.glsl has recorded, and averages them.
#ifndef WT_STAGE_GATHER_GLSL
#define WT_STAGE_GATHER_GLSL

#include "math/chunk.glsl"
#include "math/packing.glsl"
#include "post/albedos.glsl"
#include "stage/accumulate.glsl"

struct wt_gathered {
    wt_albedos albedos;
    vec3 emission, specular;
    float reach;
};

wt_gathered wt_gather_slot(uint slot) {
    vec4 light = wt_slot_light(slot), emission = wt_root.signals.slot_emissions.at[slot];
    uvec4 lobes = wt_chunk_read(wt_root.signals.slot_lobes, slot);
    wt_gathered g = wt_gathered(wt_albedos(wt_unpack_root(lobes.x), wt_unpack_root(lobes.y)),
                                vec3(0.0), vec3(0.0), wt_chunk_float(lobes));
    if (wt_sample_is_invalid(light.rgb)) return g;
    // With no lobe to take it, light goes round the filter as emission does.
    g.emission = (lobes.x | lobes.y) == 0u ? light.rgb : emission.rgb;
    vec3 scattered = light.rgb - g.emission, share = wt_unpack_root(lobes.z);
    g.specular = scattered * share;
    float arrived = emission.w < 0.0 ? 1.0 : light.w;
    if (arrived > 0.0) {
        uvec4 record = wt_chunk_read(wt_root.signals.slot_directs, slot);
        vec3 direct = wt_chunk_vector(record) * arrived;
        g.specular -= direct * share;
        direct *= wt_unpack_root(record.w);
        if (emission.w > 0.0 && wt_luminance(direct - g.specular) > 0.0) g.reach = emission.w;
        g.specular += direct;
    }
    if (lobes.x == 0u) g.specular = scattered;
    if (lobes.y == 0u) g.specular = vec3(0.0);
    return g;
}

// `slot` is the pixel's first in this batch.
void wt_gather(uint slot, uint pixel) {
    wt_gathered mean = wt_gathered(wt_albedos(vec3(0.0), vec3(0.0)), vec3(0.0), vec3(0.0), 0.0);
    if (wt_batch.film_samples == 0u) {
        wt_chunk_at(wt_root.signals.places, pixel) =
            wt_chunk_read(wt_root.signals.slot_places, slot);
    } else {
        vec4 specular = wt_root.signals.speculars.at[pixel];
        mean = wt_gathered(wt_albedos_unpack(wt_root.signals.albedos.at[pixel]),
                           wt_root.signals.emissions.at[pixel].rgb, specular.rgb, specular.w);
    }
    for (uint i = 0u; i < wt_batch.samples; i++) {
        wt_gathered g = wt_gather_slot(slot + i * WT_BLOCK_SLOTS);
        float weight = 1.0 / float(wt_batch.film_samples + i + 1u);
        mean.albedos.diffuse = mix(mean.albedos.diffuse, g.albedos.diffuse, weight);
        mean.albedos.specular = mix(mean.albedos.specular, g.albedos.specular, weight);
        mean.emission = mix(mean.emission, g.emission, weight);
        mean.specular = mix(mean.specular, g.specular, weight);
        if (mean.reach == 0.0) mean.reach = g.reach;
    }
    wt_root.signals.albedos.at[pixel] = wt_albedos_pack(mean.albedos);
    wt_root.signals.emissions.at[pixel] = vec4(mean.emission, 0.0);
    wt_root.signals.speculars.at[pixel] = vec4(mean.specular, mean.reach);
}

#endif

// Divides a finished sample among emission and the lobes of its first surface.
//
// The first segment is shaded again with the same random numbers. What the sample holds beyond that
// came through the direction that was drawn there, so paths need carry nothing for this.
#ifndef WT_STAGE_PARTS_GLSL
#define WT_STAGE_PARTS_GLSL

#include "stage/shade.glsl"

struct wt_parts {
    vec3 diffuse, specular, emission;
};

// wt_shade returns the light of photons with the emission. This parts them, and returns the former.
vec3 wt_part_photons(inout wt_parts parts, wt_path path, wt_gpu_hit hit, vec3 radiance) {
    wt_sampler numbers = wt_slot_sampler(path.slot);
    wt_vertex vertex;
    if (wt_vertex_arrive(path, hit, numbers, vertex, parts.emission) != WT_PATH_SCATTERS)
        return vec3(0.0);
    vec3 source, gathered = wt_shade_photons(path, vertex, numbers, source);
    gathered = min(gathered, max(radiance - parts.emission, 0.0));
    parts.diffuse = gathered * wt_diffuse_share(vertex.bsdf, source);
    parts.specular = gathered - parts.diffuse;
    return gathered;
}

// `path` is the sample's camera ray. Each part is limited to what is left of `radiance`, since
// another kernel may have rounded differently.
wt_parts wt_parts_of(vec3 radiance, wt_path path, wt_gpu_hit hit, inout uint rays) {
    wt_parts parts = wt_parts(vec3(0.0), vec3(0.0), radiance);
    if (hit.instance == WT_NONE) return parts;
    wt_path shaded = path;
    wt_shadow shadow;
    wt_shade(shaded, hit, parts.emission, shadow);
    vec3 gathered = vec3(0.0);
    if (WT_CAUSTICS != 0u) gathered = wt_part_photons(parts, path, hit, radiance);
    parts.emission = min(parts.emission, radiance);
    vec3 scattered = max(radiance - parts.emission - gathered, 0.0);
    if (scattered == vec3(0.0)) return parts;

    wt_contact contact = wt_contact_at(hit, path.origin, path.direction, wt_path_spread(path));
    wt_sampler numbers = wt_slot_sampler(path.slot);
    float wavelength = wt_path_wavelength(path, numbers, contact.point.material);
    uvec2 outside =
        contact.point.front ? path.media : wt_media_leave(path.media, contact.point.material);
    wt_bsdf bsdf = wt_bsdf_prepare(contact.point, -path.direction,
                                   wt_media_medium(outside, wavelength).ior, wavelength, true);
    vec3 direct = vec3(0.0);
    if (shadow.distance > 0.0) {
        rays++;
        direct = min(shadow.radiance * wt_trace_any(wt_shadow_ray(shadow)), scattered);
        parts.diffuse += direct * wt_diffuse_share(bsdf, shadow.direction);
    }
    wt_bsdf_sample next = wt_bsdf_draw(bsdf, wt_sobol(numbers, wt_path_set(path, WT_SET_BSDF)));
    if ((next.flags & WT_LOBE_DELTA) == 0u && wt_max3(next.weight) > 0.0)
        parts.diffuse += (scattered - direct) * wt_diffuse_share(bsdf, next.direction);
    parts.specular = max(scattered + gathered - parts.diffuse, 0.0);
    return parts;
}

#endif

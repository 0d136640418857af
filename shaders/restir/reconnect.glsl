// The reconnection shift: joining a vertex to another path's next one (Ouyang et al. 2021).
//
// Both BSDFs are evaluated again, so it holds for glossy surfaces too. Samples are measured by area
// at the stored vertex, which makes the Jacobian the ratio of two geometry terms.
#ifndef WT_RESTIR_RECONNECT_GLSL
#define WT_RESTIR_RECONNECT_GLSL

#include "restir/shifts.glsl"

// The light that the sample's stored vertex sends along the path, for each unit of flux and area.
// `light` becomes the way there.
vec3 wt_join_radiance(wt_path path, wt_indirect r, inout wt_light_sample light) {
    path.direction = light.direction;
    path.state = wt_shape_state(r.shape);
    wt_path_set_phase(path, WT_PHASE_READY);
    wt_vertex joined;
    vec3 emitted;
    if (wt_vertex_arrive(path, r.hit, r.numbers, joined, emitted) != WT_PATH_SCATTERS ||
        !wt_vertex_joins(path, joined) || joined.contact.point.front != wt_shape_front(r.shape))
        return vec3(0.0);
    wt_contact contact = joined.contact;
    vec3 normal = contact.point.geometric_normal;
    light.cosine = abs(dot(normal, light.direction));
    light.target =
        contact.position + normal * (contact.offset + 8.0 * WT_EPSILON * contact.distance);
    float pdf;
    return wt_bsdf_eval(joined.bsdf, wt_octahedral_decode(r.direction), pdf) * light.cosine /
           max(wt_square(contact.distance), 1e-30);
}

// `vertex` must be the one before the sample's reconnection vertex.
wt_shift wt_reconnect(wt_path path, wt_vertex vertex, wt_indirect r, out wt_shadow ray) {
    ray = WT_NO_SHADOW;
    uint state = wt_shape_state(r.shape);
    if (!wt_vertex_is_plain(path, vertex) || wt_path_bounce(path) + 1u != (state >> 12 & 7u))
        return WT_NO_SHIFT;
    path.origin = wt_contact_spawn(vertex.contact, vertex.contact.point.geometric_normal, false);
    wt_light_sample light = wt_light_sample_none();
    light.distant = wt_lights_have(WT_LIGHTS_DISTANT) && wt_shape_kind(r.shape) == WT_SHAPE_SKY;
    light.direction = light.distant ? wt_octahedral_decode(r.direction)
                                    : wt_place_position(r.hit, r.place) - path.origin;
    light.direction = wt_normalize_or(light.direction, vec3(0.0));
    if (!(dot(light.direction, vertex.contact.point.geometric_normal) > 0.0)) return WT_NO_SHIFT;
    float pdf;
    vec3 scattered = wt_bsdf_eval(vertex.bsdf, light.direction, pdf);
    if (!wt_pdf_is_rough(pdf)) return WT_NO_SHIFT;
    float diffuse = wt_diffuse_part(vertex.bsdf, light.direction, scattered);
    vec3 unit = path.throughput * scattered;
    if (light.distant) {
        unit *= wt_light_escaped(light.direction, wt_light_normal(path.normal), pdf);
        unit = wt_clamp_indirect(unit / pdf, wt_path_bounce(path) + 1u, WT_FAR) * pdf;
    } else {
        unit *= wt_join_radiance(path, r, light);
    }
    float density = wt_mean3(unit);
    if (!(density > 0.0 && density < WT_FAR)) return WT_NO_SHIFT;
    ray = wt_vertex_shadow(path, vertex, light, vec3(1.0));
    return wt_shift(unit * r.flux, density, diffuse, true);
}

// The seed that decided which cut-outs the sample's own path passed on that segment.
uint wt_reconnection_seed(wt_indirect r) {
    return wt_random_bits(r.numbers, WT_SET_COVERAGE + 4u * wt_shape_segment(r.shape));
}

#endif

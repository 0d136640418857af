// The shade stage, with a note of the choices that it makes at a vertex. Five of its calls are
// wrapped, so include this before anything else that includes it.
#ifndef WT_REPLAY_OBSERVE_GLSL
#define WT_REPLAY_OBSERVE_GLSL

#include "light/lights.glsl"
#include "stage/path.glsl"

layout(constant_id = WT_CONSTANT_REPLAY) const uint WT_REPLAY = 0u;
#define wt_replay_has(bits) ((WT_REPLAY & (bits)) != 0u)
#define wt_replay wt_root.replay
#define wt_row_at(row) wt_replay.rows.at[row]

// Each lobe that is there gets this share of the samples at least, before they are normalised. One
// that returns little light may still change fast, and a rare sample would then be a large one.
const float WT_LEAST_SHARE = 0.25;

// Which lobes take the light from `to_light`. Photons that leave a focus take the diffuse ones.
const uint WT_PART_ALL = 0u, WT_PART_RELAYED = 1u, WT_PART_UNRELAYED = 2u;

struct wt_observation {
    wt_point point;
    uint row, parameters; // of its material
    bool scattered;       // the rest is set
    wt_bsdf_inputs inputs;
    vec3 wo;
    vec3 to_light;
    uint part;
    vec3 gathered, photon_source; // the light of photons, which the stage then leaves out
    uint light_row;
    vec3 drawn; // where the next ray's lobes were evaluated
    uint lobe, lobe_flags;
} wt_seen;

uint wt_row_parameters(uint row) {
    return row == WT_NONE ? 0u : wt_row_at(row).parameters & WT_REPLAY;
}

void wt_observe_begin() {
    wt_seen.row = wt_seen.light_row = WT_NONE;
    wt_seen.parameters = 0u;
    wt_seen.scattered = false;
    wt_seen.part = WT_PART_ALL;
    wt_seen.gathered = vec3(0.0);
}

wt_contact wt_observed_contact(wt_gpu_hit hit, vec3 origin, vec3 direction, float spread) {
    wt_contact contact = wt_contact_at(hit, origin, direction, spread);
    wt_seen.point = contact.point;
    wt_seen.row = wt_replay.row_of.at[contact.point.material];
    wt_seen.parameters = wt_row_parameters(wt_seen.row);
    return contact;
}

wt_shares wt_defensive_shares(wt_shares p) {
    vec3 fitted = vec3(p.diffuse, p.specular, p.through);
    fitted = mix(fitted, max(fitted, WT_LEAST_SHARE), greaterThan(fitted, vec3(0.0)));
    float scale =
        1.0 / max(fitted.x + fitted.y + fitted.z + p.diffuse_through + p.sheen + p.coat, 1e-20);
    return wt_shares(scale * fitted.x, scale * fitted.y, scale * fitted.z,
                     scale * p.diffuse_through, scale * p.sheen, scale * p.coat);
}

wt_bsdf wt_observed_prepare(wt_point point, vec3 wo, float outside_ior, float wavelength,
                            bool normal_maps) {
    wt_bsdf_inputs inputs = wt_bsdf_resolve(point, outside_ior, wavelength, normal_maps);
    if ((wt_seen.parameters & WT_REPLAY_TEXELS) != 0u)
        inputs.surface.base_color = max(inputs.surface.base_color, WT_REPLAY_MARGIN);
    wt_bsdf bsdf = wt_bsdf_make(inputs.surface, inputs.normals, wo, inputs.eta);
    if ((wt_seen.parameters & WT_REPLAY_SURFACE) != 0u)
        bsdf.layers.shares = wt_defensive_shares(bsdf.layers.shares);
    wt_seen.inputs = inputs;
    wt_seen.wo = wo;
    wt_seen.scattered = bsdf.scatters;
    return bsdf;
}

uint wt_light_row(wt_light_sample light) {
    if (light.distant)
        return light.source == WT_NONE ? wt_replay.environment_row
                                       : wt_replay.row_of.at[wt_replay.first_sun + light.source];
    if (light.delta)
        return wt_replay.row_of
            .at[wt_replay.first_light + wt_root.lights.records.at[light.source].scene_light];
    uint instance = wt_root.lights.records.at[light.source].instance;
    return wt_replay.row_of.at[wt_instance_at(instance).material];
}

wt_light_sample wt_observed_light(vec3 position, vec3 normal, vec3 u) {
    wt_light_sample light = wt_light_draw(position, normal, u);
    wt_seen.to_light = light.direction;
    if (!wt_replay_has(WT_REPLAY_EMISSION) || !(light.pdf > 0.0)) return light;
    uint row = wt_light_row(light);
    if ((wt_row_parameters(row) & WT_REPLAY_EMISSION) == 0u) return light;
    wt_seen.light_row = row;
    if (!light.distant && !light.delta) light.radiance = wt_row_at(row).emission;
    return light;
}

wt_bsdf_sample wt_observed_draw(wt_bsdf bsdf, vec3 u) {
    wt_bsdf_sample next = wt_bsdf_draw(bsdf, u);
    float within;
    wt_seen.lobe = wt_bsdf_choose(bsdf.layers.shares, u.z, within);
    wt_seen.lobe_flags = next.flags;
    wt_seen.drawn = next.pdf == WT_PDF_INDIRECT_ONLY
                        ? wt_mirror(next.direction, bsdf.geometric_normal)
                        : next.direction;
    return next;
}

#define wt_contact_at wt_observed_contact
#define wt_bsdf_prepare wt_observed_prepare
#define wt_light_draw wt_observed_light
#define wt_bsdf_draw wt_observed_draw
#include "stage/vertex.glsl"

vec3 wt_observed_photons(wt_path path, wt_vertex vertex, wt_sampler numbers, out vec3 source) {
    wt_seen.gathered = wt_shade_photons(path, vertex, numbers, source);
    wt_seen.photon_source = source;
    return vec3(0.0);
}

#define wt_shade_photons wt_observed_photons
#include "stage/shade.glsl"
#undef wt_shade_photons
#undef wt_contact_at
#undef wt_bsdf_prepare
#undef wt_light_draw
#undef wt_bsdf_draw

#endif

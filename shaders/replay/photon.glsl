// Flies a gathered photon again, a surface at a time, with a note of each as the shade stage
// leaves. A cell's photon is drawn in proportion to its flux, so its derivatives stand for the
// cell's.
#ifndef WT_REPLAY_PHOTON_GLSL
#define WT_REPLAY_PHOTON_GLSL

#include "replay/observe.glsl"

#include "photon/aim.glsl"

// Unlike wt_observed_prepare it changes nothing, so that the photon takes the way that it took.
wt_bsdf wt_flown_prepare(wt_point point, vec3 wo, float outside_ior, float wavelength,
                         bool normal_maps) {
    wt_seen.inputs = wt_bsdf_resolve(point, outside_ior, wavelength, normal_maps);
    wt_seen.wo = wo;
    wt_seen.scattered = true;
    wt_seen.part = WT_PART_ALL;
    return wt_bsdf_make(wt_seen.inputs.surface, wt_seen.inputs.normals, wo, wt_seen.inputs.eta);
}

vec3 wt_flown_relay(wt_bsdf bsdf, vec3 source) {
    wt_seen.to_light = source;
    wt_seen.part = WT_PART_RELAYED;
    return wt_relayed_lobe(bsdf, source);
}

#define wt_contact_at wt_observed_contact
#define wt_bsdf_prepare wt_flown_prepare
#define wt_bsdf_draw wt_observed_draw
#define wt_relayed_lobe wt_flown_relay
#include "photon/flight.glsl"
#undef wt_contact_at
#undef wt_bsdf_prepare
#undef wt_bsdf_draw
#undef wt_relayed_lobe

// Returns whether light arrives, as it did.
bool wt_reflight_begin(out wt_flight f, out wt_sampler numbers, wt_path path) {
    uint sample_index;
    wt_path_map(path, sample_index);
    numbers = wt_photon_sampler(wt_gathered_photon, sample_index);
    return wt_flight_begin(f, wt_gathered_photon, wt_survey.used, wt_root.caustics.levels, false,
                           numbers);
}

// Returns whether the photon has left another surface. Where it lands, the gather has its part.
bool wt_reflight_step(inout wt_flight f, wt_sampler numbers) {
    wt_gpu_photon landed;
    wt_observe_begin();
    return wt_flight_step(f, numbers, landed) && wt_flight_trace(f, numbers);
}

#endif

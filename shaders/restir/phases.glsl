// The rules that say which shift a path's light is reused by (after Lin et al. 2022).
//
// They read only the path, and they are the same for a fresh path and for one that is replayed.
// So every path has one shift, and a shift that would change that is undefined.
#ifndef WT_RESTIR_PHASES_GLSL
#define WT_RESTIR_PHASES_GLSL

#include "restir/records.glsl"
#include "stage/signals.glsl"

// A scattering with a higher density, per solid angle, is replayed if whole paths are reused.
const float WT_ROUGH_PDF = 64.0;
const float WT_ROUGH_ALPHA = 0.02;

// Whether the reservoir of direct light takes the place of a first vertex's light sample.
bool wt_resamples_light(wt_path path, wt_vertex vertex) {
    return wt_path_segment(path) == 0u && wt_vertex_takes_light(vertex) &&
           (path.state & WT_STATE_SPECTRAL) == 0u;
}

// Whether a reconnection may begin or end here: what follows must not depend on what came before.
bool wt_vertex_is_plain(wt_path path, wt_vertex vertex) {
    return wt_vertex_takes_light(vertex) && !vertex.bsdf.transmits &&
           !wt_bsdf_is_solid(vertex.bsdf) && (path.state & WT_STATE_SPECTRAL) == 0u &&
           wt_media_material(path.media) == WT_NONE &&
           !(WT_CAUSTICS != 0u && wt_bsdf_is_sharp(vertex.bsdf));
}

bool wt_pdf_is_rough(float pdf) {
    return pdf > WT_PDF_INDIRECT_ONLY && (pdf < WT_ROUGH_PDF || !wt_reuses_whole_paths());
}

// Whether this is the path's reconnection vertex.
bool wt_vertex_joins(wt_path path, wt_vertex vertex) {
    if (wt_path_phase(path) != WT_PHASE_READY || !wt_vertex_is_plain(path, vertex)) return false;
    wt_bsdf b = vertex.bsdf;
    float sharp = (b.base.alpha.y < WT_ROUGH_ALPHA ? b.layers.shares.specular : 0.0) +
                  (b.coat.alpha.y < WT_ROUGH_ALPHA ? b.layers.shares.coat : 0.0);
    return sharp < 0.9 || !wt_reuses_whole_paths();
}

// Whether wt_bsdf_eval gives the weight of a drawn direction.
bool wt_sample_is_smooth(wt_bsdf_sample next) {
    return (next.flags & WT_LOBE_DELTA) == 0u && next.pdf > WT_PDF_INDIRECT_ONLY;
}

// The account of light that the path meets at the end of its present segment.
uint wt_account_met(wt_path path) {
    uint phase = wt_path_phase(path);
    if (phase == WT_PHASE_SUFFIX) return WT_ACCOUNT_SCATTERED;
    bool replayed = phase != WT_PHASE_PLAIN && wt_path_segment(path) > 1u;
    return replayed && wt_reuses_whole_paths() ? WT_ACCOUNT_PREFIX : WT_ACCOUNT_PLAIN;
}

// The account of a vertex's light sample.
uint wt_account_sampled(wt_path path, bool joins) {
    uint phase = wt_path_phase(path);
    return joins                                                ? WT_ACCOUNT_LIGHT
           : phase == WT_PHASE_SUFFIX                           ? WT_ACCOUNT_SCATTERED
           : phase != WT_PHASE_PLAIN && wt_reuses_whole_paths() ? WT_ACCOUNT_PREFIX
                                                                : WT_ACCOUNT_PLAIN;
}

// Sets the phase of the segment after `segment`.
void wt_phase_advance(inout wt_path path, uint segment, bool joins, bool smooth_lobe, bool rough) {
    uint phase = wt_path_phase(path);
    if (phase == WT_PHASE_SUFFIX || (phase == WT_PHASE_PLAIN && segment != 0u)) return;
    if (joins)
        phase = smooth_lobe ? WT_PHASE_SUFFIX : WT_PHASE_REPLAYED;
    else if (phase != WT_PHASE_REPLAYED)
        phase = rough ? WT_PHASE_READY : WT_PHASE_SEEKING;
    bool kept = wt_reuses_whole_paths() ? segment < WT_LAST_PREFIX_SEGMENT
                                        : segment == 0u && phase == WT_PHASE_READY;
    wt_path_set_phase(path, kept || phase == WT_PHASE_SUFFIX ? phase : WT_PHASE_PLAIN);
}

// Before the path leaves a vertex by `next`.
void wt_phase_scatter(inout wt_path path, wt_vertex vertex, wt_bsdf_sample next, bool joins) {
    bool smooth_lobe = wt_sample_is_smooth(next);
    wt_phase_advance(path, wt_path_segment(path), joins, smooth_lobe,
                     smooth_lobe && wt_pdf_is_rough(next.pdf) && wt_vertex_is_plain(path, vertex));
}

// After it has passed a surface that is no interface.
void wt_phase_pass(inout wt_path path) {
    if (wt_path_phase(path) != WT_PHASE_PLAIN)
        wt_phase_advance(path, wt_path_segment(path) - 1u, false, false, false);
}

// The diffuse lobes' share of `scattered`, which is wt_bsdf_eval's value.
float wt_diffuse_part(wt_bsdf b, vec3 wi, vec3 scattered) {
    if (!wt_flags_have(b.flags, WT_FEATURE_SPECULAR)) return 1.0;
    return wt_mean3(wt_diffuse_share(b, wi, scattered) * scattered) /
           max(wt_mean3(scattered), 1e-30);
}

float wt_sample_diffuse_part(wt_bsdf b, wt_bsdf_sample next) {
    if (!wt_sample_is_smooth(next)) return float((next.flags & WT_LOBE_DIFFUSE) != 0u);
    return wt_diffuse_part(b, next.direction, next.weight * next.pdf);
}

#endif

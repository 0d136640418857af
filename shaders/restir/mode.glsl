// What the rest of the shade stage must know of ReSTIR. With WT_RESTIR at 0 it changes nothing.
#ifndef WT_RESTIR_MODE_GLSL
#define WT_RESTIR_MODE_GLSL

#include "stage/path.glsl"

layout(constant_id = WT_CONSTANT_RESTIR) const uint WT_RESTIR = 0u;

#define wt_reuses_indirect() (WT_RESTIR >= WT_REUSES_SECOND_VERTEX)
#define wt_reuses_whole_paths() (WT_RESTIR == WT_REUSES_WHOLE_PATHS)

// Where a path is, for the reuse of indirect light.
const uint WT_PHASE_PLAIN = 0u;    // its light is not reused
const uint WT_PHASE_SUFFIX = 1u;   // it is beyond its reconnection vertex
const uint WT_PHASE_SEEKING = 2u;  // it has had no two rough vertices in a row
const uint WT_PHASE_READY = 3u;    // the same, but the last was rough
const uint WT_PHASE_REPLAYED = 4u; // it left its reconnection vertex by a lobe with no width

uint wt_path_phase(wt_path path) {
    return path.state >> WT_STATE_PHASE_SHIFT & 7u;
}

void wt_path_set_phase(inout wt_path path, uint phase) {
    path.state = path.state & ~(7u << WT_STATE_PHASE_SHIFT) | phase << WT_STATE_PHASE_SHIFT;
}

// Whether another pixel may replay the path's present segment. Roulette leaves those alone.
bool wt_path_is_prefix(wt_path path) {
    return wt_reuses_indirect() && wt_path_phase(path) >= WT_PHASE_SEEKING;
}

const float WT_BROAD_PDF = 1.0, WT_NO_RIVAL = 1e-12;

// The BSDF's density as MIS weighs it against a local light's, at a vertex that `bounce`
// scatterings came before. At the first, a broad lobe leaves all to the light sample. So most
// shifts need not ask the light tree for a probability, and a last ray need not look for lamps.
float wt_rival_pdf(float pdf, uint bounce) {
    return WT_RESTIR != 0u && bounce == 0u ? max(pdf - WT_BROAD_PDF, WT_NO_RIVAL) : pdf;
}

// Whether a last ray, of that density, can find only light that it would not count.
bool wt_ray_has_no_share(float pdf, uint bounce) {
    return WT_RESTIR != 0u && pdf > 0.0 && wt_rival_pdf(pdf, bounce) == WT_NO_RIVAL &&
           !wt_lights_have(WT_LIGHTS_DISTANT) &&
           !wt_materials_have(WT_FEATURE_UNLIT | WT_FEATURE_VOLUME);
}

#endif

// The shade stage: the light that a hit adds, its light sample and the path's next ray.
#ifndef WT_STAGE_SHADE_GLSL
#define WT_STAGE_SHADE_GLSL

#include "restir/fresh.glsl"
#include "stage/nrc.glsl"
#include "stage/signals.glsl"
#include "stage/vertex.glsl"

// Returns whether the path goes on. `emitted` and `shadow` hold in either case.
bool wt_shade(inout wt_path path, wt_gpu_hit hit, out vec3 emitted, out wt_shadow shadow) {
    shadow = WT_NO_SHADOW;
    if (hit.instance == WT_NONE) {
        emitted = wt_shade_miss(path);
        wt_signal_miss(path, emitted);
        if (WT_RESTIR != 0u) emitted = wt_fresh_miss(path, emitted);
        return false;
    }
    wt_note_lanes(WT_LANES_SURFACE);
    wt_sampler numbers = wt_path_sampler(path.slot);
    wt_vertex vertex;
    wt_path before = path;
    uint fate = wt_vertex_arrive(path, hit, numbers, vertex, emitted);
    wt_signal_hit(path, hit, vertex.contact, emitted);
    bool joins = WT_RESTIR != 0u && wt_fresh_arrive(before, path, hit, vertex, fate, emitted);
    if (fate != WT_PATH_SCATTERS) return fate == WT_PATH_PASSES;
    wt_signal_lobes(path, vertex.bsdf);
    if (wt_nrc_meet(path, vertex.contact, vertex.bsdf, emitted)) return false;
    vec3 source;
    if (WT_CAUSTICS != 0u)
        emitted += wt_fresh_photons(path, wt_shade_photons(path, vertex, numbers, source));
    if (wt_vertex_takes_light(vertex))
        shadow =
            wt_fresh_light(path, vertex, wt_sobol(numbers, wt_path_set(path, WT_SET_LIGHT)), joins);
    wt_signal_light(path, vertex.bsdf, shadow);
    vec3 u = wt_sobol(numbers, wt_path_set(path, WT_SET_BSDF));
    float favour = wt_favour_reflection(path, vertex.bsdf, u.z);
    wt_bsdf_sample next = wt_bsdf_draw(vertex.bsdf, u);
    if (WT_CAUSTICS != 0u) next.weight *= favour;
    wt_signal_scatter(path, hit, vertex.contact, vertex.bsdf, next);
    if (WT_RESTIR != 0u) wt_fresh_leave(path, vertex, next, joins);
    return wt_vertex_leave(path, vertex, next, numbers);
}

#endif

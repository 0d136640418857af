// Questioning the renderer's materials through tests/kernels/bsdf_probe.comp.
#ifndef WT_TESTS_BSDF_H
#define WT_TESTS_BSDF_H

#include "kernels/bsdf_probe.h"
#include "render/materials.h"
#include "support/gpu.h"

// Set the first group of fields, run it, read the second, and release it.
typedef struct bsdf_probe {
    const wt_scene *scene; // holds the images; null if there are none
    const wt_material_desc *materials;
    uint32_t material_count;
    const bsdf_site *sites;
    uint32_t site_count;
    const bsdf_question *questions; // null for a lattice over the random numbers and the sphere
    uint32_t question_count;
    bool specialised; // compile the kernel for these materials alone

    const bsdf_answer *answers; // site by site
    const bsdf_fact *facts;
    wt_buffer answer_buffer, fact_buffer;
} bsdf_probe;

void bsdf_probe_run(bsdf_probe *probe);
void bsdf_probe_release(bsdf_probe *probe);

// About +Z, in radians.
wt_vec3 bsdf_direction(double cosine, double azimuth);
// A flat surface in air, seen from outside.
bsdf_site bsdf_site_at(uint32_t material, double cosine, double azimuth);

// The mean weight at a site, without the 1 / eta^2 of refraction, of the draws whose flags under
// `mask` equal `flags`. Fails the test on a draw that is not finite or is on the wrong side.
wt_vec3 bsdf_albedo(const bsdf_probe *probe, uint32_t site, uint32_t mask, uint32_t flags);

// White materials that absorb nothing, one for each lobe and for several stacks of them.
enum { BSDF_LOSSLESS_KINDS = 16 };
wt_material_desc bsdf_lossless(int kind, float roughness);
// Materials that absorb or tint.
enum { BSDF_COLORED_KINDS = 9 };
wt_material_desc bsdf_colored(int kind, float roughness);

wt_material_desc bsdf_plastic(float roughness);
wt_material_desc bsdf_lambert(void);
wt_material_desc bsdf_glass(float roughness, float ior, bool solid);

void bsdf_upload(wt_material_set *set, const wt_scene *scene, const wt_material_desc *materials,
                 uint32_t count);

#endif

// What the tests and bsdf_probe.comp exchange.
#ifndef WT_TESTS_BSDF_PROBE_H
#define WT_TESTS_BSDF_PROBE_H

#include "interop/types.h"

// A point on a surface whose geometric normal is +Z, and whose UVs run along +X and -Y.
WT_STRUCT(bsdf_site) {
    wt_u32 material;
    wt_u32 back; // the viewer is on the inside
    wt_vec3 wo;
    wt_vec3 normal;
    wt_vec2 uv; // of set 0; set i is this plus i / 4 in u
    wt_f32 footprint;
    wt_f32 outside_ior;
    wt_f32 wavelength;
};
WT_READ_BUFFER(bsdf_sites, bsdf_site, 4);

// Every site answers every question.
WT_STRUCT(bsdf_question) {
    wt_vec3 u;  // to draw with
    wt_vec3 wi; // to evaluate
};
WT_READ_BUFFER(bsdf_questions, bsdf_question, 4);

#define BSDF_DELTA 1u
#define BSDF_TRANSMIT 2u
#define BSDF_PASSTHROUGH 8u

WT_STRUCT(bsdf_answer) {
    wt_vec3 direction;
    wt_vec3 weight;
    wt_f32 drawn_pdf;
    wt_u32 flags;
    wt_f32 eta;
    wt_vec3 value;
    wt_f32 pdf;
};
WT_BUFFER(bsdf_answers, bsdf_answer, 4);

// One for each site.
WT_STRUCT(bsdf_fact) {
    wt_vec3 normal;
    wt_vec3 transmittance;
    wt_vec3 emitted;
    wt_vec3 unlit;
    wt_vec3 absorption;
    wt_vec3 wavelength_weight; // of the site's uv.x
    wt_f32 coverage;
    wt_f32 ior;
    wt_u32 scatters;
    wt_u32 has_smooth_part;
};
WT_BUFFER(bsdf_facts, bsdf_fact, 4);

WT_STRUCT(bsdf_push) {
    bsdf_sites sites;
    bsdf_questions questions;
    bsdf_answers answers;
    bsdf_facts facts;
    wt_u32 question_count;
    wt_u32 pad0;
};

#define BSDF_GROUP 64u

#endif

// One question to the light library and its answers, for C and GLSL.
#ifndef WT_TESTS_LIGHT_PROBE_H
#define WT_TESTS_LIGHT_PROBE_H

#include "interop/types.h"

#define LIGHT_PROBE_GROUP 64

WT_STRUCT(light_probe) {
    wt_vec3 position;
    wt_vec3 normal;
    wt_vec3 u;
    // Given, or else replaced by what wt_light_draw yields.
    wt_vec3 direction;
    wt_vec3 target;
    wt_u32 light; // WT_NONE asks about the escaped ray
    // The rest of the sample.
    wt_vec3 radiance;
    wt_f32 pdf;
    wt_u32 delta;
    wt_u32 instance;
    wt_u32 triangle;
    wt_vec2 barycentrics;
    // What a ray in `direction` is told.
    wt_f32 hit_pdf;
    wt_vec3 escaped;
    wt_vec3 unreached; // the part of `escaped` that light sampling leaves out
};
WT_BUFFER(light_probes, light_probe, 4);

WT_STRUCT(light_probe_push) {
    light_probes probes;
    wt_u32 count;
    wt_u32 draw;
};

#endif

// Draws from and evaluates the renderer's materials. A row of workgroups serves one site.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "bsdf/material.glsl"
#include "bsdf_probe.h"

layout(local_size_x = BSDF_GROUP) in;
layout(push_constant, scalar) uniform push_block {
    bsdf_push push;
};

void main() {
    uint index = gl_GlobalInvocationID.x, row = gl_GlobalInvocationID.y;
    if (index >= push.question_count) return;
    bsdf_site site = push.sites.at[row];
    const vec2 shift = vec2(0.25, 0.0);
    wt_coordinates at = wt_coordinates(
        vec2[](site.uv, site.uv + shift, site.uv + 2.0 * shift, site.uv + 3.0 * shift), vec4(1.0),
        site.footprint);
    wt_point point = wt_point(site.material, at, site.back == 0u, vec3(0.0, 0.0, 1.0), site.normal,
                              vec3(1.0, 0.0, 0.0), vec3(0.0, 1.0, 0.0), false);
    wt_bsdf b = wt_bsdf_prepare(point, site.wo, site.outside_ior, site.wavelength, true);

    bsdf_question question = push.questions.at[index];
    wt_bsdf_sample s = wt_bsdf_draw(b, question.u);
    float pdf;
    vec3 value = wt_bsdf_eval(b, question.wi, pdf);
    push.answers.at[row * push.question_count + index] =
        bsdf_answer(s.direction, s.weight, s.pdf, s.flags, s.eta, value, pdf);

    if (index == 0u) {
        float cosine = dot(site.normal, site.wo);
        wt_medium medium = wt_material_medium(site.material, site.wavelength);
        push.facts.at[row] =
            bsdf_fact(b.normal, wt_material_transmittance(site.material, at, cosine),
                      wt_material_emitted(site.material, at, point.front, cosine),
                      wt_material_unlit(site.material, at), medium.absorption,
                      wt_wavelength_weight(site.uv.x), wt_material_coverage(site.material, at),
                      medium.ior, uint(b.scatters), uint(b.has_smooth_part));
    }
}

// Materials against closed forms: Lambert, Fresnel, Snell, GGX, Airy, Cauchy and reciprocity.
#include "support/bsdf.h"

#include <complex.h>
#include <string.h>

typedef struct reading {
    wt_vec3 reflected, transmitted, straight; // albedos
    wt_vec3 value;                            // towards `wi`
    wt_vec3 refracted;                        // the last draw that crossed
    float pdf, eta;
    bsdf_fact fact;
} reading;

static reading read_at(wt_material_desc material, bsdf_site site, wt_vec3 wi) {
    enum { DRAWS = 8192 };
    static bsdf_question questions[DRAWS];
    for (int i = 0; i < DRAWS; i++)
        questions[i] = (bsdf_question){{{0.3f, 0.6f, ((float)i + 0.5f) / DRAWS}}, wi};
    bsdf_probe probe = {.materials = &material,
                        .material_count = 1,
                        .sites = &site,
                        .site_count = 1,
                        .questions = questions,
                        .question_count = DRAWS};
    bsdf_probe_run(&probe);
    reading r = {.reflected = bsdf_albedo(&probe, 0, BSDF_TRANSMIT, 0),
                 .transmitted = bsdf_albedo(&probe, 0, BSDF_TRANSMIT, BSDF_TRANSMIT),
                 .straight = bsdf_albedo(&probe, 0, BSDF_PASSTHROUGH, BSDF_PASSTHROUGH),
                 .value = probe.answers[0].value,
                 .pdf = probe.answers[0].pdf,
                 .fact = probe.facts[0]};
    for (const bsdf_answer *a = probe.answers; a < probe.answers + DRAWS; a++)
        if (a->flags & BSDF_TRANSMIT) {
            r.refracted = a->direction;
            r.eta = a->eta;
        }
    bsdf_probe_release(&probe);
    return r;
}

static reading read_flat(wt_material_desc material, double cosine) {
    return read_at(material, bsdf_site_at(0, cosine, 0), bsdf_direction(0.5, 2));
}

// From the amplitudes, for a real or complex relative index.
static double fresnel(double cosine, double complex eta) {
    double complex inside = csqrt(1 - (1 - cosine * cosine) / (eta * eta));
    double s = cabs((cosine - eta * inside) / (cosine + eta * inside));
    double p = cabs((eta * cosine - inside) / (eta * cosine + inside));
    return (s * s + p * p) / 2;
}

static const double cosines[] = {1, 0.8, 0.5, 0.2, 0.05};

static void lambert_is_albedo_over_pi(void **state) {
    (void)state;
    wt_material_desc m = bsdf_lambert();
    m.base_color[0] = 0.5f;
    reading r = read_flat(m, 0.3);
    assert_near(r.value.x, 0.5 * 0.5 / WT_PI, 1e-6);
    assert_near(r.reflected.x, 0.5, 1e-5);
    assert_true(r.fact.has_smooth_part);
    memset(m.base_color, 0, sizeof m.base_color);
    assert_false(read_flat(m, 0.3).fact.scatters);
}

static void an_interface_obeys_fresnel_and_snell(void **state) {
    (void)state;
    const float outside_iors[] = {1, 1.33f, 1.5f, 2};
    for (size_t i = 0; i < WT_COUNT(cosines) * WT_COUNT(outside_iors) * 2; i++) {
        double cosine = cosines[i % WT_COUNT(cosines)];
        bsdf_site site = bsdf_site_at(0, cosine, 0);
        site.outside_ior = outside_iors[i / WT_COUNT(cosines) / 2];
        site.back = i / WT_COUNT(cosines) % 2;
        double eta = pow(1.5 / site.outside_ior, site.back ? -1 : 1);
        reading r = read_at(bsdf_glass(0, 1.5f, true), site, site.wo);
        assert_near(r.reflected.y, fresnel(cosine, eta), 2e-4);
        assert_near(r.transmitted.y, 1 - fresnel(cosine, eta), 2e-4);
        assert_false(r.fact.has_smooth_part);
        if (r.transmitted.y == 0) continue;
        assert_near(r.refracted.x, -site.wo.x / eta, 1e-5);
        assert_near(r.eta, eta, 1e-6);
    }
}

static void rough_glass_in_its_own_index_is_invisible(void **state) {
    (void)state;
    bsdf_site site = bsdf_site_at(0, 0.3, 0);
    site.outside_ior = 1.5f;
    reading r = read_at(bsdf_glass(0.7f, 1.5f, true), site, site.wo);
    assert_near(r.transmitted.x, 1, 1e-5);
    assert_near(wt_vec3_dot(r.refracted, site.wo), -1, 1e-6);
}

static void opaque_mirrors_obey_their_fresnel_terms(void **state) {
    (void)state;
    wt_material_desc gold = bsdf_colored(0, 0), black = bsdf_plastic(0);
    memset(black.base_color, 0, sizeof black.base_color);
    black.specular = 0.5f;
    black.specular_color[0] = 2;
    for (size_t i = 0; i < WT_COUNT(cosines); i++) {
        reading r = read_flat(gold, cosines[i]);
        for (int c = 0; c < 3; c++)
            assert_near(r.reflected.at[c],
                        fresnel(cosines[i], gold.conductor_eta[c] + I * gold.conductor_k[c]), 1e-4);
        assert_near(read_flat(black, cosines[i]).reflected.x,
                    0.5 * (0.08 + 0.92 * pow(1 - cosines[i], 5)), 1e-4);
    }
}

static double smith_lambda(wt_vec3 v, double ax, double ay) {
    return (sqrt(1 + (pow(ax * v.x, 2) + pow(ay * v.y, 2)) / (v.z * v.z)) - 1) / 2;
}

// A black metal has next to no multiple scattering, so it shows the single-scattering lobe.
static void a_dark_metal_is_ggx(void **state) {
    (void)state;
    wt_material_desc m = wt_material_defaults();
    memset(m.base_color, 0, sizeof m.base_color);
    m.roughness = 0.3f;
    wt_vec3 wo = bsdf_direction(0.3, 0.2), wi = bsdf_direction(0.4, 3.2);
    wt_vec3 h = wt_vec3_normalize(wt_vec3_add(wo, wi));
    for (int i = 0; i < 3; i++) {
        m.anisotropy = i ? 0.5f : 0;
        m.anisotropy_rotation_radians = i == 2 ? (float)WT_PI / 2 : 0;
        double rougher = 0.09 + 0.91 * 0.25, ax = i == 1 ? rougher : 0.09;
        double ay = i == 2 ? rougher : 0.09;
        double d = 1 / (WT_PI * ax * ay * pow(pow(h.x / ax, 2) + pow(h.y / ay, 2) + h.z * h.z, 2));
        double g = 1 / (1 + smith_lambda(wo, ax, ay) + smith_lambda(wi, ax, ay));
        double expected = pow(1 - wt_vec3_dot(wo, h), 5) * d * g / (4 * wo.z);
        assert_near(read_at(m, bsdf_site_at(0, 0.3, 0.2), wi).value.x, expected, 0.01 * expected);
    }
}

// f(a, b), with radiance across an interface reduced to one index.
static double reduced(wt_material_desc m, wt_vec3 a, wt_vec3 b) {
    bsdf_site site = bsdf_site_at(0, 1, 0);
    site.back = a.z < 0;
    site.wo = wt_vec3_make(a.x, a.y, fabsf(a.z));
    b.z *= site.back ? -1 : 1;
    double f = read_at(m, site, b).value.x / fabsf(b.z);
    return m.volume && site.back ? f / (m.ior * m.ior) : f;
}

// Each lobe is a reciprocal function times a factor of the view alone, which the layers' coupling
// and the multiple scattering bring in. That factor cancels around a cycle of directions.
static void lobes_are_reciprocal(void **state) {
    (void)state;
    wt_material_desc lobes[] = {bsdf_lambert(),         bsdf_lossless(2, 0.6f),
                                bsdf_lossless(3, 0.4f), bsdf_colored(0, 0.5f),
                                bsdf_lossless(9, 0.5f), bsdf_lossless(10, 0.6f),
                                bsdf_lossless(5, 0.8f)};
    lobes[4].base_color[0] = lobes[5].base_color[0] = 0;
    uint64_t seed = 7;
    for (size_t i = 0; i < 4 * WT_COUNT(lobes); i++) {
        wt_material_desc m = lobes[i / 4];
        wt_vec3 v[3];
        for (int j = 0; j < 3; j++)
            v[j] = bsdf_direction(0.2 + 0.7 * test_random(&seed), 2 * WT_PI * test_random(&seed));
        if (m.volume && i % 2) v[2] = bsdf_direction(-0.995, 2 * WT_PI * test_random(&seed));
        if (m.volume && i % 2) v[0].z = v[1].z = 1.5f;
        for (int j = 0; j < 3; j++) v[j] = wt_vec3_normalize(v[j]);
        double ratio = 1;
        for (int j = 0; j < 3; j++)
            ratio *= reduced(m, v[j], v[(j + 1) % 3]) / reduced(m, v[(j + 1) % 3], v[j]);
        assert_near(ratio, 1, 1e-3);
    }
    // Where little scatters twice, the lobe itself is reciprocal.
    wt_vec3 a = bsdf_direction(0.9, 0), b = bsdf_direction(0.5, 3);
    wt_material_desc polished = bsdf_lossless(2, 0.2f), paper = bsdf_lambert();
    paper.diffuse_transmission = 0.3f;
    assert_near(reduced(polished, a, b) / reduced(polished, b, a), 1, 0.005);
    b.z = -b.z;
    assert_near(reduced(paper, a, b), 0.3 / WT_PI, 1e-6);
    assert_near(reduced(paper, b, a), 0.3 / WT_PI, 1e-6);
}

static void a_window_passes_what_shadow_rays_expect(void **state) {
    (void)state;
    wt_material_desc window = bsdf_glass(0, 1.5f, false), layered = bsdf_lossless(14, 0);
    window.base_color[0] = 0.5f;
    assert_near(read_flat(window, 1).fact.transmittance.x, 0.48, 1e-5);
    assert_near(read_flat(bsdf_glass(0.3f, 1.5f, false), 1).fact.transmittance.x, 0, 0);
    assert_near(read_flat(bsdf_glass(0, 1.5f, true), 1).fact.transmittance.x, 0, 0);
    wt_material_desc windows[] = {window, layered, bsdf_glass(0.7f, 1, false),
                                  bsdf_lossless(14, 0.1f)};
    windows[2].anisotropy = 0.5f;
    windows[3].ior = 1.04f;
    for (size_t i = 0; i < WT_COUNT(windows) * WT_COUNT(cosines); i++) {
        bsdf_site site = bsdf_site_at(0, cosines[i / WT_COUNT(windows)], 0);
        site.normal = bsdf_direction(0.9, 2);
        reading r = read_at(windows[i % WT_COUNT(windows)], site, site.wo);
        assert_true(r.straight.x > 0);
        assert_near(r.straight.x, r.fact.transmittance.x, 5e-4);
    }
}

// Straight behind a wall seen head-on, GGX peaks at 1 / (4 pi alpha^2).
static void a_wall_blurs_less_at_a_lower_index(void **state) {
    (void)state;
    const float indices[] = {1.1f, 1.3f, 1.5f, 2}, blurs[] = {0.2f, 0.6f, 1, 1};
    bsdf_site site = bsdf_site_at(0, 1, 0);
    for (size_t i = 0; i < WT_COUNT(indices); i++) {
        wt_material_desc wall = bsdf_glass(0.2f, indices[i], false);
        double f0 = fresnel(1, indices[i]), peak = 1 / (4 * WT_PI * 0.04 * 0.04);
        reading behind = read_at(wall, site, bsdf_direction(-1, 0));
        assert_near(behind.value.x * blurs[i] * blurs[i] / peak, 1 - f0, 0.005);
        assert_near(read_at(wall, site, site.wo).value.x / peak, f0, 0.001);
        assert_near(behind.straight.x + behind.fact.transmittance.x, 0, 0);
    }
    assert_near(read_flat(bsdf_glass(1, 1, false), 1).straight.x, 1, 0.001);
}

// A film of index sqrt(n) and a quarter wave cancels green; half a wave is as good as absent.
static void a_film_interferes(void **state) {
    (void)state;
    wt_material_desc m = bsdf_colored(1, 0);
    memset(m.base_color, 0, sizeof m.base_color);
    m.iridescence_ior = sqrtf(1.5f);
    m.iridescence_thickness_nm[1] = 550 / 4.0f / m.iridescence_ior;
    assert_near(read_flat(m, 1).reflected.y, 0, 0.001);
    m.iridescence_thickness_nm[1] *= 2;
    assert_near(read_flat(m, 1).reflected.y, 0.04, 0.002);
    m.iridescence_thickness_nm[1] = 0.1f;
    assert_near(read_flat(m, 1).reflected.z, 0.04, 0.001);
}

static void a_medium_absorbs_and_disperses(void **state) {
    (void)state;
    wt_material_desc m = bsdf_glass(0, 1.5f, true);
    m.attenuation_color[0] = 0.25f;
    m.attenuation_color[2] = 0;
    m.attenuation_distance = 2;
    m.dispersion = 20 / 40.0f;
    bsdf_site site = bsdf_site_at(0, 0.6, 0);
    reading lines[3];
    for (int i = 0; i < 3; i++) {
        site.wavelength = (float[]){486.13f, 587.56f, 656.27f}[i]; // Fraunhofer's F, d and C
        lines[i] = read_at(m, site, site.wo);
        assert_near(lines[i].eta, lines[i].fact.ior, 1e-6);
    }
    assert_near(lines[1].eta, 1.5, 1e-5);
    assert_near(0.5 / (lines[0].eta - lines[2].eta), 40, 0.05);
    wt_vec3 absorption = lines[0].fact.absorption;
    assert_near(expf(-absorption.x), 0.5, 1e-6);
    assert_true(absorption.y == 0 && isfinite(absorption.z) && absorption.z > 1e9);

    enum { STEPS = 240 };
    bsdf_site sites[STEPS];
    for (int i = 0; i < STEPS; i++) {
        sites[i] = site;
        sites[i].uv.x = ((float)i + 0.5f) / STEPS;
    }
    bsdf_probe probe = {.materials = &m,
                        .material_count = 1,
                        .sites = sites,
                        .site_count = STEPS,
                        .question_count = 1};
    bsdf_probe_run(&probe);
    for (int c = 0; c < 3; c++) {
        double sum = 0;
        for (int i = 0; i < STEPS; i++) sum += fabsf(probe.facts[i].wavelength_weight.at[c]);
        assert_near(sum / STEPS, 1, 1e-5);
    }
    bsdf_probe_release(&probe);
}

static void emission_has_sides_and_a_coat_dims_it(void **state) {
    (void)state;
    wt_material_desc m = bsdf_lambert();
    m.emission[0] = 10;
    bsdf_site back = bsdf_site_at(0, 1, 0);
    back.back = 1;
    assert_near(read_flat(m, 0.5).fact.emitted.x, 10, 0);
    assert_near(read_at(m, back, back.wo).fact.emitted.x, 0, 0);
    m.double_sided = true;
    m.clearcoat = 1;
    assert_near(read_at(m, back, back.wo).fact.emitted.x, 9.6, 1e-5);
    m.model = WT_MATERIAL_UNLIT;
    m.base_color[0] = 0.25f;
    bsdf_fact unlit = read_flat(m, 0.5).fact;
    assert_true(unlit.unlit.x == 0.25f && unlit.emitted.x == 0 && !unlit.scatters);
}

// A facet that has just turned from the light is lit as the curved surface it stands for.
static void the_terminator_follows_the_smooth_normal(void **state) {
    (void)state;
    bsdf_site site = bsdf_site_at(0, 1, 0);
    site.normal = bsdf_direction(cos(0.3), 0);
    for (int i = -3; i <= 3; i += 2) {
        wt_vec3 wi = bsdf_direction(0.05 * i, 0);
        reading r = read_at(bsdf_lambert(), site, wi);
        assert_near(r.value.x, wt_vec3_dot(site.normal, wi) / WT_PI, 1e-6);
        assert_near(r.pdf, i < 0 ? 0 : r.value.x, 1e-6);
    }
    wt_material_desc metal = bsdf_lossless(2, 0.7f);
    float above = read_at(metal, site, bsdf_direction(1e-3, 0)).value.x;
    assert_near(read_at(metal, site, bsdf_direction(-1e-3, 0)).value.x / above, 1, 0.01);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lambert_is_albedo_over_pi),
        cmocka_unit_test(an_interface_obeys_fresnel_and_snell),
        cmocka_unit_test(rough_glass_in_its_own_index_is_invisible),
        cmocka_unit_test(opaque_mirrors_obey_their_fresnel_terms),
        cmocka_unit_test(a_dark_metal_is_ggx),
        cmocka_unit_test(lobes_are_reciprocal),
        cmocka_unit_test(a_window_passes_what_shadow_rays_expect),
        cmocka_unit_test(a_wall_blurs_less_at_a_lower_index),
        cmocka_unit_test(a_film_interferes),
        cmocka_unit_test(a_medium_absorbs_and_disperses),
        cmocka_unit_test(emission_has_sides_and_a_coat_dims_it),
        cmocka_unit_test(the_terminator_follows_the_smooth_normal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

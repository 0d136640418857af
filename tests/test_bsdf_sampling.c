// Draws follow the pdf that evaluation reports, and their weights agree with its values.
#include "support/bsdf.h"

// Bins of equal solid angle. The geometric horizon lies between two bands.
enum { BANDS = 8, SECTORS = 8, BINS = BANDS * SECTORS, DRAWS = 1 << 15 };

// Lobes are sharp near the poles and the horizon, so the integration points crowd there. Returns
// the z of point `t` in [0, 1), with its share of the sphere relative to an even spread.
static double crowded_z(double t, double *share) {
    double half = fmod(2 * t, 1), z = half * half * (3 - 2 * half);
    *share = 6 * half * (1 - half);
    return t < 0.5 ? z : -z;
}

// Independent random numbers to draw with, and a lattice to integrate over.
static bsdf_question questions[DRAWS];
static double solid_angles[DRAWS];

static int place_questions(void **state) {
    (void)state;
    uint64_t seed = 3;
    for (int i = 0; i < DRAWS; i++) {
        for (int j = 0; j < 3; j++)
            questions[i].u.at[j] = fminf((float)test_random(&seed), 0.9999999f);
        double z = crowded_z((i + 0.5) / DRAWS, &solid_angles[i]);
        questions[i].wi = bsdf_direction(z, 2 * WT_PI * i * 0.618033988749895);
        solid_angles[i] *= 4 * WT_PI / DRAWS;
    }
    return 0;
}

static int bin_of(wt_vec3 v) {
    int band = (int)((v.z + 1) / 2 * BANDS);
    int sector = (int)((atan2f(v.y, v.x) / (2 * WT_PI) + 0.5) * SECTORS);
    return WT_CLAMP(band, 0, BANDS - 1) * SECTORS + WT_CLAMP(sector, 0, SECTORS - 1);
}

// Deltas are outside the pdf, and so are the draws that leave lights to light sampling.
static bool is_described(const bsdf_answer *a) {
    return wt_vec3_largest(a->weight) > 0 && !(a->flags & BSDF_DELTA) && a->drawn_pdf != 1e-7f;
}

// Pearson's statistic as a normal deviate (Wilson and Hilferty 1931). The pdf is taken times
// 1 + `distortion` * x. One more bin holds the thin bins and the draws outside the pdf.
static double chi_square_deviate(const bsdf_answer *answers, double distortion) {
    double observed[BINS] = {0}, expected[BINS] = {0};
    for (int i = 0; i < DRAWS; i++) {
        if (is_described(&answers[i])) observed[bin_of(answers[i].direction)]++;
        expected[bin_of(questions[i].wi)] +=
            DRAWS * solid_angles[i] * answers[i].pdf * (1 + distortion * questions[i].wi.x);
    }
    double statistic = 0, freedom = 0, observed_rest = DRAWS, expected_rest = DRAWS;
    for (int bin = 0; bin < BINS; bin++) {
        if (expected[bin] < 10) continue;
        statistic += pow(observed[bin] - expected[bin], 2) / expected[bin];
        freedom++;
        observed_rest -= observed[bin];
        expected_rest -= expected[bin];
    }
    // The floor is for the error of the integral, which all lands in this bin.
    statistic += pow(observed_rest - expected_rest, 2) / fmax(expected_rest, 0.02 * DRAWS);
    double variance = 2 / (9 * ++freedom);
    return (cbrt(statistic / freedom) - 1 + variance) / sqrt(variance);
}

// Fewer than 500 cases each pass this by chance but for 3e-7, so all do but for 2e-4.
static const double deviate_limit = 5;

// The integral of the value against the mean weight, within the latter's noise.
static bool weights_match_values(const bsdf_answer *answers) {
    double integral = 0, sum = 0, squares = 0;
    for (int i = 0; i < DRAWS; i++) {
        const bsdf_answer *a = &answers[i];
        double weight = is_described(a) ? wt_luminance(a->weight) : 0;
        if (a->pdf > 0) integral += solid_angles[i] * wt_luminance(a->value);
        sum += weight / DRAWS;
        squares += weight * weight / DRAWS;
    }
    double noise = sqrt(fmax(squares - sum * sum, 0) / DRAWS);
    return fabs(sum - integral) < deviate_limit * noise + 0.005 * integral;
}

enum { SITES = 6 };

static bsdf_probe probe_sites(const wt_material_desc *material, bsdf_site sites[SITES]) {
    const double cosines[SITES] = {0.97, 0.55, 0.2, 0.8, 0.6, 0.4};
    const double tilts[SITES] = {0, 0, 0, 0, 0.4, 0.9};
    for (int i = 0; i < SITES; i++) {
        sites[i] = bsdf_site_at(0, cosines[i], 1 + 2.4 * i);
        sites[i].back = i == 3 || i == 5;
        sites[i].normal = bsdf_direction(cos(tilts[i]), 2);
    }
    bsdf_probe probe = {.materials = material,
                        .material_count = 1,
                        .sites = sites,
                        .site_count = SITES,
                        .questions = questions,
                        .question_count = DRAWS};
    bsdf_probe_run(&probe);
    return probe;
}

static bool follows_pdf(wt_material_desc material) {
    bsdf_site sites[SITES];
    bsdf_probe probe = probe_sites(&material, sites);
    bool passed = true;
    for (size_t i = 0; i < SITES; i++) {
        double deviate = chi_square_deviate(probe.answers + i * DRAWS, 0);
        bool weighed = weights_match_values(probe.answers + i * DRAWS);
        if (deviate < deviate_limit && weighed) continue;
        print_error("%s of roughness %g, index %g, site %zu: deviate %.1f, weights %s\n",
                    material.name, material.roughness, material.ior, i, deviate,
                    weighed ? "right" : "wrong");
        passed = false;
    }
    bsdf_probe_release(&probe);
    return passed;
}

static void draws_follow_the_pdf(void **state) {
    (void)state;
    const float roughnesses[] = {0.6f, 0.8f, 1};
    bool passed = true;
    for (size_t r = 0; r < WT_COUNT(roughnesses); r++) {
        for (int kind = 0; kind < BSDF_LOSSLESS_KINDS; kind++)
            passed &= follows_pdf(bsdf_lossless(kind, roughnesses[r]));
        for (int kind = 0; kind < BSDF_COLORED_KINDS; kind++)
            passed &= follows_pdf(bsdf_colored(kind, roughnesses[r]));
    }
    // Walls that transmit more sharply than they reflect, the last without any blur.
    wt_material_desc wall = bsdf_glass(0.9f, 1.25f, false);
    passed &= follows_pdf(wall);
    wall.anisotropy = 0.8f;
    passed &= follows_pdf(wall);
    wall.ior = 1;
    passed &= follows_pdf(wall);
    // Deltas beside a diffuse lobe.
    passed &= follows_pdf(bsdf_lossless(1, 0));
    passed &= follows_pdf(bsdf_lossless(9, 0));
    assert_true(passed);
}

static void a_wrong_pdf_fails(void **state) {
    (void)state;
    for (int kind = 0; kind < 3; kind++) {
        wt_material_desc material = bsdf_lossless(kind, 0.8f);
        bsdf_site sites[SITES];
        bsdf_probe probe = probe_sites(&material, sites);
        assert_true(chi_square_deviate(probe.answers, 0.2) > deviate_limit);
        bsdf_probe_release(&probe);
    }
}

// A kernel compiled for one material draws what the general kernel draws.
static void specialisation_changes_no_draw(void **state) {
    (void)state;
    const int kinds[] = {0, 1, 5, 8};
    for (size_t k = 0; k < WT_COUNT(kinds); k++) {
        wt_material_desc material = bsdf_lossless(kinds[k], k % 2 ? 0 : 0.4f);
        bsdf_site site = bsdf_site_at(0, 0.6, 1);
        site.normal = bsdf_direction(0.95, 3);
        bsdf_probe general = {.materials = &material,
                              .material_count = 1,
                              .sites = &site,
                              .site_count = 1,
                              .question_count = 256};
        bsdf_probe special = general;
        special.specialised = true;
        bsdf_probe_run(&general);
        bsdf_probe_run(&special);
        for (uint32_t i = 0; i < general.question_count; i++) {
            const bsdf_answer *a = &general.answers[i], *b = &special.answers[i];
            assert_int_equal(a->flags, b->flags);
            assert_near(wt_vec3_length(wt_vec3_sub(a->direction, b->direction)), 0, 1e-5);
            assert_near(a->weight.x, b->weight.x, 1e-4);
            assert_near(a->value.x, b->value.x, 1e-4 * a->value.x);
        }
        bsdf_probe_release(&general);
        bsdf_probe_release(&special);
    }
}

static float pick(uint64_t *seed, float low, float high) {
    double u = test_random(seed);
    return u < 0.3 ? low : u > 0.7 ? high : low + (high - low) * (float)pow(test_random(seed), 4);
}

static wt_material_desc extreme_material(uint64_t *seed) {
    wt_material_desc m = wt_material_defaults();
    m.name = "an extreme material";
    m.model = test_random(seed) < 0.7 ? m.model : (wt_material_model)(test_random(seed) * 4);
    m.volume = test_random(seed) < 0.5;
    float *unit[] = {&m.metallic,   &m.roughness,           &m.specular,        &m.transmission,
                     &m.clearcoat,  &m.clearcoat_roughness, &m.sheen_roughness, &m.iridescence,
                     &m.anisotropy, &m.diffuse_transmission};
    for (size_t i = 0; i < WT_COUNT(unit); i++) *unit[i] = pick(seed, 0, 1);
    for (int i = 0; i < 3; i++) {
        m.base_color[i] = pick(seed, 0, 1);
        m.sheen_color[i] = pick(seed, 0, 1);
        m.specular_color[i] = pick(seed, 0, 3e38f);
        m.conductor_eta[i] = pick(seed, 0, 3e38f);
        m.conductor_k[i] = pick(seed, 0, 10);
    }
    m.ior = test_random(seed) < 0.1 ? 0 : pick(seed, 1, 3);
    m.iridescence_ior = pick(seed, 1, test_random(seed) < 0.2 ? 3e38f : 3);
    m.iridescence_thickness_nm[1] = pick(seed, 0, test_random(seed) < 0.2 ? 3e38f : 900);
    m.dispersion = pick(seed, 0, 3e38f);
    return m;
}

static void extremes_stay_finite(void **state) {
    (void)state;
    enum { COUNT = 4000, QUESTIONS = 64 };
    static wt_material_desc materials[COUNT];
    static bsdf_site sites[COUNT];
    uint64_t seed = 11;
    for (uint32_t i = 0; i < COUNT; i++) {
        materials[i] = extreme_material(&seed);
        sites[i] = bsdf_site_at(i, pick(&seed, 0, 1), pick(&seed, 0, (float)WT_PI));
        sites[i].normal = bsdf_direction(-pick(&seed, -1, 1), pick(&seed, 0, (float)WT_PI));
        sites[i].back = i & 1;
        sites[i].outside_ior = pick(&seed, 1, 3);
        sites[i].wavelength = i & 2 ? pick(&seed, 425, 660) : 0;
    }
    bsdf_question corners[QUESTIONS];
    for (int i = 0; i < QUESTIONS; i++) {
        for (int j = 0; j < 3; j++) corners[i].u.at[j] = pick(&seed, 0, 0.99999994f);
        corners[i].wi =
            bsdf_direction(pick(&seed, 0, i & 1 ? 1 : -1), pick(&seed, 0, (float)WT_PI));
    }
    bsdf_probe probe = {.materials = materials,
                        .material_count = COUNT,
                        .sites = sites,
                        .site_count = COUNT,
                        .questions = corners,
                        .question_count = QUESTIONS};
    bsdf_probe_run(&probe);
    for (uint32_t i = 0; i < COUNT; i++) {
        assert_true(wt_vec3_largest(bsdf_albedo(&probe, i, 0, 0)) < 1e4f);
        assert_true(wt_vec3_length(probe.facts[i].transmittance) < 1.7321f);
    }
    bsdf_probe_release(&probe);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(draws_follow_the_pdf),
        cmocka_unit_test(a_wrong_pdf_fails),
        cmocka_unit_test(specialisation_changes_no_draw),
        cmocka_unit_test(extremes_stay_finite),
    };
    return cmocka_run_group_tests(tests, place_questions, NULL);
}

// The white furnace: lossless materials return all light, and no material returns more.
#include "support/bsdf.h"

static const float roughnesses[] = {0, 0.04f, 0.11f, 0.2f, 0.33f, 0.5f, 0.72f, 0.9f, 1};
static const double cosines[] = {1, 0.88, 0.76, 0.72, 0.6, 0.44, 0.3, 0.12, 0.03, 0.002};
enum { ROUGHNESSES = WT_COUNT(roughnesses), COSINES = WT_COUNT(cosines) };

typedef struct range {
    float low, high;
} range;

static range widen(range r, wt_vec3 v) {
    return (range){fminf(r.low, fminf(v.x, fminf(v.y, v.z))), fmaxf(r.high, wt_vec3_largest(v))};
}

// Few draws settle most sites; one that seems to be outside `allowed` is measured again with many.
static range measure(const wt_material_desc *material, const bsdf_site *sites, uint32_t count,
                     uint32_t draws, range allowed) {
    enum { MANY = 1 << 16 };
    bsdf_probe probe = {.materials = material,
                        .material_count = 1,
                        .sites = sites,
                        .site_count = count,
                        .question_count = draws};
    bsdf_probe_run(&probe);
    range found = {INFINITY, 0};
    for (uint32_t i = 0; i < count; i++) {
        range site = widen((range){INFINITY, 0}, bsdf_albedo(&probe, i, 0, 0));
        bool outside = site.low < allowed.low || site.high > allowed.high;
        if (outside && draws < MANY)
            site = measure(material, &sites[i], 1, draws * 8, allowed);
        else if (outside)
            print_error("%s of roughness %g and index %g, cosine %g%s, normal.z %g: %g to %g\n",
                        material->name, material->roughness, material->ior, sites[i].wo.z,
                        sites[i].back ? " inside" : "", sites[i].normal.z, site.low, site.high);
        found = (range){fminf(found.low, site.low), fmaxf(found.high, site.high)};
    }
    bsdf_probe_release(&probe);
    return found;
}

// `tilt` is the shading normal's angle from the geometric one, in radians.
static void check_kinds(wt_material_desc (*make)(int, float), int kinds, int roughness_step,
                        double tilt, range allowed) {
    bool passed = true;
    for (int kind = 0; kind < kinds; kind++)
        for (int r = 0; r < ROUGHNESSES; r += roughness_step) {
            wt_material_desc material = make(kind, roughnesses[r]);
            bsdf_site sites[2 * COSINES];
            for (int i = 0; i < 2 * COSINES; i++) {
                sites[i] = bsdf_site_at(0, cosines[i % COSINES], 2.4 * (i + r));
                sites[i].back = i >= COSINES;
                sites[i].normal = bsdf_direction(cos(tilt), 0);
            }
            uint32_t count = material.volume ? 2 * COSINES : COSINES;
            range found = measure(&material, sites, count, 1024, allowed);
            passed &= found.low >= allowed.low && found.high <= allowed.high;
        }
    assert_true(passed);
}

static void lossless_materials_return_all_light(void **state) {
    (void)state;
    check_kinds(bsdf_lossless, BSDF_LOSSLESS_KINDS, 1, 0, (range){0.98f, 1.01f});
}

static void no_material_makes_light(void **state) {
    (void)state;
    check_kinds(bsdf_colored, BSDF_COLORED_KINDS, 1, 0, (range){0, 1.01f});
}

// The tilt at a corner of a ten-segment sphere, and that of a steep normal map.
static void shading_normals_lose_no_light(void **state) {
    (void)state;
    check_kinds(bsdf_lossless, BSDF_LOSSLESS_KINDS, 4, 0.44, (range){0.98f, 1.01f});
    check_kinds(bsdf_lossless, BSDF_LOSSLESS_KINDS, 4, 1.3, (range){0.98f, 1.01f});
}

static double between(uint64_t *seed, double low, double high) {
    return low * pow(high / low, test_random(seed));
}

// Half of the views graze, and some of those look almost straight across the anisotropy.
static bool returns_all_light(const wt_material_desc *m, uint64_t *seed) {
    const range allowed = {0.98f, 1.01f};
    bsdf_site sites[12];
    for (size_t j = 0; j < WT_COUNT(sites); j++) {
        double cosine = j & 2 ? between(seed, 1e-4, 0.1) : test_random(seed);
        double azimuth = j < 8 ? 2 * WT_PI * test_random(seed) : acos(between(seed, 1e-3, 0.3));
        sites[j] = bsdf_site_at(0, cosine, azimuth);
        sites[j].back = j & 1;
    }
    range found = measure(m, sites, WT_COUNT(sites), 1024, allowed);
    return found.low >= allowed.low && found.high <= allowed.high;
}

// Between the grid's points, with anisotropy and index drawn too.
static void lossless_materials_return_all_light_anywhere(void **state) {
    (void)state;
    uint64_t seed = 5;
    bool passed = true;
    for (int i = 0; i < 40 * BSDF_LOSSLESS_KINDS; i++) {
        wt_material_desc m = bsdf_lossless(i % BSDF_LOSSLESS_KINDS, (float)test_random(&seed));
        if (m.anisotropy > 0) m.anisotropy = (float)test_random(&seed);
        m.ior = 1 + (float)between(&seed, 5e-4, 3);
        passed &= returns_all_light(&m, &seed);
    }
    assert_true(passed);
}

// Where the albedo changes fastest.
static void fine_grooves_and_close_indices_return_all_light(void **state) {
    (void)state;
    uint64_t seed = 6;
    bool passed = true;
    for (int i = 0; i < 240; i++) {
        float roughness = (float)between(&seed, 0.03, 1);
        wt_material_desc m = bsdf_glass(roughness, 1 + (float)between(&seed, 1e-3, 0.1), i % 3);
        if (i % 3 == 1) m = bsdf_plastic(roughness);
        if (i % 3 == 1 || i % 6 == 0) m.anisotropy = (float)sqrt(test_random(&seed));
        passed &= returns_all_light(&m, &seed);
    }
    assert_true(passed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lossless_materials_return_all_light),
        cmocka_unit_test(lossless_materials_return_all_light_anywhere),
        cmocka_unit_test(fine_grooves_and_close_indices_return_all_light),
        cmocka_unit_test(no_material_makes_light),
        cmocka_unit_test(shading_normals_lose_no_light),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

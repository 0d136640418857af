#include "support/bsdf.h"

#include "gpu/upload.h"
#include "interop/root.h"

wt_vec3 bsdf_direction(double cosine, double azimuth) {
    double sine = sqrt(1 - cosine * cosine);
    return wt_vec3_make((float)(sine * cos(azimuth)), (float)(sine * sin(azimuth)), (float)cosine);
}

bsdf_site bsdf_site_at(uint32_t material, double cosine, double azimuth) {
    return (bsdf_site){.material = material,
                       .wo = bsdf_direction(cosine, azimuth),
                       .normal = {{0, 0, 1}},
                       .uv = {0.125f, 0.5f},
                       .footprint = -100,
                       .outside_ior = 1};
}

// A Kronecker lattice: evenly spaced in x, by the golden ratio in y and by the silver ratio in z.
static void place_questions(bsdf_question *questions, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        double x = (i + 0.5) / count, y = fmod(i * 0.618033988749895 + 0.3, 1);
        double z = fmod(i * 0.414213562373095 + 0.2, 1);
        questions[i] = (bsdf_question){{{(float)x, (float)y, fminf((float)z, 0.9999999f)}},
                                       bsdf_direction(1 - 2 * x, 2 * WT_PI * y)};
    }
}

void bsdf_upload(wt_material_set *set, const wt_scene *scene, const wt_material_desc *materials,
                 uint32_t count) {
    wt_upload_order(test_device());
    assert_ok(wt_material_set_resize(set, test_device(), count, &test_error));
    for (uint32_t i = 0; i < count; i++)
        assert_ok(wt_material_set_put(set, scene, i, &materials[i], NULL, &test_error));
    assert_ok(wt_material_set_upload(set, test_device(), scene, &test_error));
}

void bsdf_probe_run(bsdf_probe *p) {
    wt_scene *empty;
    assert_ok(wt_scene_create(&empty, &test_error));
    wt_material_set set = {0};
    bsdf_upload(&set, p->scene ? p->scene : empty, p->materials, p->material_count);
    wt_buffer sites = test_buffer(p->sites, p->site_count * sizeof *p->sites);
    wt_buffer questions = test_buffer(p->questions, p->question_count * sizeof *p->questions);
    if (!p->questions) place_questions(questions.mapped, p->question_count);
    p->answer_buffer = test_buffer(NULL, sizeof *p->answers * p->site_count * p->question_count);
    p->fact_buffer = test_buffer(NULL, p->site_count * sizeof *p->facts);
    p->answers = p->answer_buffer.mapped;
    p->facts = p->fact_buffer.mapped;

    wt_gpu_root root = {.materials = set.gpu};
    bsdf_push push = {.sites = sites.address,
                      .questions = questions.address,
                      .answers = p->answer_buffer.address,
                      .facts = p->fact_buffer.address,
                      .question_count = p->question_count};
    test_run(&(test_launch){
        .shader = "bsdf_probe",
        .bindings = set.bindings,
        .root = &root,
        .root_bytes = sizeof root,
        .push = &push,
        .push_bytes = sizeof push,
        .constants = {[WT_CONSTANT_MATERIAL_FEATURES] = p->specialised ? set.features : ~0u,
                      [WT_CONSTANT_TEXTURE_SLOTS] = p->scene ? ~0u : 0},
        .groups = (uint32_t)wt_divide_up(p->question_count, BSDF_GROUP),
        .groups_y = p->site_count});
    wt_buffer_release(&questions);
    wt_buffer_release(&sites);
    wt_material_set_release(&set);
    wt_scene_destroy(empty);
}

void bsdf_probe_release(bsdf_probe *probe) {
    wt_buffer_release(&probe->answer_buffer);
    wt_buffer_release(&probe->fact_buffer);
}

static bool is_amount(wt_vec3 v) {
    return v.x >= 0 && v.y >= 0 && v.z >= 0 && isfinite(v.x + v.y + v.z);
}

static const char *fault_of(const bsdf_answer *a) {
    if (!is_amount(a->value) || !(a->pdf >= 0) || isinf(a->pdf)) return "a bad value or pdf";
    if (!is_amount(a->weight)) return "a bad weight";
    if (wt_vec3_largest(a->weight) == 0) return NULL;
    if (!(a->drawn_pdf > 0) || isinf(a->drawn_pdf)) return "a bad pdf of a draw";
    if (!(fabsf(wt_vec3_length(a->direction) - 1) < 1e-3f)) return "a direction that is not unit";
    return (a->direction.z < 0) != !!(a->flags & BSDF_TRANSMIT) ? "a leak" : NULL;
}

wt_vec3 bsdf_albedo(const bsdf_probe *probe, uint32_t site, uint32_t mask, uint32_t flags) {
    const bsdf_answer *first = probe->answers + (size_t)site * probe->question_count;
    double sum[3] = {0};
    for (const bsdf_answer *a = first; a < first + probe->question_count; a++) {
        const char *fault = fault_of(a);
        if (fault) {
            const wt_material_desc *m = &probe->materials[probe->sites[site].material];
            fail_msg("%s of roughness %g at site %u gives %s", m->name, m->roughness, site, fault);
        }
        for (int i = 0; i < 3 && (a->flags & mask) == flags; i++)
            sum[i] += (double)a->weight.at[i] * a->eta * a->eta / probe->question_count;
    }
    return wt_vec3_make((float)sum[0], (float)sum[1], (float)sum[2]);
}

static void set_color(float color[3], float r, float g, float b) {
    color[0] = r;
    color[1] = g;
    color[2] = b;
}

wt_material_desc bsdf_plastic(float roughness) {
    wt_material_desc m = wt_material_defaults();
    m.name = "plastic";
    m.metallic = 0;
    m.roughness = m.clearcoat_roughness = m.sheen_roughness = roughness;
    return m;
}

wt_material_desc bsdf_lambert(void) {
    wt_material_desc m = bsdf_plastic(1);
    m.name = "Lambert";
    m.specular = 0;
    return m;
}

wt_material_desc bsdf_glass(float roughness, float ior, bool solid) {
    wt_material_desc m = bsdf_plastic(roughness);
    m.name = solid ? "glass" : "thin glass";
    m.transmission = 1;
    m.ior = ior;
    m.volume = solid;
    return m;
}

static wt_material_desc every_layer(float roughness, bool solid) {
    wt_material_desc m = bsdf_glass(roughness, 1.45f, solid);
    m.name = solid ? "every layer on a solid" : "every layer on a wall";
    m.metallic = m.transmission = m.diffuse_transmission = 0.3f;
    m.clearcoat = 0.7f;
    m.clearcoat_roughness = 0.4f;
    set_color(m.sheen_color, 0.5f, 0.5f, 0.5f);
    return m;
}

wt_material_desc bsdf_lossless(int kind, float roughness) {
    wt_material_desc m = bsdf_plastic(roughness);
    switch (kind) {
    case 0: return bsdf_lambert();
    case 1: return m;
    case 2: m.name = "metal", m.metallic = 1; return m;
    case 3: m.name = "brushed metal", m.metallic = 1, m.anisotropy = 0.55f; return m;
    case 4: m.name = "grooved metal", m.metallic = 1, m.anisotropy = 1; return m;
    case 5: return bsdf_glass(roughness, 1.5f, true);
    case 6: return bsdf_glass(roughness, 1.12f, true);
    case 7: return bsdf_glass(roughness, 2.4f, true);
    case 8: return bsdf_glass(roughness, 1.5f, false);
    case 9: m.name = "clearcoat", m.clearcoat = 1, m.specular = 0; return m;
    case 10: m.name = "sheen", m.specular = 0, set_color(m.sheen_color, 1, 1, 1); return m;
    case 11: m.name = "paper", m.diffuse_transmission = 0.4f; return m;
    case 12:
        m = bsdf_glass(roughness, 1.5f, true);
        m.name = "brushed glass";
        m.anisotropy = 0.7f;
        return m;
    case 13: m.name = "brushed plastic", m.anisotropy = 0.8f; return m;
    default: return every_layer(roughness, kind == 15);
    }
}

wt_material_desc bsdf_colored(int kind, float roughness) {
    wt_material_desc m = kind < 5 ? bsdf_plastic(roughness) : bsdf_glass(roughness, 1.5f, kind < 8);
    switch (kind) {
    case 0:
        m.name = "gold";
        m.model = WT_MATERIAL_CONDUCTOR;
        set_color(m.conductor_eta, 0.14f, 0.37f, 1.44f);
        set_color(m.conductor_k, 3.98f, 2.39f, 1.6f);
        break;
    case 1: m.name = "oiled plastic", m.iridescence = 1, m.iridescence_ior = 2; break;
    case 2: m.name = "tempered metal", m.iridescence = m.metallic = 1; break;
    case 3: m.name = "tinted plastic", set_color(m.specular_color, 30, 5, 0); break;
    case 4:
        m.name = "specular-glossiness";
        m.model = WT_MATERIAL_SPECULAR_GLOSSINESS;
        set_color(m.specular_color, 0.8f, 0.3f, 0.1f);
        break;
    case 5: m.name = "tinted glass", m.specular = 0.6f, set_color(m.specular_color, 9, 1, 0); break;
    case 6: m.name = "dull glass", set_color(m.specular_color, 0, 0, 0); break;
    case 7: m.name = "oiled glass", m.iridescence = 1, m.iridescence_ior = 1.25f; break;
    default: m.name = "soap film", m.iridescence = m.ior = 1, m.base_color[2] = 0.5f;
    }
    return m;
}

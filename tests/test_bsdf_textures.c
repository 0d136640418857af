// Texture slots: their encodings, channels, transforms and mip levels, and what the host keeps.
#include "gpu/bindings.h"
#include "support/bsdf.h"

#include <string.h>

static wt_scene *scene;

static int create_scene(void **state) {
    (void)state;
    return wt_scene_create(&scene, NULL) != WT_OK;
}

static int destroy_scene(void **state) {
    (void)state;
    wt_scene_destroy(scene);
    return 0;
}

static wt_image_id add_image(uint32_t width, uint32_t height, wt_pixel_type type,
                             const void *pixels) {
    wt_image image;
    wt_image_id id;
    assert_ok(wt_image_allocate(&image, width, height, 4, type, &test_error));
    memcpy(image.pixels, pixels, wt_image_bytes(&image));
    assert_ok(wt_scene_add_image(scene, &image, &id, &test_error));
    return id;
}

enum { QUESTIONS = 64 };

static bsdf_probe probe_materials(const wt_material_desc *materials, const bsdf_site *sites,
                                  uint32_t count) {
    bsdf_probe probe = {.scene = scene,
                        .materials = materials,
                        .material_count = count,
                        .sites = sites,
                        .site_count = count,
                        .question_count = QUESTIONS};
    bsdf_probe_run(&probe);
    return probe;
}

static bsdf_fact fact_of(wt_material_desc material, bsdf_site site) {
    bsdf_probe probe = probe_materials(&material, &site, 1);
    bsdf_fact fact = probe.facts[0];
    bsdf_probe_release(&probe);
    return fact;
}

// The largest relative difference in what two materials scatter, emit and cover.
static double difference(wt_material_desc a, wt_material_desc b) {
    bsdf_site sites[] = {bsdf_site_at(0, 0.7, 1), bsdf_site_at(1, 0.7, 1)};
    bsdf_probe p = probe_materials((wt_material_desc[]){a, b}, sites, 2);
    double worst = fabsf(p.facts[0].coverage - p.facts[1].coverage) +
                   wt_vec3_length(wt_vec3_sub(p.facts[0].emitted, p.facts[1].emitted));
    for (int i = 0; i < QUESTIONS; i++) {
        wt_vec3 x = p.answers[i].value, y = p.answers[QUESTIONS + i].value;
        worst = fmax(worst, wt_vec3_length(wt_vec3_sub(x, y)) / (wt_vec3_length(x) + 1e-3));
    }
    bsdf_probe_release(&p);
    return worst;
}

static void scale_color(float color[3], float factor) {
    for (int i = 0; i < 3; i++) color[i] *= factor;
}

// Does to the factors what a texel of 128 in `slot` does, and returns the channels that it reads.
static const char *apply_128(wt_material_desc *m, wt_texture_slot slot) {
    const float color = 0.2159f, data = 0.5020f;
    switch (slot) {
    case WT_TEXTURE_BASE_COLOR:
        scale_color(m->base_color, color);
        m->base_color[3] *= data;
        return "rgba";
    case WT_TEXTURE_METALLIC_ROUGHNESS: m->metallic *= data, m->roughness *= data; return "gb";
    case WT_TEXTURE_EMISSIVE: scale_color(m->emission, color); return "rgb";
    case WT_TEXTURE_SPECULAR: m->specular *= data; return "a";
    case WT_TEXTURE_SPECULAR_COLOR: scale_color(m->specular_color, color); return "rgb";
    case WT_TEXTURE_TRANSMISSION: m->transmission *= data; return "r";
    case WT_TEXTURE_CLEARCOAT: m->clearcoat *= data; return "r";
    case WT_TEXTURE_CLEARCOAT_ROUGHNESS: m->clearcoat_roughness *= data; return "g";
    case WT_TEXTURE_SHEEN_COLOR: scale_color(m->sheen_color, color); return "rgb";
    case WT_TEXTURE_SHEEN_ROUGHNESS: m->sheen_roughness *= data; return "a";
    case WT_TEXTURE_IRIDESCENCE: m->iridescence *= data; return "r";
    case WT_TEXTURE_IRIDESCENCE_THICKNESS:
        m->iridescence_thickness_nm[1] = 100 + 300 * data;
        return "g";
    case WT_TEXTURE_ANISOTROPY: // red and green are both just above the middle
        m->anisotropy *= data;
        m->anisotropy_rotation_radians += (float)WT_PI / 4;
        return "rgb";
    case WT_TEXTURE_DIFFUSE_TRANSMISSION: m->diffuse_transmission *= data; return "a";
    case WT_TEXTURE_DIFFUSE_TRANSMISSION_COLOR:
        scale_color(m->diffuse_transmission_color, color);
        return "rgb";
    case WT_TEXTURE_SPECULAR_GLOSSINESS:
        scale_color(m->specular_color, color);
        m->roughness = 1 - (1 - m->roughness) * data;
        return "rgba";
    default: return NULL; // normal maps have no factor
    }
}

static void byte_128_matches_the_factors_in_every_slot(void **state) {
    (void)state;
    for (int slot = 0; slot < WT_TEXTURE_SLOT_COUNT; slot++) {
        wt_material_desc plain = bsdf_lossless(14, 0.7f);
        plain.alpha_mode = WT_ALPHA_BLEND;
        plain.emission[1] = plain.iridescence = plain.anisotropy = 0.8f;
        plain.anisotropy_rotation_radians = 0.3f;
        if (slot == WT_TEXTURE_SPECULAR_GLOSSINESS) plain = bsdf_colored(4, 0.4f);
        wt_material_desc factors = plain, textured = plain;
        const char *channels = apply_128(&factors, slot);
        if (!channels) continue;
        uint8_t bytes[4];
        uint16_t words[4];
        for (int c = 0; c < 4; c++) {
            bytes[c] = strchr(channels, "rgba"[c]) ? 128 : 7;
            words[c] = (uint16_t)(257 * bytes[c]);
        }
        double effect = difference(plain, factors);
        assert_true(effect > 1e-3);
        textured.textures[slot].image = add_image(1, 1, WT_PIXEL_U8, bytes);
        assert_near(difference(textured, factors), 0, 0.005 * effect);
        textured.textures[slot].image = add_image(1, 1, WT_PIXEL_U16, words);
        assert_near(difference(textured, factors), 0, 0.005 * effect);
    }
}

// The map leans the normal towards its own +u and up. Turning its UVs by an angle from +u towards
// +v, which points down, turns the picture anticlockwise by as much.
static void normal_maps_turn_with_their_transform(void **state) {
    (void)state;
    wt_material_desc m = bsdf_lambert();
    wt_texture *map = &m.textures[WT_TEXTURE_NORMAL];
    map->image = add_image(1, 1, WT_PIXEL_F32, (float[]){0.7f, 0.6f, 0.9f, 1});
    m.normal_scale = 2;
    for (int quarter = 0; quarter < 4; quarter++) {
        float c = cosf((float)(quarter * WT_PI / 2)), s = sinf((float)(quarter * WT_PI / 2));
        memcpy(map->transform, (float[2][3]){{3 * c, -3 * s, 0}, {s, c, 0}}, sizeof map->transform);
        wt_vec3 expected = wt_vec3_normalize(wt_vec3_make(2 * c - s, 2 * s + c, 2));
        assert_near(wt_vec3_dot(fact_of(m, bsdf_site_at(0, 1, 0)).normal, expected), 1, 1e-5);
    }
}

static void the_clearcoat_has_its_own_normal(void **state) {
    (void)state;
    wt_material_desc flat = bsdf_lossless(9, 0.4f);
    memset(flat.base_color, 0, sizeof flat.base_color);
    wt_material_desc under = flat, over = flat, level = flat;
    wt_image_id leaning = add_image(1, 1, WT_PIXEL_U8, (uint8_t[]){170, 128, 240, 255});
    under.textures[WT_TEXTURE_NORMAL].image = leaning;
    over.textures[WT_TEXTURE_CLEARCOAT_NORMAL].image = leaning;
    level.textures[WT_TEXTURE_CLEARCOAT_NORMAL].image =
        add_image(1, 1, WT_PIXEL_U8, (uint8_t[]){128, 128, 255, 255});
    assert_near(difference(flat, under), 0, 1e-5);
    assert_near(difference(flat, level), 0, 0.1);
    assert_true(difference(flat, over) > 1);
}

static void sets_transforms_and_masks_pick_the_right_texel(void **state) {
    (void)state;
    wt_material_desc m = bsdf_lambert();
    m.alpha_mode = WT_ALPHA_BLEND;
    wt_texture *t = &m.textures[WT_TEXTURE_BASE_COLOR];
    t->image =
        add_image(4, 1, WT_PIXEL_U8, (uint8_t[16]){[3] = 51, [7] = 102, [11] = 153, [15] = 204});
    bsdf_site site = bsdf_site_at(0, 1, 0);
    for (t->uv_set = 0; t->uv_set < WT_MAX_UV_SETS; t->uv_set++)
        assert_near(fact_of(m, site).coverage, 0.2 * (t->uv_set + 1), 1e-3);
    t->uv_set = 0;
    t->transform[0][2] = 1.25f;
    assert_near(fact_of(m, site).coverage, 0.4, 1e-3);
    m.alpha_mode = WT_ALPHA_MASK;
    assert_near(fact_of(m, site).coverage, 0, 0);
    t->wrap_u = WT_WRAP_MIRROR;
    assert_near(fact_of(m, site).coverage, 1, 0);
}

static void only_tints_are_averaged(void **state) {
    (void)state;
    uint8_t stripes[4 * 4 * 4];
    for (size_t i = 0; i < sizeof stripes; i++) stripes[i] = i / 4 % 2 ? 0 : 255;
    wt_material_desc unlit = bsdf_lambert(), lamp = unlit;
    unlit.model = WT_MATERIAL_UNLIT;
    lamp.emission[0] = 1;
    wt_image_id image = add_image(4, 4, WT_PIXEL_U8, stripes);
    unlit.textures[WT_TEXTURE_BASE_COLOR].image = image;
    lamp.textures[WT_TEXTURE_BASE_COLOR].image = lamp.textures[WT_TEXTURE_EMISSIVE].image = image;
    bsdf_site site = bsdf_site_at(0, 1, 0);
    site.footprint = -2; // one texel
    assert_near(fact_of(unlit, site).unlit.x, 1, 1e-3);
    site.footprint = -1;
    assert_near(fact_of(unlit, site).unlit.x, 0.5, 0.01);
    assert_near(fact_of(lamp, site).emitted.x, 1, 1e-3);
}

static void an_edit_of_factors_keeps_the_textures(void **state) {
    (void)state;
    wt_material_desc materials[] = {bsdf_lambert(), bsdf_lossless(2, 0.5f)};
    materials[0].textures[WT_TEXTURE_BASE_COLOR].image =
        add_image(1, 1, WT_PIXEL_U8, (uint8_t[4]){0});
    wt_material_set set = {0};
    bsdf_upload(&set, scene, materials, 2);
    uint64_t serial = set.bindings->last_serial;
    assert_int_equal(set.archetypes_used, 1 << WT_ARCHETYPE_DIFFUSE | 1 << WT_ARCHETYPE_CONDUCTOR);
    assert_int_equal(set.archetype_features[WT_ARCHETYPE_DIFFUSE], 0);
    assert_int_equal(set.archetype_slots[WT_ARCHETYPE_CONDUCTOR], 0);
    materials[1].clearcoat = 1;
    bsdf_upload(&set, scene, materials, 2);
    assert_int_equal(set.bindings->last_serial, serial);
    assert_int_equal(set.features, WT_FEATURE_SPECULAR | WT_FEATURE_CLEARCOAT);
    bsdf_upload(&set, scene, materials, 0);
    assert_int_equal(set.features | set.texture_slots | set.archetypes_used, 0);
    wt_material_set_release(&set);
}

static void traversal_flags_follow_the_lobes(void **state) {
    (void)state;
    wt_material_desc window = bsdf_glass(0, 1.5f, false), solid = bsdf_glass(0, 1.5f, true);
    assert_true(wt_material_is_thin_glass(&window) && !wt_material_is_culled(&window));
    assert_true(!wt_material_is_thin_glass(&solid) && !wt_material_is_culled(&solid));
    window.metallic = 1; // a metal transmits nothing
    assert_true(!wt_material_is_thin_glass(&window) && wt_material_is_culled(&window));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(byte_128_matches_the_factors_in_every_slot),
        cmocka_unit_test(normal_maps_turn_with_their_transform),
        cmocka_unit_test(the_clearcoat_has_its_own_normal),
        cmocka_unit_test(sets_transforms_and_masks_pick_the_right_texel),
        cmocka_unit_test(only_tints_are_averaged),
        cmocka_unit_test(an_edit_of_factors_keeps_the_textures),
        cmocka_unit_test(traversal_flags_follow_the_lobes),
    };
    return cmocka_run_group_tests(tests, create_scene, destroy_scene);
}

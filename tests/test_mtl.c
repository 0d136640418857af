// What MTL materials and their images become.
#include "support/model.h"

#include <stdio.h>

#define TRIANGLE "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\n"

// A TGA of one pixel.
static void write_pixel(const char *path, uint8_t r, uint8_t g, uint8_t b, uint8_t a) {
    scratch_write(path, (uint8_t[]){[2] = 2, [12] = 1, [14] = 1, [16] = 32, 8, b, g, r, a}, 22);
}

static wt_status load(const char *statements) {
    char text[1024];
    snprintf(text, sizeof text, "newmtl unused\nmap_Kd absent.png\nnewmtl Material #2\r\n%s",
             statements);
    scratch_write_text("a.mtl", text);
    return model_load("a.obj", "mtllib a.mtl\n" TRIANGLE "usemtl Material #2 \nf 1/1 2/1 3/1\n");
}

static const wt_material_desc *convert(const char *statements) {
    assert_ok(load(statements));
    assert_true(model_material(0)->double_sided);
    return model_material(0);
}

static const uint8_t *pixel_of(const wt_material_desc *material, wt_texture_slot slot) {
    const wt_image *image = wt_scene_get_image(model_scene, material->textures[slot].image);
    assert_non_null(image);
    return image->pixels;
}

static void classic_values_become_physical_ones(void **state) {
    (void)state;
    const wt_material_desc *m = convert("Ka 1 1 1\nKd 0.1 0.2 1.5\nKe 17 12 4\nNi 1\nillum 1\n");
    assert_string_equal(m->name, "Material #2");
    assert_floats(m->base_color, 0.1, 0.2, 1, 1);
    assert_floats(m->emission, 17, 12, 4);
    assert_true(m->specular == 0 && m->metallic == 0 && m->alpha_mode == WT_ALPHA_OPAQUE);
    assert_string_equal(model_ignored(), "");
    m = convert("\tkd 0.3 # grey\nKs .5 .5 .5\nNs 250\nNi 1.45\nd 0.25\nillum 9\n");
    assert_floats(m->base_color, 0.3, 0.3, 0.3, 0.25);
    assert_floats(((float[]){m->specular, m->specular_color[1], m->roughness, m->ior}), 1, 1, 0.5,
                  1.45);
    assert_int_equal(m->alpha_mode, WT_ALPHA_BLEND);
    assert_near(convert("Tr 0.25\n")->base_color[3], 0.75, 0);
    assert_near(convert("Tr 1\n")->base_color[3], 1, 0);
}

static void illumination_models_choose_mirror_or_glass(void **state) {
    (void)state;
    const wt_material_desc *m = convert("Kd .01\nKs .9 .8 .7\nNs 1024\nillum 5\n");
    assert_floats(((float[]){m->metallic, m->roughness, m->base_color[2]}), 1, 0, 0.7);
    m = convert("Kd 0\nTf .9 1 .8\nNi 1.33\nillum 7\n");
    assert_floats(((float[]){m->transmission, m->volume, m->ior, m->roughness, m->base_color[0]}),
                  1, 1, 1.33, 0, 0.9);
    m = convert("illum 4\nKd .5 .5 .5\nTf 1 1 1\nNi 1\n");
    assert_true(m->transmission == 0 && m->alpha_mode == WT_ALPHA_OPAQUE);
    m = convert("Pr .2\nPm 1\nPs .3\nPc .4\nPcr .1\naniso .6\nanisor .25\nTf .5 .5 .5\n");
    assert_floats(((float[]){m->roughness, m->metallic, m->sheen_color[2], m->clearcoat,
                             m->clearcoat_roughness, m->anisotropy, m->anisotropy_rotation_radians,
                             m->transmission}),
                  0.2, 1, 0.3, 0.4, 0.1, 0.6, 1.5708, 0.5);
}

static void images_are_found_however_they_are_spelt(void **state) {
    (void)state;
    write_pixel("maps/Old Oak.tga", 1, 2, 3, 255);
    const char *spellings[] = {"map_Kd maps/Old Oak.tga", "map_Kd maps\\Old Oak.tga \r\n",
                               "MAP_KD \"MAPS\\\\old oak.TGA\"",
                               "Kd 0 0 0\nmap_Kd -blendu on -mm 0 1 -bm 1 .\\maps\\Old Oak.tga"};
    for (size_t i = 0; i < 4; i++) {
        assert_memory_equal(pixel_of(convert(spellings[i]), WT_TEXTURE_BASE_COLOR), "\1\2\3", 3);
        assert_floats(model_material(0)->base_color, 1, 1, 1, 1);
        assert_string_equal(model_ignored(), "");
    }
    const wt_texture *t = convert("map_Kd -s 2 3 1 -o .1 .2 -clamp on maps/Old Oak.tga")->textures;
    assert_floats(t->transform[0], 2, 0, 0.1);
    assert_floats(t->transform[1], 0, 3, -2.2);
    assert_int_equal(t->wrap_v, WT_WRAP_CLAMP);
}

static void separate_maps_are_packed(void **state) {
    (void)state;
    write_pixel("color.tga", 10, 20, 30, 40);
    write_pixel("grey.tga", 50, 50, 50, 255);
    write_pixel("normal.tga", 128, 128, 255, 255);
    assert_memory_equal(
        pixel_of(convert("map_Kd color.tga\nmap_d grey.tga"), WT_TEXTURE_BASE_COLOR),
        "\12\24\36\62", 4);
    assert_int_equal(model_material(0)->alpha_mode, WT_ALPHA_BLEND);
    assert_memory_equal(pixel_of(convert("map_d color.tga"), WT_TEXTURE_BASE_COLOR),
                        "\377\377\377\50", 4);
    assert_int_equal(convert("map_Kd color.tga\nmap_d color.tga")->alpha_mode, WT_ALPHA_BLEND);
    assert_int_equal(wt_scene_count(model_scene).images, 1);
    assert_int_equal(convert("map_Kd grey.tga\nmap_d grey.tga")->alpha_mode, WT_ALPHA_OPAQUE);

    const wt_material_desc *m = convert(
        "map_Pr grey.tga\nmap_Pm -imfchan r color.tga\nmap_Bump -bm 2 normal.tga\nmap_Ke grey.tga");
    assert_memory_equal(pixel_of(m, WT_TEXTURE_METALLIC_ROUGHNESS) + 1, "\62\12", 2);
    assert_int_equal(pixel_of(m, WT_TEXTURE_NORMAL)[2], 255);
    assert_non_null(model_mesh(0)->tangents);
    assert_floats(((float[]){m->roughness, m->metallic, m->normal_scale, m->emission[0]}), 1, 1, 2,
                  1);
    assert_int_equal(
        convert("Pm .5\nmap_Pm grey.tga\nPr .3")->textures[WT_TEXTURE_NORMAL].image.generation, 0);
    assert_near(model_material(0)->roughness, 0.3, 1e-6);
    convert("bump grey.tga\ndisp grey.tga\nKd spectral a.rfl");
    assert_string_equal(model_ignored(), "MTL values given as \"spectral\"; bump maps that hold "
                                         "heights, not normals; the MTL statement \"disp\"; ");
}

static void libraries_may_be_several_or_hold_spaces(void **state) {
    (void)state;
    scratch_write_text("lib/my red.mtl", "\xEF\xBB\xBFnewmtl red\nKd 1 0 0\nmap_Kd a.tga\n");
    write_pixel("lib/a.tga", 9, 9, 9, 255);
    scratch_write_text("b.mtl", "newmtl blue\nKd 0 0 1\n");
#define FACES TRIANGLE "usemtl red\nf 1 2 3\nusemtl blue\nf 1 2 3\nusemtl red\nf 3 2 1\n"
    const char *files[] = {"mtllib lib\\my red.mtl\nmtllib B.MTL\n" FACES,
                           FACES "mtllib b.mtl lib/my red.mtl\n"};
    for (size_t i = 0; i < 2; i++) {
        assert_ok(model_load("a.obj", files[i]));
        assert_int_equal(model_mesh(0)->triangle_count, 2);
        assert_int_equal(pixel_of(model_material(0), WT_TEXTURE_BASE_COLOR)[0], 9);
        assert_floats(model_material(1)->base_color, 0, 0, 1);
    }
}

static void missing_files_need_permission(void **state) {
    (void)state;
    wt_load_options lenient = wt_load_defaults();
    lenient.allow_missing = true;
    assert_fails(load("Kd .2\nmap_Kd gone.png"), WT_ERROR_NOT_FOUND, "--allow-missing");
    assert_ok(model_open("a.obj", &lenient));
    assert_floats(model_material(0)->base_color, 0.2);
    assert_int_equal(wt_asset_count(model_asset, WT_ASSET_IGNORED), 1);
    assert_fails(model_load("a.obj", "mtllib gone.mtl\n" FACES), WT_ERROR_NOT_FOUND, "gone.mtl");
    assert_ok(model_open("a.obj", &lenient));
    assert_int_equal(wt_asset_count(model_asset, WT_ASSET_IGNORED), 1);
    assert_fails(load("Kd 0,5 0 0"), WT_ERROR_INVALID_DATA,
                 "a.mtl: line 4: \"0,5\" is not a number");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(classic_values_become_physical_ones),
        scratch_test(illumination_models_choose_mirror_or_glass),
        scratch_test(images_are_found_however_they_are_spelt),
        scratch_test(separate_maps_are_packed),
        scratch_test(libraries_may_be_several_or_hold_spaces),
        scratch_test(missing_files_need_permission),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

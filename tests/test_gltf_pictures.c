// What only a picture can show of a loaded glTF file: tangent frames, mirroring and texel values.
#include "support/gltf.h"
#include "support/render.h"

#include <png.h>
#include <stdio.h>
#include <string.h>

enum { SIZE = 16 };

#define IMAGE "'images':[{'uri':'a.png'}],'textures':[{'source':0}],"
#define SQUARE                                                                                     \
    "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'NORMAL':1,'TEXCOORD_0':2},'indices':3," \
    "'material':0}]}],"
#define SUN "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'directional'}]}},"
// From +X, 30 degrees above the square.
#define SUN_NODE "{'rotation':[0,0.5,0,0.8660254],'extensions':{'KHR_lights_punctual':{'light':0}}}"
#define MATTE                                                                                      \
    "'pbrMetallicRoughness':{'metallicFactor':0},'extensions':{'KHR_materials_specular':{'"        \
    "specularFactor':0}}"

static void add_square(void) {
    FLOATS(3, -1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0);
    FLOATS(3, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1);
    FLOATS(2, 0, 1, 1, 1, 1, 0, 0, 0);
    INDICES(0, 1, 2, 0, 2, 3);
}

// One row of RGBA codes. It states a gamma of 1, which must change nothing.
static void write_png(int depth, uint32_t width, const uint16_t *codes) {
    uint8_t row[64], *out = row;
    for (uint32_t i = 0; i < width * 4; i++) {
        if (depth == 16) *out++ = (uint8_t)(codes[i] >> 8);
        *out++ = (uint8_t)codes[i];
    }
    FILE *file = fopen("a.png", "wb");
    assert_non_null(file);
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_IHDR(png, info, width, 1, depth, PNG_COLOR_TYPE_RGBA, 0, 0, 0);
    png_set_gAMA(png, info, 1);
    png_set_rows(png, info, (uint8_t *[]){row});
    png_write_png(png, info, PNG_TRANSFORM_IDENTITY, NULL);
    png_destroy_write_struct(&png, &info);
    fclose(file);
}

// Shows the square [-1, 1]^2 from +Z. With no samples, gives the normals.
static wt_image shoot(uint32_t samples) {
    test_stage stage = test_stage_begin(SIZE);
    wt_scene *own = stage.scene;
    stage.scene = gltf_scene;
    stage.camera.projection = WT_PROJECTION_ORTHOGRAPHIC;
    stage.camera.half_height = 1;
    stage.settings.bounces = 1;
    wt_image image =
        samples ? test_render(&stage, samples) : test_render_aov(&stage, WT_AOV_NORMAL);
    stage.scene = own;
    test_stage_end(&stage);
    return image;
}

static double shoot_mean(uint32_t samples) {
    wt_image image = shoot(samples);
    double mean = test_mean(&image, -1);
    wt_image_release(&image);
    return mean;
}

static void metal_spheres_match_with_no_uvs_equal_uvs_and_good_uvs(void **state) {
    (void)state;
    test_stage stage = test_stage_begin(SIZE);
    wt_mesh_id id = test_ball(&stage, 24, true);
    const wt_mesh_desc *ball = wt_scene_get_mesh(stage.scene, id);
    static float uvs[2][1024][2];
    assert_true(ball->vertex_count <= 1024);
    for (size_t v = 0; v < ball->vertex_count; v++) memcpy(uvs[1][v], ball->positions + v * 3, 8);
    gltf_floats(3, ball->vertex_count, ball->positions);
    gltf_indices((size_t)ball->triangle_count * 3, ball->indices);
    for (int i = 0; i < 2; i++) gltf_floats(2, ball->vertex_count, uvs[i][0]);
    test_stage_end(&stage);
    write_png(16, 1, (uint16_t[]){32768, 32768, 65535, 65535});

    const char *sets[] = {"", ",'TEXCOORD_0':2", ",'TEXCOORD_0':3"};
    const char *materials[] = {"'extensions':{}", "'normalTexture':{'index':0}"};
    double first = 0;
    for (int i = 0; i < 6; i++) {
        assert_ok(gltf_load(IMAGE SUN
                            "'nodes':[{'mesh':0}," SUN_NODE "],'meshes':[{'primitives':[{"
                            "'attributes':{'POSITION':0,'NORMAL':0%s},'indices':1,'material':0}]}],"
                            "'materials':[{'pbrMetallicRoughness':{'roughnessFactor':0.6},%s}]",
                            sets[i % 3], materials[i / 3]));
        double mean = shoot_mean(16);
        if (i == 0) first = mean;
        assert_true(mean > 0.05);
        assert_near(mean, first, 0.005 * first);
    }
}

static void a_mirrored_use_of_a_mesh_is_its_mirror_image(void **state) {
    (void)state;
    add_square();
    write_png(8, 2, (uint16_t[]){204, 128, 230, 255, 128, 204, 230, 255});
    assert_ok(gltf_load(IMAGE SQUARE
                        "'materials':[{'emissiveFactor':[1,1,1],'emissiveTexture':{'index':0},"
                        "'normalTexture':{'index':0}}],'nodes':[{'mesh':0,'translation':[-0.5,0,0],"
                        "'scale':[0.5,1,1]},"
                        "{'mesh':0,'translation':[0.5,0,0],'scale':[-0.5,1,1]}]"));
    wt_image color = shoot(256), normal = shoot(0);
    for (uint32_t x = 0; x < SIZE / 2; x++) {
        const float *left = test_pixel(&normal, x, 5),
                    *right = test_pixel(&normal, SIZE - 1 - x, 5);
        assert_true(left[2] > 0.5f);
        for (int i = 0; i < 3; i++) {
            assert_near(right[i], i ? left[i] : -left[i], 0.01);
            assert_near(test_pixel(&color, SIZE - 1 - x, 5)[i], test_pixel(&color, x, 5)[i], 0.01);
        }
    }
    assert_true(test_pixel(&color, 2, 5)[0] > test_pixel(&color, 6, 5)[0] + 0.2f);
    assert_true(test_pixel(&normal, 2, 5)[0] > 0.2f && test_pixel(&normal, 6, 5)[1] > 0.2f);
    wt_image_release(&color);
    wt_image_release(&normal);
}

// The map leans towards its own rising U, so the surface must lean to wherever that is turned.
static void a_turned_normal_map_turns_its_slopes(void **state) {
    (void)state;
    add_square();
    write_png(16, 1, (uint16_t[]){41943, 32768, 64224, 65535}); // (0.28, 0, 0.96)
    for (int turn = 0; turn < 3; turn++) {
        double angle = turn * M_PI / 2, x = 0.28 * cos(angle), y = -0.28 * sin(angle);
        assert_ok(gltf_load(
            IMAGE SQUARE SUN
            "'nodes':[{'mesh':0}," SUN_NODE "],'materials':[{" MATTE
            ",'normalTexture':{'index':0,'extensions':{'KHR_texture_transform':{'rotation':%f}}}}]",
            angle));
        wt_image normal = shoot(0);
        assert_near(test_mean(&normal, 0), x, 0.005);
        assert_near(test_mean(&normal, 1), y, 0.005);
        wt_image_release(&normal);
        double expected = (x * sqrt(0.75) + 0.96 * 0.5) / M_PI;
        assert_near(shoot_mean(4), expected, 0.05 * expected);
    }
}

// In `format`, $c is a colour and $d a datum. A textured material has 1 for both, and $t adds its
// textures; the other has what byte 128 stands for.
static double shoot_material(const char *format, bool textured) {
    char json[2048], *out = json;
    for (const char *c = format; *c; c++) {
        if (*c != '$') {
            *out++ = *c;
        } else if (*++c == 'c') {
            out = stpcpy(out, textured ? "1,1,1" : "0.21586,0.21586,0.21586");
        } else if (*c == 'd') {
            out = stpcpy(out, textured ? "1" : "0.50196");
        } else {
            out = stpcpy(out, textured ? "Texture':{'index':0}" : "Unused':0");
        }
    }
    *out = '\0';
    assert_ok(
        gltf_load(IMAGE SQUARE SUN "'nodes':[{'mesh':0}," SUN_NODE "],'materials':[{%s}]", json));
    return shoot_mean(16);
}

static void byte_128_in_every_slot_equals_its_factor(void **state) {
    (void)state;
    add_square();
    const char *glow =
        "'emissiveFactor':[$c],'emissive$t,'pbrMetallicRoughness':{'baseColorFactor':[0,0,0,1]}";
    const char *layered =
        "'alphaMode':'BLEND','pbrMetallicRoughness':{'baseColorFactor':[$c,$d],'metallicFactor':$d,"
        "'roughnessFactor':$d,'baseColor$t,'metallicRoughness$t},'extensions':{"
        "'KHR_materials_specular':{'specularFactor':$d,'specularColorFactor':[$c],'specular$t,'"
        "specularColor$t},"
        "'KHR_materials_transmission':{'transmissionFactor':$d,'transmission$t},"
        "'KHR_materials_clearcoat':{'clearcoatFactor':$d,'clearcoatRoughnessFactor':$d,'clearcoat$"
        "t,'clearcoatRoughness$t},"
        "'KHR_materials_sheen':{'sheenColorFactor':[$c],'sheenRoughnessFactor':$d,'sheenColor$t,'"
        "sheenRoughness$t},"
        "'KHR_materials_iridescence':{'iridescenceFactor':$d,'iridescence$t},"
        "'KHR_materials_diffuse_transmission':{'diffuseTransmissionFactor':$d,'diffuseTransmission$"
        "t}}";
    double plain = shoot_material(layered, false);
    assert_true(plain > 1e-3);
    for (int depth = 8; depth <= 16; depth += 8) {
        uint16_t code = depth == 8 ? 128 : 32896;
        write_png(depth, 1, (uint16_t[]){code, code, code, code});
        assert_near(shoot_material(glow, true), 0.2159, 0.001);
        assert_near(shoot_material(layered, true), plain, 0.01 * plain);
    }
}

static void neighbouring_16_bit_codes_stay_distinct(void **state) {
    (void)state;
    add_square();
    double lean[2];
    for (int i = 0; i < 2; i++) {
        write_png(16, 1, (uint16_t[]){32896 + i, 32768, 65535, 65535});
        assert_ok(gltf_load(IMAGE SQUARE
                            "'nodes':[{'mesh':0}],'materials':[{'normalTexture':{'index':0}}]"));
        wt_image normal = shoot(0);
        lean[i] = test_mean(&normal, 0);
        wt_image_release(&normal);
    }
    assert_near(lean[1] - lean[0], 2.0 / 65535, 5e-6);
}

// test_render fails on a sample that is not finite.
static void degenerate_faces_zero_normals_and_zero_scales_render(void **state) {
    (void)state;
    FLOATS(3, -1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0);
    FLOATS(3, 0, 0, 0, 0, 0, 0, NAN, 0, 1, 0, 0, 0);
    FLOATS(2, 0, 1, 1, 1, 1, 0, 0, 0);
    INDICES(0, 1, 2, 0, 2, 3, 1, 1, 1, 0, 2, 2);
    write_png(16, 1, (uint16_t[]){32768, 32768, 65535, 65535});
    assert_ok(gltf_load(
        IMAGE SQUARE SUN
        "'materials':[{'normalTexture':{'index':0}," MATTE "}],"
        "'nodes':[{'mesh':0},{'mesh':0,'scale':[0,0,0]},{'mesh':0,'scale':[1,0,1]}," SUN_NODE "]"));
    assert_near(shoot_mean(4), 0.5 / M_PI, 0.002);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        gltf_test(metal_spheres_match_with_no_uvs_equal_uvs_and_good_uvs),
        gltf_test(a_mirrored_use_of_a_mesh_is_its_mirror_image),
        gltf_test(a_turned_normal_map_turns_its_slopes),
        gltf_test(byte_128_in_every_slot_equals_its_factor),
        gltf_test(neighbouring_16_bit_codes_stay_distinct),
        gltf_test(degenerate_faces_zero_normals_and_zero_scales_render),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

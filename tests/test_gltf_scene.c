// Nodes, scenes, cameras, lights, instancing, variants and materials.
#include "support/gltf.h"

#include <stdio.h>
#include <stdlib.h>

#define QUARTER_TURN_Z "[0,0,0.70710678,0.70710678]"
#define PLAIN "'materials':[{}]," TRIANGLE_MESH

static void transforms_compose_from_the_root_down(void **state) {
    (void)state;
    gltf_triangle();
    assert_ok(gltf_load(
        PLAIN ",'nodes':[{'mesh':0,'translation':[1,0,0],'rotation':" QUARTER_TURN_Z
              ",'scale':[2,3,1]},{'children':[0],'matrix':[-1,0,0,0,0,1,0,0,0,0,1,0,5,6,7,1]}]"));
    assert_corner(0, 1, 4, 8, 7);
    assert_corner(0, 2, 7, 6, 7);
    assert_ok(gltf_load(PLAIN ",'nodes':[{'mesh':0,'rotation':[0,0,0,0],'scale':[0,1,1]}]"));
    assert_corner(0, 2, 0, 1, 0);
}

static void a_deep_chain_of_nodes_loads(void **state) {
    (void)state;
    gltf_triangle();
    char *nodes = NULL;
    size_t size;
    FILE *text = open_memstream(&nodes, &size);
    for (int i = 0; i < 100000; i++) fprintf(text, ",{'children':[%d],'translation':[0,0,1]}", i);
    fclose(text);
    assert_ok(gltf_load(PLAIN ",'nodes':[{'mesh':0}%s]", nodes));
    free(nodes);
    assert_corner(0, 0, 0, 0, 100000);
}

static void a_scene_is_chosen_by_default_name_or_index(void **state) {
    (void)state;
    gltf_triangle();
    assert_ok(gltf_load(PLAIN ",'scene':1,'scenes':[{'nodes':[0],'name':'Day'},{'nodes':[1]},"
                              "{'nodes':[2],'name':'0'}],'nodes':[{'mesh':0,'name':'a'},{'mesh':0,'"
                              "name':'b'},{'mesh':0,'name':'c'}]"));
    assert_string_equal(wt_asset_item(gltf_asset, WT_ASSET_SCENES, 0), "Day");
    const char *cases[][2] = {{NULL, "b"}, {"Day", "a"}, {"2", "c"}, {"0", "c"}};
    for (int i = 0; i < 4; i++) {
        gltf_options.scene = cases[i][0];
        assert_ok(gltf_open("scene.glb"));
        assert_int_equal(wt_scene_count(gltf_scene).instances, 1);
        assert_string_equal(gltf_instance(0)->name, cases[i][1]);
    }
    gltf_options.scene = "Night";
    assert_fails(gltf_open("scene.glb"), WT_ERROR_NOT_FOUND,
                 "no scene \"Night\"; the file has scene 0 \"Day\"");
}

static void hidden_nodes_hide_their_meshes_and_lights_but_not_cameras(void **state) {
    (void)state;
    gltf_triangle();
    assert_ok(gltf_load(
        PLAIN ",'extensions':{'KHR_lights_punctual':{'lights':[{'type':'point'}]}},"
              "'cameras':[{'type':'perspective','perspective':{'yfov':1}}],'nodes':[{'mesh':0},"
              "{'children':[2],'extensions':{'KHR_node_visibility':{'visible':false}}},"
              "{'mesh':0,'camera':0,'extensions':{'KHR_lights_punctual':{'light':0}}}]"));
    wt_scene_counts counts = wt_scene_count(gltf_scene);
    assert_floats(((uint32_t[]){counts.instances, counts.lights, counts.cameras}), 1, 0, 1);
}

static void cameras_follow_the_files_order_and_lights_keep_their_values(void **state) {
    (void)state;
    assert_ok(
        gltf_load("'cameras':[{'type':'perspective','name':'Wide','perspective':{'yfov':0.5,'"
                  "aspectRatio':2,'znear':0.25}},"
                  "{'type':'orthographic','orthographic':{'xmag':3,'ymag':2,'znear':0,'zfar':9}}],"
                  "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'spot','color':[1,0.5,0],"
                  "'intensity':40,"
                  "'range':7,'spot':{'innerConeAngle':0.25}}]}},'nodes':[{'camera':1,'name':'Top'},"
                  "{'camera':0,'name':'Rig','translation':[1,2,3],'extensions':{'KHR_lights_"
                  "punctual':{'light':0}}}]"));
    const wt_camera_desc *wide = wt_scene_get_camera(gltf_scene, wt_scene_camera_at(gltf_scene, 0));
    const wt_camera_desc *top = wt_scene_get_camera(gltf_scene, wt_scene_camera_at(gltf_scene, 1));
    const wt_light_desc *spot = wt_scene_get_light(gltf_scene, wt_scene_light_at(gltf_scene, 0));
    assert_string_equal(wide->name, "Wide");
    assert_string_equal(wt_asset_item(gltf_asset, WT_ASSET_CAMERA_NODES, 0), "Rig");
    assert_string_equal(top->name, "Top");
    assert_int_equal(top->projection, WT_PROJECTION_ORTHOGRAPHIC);
    assert_int_equal(spot->type, WT_LIGHT_SPOT);
    const double values[] = {wide->vertical_fov_radians,
                             wide->aspect,
                             wide->near_distance,
                             wide->transform.m[2][3],
                             top->half_height,
                             top->aspect,
                             spot->color[1],
                             spot->intensity,
                             spot->range,
                             spot->inner_cone_radians,
                             spot->outer_cone_radians,
                             spot->transform.m[1][3]};
    assert_floats(values, 0.5, 2, 0.25, 3, 2, 1.5, 0.5, 40, 7, 0.25, M_PI / 4, 2);
}

static void gpu_instances_lie_inside_their_node(void **state) {
    (void)state;
    gltf_triangle();
    FLOATS(3, 0, 0, 0, 5, 0, 0);
    FLOATS(4, 0, 0, 0, 1, 0, 0, 1, 0);
    assert_ok(gltf_load(
        PLAIN ",'nodes':[{'mesh':0,'scale':[2,2,2],'extensions':"
              "{'EXT_mesh_gpu_instancing':{'attributes':{'TRANSLATION':1,'ROTATION':2}}}}]"));
    assert_int_equal(wt_scene_count(gltf_scene).instances, 2);
    assert_corner(0, 1, 2, 0, 0);
    assert_corner(1, 1, 8, 0, 0);
}

static void a_variant_swaps_materials_and_only_its_images_are_read(void **state) {
    (void)state;
    gltf_triangle();
    assert_ok(gltf_load(
        "'extensions':{'KHR_materials_variants':{'variants':[{'name':'Red'},{'name':'Lost'}]}},"
        "'images':[{'uri':'lost.png'}],'textures':[{'source':0}],"
        "'materials':[{'name':'plain'},{'name':'red'},{'emissiveTexture':{'index':0}}],'nodes':[{'"
        "mesh':0}],"
        "'meshes':[{'primitives':[{'attributes':{'POSITION':0},'material':0,'extensions':{"
        "'KHR_materials_variants':{'mappings':[{'material':2,'variants':[1]},{'material':1,'"
        "variants':[0]}]}}}]}]"));
    assert_string_equal(gltf_material(0)->name, "plain");
    gltf_options.variant = "Red";
    assert_ok(gltf_open("scene.glb"));
    assert_string_equal(gltf_material(0)->name, "red");
    gltf_options.variant = "Lost";
    assert_fails(gltf_open("scene.glb"), WT_ERROR_NOT_FOUND, "lost.png");
}

// Texture slot N gets the offset N, so that no two can be mixed up unseen.
#define SLOT(key, number)                                                                          \
    "'" key "':{'index':0,'scale':" #number                                                        \
    ",'extensions':{'KHR_texture_transform':{'offset':[" #number ",0]}}}"

static void every_factor_and_texture_reaches_its_field(void **state) {
    (void)state;
    gltf_triangle();
    gltf_write_pixel("a.png", 9);
    static const char *const parts[] = {
        "'doubleSided':true,'alphaMode':'MASK','alphaCutoff':0.01,'emissiveFactor':[1,0.5,0]," SLOT(
            "normalTexture",
            2) "," SLOT("emissiveTexture",
                        3) ",'pbrMetallicRoughness':{"
                           "'baseColorFactor':[0,0,0,0.02],'metallicFactor':0.03,'roughnessFactor':"
                           "0.04," SLOT("baseColorTexture", 0) "," SLOT("metallicRoughnessTexture",
                                                                        1) "}",
        "'KHR_materials_emissive_strength':{'emissiveStrength':8},'KHR_materials_ior':{'ior':1.7},"
        "'KHR_materials_specular':{'specularFactor':0.05,'specularColorFactor':[0,0,6]," SLOT(
            "specularTexture",
            4) "," SLOT("specularColorTexture",
                        5) "},"
                           "'KHR_materials_transmission':{'transmissionFactor':0.07," SLOT(
                               "transmissionTexture",
                               6) "},"
                                  "'KHR_materials_volume':{'thicknessFactor':1,'"
                                  "attenuationDistance':0.08,'attenuationColor':[0,0,0.09]},"
                                  "'KHR_materials_dispersion':{'dispersion':0.1},"
                                  "'KHR_materials_clearcoat':{'clearcoatFactor':0.11,'"
                                  "clearcoatRoughnessFactor':0.12," SLOT(
                                      "clearcoatTexture",
                                      7) "," SLOT("clearcoatRoughnessTexture",
                                                  8) "," SLOT("clearcoatNormalTexture", 9) "}",
        "'KHR_materials_sheen':{'sheenColorFactor':[0,0,0.13],'sheenRoughnessFactor':0.14," SLOT(
            "sheenColorTexture",
            10) "," SLOT("sheenRoughnessTexture",
                         11) "},"
                             "'KHR_materials_iridescence':{'iridescenceFactor':0.15,'"
                             "iridescenceIor':1.6,"
                             "'iridescenceThicknessMinimum':17,'iridescenceThicknessMaximum':"
                             "18," SLOT("iridescenceTexture", 12) "," SLOT(
                                 "iridescenceThicknessTexture",
                                 13) "},"
                                     "'KHR_materials_anisotropy':{'anisotropyStrength':0.19,'"
                                     "anisotropyRotation':0.2," SLOT(
                                         "anisotropyTexture",
                                         14) "},"
                                             "'KHR_materials_diffuse_transmission':{'"
                                             "diffuseTransmissionFactor':0.21,'"
                                             "diffuseTransmissionColorFactor':[0,0,0.22]," SLOT(
                                                 "diffuseTransmissionTexture",
                                                 15) "," SLOT("diffuseTransmissionColorTexture",
                                                              16) "}"};
    assert_ok(gltf_load(TRIANGLE ",'images':[{'uri':'a.png'}],'textures':[{'source':0}],"
                                 "'materials':[{%s,'extensions':{%s,%s}}]",
                        parts[0], parts[1], parts[2]));
    const wt_material_desc *m = gltf_material(0);
    const double values[] = {m->alpha_cutoff,
                             m->base_color[3],
                             m->metallic,
                             m->roughness,
                             m->specular,
                             m->specular_color[2],
                             m->transmission,
                             m->attenuation_distance,
                             m->attenuation_color[2],
                             m->dispersion,
                             m->clearcoat,
                             m->clearcoat_roughness,
                             m->sheen_color[2],
                             m->sheen_roughness,
                             m->iridescence,
                             m->iridescence_ior,
                             m->iridescence_thickness_nm[0],
                             m->iridescence_thickness_nm[1],
                             m->anisotropy,
                             m->anisotropy_rotation_radians,
                             m->diffuse_transmission,
                             m->diffuse_transmission_color[2],
                             m->ior,
                             m->emission[1],
                             m->normal_scale,
                             m->clearcoat_normal_scale};
    assert_floats(values, 0.01, 0.02, 0.03, 0.04, 0.05, 6, 0.07, 0.08, 0.09, 0.1, 0.11, 0.12, 0.13,
                  0.14, 0.15, 1.6, 17, 18, 0.19, 0.2, 0.21, 0.22, 1.7, 4, 2, 9);
    assert_true(m->double_sided && m->lamp && m->volume && m->alpha_mode == WT_ALPHA_MASK);
    for (int slot = 0; slot < WT_TEXTURE_SPECULAR_GLOSSINESS; slot++) {
        assert_non_null(wt_scene_get_image(gltf_scene, m->textures[slot].image));
        assert_near(m->textures[slot].transform[0][2], slot, 0);
    }
    assert_int_equal(wt_scene_count(gltf_scene).images, 1);
    assert_ignored(1, "has no TEXCOORD_0");
}

static void other_models_replace_metallic_roughness(void **state) {
    (void)state;
    gltf_triangle();
#define WITH(extension)                                                                            \
    TRIANGLE ",'materials':[{'emissiveFactor':[1,1,1],'pbrMetallicRoughness':{'baseColorFactor':"  \
             "[0.25,0,0,1]},'extensions':{" extension "}}]"
    assert_ok(gltf_load(WITH("'KHR_materials_pbrSpecularGlossiness':{'glossinessFactor':0.75,'"
                             "specularFactor':[0.5,0,0]}")));
    const wt_material_desc *m = gltf_material(0);
    assert_true(m->model == WT_MATERIAL_SPECULAR_GLOSSINESS && !m->lamp);
    assert_floats(((float[]){m->base_color[0], m->roughness, m->specular_color[0]}), 1, 0.25, 0.5);
    assert_ok(gltf_load(WITH("'KHR_materials_unlit':{}")));
    m = gltf_material(0);
    assert_true(m->model == WT_MATERIAL_UNLIT && m->base_color[0] == 0.25f && m->emission[0] == 0);
}

static void factors_out_of_range_are_clamped_and_reported(void **state) {
    (void)state;
    gltf_triangle();
    assert_ok(gltf_load(
        TRIANGLE
        ",'materials':[{'name':'Paint','pbrMetallicRoughness':{"
        "'metallicFactor':1.0000001,'roughnessFactor':2},'extensions':{"
        "'KHR_materials_ior':{'ior':0},'KHR_materials_volume':{'attenuationDistance':0}}}]"));
    const wt_material_desc *m = gltf_material(0);
    assert_true(m->metallic == 1 && m->roughness == 1 && m->ior == 0 &&
                isinf(m->attenuation_distance));
    assert_ignored(1, "material 0 \"Paint\": roughnessFactor above 1");
}

static void samplers_transforms_and_image_extensions_are_read(void **state) {
    (void)state;
    gltf_triangle();
    FLOATS(2, 0, 0, 1, 0, 0, 1);
    gltf_write_pixel("plain.png", 1);
    gltf_write_pixel("better.webp", 2);
#define TEXTURED(texture)                                                                          \
    "'nodes':[{'mesh':0}],'meshes':[{'primitives':[{'attributes':{'POSITION':0,'TEXCOORD_2':1},'"  \
    "material':0}]}],"                                                                             \
    "'images':[{'uri':'plain.png'},{'uri':'better.webp'}],'textures':[{'sampler':0," texture "}]," \
    "'samplers':[{'magFilter':9728,'wrapS':33071,'wrapT':33648}],'materials':[{'emissiveTexture':" \
    "{'index':0,"                                                                                  \
    "'extensions':{'KHR_texture_transform':{'offset':[0,1],'rotation':1.5707963,'scale':[0.5,0."   \
    "25],'texCoord':2}}}}]"
    assert_ok(gltf_load(TEXTURED("'source':0,'extensions':{'EXT_texture_webp':{'source':1}}")));
    const wt_texture *t = &gltf_material(0)->textures[WT_TEXTURE_EMISSIVE];
    assert_true(t->uv_set == 2 && t->filter == WT_FILTER_NEAREST && t->wrap_u == WT_WRAP_CLAMP &&
                t->wrap_v == WT_WRAP_MIRROR);
    assert_floats(t->transform[0], 0, 0.25, 0); // the unit square lands in the lower left
    assert_floats(t->transform[1], -0.5, 0, 1);
    assert_non_null(gltf_mesh(0)->uvs[2]);
    assert_int_equal(*(uint8_t *)wt_scene_get_image(gltf_scene, t->image)->pixels, 2);
    assert_ignored(0, "");
    assert_ok(gltf_load(TEXTURED("'source':0,'extensions':{'KHR_texture_basisu':{'source':1}}")));
    assert_ignored(1, "fallback images are used");
    assert_fails(gltf_load(TEXTURED("'extensions':{'KHR_texture_basisu':{'source':1}}")),
                 WT_ERROR_UNSUPPORTED, "KHR_texture_basisu (KTX2 textures) is unsupported");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        gltf_test(transforms_compose_from_the_root_down),
        gltf_test(a_deep_chain_of_nodes_loads),
        gltf_test(a_scene_is_chosen_by_default_name_or_index),
        gltf_test(hidden_nodes_hide_their_meshes_and_lights_but_not_cameras),
        gltf_test(cameras_follow_the_files_order_and_lights_keep_their_values),
        gltf_test(gpu_instances_lie_inside_their_node),
        gltf_test(a_variant_swaps_materials_and_only_its_images_are_read),
        gltf_test(every_factor_and_texture_reaches_its_field),
        gltf_test(other_models_replace_metallic_roughness),
        gltf_test(factors_out_of_range_are_clamped_and_reported),
        gltf_test(samplers_transforms_and_image_extensions_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// The starting value of each scene descriptor.
#include "base/vector.h"
#include "wavetrace/scene.h"

wt_material_desc wt_material_defaults(void) {
    wt_material_desc desc = {
        .alpha_cutoff = 0.5f,
        .base_color = {1, 1, 1, 1},
        .metallic = 1,
        .roughness = 1,
        .normal_scale = 1,
        .ior = 1.5f,
        .specular = 1,
        .specular_color = {1, 1, 1},
        .attenuation_color = {1, 1, 1},
        .attenuation_distance = INFINITY,
        .clearcoat_normal_scale = 1,
        .iridescence_ior = 1.3f,
        .iridescence_thickness_nm = {100, 400},
        .diffuse_transmission_color = {1, 1, 1},
        .conductor_eta = {1, 1, 1},
        .conductor_k = {7, 7, 7},
    };
    for (int slot = 0; slot < WT_TEXTURE_SLOT_COUNT; slot++)
        desc.textures[slot].transform[0][0] = desc.textures[slot].transform[1][1] = 1;
    return desc;
}

wt_instance_desc wt_instance_defaults(void) {
    return (wt_instance_desc){.transform = wt_transform_identity(), .visible = true};
}

wt_light_desc wt_light_defaults(void) {
    return (wt_light_desc){.transform = wt_transform_identity(),
                           .visible = true,
                           .color = {1, 1, 1},
                           .intensity = 1,
                           .outer_cone_radians = (float)(WT_PI / 4),
                           .radius = 0.5f,
                           .width = 1,
                           .height = 1,
                           .shaping = {.cone_radians = (float)WT_PI}};
}

wt_camera_desc wt_camera_defaults(void) {
    return (wt_camera_desc){.transform = wt_transform_identity(),
                            .vertical_fov_radians = (float)(40 * WT_PI / 180),
                            .half_height = 1,
                            .focus_distance = 1};
}

wt_environment_desc wt_environment_defaults(void) {
    return (wt_environment_desc){.rotation = wt_transform_identity()};
}

// Surface materials: glTF's metallic-roughness model with its ratified extensions.
#ifndef WAVETRACE_MATERIAL_H
#define WAVETRACE_MATERIAL_H

#include "wavetrace/status.h"

// A zeroed id is null. An id whose object was removed is stale, and is refused.
typedef struct wt_image_id {
    uint32_t index, generation;
} wt_image_id;

typedef enum wt_wrap { WT_WRAP_REPEAT, WT_WRAP_CLAMP, WT_WRAP_MIRROR } wt_wrap;
typedef enum wt_filter { WT_FILTER_LINEAR, WT_FILTER_NEAREST } wt_filter;

enum { WT_MAX_UV_SETS = 4 };

// One use of an image. (0, 0) is the image's top left corner.
typedef struct wt_texture {
    wt_image_id image; // null for no texture
    uint32_t uv_set;   // below WT_MAX_UV_SETS
    wt_wrap wrap_u, wrap_v;
    wt_filter filter;
    float transform[2][3]; // rows: u' = dot(transform[0], (u, v, 1)), v' likewise
} wt_texture;

// Channels are glTF's. Integer images are sRGB in the slots so marked; float images are linear.
typedef enum wt_texture_slot {
    WT_TEXTURE_BASE_COLOR,                 // sRGB; A is coverage
    WT_TEXTURE_METALLIC_ROUGHNESS,         // G roughness, B metallic
    WT_TEXTURE_NORMAL,                     // tangent space
    WT_TEXTURE_EMISSIVE,                   // sRGB
    WT_TEXTURE_SPECULAR,                   // A
    WT_TEXTURE_SPECULAR_COLOR,             // sRGB
    WT_TEXTURE_TRANSMISSION,               // R
    WT_TEXTURE_CLEARCOAT,                  // R
    WT_TEXTURE_CLEARCOAT_ROUGHNESS,        // G
    WT_TEXTURE_CLEARCOAT_NORMAL,           // tangent space
    WT_TEXTURE_SHEEN_COLOR,                // sRGB
    WT_TEXTURE_SHEEN_ROUGHNESS,            // A
    WT_TEXTURE_IRIDESCENCE,                // R
    WT_TEXTURE_IRIDESCENCE_THICKNESS,      // G
    WT_TEXTURE_ANISOTROPY,                 // RG direction, B strength
    WT_TEXTURE_DIFFUSE_TRANSMISSION,       // A
    WT_TEXTURE_DIFFUSE_TRANSMISSION_COLOR, // sRGB
    WT_TEXTURE_SPECULAR_GLOSSINESS,        // sRGB specular, A glossiness
    WT_TEXTURE_SLOT_COUNT
} wt_texture_slot;

typedef enum wt_material_model {
    WT_MATERIAL_METALLIC_ROUGHNESS,
    // `base_color` is the diffuse colour, `specular_color` the reflectance at normal incidence,
    // and 1 - `roughness` the glossiness factor.
    WT_MATERIAL_SPECULAR_GLOSSINESS,
    WT_MATERIAL_UNLIT,     // shows `base_color` whatever the light
    WT_MATERIAL_CONDUCTOR, // a metal of index `conductor_eta` + i `conductor_k`
} wt_material_model;

typedef enum wt_alpha_mode { WT_ALPHA_OPAQUE, WT_ALPHA_MASK, WT_ALPHA_BLEND } wt_alpha_mode;

// Colours are linear Rec. 709. A texture multiplies its factor.
typedef struct wt_material_desc {
    const char *name;
    wt_material_model model;
    bool double_sided;
    wt_alpha_mode alpha_mode;
    float alpha_cutoff;
    float base_color[4];
    float metallic, roughness;
    float normal_scale;
    float emission[3]; // radiance: glTF's factor times its strength
    bool lamp;         // the emission is meant to light the scene, and is no mere glowing detail
    float ior;         // 0 stands for an infinite index, as in glTF
    float specular, specular_color[3];
    float transmission;
    bool volume; // the surface bounds a solid; otherwise it is a thin wall
    float attenuation_color[3];
    float attenuation_distance; // metres; may be infinite
    float dispersion;           // 20 / Abbe number
    float clearcoat, clearcoat_roughness, clearcoat_normal_scale;
    float sheen_color[3], sheen_roughness;
    float iridescence, iridescence_ior;
    float iridescence_thickness_nm[2]; // minimum, maximum
    float anisotropy, anisotropy_rotation_radians;
    float diffuse_transmission, diffuse_transmission_color[3];
    float conductor_eta[3], conductor_k[3];
    wt_texture textures[WT_TEXTURE_SLOT_COUNT];
} wt_material_desc;

// glTF's default material: white, fully metallic and fully rough.
WT_API wt_material_desc wt_material_defaults(void);

#endif

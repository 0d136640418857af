// Materials as the GPU stores them.
#ifndef WT_INTEROP_MATERIAL_H
#define WT_INTEROP_MATERIAL_H

#include "interop/types.h"

#define WT_ARCHETYPE_DIFFUSE 0u
#define WT_ARCHETYPE_DIELECTRIC 1u
#define WT_ARCHETYPE_CONDUCTOR 2u
#define WT_ARCHETYPE_COMPLEX 3u
#define WT_ARCHETYPE_EMISSIVE 4u
#define WT_ARCHETYPE_PASSTHROUGH 5u
#define WT_ARCHETYPE_COUNT 6u

// What a material needs of a kernel. A kernel has code only for the features of its materials.
#define WT_FEATURE_SPECULAR 0x1u     // anything but Lambert's lobes
#define WT_FEATURE_VOLUME 0x2u       // bounds a solid that light enters
#define WT_FEATURE_ROUGH_GLASS 0x4u  // such a solid that may be rough
#define WT_FEATURE_TINTED_GLASS 0x8u // such a solid whose Fresnel term is not its index's alone
#define WT_FEATURE_THIN_WALL 0x10u   // transmits specularly and is no solid
#define WT_FEATURE_THIN_GLASS 0x20u  // such a wall that may have no blur
#define WT_FEATURE_ALPHA 0x40u
#define WT_FEATURE_DISPERSION 0x80u
#define WT_FEATURE_EMISSION 0x100u // emits, or is unlit
#define WT_FEATURE_UNLIT 0x200u
#define WT_FEATURE_TANGENTS 0x400u
#define WT_FEATURE_UV_SETS 0x800u // some texture reads a set other than 0
#define WT_FEATURE_SPECULAR_COLOR 0x1000u
#define WT_FEATURE_CLEARCOAT 0x2000u
#define WT_FEATURE_SHEEN 0x4000u
#define WT_FEATURE_IRIDESCENCE 0x8000u
#define WT_FEATURE_ANISOTROPY 0x10000u
#define WT_FEATURE_DIFFUSE_TRANSMISSION 0x20000u
#define WT_FEATURE_CONDUCTOR 0x40000u  // has a complex index
#define WT_FEATURE_CLEAR_WALL 0x80000u // a rough thin wall whose low index lessens its blur
#define WT_FEATURE_SHAPING 0x100000u   // an area light whose radiance depends on the direction

#define WT_MATERIAL_DOUBLE_SIDED 0x40000000u
#define WT_MATERIAL_MASKED 0x80000000u

// The values of wt_texture_slot.
#define WT_SLOT_BASE_COLOR 0u
#define WT_SLOT_METALLIC_ROUGHNESS 1u
#define WT_SLOT_NORMAL 2u
#define WT_SLOT_EMISSIVE 3u
#define WT_SLOT_SPECULAR 4u
#define WT_SLOT_SPECULAR_COLOR 5u
#define WT_SLOT_TRANSMISSION 6u
#define WT_SLOT_CLEARCOAT 7u
#define WT_SLOT_CLEARCOAT_ROUGHNESS 8u
#define WT_SLOT_CLEARCOAT_NORMAL 9u
#define WT_SLOT_SHEEN_COLOR 10u
#define WT_SLOT_SHEEN_ROUGHNESS 11u
#define WT_SLOT_IRIDESCENCE 12u
#define WT_SLOT_IRIDESCENCE_THICKNESS 13u
#define WT_SLOT_ANISOTROPY 14u
#define WT_SLOT_DIFFUSE_TRANSMISSION 15u
#define WT_SLOT_DIFFUSE_TRANSMISSION_COLOR 16u
#define WT_SLOT_SPECULAR_GLOSSINESS 17u

#define WT_SMOOTH_ALPHA 1e-3f // a microfacet lobe whose squared roughness is below this is a delta
#define WT_FULL_BLUR_IOR 1.5f // from this index up, a thin wall transmits as roughly as it reflects

// What most hits read, 64 bytes. A Lambertian hit reads only the first half.
WT_STRUCT(wt_gpu_material) {
    wt_vec3 base_color;
    wt_u32 flags;         // WT_FEATURE_* and WT_MATERIAL_*
    wt_u32 texture_slots; // a bit for each slot that is filled
    wt_u32 first_texture; // its textures are consecutive, in slot order
    wt_f32 metallic;
    wt_f32 roughness;
    wt_f32 ior;
    wt_f32 specular;
    wt_f32 transmission;
    wt_f32 alpha;
    wt_vec3 emission;
    wt_f32 alpha_cutoff;
};
WT_READ_BUFFER(wt_material_records, wt_gpu_material, 16);

// The parameters that are read only under a feature or beside a texture.
WT_STRUCT(wt_gpu_material_extra) {
    wt_vec3 absorption_per_metre;
    wt_f32 dispersion;
    wt_vec3 specular_color;
    wt_f32 normal_scale;
    wt_vec3 sheen_color;
    wt_f32 sheen_roughness;
    wt_vec3 diffuse_transmission_color;
    wt_f32 diffuse_transmission;
    wt_f32 clearcoat;
    wt_f32 clearcoat_roughness;
    wt_f32 clearcoat_normal_scale;
    wt_f32 anisotropy;
    wt_f32 iridescence;
    wt_f32 iridescence_ior;
    wt_vec2 iridescence_thickness_nm; // minimum, maximum
    wt_vec3 conductor_eta;
    wt_vec3 conductor_k;
    wt_vec2 anisotropy_direction; // cosine and sine of the rotation
};
WT_READ_BUFFER(wt_material_extras, wt_gpu_material_extra, 16);

// An area light has no use for those parameters, so a shaped one keeps this in their place.
WT_STRUCT(wt_gpu_shaping) {
    wt_vec3 axis; // in the world; 0 if there is no shaping
    wt_f32 focus;
    wt_vec3 focus_tint;
    wt_f32 cone_radians;
    wt_f32 fade_radians; // the width of the soft edge inside the cone
    wt_u32 pad0[23];
};
WT_READ_BUFFER(wt_material_shapings, wt_gpu_shaping, 16);

// One filled slot of one material.
WT_STRUCT(wt_gpu_texture) {
    wt_vec3 u_row; // u' = dot(u_row, (u, v, 1))
    wt_u32 view;   // indexes the bound textures
    wt_vec3 v_row;
    wt_f32 level_offset; // log2 of the texels in one unit of UV set 0; very low to stay at level 0
    wt_u32 uv_set;
    wt_u32 pad0[3];
};
WT_READ_BUFFER(wt_material_textures, wt_gpu_texture, 16);

WT_STRUCT(wt_gpu_materials) {
    wt_read_u32s archetypes;     // one for each material
    wt_material_records records; // likewise
    wt_material_extras extras;   // likewise
    wt_material_textures textures;
    wt_read_u32s albedos; // see interop/albedo.h
};

#endif

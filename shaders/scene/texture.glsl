// Looking up the textures of a material.
#ifndef WT_SCENE_TEXTURE_GLSL
#define WT_SCENE_TEXTURE_GLSL

#include "scene/lanes.glsl"
#include "scene/point.glsl"
#include "scene/root.glsl"

// Both are false at compile time where the kernel is specialised not to need them.
#define wt_flags_have(flags, features) (wt_materials_have(features) && ((flags) & (features)) != 0u)
#define wt_slot_filled(record, slot)                                                               \
    (wt_textures_have(slot) && ((record).texture_slots & (1u << (slot))) != 0u)

// The texel of a slot, or 1 if the slot is empty.
#define wt_texel(record, slot, at)                                                                 \
    (wt_slot_filled(record, slot) ? wt_texture_read(wt_texture_in(record, slot), at) : vec4(1.0))

wt_gpu_texture wt_texture_in(wt_gpu_material record, uint slot) {
    uint earlier = uint(bitCount(record.texture_slots & ((1u << slot) - 1u)));
    return wt_root.materials.textures.at[record.first_texture + earlier];
}

vec2 wt_texture_uv(wt_gpu_texture use, wt_coordinates at) {
    vec2 uv = at.uvs[0];
    if (wt_materials_have(WT_FEATURE_UV_SETS)) {
        // Selects, because a variable index would put the array in memory.
        uv = use.uv_set == 1u ? at.uvs[1] : uv;
        uv = use.uv_set == 2u ? at.uvs[2] : uv;
        uv = use.uv_set == 3u ? at.uvs[3] : uv;
    }
    return vec2(dot(use.u_row, vec3(uv, 1.0)), dot(use.v_row, vec3(uv, 1.0)));
}

vec4 wt_texture_read(wt_gpu_texture use, wt_coordinates at) {
    wt_note_lanes(WT_LANES_TEXTURE);
    vec2 uv = wt_texture_uv(use, at);
    float level = max(at.footprint + use.level_offset, 0.0);
    return textureLod(wt_textures[nonuniformEXT(use.view)], uv, level);
}

#endif

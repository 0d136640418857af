// The frame's root struct, the textures and the constants that specialise a kernel to its scene.
#ifndef WT_SCENE_ROOT_GLSL
#define WT_SCENE_ROOT_GLSL

#include "interop/root.h"

layout(binding = WT_BINDING_ROOT, scalar) uniform wt_root_block {
    wt_gpu_root wt_root;
};
layout(binding = WT_BINDING_TEXTURES) uniform sampler2D wt_textures[];

layout(constant_id = WT_CONSTANT_MATERIAL_FEATURES) const uint WT_MATERIAL_FEATURES = ~0u;
layout(constant_id = WT_CONSTANT_TEXTURE_SLOTS) const uint WT_TEXTURE_SLOTS = ~0u;
layout(constant_id = WT_CONSTANT_LIGHT_FEATURES) const uint WT_LIGHT_FEATURES = ~0u;
layout(constant_id = WT_CONSTANT_SCENE_FEATURES) const uint WT_SCENE_FEATURES = ~0u;

// Each is a constant once the pipeline is compiled, so the code behind a false one costs nothing.
#define wt_materials_have(features) ((WT_MATERIAL_FEATURES & (features)) != 0u)
#define wt_textures_have(slot) ((WT_TEXTURE_SLOTS & (1u << (slot))) != 0u)
#define wt_lights_have(features) ((WT_LIGHT_FEATURES & (features)) != 0u)
#define wt_scene_has(features) ((WT_SCENE_FEATURES & (features)) != 0u)

#endif

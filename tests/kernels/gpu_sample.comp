// Replaces each lookup (u, v, level, texture) by the texture's value there.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

layout(binding = WT_BINDING_TEXTURES) uniform sampler2D textures[];
layout(push_constant, scalar) uniform push_block {
    wt_vec4s lookups;
};

void main() {
    vec4 lookup = lookups.at[gl_GlobalInvocationID.x];
    lookups.at[gl_GlobalInvocationID.x] =
        textureLod(textures[nonuniformEXT(uint(lookup.w))], lookup.xy, lookup.z);
}

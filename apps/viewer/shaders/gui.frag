// Dear ImGui's colours on an HDR screen of the given ENCODING. The bindings are its back end's.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "encode.glsl"

struct corner {
    vec4 color;
    vec2 uv;
};

layout(set = 0, binding = 0) uniform texture2D atlas;
layout(set = 1, binding = 0) uniform sampler filtering;
layout(location = 0) in corner at;
layout(location = 0) out vec4 result;

void main() {
    vec4 color = at.color * texture(sampler2D(atlas, filtering), at.uv);
    result = vec4(encode(srgb_decode(color.rgb), ENCODING), color.a);
}

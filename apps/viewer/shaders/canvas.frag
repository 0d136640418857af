// The rendered picture over a chequered backdrop.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "encode.glsl"

layout(set = 0, binding = 0) uniform sampler2D picture;
layout(push_constant) uniform push_block {
    canvas_push push;
};
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;

const float KNEE = 0.75;

// Goes on from the knee with a slope of 1, and nears `top`.
float shoulder(float x, float top) {
    float room = top - KNEE;
    return top - room * room / (x - KNEE + room);
}

// The ordinary tone map, with what its shoulder took from the highlights given back as far as the
// screen reaches. All below the knee looks as it does in a saved picture.
vec3 tonemap(vec3 color) {
    color = clamp(color, 0.0, 65504.0);
    if (push.tonemap > int(WT_GPU_TONEMAP_AGX)) return min(color, push.headroom);
    float peak = max(max(color.r, color.g), max(color.b, KNEE));
    return clamp(wt_tonemap(color, uint(push.tonemap)), 0.0, 1.0) *
           (shoulder(peak, push.headroom) / shoulder(peak, 1.0));
}

void main() {
    vec4 texel = texture(picture, uv);
    ivec2 square = ivec2(gl_FragCoord.xy / push.checker);
    vec3 backdrop = vec3(((square.x ^ square.y) & 1) == 0 ? 0.22 : 0.28);
    vec3 color;
    if (push.tonemap == TONEMAP_DONE) {
        color = mix(backdrop, texel.rgb, texel.a);
        if (push.encoding != ENCODING_SRGB) color = encode(srgb_decode(color), push.encoding);
    } else {
        color = tonemap(texel.rgb / max(texel.a, 1e-6));
        color = encode(mix(srgb_decode(backdrop), color, texel.a), push.encoding);
    }
    result = vec4(color, 1.0);
}

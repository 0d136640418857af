// Enlarges one picture: a Lanczos kernel of two lobes, drawn out along edges and kept from ringing.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "interop/scale.h"
#include "math/basics.glsl"

layout(local_size_x = WT_PICTURE_GROUP_WIDTH, local_size_y = WT_PICTURE_GROUP_HEIGHT) in;
layout(push_constant, scalar) uniform wt_push_block {
    wt_gpu_scale push;
};

vec3 traced_at(ivec2 pixel) {
    uvec2 p = uvec2(clamp(pixel, ivec2(0), ivec2(push.traced_size) - 1));
    return push.traced.at[p.y * push.traced_size.x + p.x].rgb;
}

float lanczos(float x) {
    float angle = WT_PI * clamp(x, 1e-3, 2.0);
    return 2.0 * sin(angle) * sin(0.5 * angle) / (angle * angle);
}

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (any(greaterThanEqual(pixel, push.size))) return;
    vec2 point = (vec2(pixel) + 0.5) * vec2(push.traced_size) / vec2(push.size) - 0.5;
    ivec2 corner = ivec2(floor(point));
    vec2 within = point - vec2(corner);
    vec3 colors[16];
    float tones[16];
    [[unroll]] for (int i = 0; i < 16; i++) {
        colors[i] = traced_at(corner + ivec2(i & 3, i >> 2) - 1);
        tones[i] = sqrt(max(wt_luminance(colors[i]), 0.0));
    }

    // The structure tensor of the four nearest pixels: xx, yy and xy.
    vec3 tensor = vec3(0.0), least = vec3(WT_FAR), most = vec3(0.0);
    [[unroll]] for (int k = 0; k < 4; k++) {
        int i = 5 + (k & 1) + 4 * (k >> 1);
        vec2 slope = vec2(tones[i + 1] - tones[i - 1], tones[i + 4] - tones[i - 4]);
        vec2 share = mix(1.0 - within, within, vec2(k & 1, k >> 1));
        tensor += share.x * share.y * slope.xyx * slope.xyy;
        least = min(least, colors[i]);
        most = max(most, colors[i]);
    }
    tensor /= max(tensor.x + tensor.y, 1e-30);
    float coherence = min(length(vec2(tensor.x - tensor.y, 2.0 * tensor.z)), 1.0);
    float angle = coherence > 1e-3 ? 0.5 * atan(2.0 * tensor.z, tensor.x - tensor.y) : 0.0;
    vec2 across = vec2(cos(angle), sin(angle));
    vec2 along = vec2(-across.y, across.x) * (1.0 - 0.4 * coherence * coherence);

    vec4 sum = vec4(0.0);
    [[unroll]] for (int i = 0; i < 16; i++) {
        vec2 offset = vec2(i & 3, i >> 2) - 1.0 - within;
        sum += vec4(colors[i], 1.0) * lanczos(abs(dot(offset, across))) *
               lanczos(abs(dot(offset, along)));
    }
    push.result.at[pixel.y * push.size.x + pixel.x] =
        vec4(clamp(sum.rgb / sum.a, least, most), 0.0);
}

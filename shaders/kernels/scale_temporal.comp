// Adds the jittered samples near each finished pixel to that pixel's history. All of it is linear
// in radiance, so that a still view comes to the mean over each pixel, beside lamps too.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "post/frame.glsl"

layout(push_constant, scalar) uniform wt_push_block {
    wt_gpu_upsampling push;
};

const float FALLOFF = 8.0; // of a sample's weight, which then has the variance of a pixel's box
const float BROAD_SHARE = 0.02, MOVING_FRAMES = 8.0;
const float SLACK = 0.1; // the share of the colours' range by which history may pass it

// `point` counts from the first pixel's centre. The corners weigh too little to be read.
vec4 resample(wt_read_vec4s picture, uvec2 size, vec2 point) {
    ivec2 corner = ivec2(floor(point));
    vec4 across = wt_catmull_rom(point.x - float(corner.x));
    vec4 down = wt_catmull_rom(point.y - float(corner.y));
    vec4 sum = vec4(0.0), least = vec4(WT_FAR), most = vec4(0.0);
    float total = 0.0;
    [[unroll]] for (int i = 0; i < 16; i++) {
        ivec2 at = ivec2(i & 3, i >> 2);
        int outer = int(at.x % 3 == 0) + int(at.y % 3 == 0);
        if (outer == 2) continue;
        vec4 texel = picture.at[wt_index_of(corner + at - 1, size)];
        sum += across[at.x] * down[at.y] * texel;
        total += across[at.x] * down[at.y];
        if (outer == 0) least = min(least, texel);
        if (outer == 0) most = max(most, texel);
    }
    return clamp(sum / total, least, most);
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (!wt_is_within(pixel, push.size)) return;
    vec2 scale = vec2(wt_root.size) / vec2(push.size), centre = (vec2(pixel) + 0.5) * scale;

    // Samples count by their distance in finished pixels. Those farther off only fill gaps.
    vec2 point = centre - push.point;
    ivec2 corner = ivec2(floor(point));
    vec4 near = vec4(0.0);
    vec3 broad = vec3(0.0);
    [[unroll]] for (int i = 0; i < 4; i++) {
        ivec2 at = corner + ivec2(i & 1, i >> 1);
        vec2 apart = abs(vec2(at) - point), finished = apart / scale;
        vec3 color = push.traced.at[wt_index_of(at, wt_root.size)].rgb;
        near += vec4(color, 1.0) * exp2(-FALLOFF * dot(finished, finished));
        broad += color * (1.0 - apart.x) * (1.0 - apart.y);
    }
    float usual = scale.x * scale.y * WT_PI / (log(2.0) * FALLOFF); // the mean of `near.a`
    vec4 fresh = (near + vec4(broad, 1.0) * (BROAD_SHARE * usual)) / usual * push.samples;

    uvec4 limits = push.limits.at[wt_index_of(ivec2(centre), wt_root.size)];
    vec2 motion = unpackHalf2x16(limits.w) / scale, before = vec2(pixel) + 0.5 + motion;
    vec4 history = vec4(0.0);
    if (all(greaterThan(before, vec2(0.0))) && all(lessThan(before, vec2(push.size)))) {
        history = motion == vec2(0.0) && push.size == push.previous_size
                      ? push.previous.at[wt_index_of(pixel, push.size)]
                      : resample(push.previous, push.previous_size,
                                 before * vec2(push.previous_size) / vec2(push.size) - 0.5);
        // Each resampling blurs, so a moving picture forgets sooner.
        float frames = mix(push.most_frames, MOVING_FRAMES, min(4.0 * length(motion), 1.0));
        history.a = min(history.a, frames * push.samples);
    }
    if (push.settled == 0u) {
        vec2 stale = wt_staleness_at(push.staleness, ivec2(centre));
        history.a = min(history.a, push.samples * (1.0 / max(max(stale.x, stale.y), 1e-6) - 1.0));
        vec3 least = wt_pairs_first(limits).rgb, most = wt_pairs_second(limits).rgb;
        vec3 slack = SLACK * (most - least);
        history.rgb = clamp(history.rgb, least - min(slack, 0.5 * least), most + slack);
    }
    float weight = history.a + fresh.a;
    push.next.at[wt_index_of(pixel, push.size)] =
        vec4((history.rgb * history.a + fresh.rgb) / weight, weight);
}

// One pass of the variance-guided a-trous filter (Schied et al. 2017), over both lobes' light.
//
// Two pixels weigh each other alike, by the sum of their variances. Weights from the centre's alone
// would let bright samples give their light away to neighbours that refuse it.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "interop/filter.h"
#include "post/albedos.glsl"
#include "post/frame.glsl"

layout(push_constant, scalar) uniform wt_push_block {
    wt_gpu_smoothing push;
};

// Each of these halves a tap's weight: squared distances between normals, and a height over the
// pixel's plane as a share of the tap's distance.
const float DIFFUSE_TURN = 0.03, SPECULAR_TURN = 0.01, PLANE_SLOPE = 0.3;
const float NOISY = 0.1; // a relative error

struct blend {
    vec4 own, sum; // the light, and the variance of its luminance
    float weight;
    float
        doubt; // the share of a neighbour's light that all of this pixel's samples may have missed
};

blend begin(vec4 own, float youth) {
    return blend(own, own, 1.0, 8.0 * youth / float(push.step * push.step));
}

// `unlike` is the negated logarithm of the weight that the surfaces give.
float weigh(blend b, vec4 other, float unlike) {
    float apart = wt_square(wt_luminance(other.rgb) - wt_luminance(b.own.rgb));
    float weight = exp2(-unlike - apart / (push.tolerance * abs(b.own.a + other.a) + 1e-37));
    // The least weight of a highlight would outshine the dark around it.
    float light = abs(wt_luminance(other.rgb));
    float credible = 3.0 * (abs(wt_luminance(b.own.rgb)) + b.doubt * light);
    if (credible < light) weight *= wt_square(wt_square(credible / light));
    return other.a >= 0.0 ? weight : 0.0;
}

// Two opposite taps. Where only one of them counts, a slope in the light would shift the mean, so a
// pixel takes more of one than of the other only while it is noisy.
void add(inout blend b, vec4 first, vec4 second, vec2 unlike, float share) {
    vec2 weights = share * vec2(weigh(b, first, unlike.x), weigh(b, second, unlike.y));
    float noise = b.own.a + dot(weights, vec2(first.a, second.a));
    float lopsided = noise / (abs(noise) + wt_square(NOISY * wt_luminance(b.own.rgb)) + 1e-37);
    weights = mix(vec2(min(weights.x, weights.y)), weights, lopsided);
    b.sum += vec4(vec3(weights.x), weights.x * weights.x) * first +
             vec4(vec3(weights.y), weights.y * weights.y) * second;
    b.weight += weights.x + weights.y;
}

vec4 finish(blend b) {
    return b.own.a < 0.0 ? b.own : b.sum / vec4(vec3(b.weight), b.weight * b.weight);
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (!wt_is_within(pixel, wt_root.size)) return;
    uint index = wt_index_of(pixel, wt_root.size);
    uvec4 pairs = push.source.at[index];
    vec2 youth = 1.0 / max(unpackHalf2x16(push.ages.at[index].x), 1.0);
    blend diffuse = begin(wt_pairs_first(pairs), youth.x);
    blend specular = begin(wt_pairs_second(pairs), youth.y);
    wt_facing own = wt_facing_at(wt_root.signals.places, index);

    // A tap's height over this pixel's plane is linear in its depth and in its offset.
    bool parallel = push.orthographic != 0u;
    float step = float(push.step), facing = dot(own.normal, wt_sight_of(pixel, parallel).direction);
    vec2 slope = vec2(dot(own.normal, wt_root.camera.right), -dot(own.normal, wt_root.camera.up));
    slope *= step * wt_root.camera.pixel_size;
    float span = step * wt_footprint(own.depth, parallel) + 1e-5 * own.depth;
    // A young pixel has more noise than it has detail to lose.
    float lobe = own.roughness * own.roughness;
    vec2 strictness = 1.0 / (vec2(DIFFUSE_TURN, SPECULAR_TURN + 0.2 * lobe * lobe) + youth * 0.3);

    [[unroll]] for (int i = 0; i < 4; i++) {
        uvec4 taps[2];
        mat2 unlike; // a column for each lobe
        [[unroll]] for (int side = 0; side < 2; side++) {
            ivec2 offset = (ivec2(i % 3, i / 3) - 1) * (1 - 2 * side);
            ivec2 at = pixel + offset * int(push.step);
            uint tap = wt_index_of(at, wt_root.size);
            wt_facing f = wt_facing_at(wt_root.signals.places, tap);
            taps[side] = push.source.at[tap];
            float deeper = f.depth - own.depth;
            float height = deeper * facing + dot(slope, vec2(offset)) * (parallel ? 1.0 : f.depth);
            float off_plane = wt_square(height / (PLANE_SLOPE * span + 0.02 * abs(deeper)));
            if (!(off_plane < 200.0) || !wt_is_within(at, wt_root.size)) off_plane = 200.0;
            vec3 turn = f.normal - own.normal;
            unlike[0][side] = off_plane + dot(turn, turn) * strictness.x;
            unlike[1][side] = off_plane + dot(turn, turn) * strictness.y +
                              50.0 * wt_square(f.roughness - own.roughness);
        }
        float share = i % 2 == 0 ? 0.49 : 0.7;
        add(diffuse, wt_pairs_first(taps[0]), wt_pairs_first(taps[1]), unlike[0], share);
        add(specular, wt_pairs_second(taps[0]), wt_pairs_second(taps[1]), unlike[1], share);
    }
    if (push.last == 0u) {
        push.result.at[index] = wt_pack_pairs(finish(diffuse), finish(specular));
        return;
    }
    wt_albedos albedos = wt_albedos_unpack(wt_root.signals.albedos.at[index]);
    push.result.at[index] = wt_chunk(max(wt_root.signals.emissions.at[index].rgb +
                                             finish(diffuse).rgb * albedos.diffuse +
                                             finish(specular).rgb * albedos.specular,
                                         0.0),
                                     0.0);
}

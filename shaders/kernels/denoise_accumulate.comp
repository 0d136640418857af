// Adds this frame's light to its history, and estimates the variance of the result.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "post/reproject.glsl"

// Returns the mean and its variance, which is negative for a lobe that the pixel lacks.
vec4 add_frame(inout wt_track t, float stale) {
    if (!t.present) return vec4(0.0, 0.0, 0.0, -1.0);
    float share = max(push.samples / min(t.age + push.samples, push.most_age), stale);
    float change = wt_luminance(t.fresh - t.mean);
    t.variance = (1.0 - share) * (t.variance + share * push.samples * change * change);
    t.mean = mix(t.mean, t.fresh, share);
    t.age = push.samples / share;
    // Until there are several frames to compare, the noise is taken to be as large as the light.
    float guess = wt_square(wt_luminance(t.mean)) * share;
    return vec4(t.mean, (t.variance + guess) / t.age);
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (!wt_is_within(pixel, wt_root.size)) return;
    wt_tracks t = wt_tracks_at(pixel);
    vec2 stale = wt_staleness_at(push.staleness, pixel);
    uint index = wt_index_of(pixel, wt_root.size);
    vec4 diffuse = add_frame(t.diffuse, stale.x), specular = add_frame(t.specular, stale.y);
    push.result.at[index] = wt_pack_pairs(diffuse, specular);
    push.next.diffuse.at[index] = vec4(t.diffuse.mean, t.diffuse.variance);
    push.next.specular.at[index] = vec4(t.specular.mean, t.specular.variance);
    vec2 ages = min(vec2(t.diffuse.age, t.specular.age), WT_LARGEST_HALF);
    push.next.ages.at[index] = uvec2(packHalf2x16(ages), floatBitsToUint(t.behind));
    wt_albedos albedos = wt_albedos_unpack(wt_root.signals.albedos.at[index]);
    bool mirrors = wt_max3(albedos.specular) > 4.0 * wt_max3(albedos.diffuse) &&
                   wt_facing_at(wt_root.signals.places, index).roughness < 0.15;
    push.motions.at[index] =
        mirrors ? packHalf2x16(clamp(t.reflection_motion, -WT_LARGEST_HALF, WT_LARGEST_HALF))
                : wt_root.signals.places.at[index].motion;
}

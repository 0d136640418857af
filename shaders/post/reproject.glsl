// Finds this frame's light at a pixel, and the history of the same surface and reflection.
#ifndef WT_POST_REPROJECT_GLSL
#define WT_POST_REPROJECT_GLSL

#include "interop/filter.h"
#include "post/albedos.glsl"
#include "post/frame.glsl"
#include "scene/history.glsl"

layout(push_constant, scalar) uniform wt_push_block {
    wt_gpu_accumulation push;
};

// One lobe's light over its albedo.
struct wt_track {
    vec3 fresh;
    bool present; // the pixel has this lobe
    vec3 mean;
    float variance, age; // as in wt_gpu_light_history
};

struct wt_tracks {
    wt_track diffuse, specular;
    float behind;
    vec2 reflection_motion;
};

// What a pixel of the previous frame must show to count as the same surface.
struct wt_likeness {
    float depth, depth_tolerance;
    vec3 normal;
    float normal_tolerance; // a squared distance
    float roughness;
};

struct wt_recall {
    vec4 light;
    float age, behind, weight;
};

// Returns whether the tap is alike.
bool wt_recall_tap(inout wt_recall sum, ivec2 pixel, float weight, wt_likeness like,
                   bool specular) {
    uint index = wt_index_of(pixel, wt_root.history.size);
    wt_facing f = wt_facing_at(push.previous_places, index);
    uvec2 ages = push.previous.ages.at[index];
    vec4 light = (specular ? push.previous.specular : push.previous.diffuse).at[index];
    vec2 both = unpackHalf2x16(ages.x);
    float age = specular ? both.y : both.x;
    vec3 turn = f.normal - like.normal;
    bool alike = wt_is_within(pixel, wt_root.history.size) && age > 0.0 &&
                 abs(f.depth - like.depth) <= like.depth_tolerance &&
                 dot(turn, turn) <= like.normal_tolerance &&
                 (!specular || abs(f.roughness - like.roughness) <= 0.3);
    if (!alike) weight = 0.0;
    sum.light += weight * light;
    sum.age += weight * age;
    sum.behind += weight * uintBitsToFloat(ages.y);
    sum.weight += weight;
    return alike;
}

// What Catmull and Rom's cubic adds to the bilinear mean of four taps that are all alike. Without
// it, each frame's resampling would blur shadows a little further.
vec3 wt_recall_detail(ivec2 corner, vec2 within, vec3 inner[4], wt_likeness like, bool specular) {
    vec4 cubic[2] = {wt_catmull_rom(within.x), wt_catmull_rom(within.y)};
    like.depth_tolerance *= 2.0;
    vec3 detail = vec3(0.0);
    [[unroll]] for (int i = 0; i < 8; i++) {
        int axis = i & 1, side = i >> 1 & 1, row = i >> 2;
        ivec2 near = axis == 0 ? ivec2(side, row) : ivec2(row, side), far = near;
        far[axis] = 3 * side - 1;
        wt_recall outer = wt_recall(vec4(0.0), 0.0, 0.0, 0.0);
        if (!wt_recall_tap(outer, corner + far, 1.0, like, specular)) continue;
        ivec2 other = near;
        other[axis] = 1 - side;
        vec3 bend =
            outer.light.rgb - 2.0 * inner[near.x + 2 * near.y] + inner[other.x + 2 * other.y];
        detail +=
            bend * cubic[axis][3 * side] * (row == 0 ? 1.0 - within[1 - axis] : within[1 - axis]);
    }
    return detail;
}

// `point` is in the previous frame's pixels. The result's weight is 0 if nothing there is alike.
wt_recall wt_recall_at(vec2 point, wt_likeness like, bool specular, bool sharp) {
    wt_recall sum = wt_recall(vec4(0.0), 0.0, 0.0, 0.0);
    point = clamp(point, -4.0, 65536.0);
    ivec2 corner = ivec2(floor(point - 0.5));
    vec2 within = point - 0.5 - vec2(corner);
    vec3 inner[4];
    [[unroll]] for (int i = 0; i < 4; i++) {
        vec2 share = mix(1.0 - within, within, vec2(i & 1, i >> 1));
        wt_recall tap = wt_recall(vec4(0.0), 0.0, 0.0, 0.0);
        sharp = wt_recall_tap(tap, corner + ivec2(i & 1, i >> 1), 1.0, like, specular) && sharp;
        float weight = share.x * share.y;
        inner[i] = tap.light.rgb;
        sum = wt_recall(sum.light + weight * tap.light, sum.age + weight * tap.age,
                        sum.behind + weight * tap.behind, sum.weight + weight * tap.weight);
    }
    if (sharp && within != vec2(0.0)) {
        vec3 detail = wt_recall_detail(corner, within, inner, like, specular);
        sum.light.rgb += clamp(detail, -0.5 * abs(sum.light.rgb), 0.5 * abs(sum.light.rgb));
    }
    // Jitter takes a pixel on an edge from one side to the other, and a neighbour has that side.
    if (sum.weight < 0.05) {
        like.depth_tolerance *= 1.5;
        like.normal_tolerance *= 2.0;
        [[dont_unroll]] for (int i = 0; i < 9; i++) {
            ivec2 offset = ivec2(i % 3, i / 3) - 1;
            wt_recall_tap(sum, ivec2(floor(point)) + offset, offset.x * offset.y == 0 ? 0.1 : 0.05,
                          like, specular);
        }
    }
    float scale = 1.0 / max(sum.weight, 1e-30);
    return wt_recall(sum.light * scale, sum.age * scale, sum.behind * scale, sum.weight);
}

// How far behind the surface this frame's rays put its reflection, as wt_gpu_light_history has it,
// and their luminance: it is the bright parts that must be followed. A curved surface brings its
// reflection closer.
vec2 wt_reflection_behind(ivec2 pixel, wt_facing own, float range, float footprint) {
    float sum = 0.0, light = 0.0, turn = 0.0, turns = 1e-6;
    [[unroll]] for (int i = 0; i < 5; i++) {
        ivec2 offset = i == 4 ? ivec2(0) : 4 * ivec2(i & 1, i >> 1) - 2;
        uint index = wt_index_of(pixel + offset, wt_root.size);
        wt_facing f = wt_facing_at(wt_root.signals.places, index);
        vec4 specular = wt_root.signals.speculars.at[index];
        float apart = distance(f.normal, own.normal);
        if (apart > 0.7 || abs(f.depth - own.depth) > 30.0 * footprint) continue;
        turn += apart;
        turns += length(vec2(offset));
        float weight = specular.w > 0.0 ? abs(wt_luminance(specular.rgb)) : 0.0;
        sum += weight * (specular.w / (specular.w + range));
        light += weight;
    }
    float behind = min(sum / max(light, 1e-30), 0.999), reach = range * behind / (1.0 - behind);
    reach /= 1.0 + 2.0 * reach * turn / (turns * footprint);
    return vec2(reach / (reach + range), light / 5.0);
}

// Follows a reflection to where it was seen, which is not where its surface was.
void wt_follow_reflection(inout wt_tracks t, ivec2 pixel, wt_facing own, vec3 albedo, vec2 motion,
                          wt_likeness like) {
    bool parallel = push.orthographic != 0u;
    vec2 rescale = vec2(wt_root.history.size) / vec2(wt_root.size);
    wt_recall found = wt_recall_at((vec2(pixel) + 0.5 + motion) * rescale, like, true, false);
    wt_sight sight = wt_sight_of(pixel, parallel);
    vec3 position = sight.start + own.depth * sight.direction, toward = normalize(sight.direction);
    vec3 before = parallel ? wt_root.history.forward : normalize(position - wt_root.history.eye);
    float parallax = distance(toward, before), range = own.depth * length(sight.direction);
    vec2 behind = wt_reflection_behind(pixel, own, range, wt_footprint(own.depth, parallel));
    float known = abs(wt_luminance(found.light.rgb * albedo)) * min(found.age, 6.0);
    t.behind = mix(found.behind, behind.x, behind.y / max(behind.y + known, 1e-30));

    float sharp = t.behind * (1.0 - smoothstep(0.4, 1.0, own.roughness));
    if ((parallax > 1e-6 || motion != vec2(0.0)) && sharp > 0.0) {
        float reach = range * sharp / (1.0 - sharp), depth, surface_depth;
        vec2 image, surface;
        wt_previous_pixel(vec4(position + reach * toward, 1.0), image, depth);
        wt_previous_pixel(vec4(position, 1.0), surface, surface_depth);
        vec2 slide = (image - surface) / rescale;
        like.depth_tolerance *= 1.0 + length(slide);
        like.normal_tolerance = 0.05;
        wt_recall mirrored =
            wt_recall_at((vec2(pixel) + 0.5 + motion + slide) * rescale, like, true, true);
        if (mirrored.weight > 0.0 && depth > 0.0) {
            found = mirrored;
            t.reflection_motion = motion + slide;
        } else {
            parallax *= 4.0;
        }
    }
    // What is followed is only the middle of the lobe, so a turning view still outdates it.
    float lasts = 0.3 * (own.roughness * own.roughness + 0.03) / max(parallax, 1e-9);
    t.specular.mean = found.light.rgb;
    t.specular.variance = found.light.a;
    t.specular.age = min(found.age, (2.0 + lasts) * push.samples);
}

wt_tracks wt_tracks_at(ivec2 pixel) {
    uint index = wt_index_of(pixel, wt_root.size);
    wt_albedos albedos = wt_albedos_unpack(wt_root.signals.albedos.at[index]);
    vec3 specular = wt_root.signals.speculars.at[index].rgb;
    vec3 diffuse = wt_chunk_vector(wt_chunk_read(wt_root.film, index)) - specular -
                   wt_root.signals.emissions.at[index].rgb;
    uvec4 place = wt_chunk_read(wt_root.signals.places, index);
    vec2 motion = unpackHalf2x16(place.z);
    wt_tracks t = wt_tracks(wt_track(wt_demodulate(diffuse, albedos.diffuse),
                                     albedos.diffuse != vec3(0.0), vec3(0.0), 0.0, 0.0),
                            wt_track(wt_demodulate(specular, albedos.specular),
                                     albedos.specular != vec3(0.0), vec3(0.0), 0.0, 0.0),
                            0.0, motion);
    wt_facing own = wt_facing_at(wt_root.signals.places, index);
    float depth = wt_chunk_float(place);
    if (uvec2(push.previous_places) == uvec2(0u) || !(depth > 0.0) || own.depth == WT_FAR) return t;

    bool parallel = push.orthographic != 0u;
    vec2 rescale = vec2(wt_root.history.size) / vec2(wt_root.size);
    float cosine = abs(dot(own.normal, normalize(wt_sight_of(pixel, parallel).direction)));
    float footprint = wt_footprint(depth, parallel) * max(1.0 / rescale.y, 1.0);
    wt_likeness like = wt_likeness(depth, 2.0 * footprint / max(cosine, 0.05) + 1e-4 * depth,
                                   own.normal, 0.25, own.roughness);
    if (t.diffuse.present) {
        wt_recall found = wt_recall_at((vec2(pixel) + 0.5 + motion) * rescale, like, false, true);
        t.diffuse.mean = found.light.rgb;
        t.diffuse.variance = found.light.a;
        t.diffuse.age = found.age;
    }
    if (t.specular.present) wt_follow_reflection(t, pixel, own, albedos.specular, motion, like);
    return t;
}

#endif

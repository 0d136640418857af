// Choosing one local light: by the light tree, by power, or because it is the only one.
#ifndef WT_LIGHT_CHOICE_GLSL
#define WT_LIGHT_CHOICE_GLSL

#include "light/sample.glsl"

// One step of PCG's RXS-M-XS generator (O'Neill 2014). A choice among a million lights needs more
// bits than a sample's own numbers have.
uint wt_light_bits(inout uint state) {
    state = state * 747796405u + 2891336453u;
    uint word = ((state >> ((state >> 28) + 4u)) ^ state) * 277803737u;
    return (word >> 22) ^ word;
}

uint wt_light_seed(vec3 u) {
    uvec3 bits = floatBitsToUint(u);
    uint state = bits.x;
    state = wt_light_bits(state) ^ bits.y;
    return wt_light_bits(state) + bits.z;
}

// An estimate of the irradiance that a cluster gives, which is zero only if that is. It follows
// Conty Estevez and Kulla (2018), but takes the mean of the emitters' cosines where they take a
// bound, and uses the cone only to cull. The constants gave the least variance on floors and walls
// among fields of lamps, clouds of triangles and windows.
float wt_cluster_importance(wt_gpu_light_cluster cluster, vec3 position, vec3 normal) {
    vec3 v = position - cluster.center;
    float squared = dot(v, v) + 1e-30, ahead = dot(cluster.axis, v);
    float softened = squared + 0.12 * dot(cluster.extent, cluster.extent);
    float nearness = inversesqrt(softened);

    // E[max(x, 0)] is about (mean + sqrt(mean^2 + 0.75 variance)) / 2.
    float mean = min((ahead + 0.2 * cluster.depth) * nearness, 1.0);
    float blur = max(0.25 - 0.25 * dot(cluster.axis, cluster.axis), 0.0);
    float emitted = max(mean + sqrt(mean * mean + blur), 0.02);

    // Of a wide layer of lights, the nearest give nearly all, so the cosine is taken towards them.
    vec3 gap = max(abs(v) - cluster.extent, 0.0);
    float thickness = dot(abs(normal), cluster.extent);
    float cosine = (0.8 * thickness - dot(normal, v)) *
                   inversesqrt(dot(gap, gap) + 3.0 * thickness * thickness + 1e-4 * softened);
    float received = wt_light_welcome(clamp(cosine + wt_light_openness(normal), -1.0, 1.0));

    bool reaches = ahead + cluster.spread * sqrt(squared) + cluster.depth > 0.0;
    return reaches ? cluster.weight * nearness * nearness * emitted * received : 0.0;
}

vec2 wt_unpack_bfloats(uint pair) {
    return uintBitsToFloat(uvec2(pair << 16, pair & 0xffff0000u));
}

wt_gpu_light_cluster wt_unpack_child(wt_gpu_light_child child) {
    ivec3 steps = ivec3(child.axis) << ivec3(22, 12, 2) >> 22;
    vec2 z_depth = wt_unpack_bfloats(child.extent_z_depth);
    vec2 weight_spread = wt_unpack_bfloats(child.weight_spread);
    return wt_gpu_light_cluster(child.center, child.link, vec3(steps) * (1.0 / WT_LIGHT_AXIS_STEPS),
                                weight_spread.y,
                                vec3(wt_unpack_bfloats(child.extent_xy), z_depth.x), z_depth.y,
                                weight_spread.x, uint[3](0u, 0u, 0u));
}

// The importance of a node's children, and their links.
vec4 wt_node_importance(uint node, vec3 position, vec3 normal, out uvec4 links) {
    vec4 importance;
    [[unroll]] for (uint i = 0u; i < 4u; i++) {
        wt_gpu_light_child child = wt_root.lights.children.at[4u * node + i];
        importance[i] = wt_cluster_importance(wt_unpack_child(child), position, normal);
        links[i] = child.link;
    }
    return importance;
}

// The same for the four children of the root from `first`, which must be a constant.
vec4 wt_root_importance(uint first, vec3 position, vec3 normal, out uvec4 links) {
    vec4 importance = vec4(0.0);
    [[unroll]] for (uint i = 0u; i < 4u; i++) {
        links[i] = wt_root.lights.roots[first + i].link;
        if (first + i < wt_root.lights.root_count)
            importance[i] =
                wt_cluster_importance(wt_root.lights.roots[first + i], position, normal);
    }
    return importance;
}

float wt_sum4(vec4 v) {
    return v.x + v.y + v.z + v.w;
}

// Takes one of four links by importance, and stretches `u` back over [0, 1).
uint wt_pick_link(vec4 importance, uvec4 links, inout float u, inout float probability) {
    float one = importance.x, two = one + importance.y, three = two + importance.z;
    float total = three + importance.w, x = min(u, 0.9999998) * total;
    float taken = x < one ? one : x < two ? importance.y : x < three ? importance.z : importance.w;
    u = (x - (x < one ? 0.0 : x < two ? one : x < three ? two : three)) / taken;
    probability *= total > 0.0 ? taken / total : 0.0;
    return x < one ? links.x : x < two ? links.y : x < three ? links.z : links.w;
}

uint wt_tree_choose(vec3 position, vec3 normal, float u, uint state, inout float probability) {
    uvec4 links;
    vec4 importance = wt_root_importance(0u, position, normal, links);
    if (wt_root.lights.root_count > 4u) {
        uvec4 more_links;
        vec4 more = wt_root_importance(4u, position, normal, more_links);
        vec4 halves = vec4(wt_sum4(importance), wt_sum4(more), 0.0, 0.0);
        if (wt_pick_link(halves, uvec4(0u, 1u, 0u, 0u), u, probability) == 1u) {
            importance = more;
            links = more_links;
        }
    }
    uint link = wt_pick_link(importance, links, u, probability);
    while (wt_lights_have(WT_LIGHTS_NODES) && link < WT_LIGHT_LEAF && probability > 0.0) {
        // The first choices keep the strata of `u`, until stretching has used up its bits.
        if (probability < 1.0 / 512.0) u = float(wt_light_bits(state) >> 8) * WT_EPSILON;
        importance = wt_node_importance(link, position, normal, links);
        link = wt_pick_link(importance, links, u, probability);
    }
    return link & ~WT_LIGHT_LEAF;
}

float wt_share_of(vec4 importance, uint child, float total) {
    float taken = child < 2u ? (child == 0u ? importance.x : importance.y)
                             : (child == 2u ? importance.z : importance.w);
    return taken > 0.0 ? taken / total : 0.0;
}

// Climbs from `place` to the root.
float wt_tree_probability(uint place, vec3 position, vec3 normal) {
    float probability = 1.0;
    uvec4 links;
    while (wt_lights_have(WT_LIGHTS_NODES) && place >= WT_LIGHT_ROOTS) {
        vec4 importance = wt_node_importance(place >> 2, position, normal, links);
        probability *= wt_share_of(importance, place & 3u, wt_sum4(importance));
        place = wt_root.lights.parents.at[place >> 2];
    }
    vec4 low = wt_root_importance(0u, position, normal, links), high = vec4(0.0);
    if (wt_root.lights.root_count > 4u) high = wt_root_importance(4u, position, normal, links);
    return probability *
           wt_share_of(place < 4u ? low : high, place & 3u, wt_sum4(low) + wt_sum4(high));
}

uint wt_power_choose(float u, uint state) {
    uint bits = uint(min(u, WT_BELOW_ONE) * 256.0) << 24 | wt_light_bits(state) >> 8, index, low;
    umulExtended(bits, wt_root.lights.bucket_count, index, low);
    wt_gpu_light_bucket bucket = wt_root.lights.buckets.at[index];
    return wt_light_bits(state) < bucket.threshold ? bucket.light : bucket.alias;
}

bool wt_lights_by_power() {
    return wt_lights_have(WT_LIGHTS_POWER) &&
           (!wt_lights_have(WT_LIGHTS_TREE) || wt_root.lights.bucket_count != 0u);
}

// Multiplies `probability` by that of the choice; if it is then 0, the record means nothing.
wt_gpu_light wt_local_choose(vec3 position, vec3 normal, vec3 u, inout float probability) {
    if (wt_lights_by_power()) {
        wt_gpu_light light = wt_root.lights.records.at[wt_power_choose(u.z, wt_light_seed(u))];
        probability *= light.probability;
        return light;
    }
    if (!wt_lights_have(WT_LIGHTS_TREE)) return wt_root.lights.only_light;
    uint index = wt_tree_choose(position, normal, u.z, wt_light_seed(u), probability);
    return wt_root.lights.records.at[probability > 0.0 ? index : 0u];
}

float wt_local_probability(wt_gpu_light light, vec3 position, vec3 normal) {
    if (wt_lights_by_power()) return light.probability;
    return wt_lights_have(WT_LIGHTS_TREE) ? wt_tree_probability(light.place, position, normal)
                                          : 1.0;
}

#endif

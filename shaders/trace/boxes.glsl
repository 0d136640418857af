// The test of a ray against a node's eight boxes, two at a time in half precision.
//
// Half precision suffices because the ray is first moved, in single precision, to its closest
// approach to the node's centre, where every number that matters is below 2. Rounding then moves
// a plane by less than 2^-9 of the node's radius, and the boxes are widened by twice that.
#ifndef WT_TRACE_BOXES_GLSL
#define WT_TRACE_BOXES_GLSL

#include "math/chunk.glsl"
#include "scene/root.glsl"

#ifdef WT_FLOAT16
#define wt_pair f16vec2
#define wt_pair_load unpackFloat2x16
#define wt_pair_bits packFloat2x16
#else
#define wt_pair vec2
#define wt_pair_load unpackHalf2x16
#define wt_pair_bits packHalf2x16
#endif

// Distances inside a node are scaled by this, so that the steepest slope still fits a half.
const float WT_BOX_SCALE = 1.0 / 16.0;

struct wt_box_ray {
    vec3 slope; // WT_BOX_SCALE / direction
    wt_pair slope_xy, slope_zz;
    // For each axis: bits 0 to 2 are the chunk of the near planes, bits 8 to 15 the near slots.
    uvec3 order;
};

wt_box_ray wt_box_ray_make(vec3 direction) {
    wt_box_ray ray;
    bvec3 negative = lessThan(direction, vec3(0.0));
    vec3 steep = WT_BOX_SCALE / max(abs(direction), 1.0 / 131072.0);
    ray.slope = mix(steep, -steep, negative);
    ray.slope_xy = wt_pair(ray.slope.xy);
    ray.slope_zz = wt_pair(ray.slope.zz);
    const uvec3 lower = uvec3(0x5500u, 0x3300u, 0x0f00u) + WT_NODE_PLANES + uvec3(0u, 2u, 4u);
    ray.order = mix(lower, lower ^ 0xff01u, negative);
    return ray;
}

// Sets `links`, and returns a bit for each slot whose box the ray misses before `limit`.
uint wt_boxes_missed(uint node, vec3 origin, vec3 direction, wt_box_ray ray, float limit,
                     out wt_gpu_node_links links) {
    wt_read_uvec4s chunks = wt_root.geometry.nodes;
    uint base = node << 3 | node & 7u;
    uvec3 near_chunks = base ^ ray.order & 7u;
    uvec4 head = chunks.at[base ^ WT_NODE_FRAME], tail = chunks.at[base ^ WT_NODE_LINKS];
    wt_gpu_node_frame frame = wt_gpu_node_frame(wt_chunk_vector(head), wt_chunk_float(head));
    links = wt_gpu_node_links(tail.x, tail.y, tail.z, tail.w);
    uvec4 near_x = chunks.at[near_chunks.x], far_x = chunks.at[near_chunks.x ^ 1u];
    uvec4 near_y = chunks.at[near_chunks.y], far_y = chunks.at[near_chunks.y ^ 1u];
    uvec4 near_z = chunks.at[near_chunks.z], far_z = chunks.at[near_chunks.z ^ 1u];

    vec3 to_center = (frame.center - origin) * frame.inverse_radius;
    float along = dot(to_center, direction);
    vec3 middle = (to_center - along * direction) * ray.slope;
    // The second term covers the single-precision steps here and in the triangle test.
    vec3 slack = (1.0 / 256.0 + abs(along) / 1048576.0) * abs(ray.slope);
    wt_pair x = wt_pair(vec2(middle.x - slack.x, middle.x + slack.x));
    wt_pair y = wt_pair(vec2(middle.y - slack.y, middle.y + slack.y));
    wt_pair z = wt_pair(vec2(middle.z - slack.z, middle.z + slack.z));
    wt_pair span = wt_pair(vec2(-along, limit * frame.inverse_radius - along) * WT_BOX_SCALE);

    uint signs = 0u;
    [[unroll]] for (int i = 0; i < 4; i++) {
        wt_pair enter_xy = max(fma(wt_pair_load(near_x[i]), ray.slope_xy.xx, x.xx),
                               fma(wt_pair_load(near_y[i]), ray.slope_xy.yy, y.xx));
        wt_pair enter_z = max(fma(wt_pair_load(near_z[i]), ray.slope_zz, z.xx), span.xx);
        wt_pair leave_xy = min(fma(wt_pair_load(far_x[i]), ray.slope_xy.xx, x.yy),
                               fma(wt_pair_load(far_y[i]), ray.slope_xy.yy, y.yy));
        wt_pair leave_z = min(fma(wt_pair_load(far_z[i]), ray.slope_zz, z.yy), span.yy);
        // Negated, because NVIDIA's compiler splits a nested min or max into slower scalar ones.
        uint gaps = wt_pair_bits(min(-enter_xy, -enter_z) - max(-leave_xy, -leave_z));
        signs = signs >> 1 | gaps & 0x80008000u;
    }
    return signs >> 12 | signs >> 24;
}

// The nearest or the furthest of the slots in bits 8 to 15 of `slots`, as its bit.
uint wt_boxes_next(uint slots, wt_box_ray ray, bool furthest) {
    if (furthest) ray.order = ~ray.order;
    slots &= 0xff00u;
    slots = (slots & ray.order.z) != 0u ? slots & ray.order.z : slots;
    slots = (slots & ray.order.y) != 0u ? slots & ray.order.y : slots;
    return (slots & ray.order.x) != 0u ? slots & ray.order.x : slots;
}

#endif

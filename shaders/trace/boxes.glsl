// The test of a ray against a node's eight boxes, two at a time in half precision.
//
// Half precision suffices because the ray is first moved, in single precision, to its closest
// approach to the node's centre. If it meets a box, no coordinate of that point exceeds 1.37 of the
// node's radius, and no plane's exceeds 1. Rounding that point, the slope and their product then
// moves a plane by at most 3.37 / 1024, or by 2.37 / 2048 if it is to nearest and fma is fused.
// Rounding the sums keeps their order. The boxes are widened by a little more.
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
    vec3 slope; // WT_BOX_SCALE / direction, but at most 8192
    wt_pair slope_xy, slope_zx;
    // For each axis: bits 4 to 6 are the near planes' byte offset, bits 8 to 15 the near slots.
    uvec3 order;
};

wt_box_ray wt_box_ray_make(vec3 direction) {
    wt_box_ray ray;
    ivec3 bits = floatBitsToInt(direction);
    vec3 nudge = intBitsToFloat(bits & int(0x80000000u) | floatBitsToInt(1.0 / 8192.0));
    ray.slope = 1.0 / fma(direction, vec3(1.0 / WT_BOX_SCALE), nudge);
    ray.slope_xy = wt_pair(ray.slope.xy);
    ray.slope_zx = wt_pair(ray.slope.zx);
    const uvec3 lower =
        uvec3(0x5500u, 0x3300u, 0x0f00u) + 16u * (WT_NODE_PLANES + uvec3(0u, 2u, 4u));
    ray.order = lower ^ uvec3(bits >> 31) & 0xff10u;
    return ray;
}

// From a byte offset NVIDIA's compiler makes one instruction, and from an index three.
#define wt_node_load(offset) wt_root.geometry.nodes.at[(offset) >> 4]

// Sets `links`, and returns a bit for each slot whose box the ray misses before `limit`.
uint wt_boxes_missed(uint node, vec3 origin, vec3 direction, wt_box_ray ray, float limit,
                     out wt_gpu_node_links links) {
    uint base = (node << 3 | node & 7u) << 4;
    uvec3 near = base ^ ray.order & 0x70u;
    uvec4 head = wt_node_load(base ^ 16u * WT_NODE_FRAME),
          tail = wt_node_load(base ^ 16u * WT_NODE_LINKS);
    wt_gpu_node_frame frame = wt_gpu_node_frame(wt_chunk_vector(head), wt_chunk_float(head));
    links = wt_gpu_node_links(tail.x, tail.y, tail.z, tail.w);
    uvec4 near_x = wt_node_load(near.x), far_x = wt_node_load(near.x ^ 16u);
    uvec4 near_y = wt_node_load(near.y), far_y = wt_node_load(near.y ^ 16u);
    uvec4 near_z = wt_node_load(near.z), far_z = wt_node_load(near.z ^ 16u);

    vec3 to_center = (frame.center - origin) * frame.inverse_radius;
    float along = dot(to_center, direction);
    vec3 middle = (to_center - along * direction) * ray.slope;
    // The second term covers the single-precision steps here and in the triangle test.
    vec3 slack = (wt_root.geometry.box_slack + abs(along) / 1048576.0) * abs(ray.slope);
    wt_pair x = wt_pair(vec2(middle.x - slack.x, middle.x + slack.x));
    wt_pair y = wt_pair(vec2(middle.y - slack.y, middle.y + slack.y));
    wt_pair z = wt_pair(vec2(middle.z - slack.z, middle.z + slack.z));
    wt_pair span = wt_pair(vec2(-along, limit * frame.inverse_radius - along) * WT_BOX_SCALE);

    uint signs = 0u;
    [[unroll]] for (int i = 0; i < 4; i++) {
        wt_pair enter_xy = max(fma(wt_pair_load(near_x[i]), ray.slope_xy.xx, x.xx),
                               fma(wt_pair_load(near_y[i]), ray.slope_xy.yy, y.xx));
        wt_pair enter_z = max(fma(wt_pair_load(near_z[i]), ray.slope_zx.xx, z.xx), span.xx);
        wt_pair leave_xy = min(fma(wt_pair_load(far_x[i]), ray.slope_xy.xx, x.yy),
                               fma(wt_pair_load(far_y[i]), ray.slope_xy.yy, y.yy));
        wt_pair leave_z = min(fma(wt_pair_load(far_z[i]), ray.slope_zx.xx, z.yy), span.yy);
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

// The first step of the top level: bounds each loose instance, and gives it a key.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "tree/top.glsl"

wt_box bound_tree(mat3x4 to_world, uint root) {
    mat3 size = transpose(mat3(abs(to_world[0].xyz), abs(to_world[1].xyz), abs(to_world[2].xyz)));
    vec3 shift = abs(vec3(to_world[0].w, to_world[1].w, to_world[2].w));
    wt_box boxes[8];
    wt_node_read_boxes(job.nodes, root, boxes);
    [[unroll]] for (uint slot = 0u; slot < 8u; slot++) {
        wt_box box = boxes[slot];
        if (box.lower.x > box.upper.x) continue;
        vec3 center = vec4(0.5 * (box.lower + box.upper), 1.0) * to_world;
        vec3 rounding = (size * max(abs(box.lower), abs(box.upper)) + shift) / 2097152.0;
        vec3 reach = size * (0.5 * (box.upper - box.lower)) + rounding;
        boxes[slot] = wt_box(center - reach, center + reach);
    }
    return wt_boxes_join(boxes);
}

wt_box bound_shape(mat3x4 to_world, bool disk) {
    vec3 center = vec4(0.0, 0.0, 0.0, 1.0) * to_world, axes = vec3(1.0, 1.0, disk ? 0.0 : 1.0);
    vec3 reach = vec3(length(to_world[0].xyz * axes), length(to_world[1].xyz * axes),
                      length(to_world[2].xyz * axes));
    return wt_box(center - 1.00001 * reach, center + 1.00001 * reach);
}

mat3x4 magnitudes(mat3x4 m) {
    return mat3x4(abs(m[0]), abs(m[1]), abs(m[2]));
}

uvec2 morton_code(vec3 point) {
    uvec3 cell = uvec3(clamp((point - job.corner) * job.inverse_side, 0.0, 1.0) * 2097151.0);
    uvec2 code = uvec2(0u);
    [[unroll]] for (uint bit = 1u; bit < 64u; bit++) code[bit >> 5] |=
        (cell[(bit - 1u) % 3u] >> (bit - 1u) / 3u & 1u) << (bit & 31u);
    return code;
}

void main() {
    uint index = wt_tree_thread();
    if (index <= WT_TOP_LEVELS) job.counts.at[index] = index == 0u ? 1u : 0u;
    if (index == 0u) job.ranges.at[0] = uvec2(0u, job.item_count);
    if (index >= job.item_count) return;
    uvec2 item = job.items.at[index];
    wt_gpu_instance instance = job.instances.at[item.x];
    mat3x4 to_world = mat3x4(instance.to_world[0], instance.to_world[1], instance.to_world[2]);
    mat3x4 to_object = mat3x4(instance.to_object[0], instance.to_object[1], instance.to_object[2]);
    wt_box box = item.y == WT_NONE
                     ? bound_shape(to_world, (instance.flags & WT_INSTANCE_DISK) != 0u)
                     : bound_tree(to_world, item.y);
    // A ray's rounding on its way into object space, carried back to the world.
    vec3 error = vec4(max(abs(box.lower), abs(box.upper)), 1.0) * magnitudes(to_object) / 4194304.0;
    vec3 margin = vec4(error, 0.0) * magnitudes(to_world);
    wt_box_write(job.item_boxes, index, wt_box_pad(wt_box(box.lower - margin, box.upper + margin)));
    uvec2 code = morton_code(0.5 * (box.lower + box.upper));
    job.keys.at[index] = uvec2(code.x & ~job.item_mask | index, code.y);
}

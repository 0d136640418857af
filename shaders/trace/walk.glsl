// The `compute` traversal: one ray's walk through our own tree, a step at a time, so that a kernel
// can hand an idle lane a new ray. What a ray finds does not depend on the other lanes.
#ifndef WT_TRACE_WALK_GLSL
#define WT_TRACE_WALK_GLSL

#include "trace/boxes.glsl"
#include "trace/filter.glsl"

// The ray in the space of the tree being walked.
vec3 wt_walk_origin, wt_walk_direction;
float wt_walk_scale; // that space's units for each of the world's

// `across` spans the plane at right angles to it. Among instances the ray turns every few steps, so
// there each node and each leaf finds what it needs of these, which frees a dozen registers.
vec2 wt_walk_across_x; // x and z
vec3 wt_walk_across_y;
wt_box_ray wt_walk_boxes;

wt_ray wt_walk_ray; // in the world; its distance shrinks to the closest hit so far
wt_gpu_hit wt_walk_hit;
vec3 wt_walk_transmittance;

// A group is a node's children of one kind: x is the first one's index, bits 0 to 7 of y are the
// slots of that kind, and bits 8 to 15 the slots still to visit.
uvec2 wt_walk_nodes, wt_walk_leaves;
uvec2 wt_walk_stack[WT_BVH_MAX_DEPTH + 2];
uint wt_walk_depth;

// Inside an instance: its index, its WT_LEAF_* flags and the stack's depth at its root, else 0.
uint wt_walk_instance, wt_walk_flags, wt_walk_floor;

// A triangle that was opaque when the tree was built may be in several leaves along one ray. A
// shadow ray remembers those that have dimmed it by their keys, so that none does twice. If it
// meets more than eight, it takes them in order, eight to a walk.
const uint WT_WALK_LAST_KEY = 0x7fffffffu;
uvec4 wt_walk_passed[2]; // ascending, and then WT_NONE
uvec2 wt_walk_keys;      // the first and last that this walk counts
vec3 wt_walk_settled;    // the transmittance before this walk
bool wt_walk_overflowed;

#define wt_group_pending(group) ((group).y > 0xffu)
// On the stack, a group of leaves has its index inverted.
#define wt_group_is_leaves(group) (int((group).x) < 0)
#define wt_walk_busy() ((wt_walk_nodes.y | wt_walk_leaves.y) > 0xffu)

// Takes the slot whose bit is `bit` out of the group, and returns that child's index.
uint wt_group_take(inout uvec2 group, uint bit) {
    group.y ^= bit;
    return group.x + bitCount(group.y & (bit >> 8) - 1u);
}

// The first of the two is level, which saves a product for each corner.
void wt_walk_find_across() {
    vec3 d = wt_walk_direction;
    float z = abs(d.z) < 1e-15 ? 1e-15 : d.z;
    vec2 level = vec2(z, -d.x) * inversesqrt(z * z + d.x * d.x);
    wt_walk_across_x = level;
    wt_walk_across_y = vec3(d.y * level.y, d.z * level.x - d.x * level.y, -d.y * level.x);
}

void wt_walk_aim(vec3 origin, vec3 direction, float scale) {
    wt_walk_origin = origin;
    wt_walk_direction = direction;
    wt_walk_scale = scale;
    if (wt_scene_has(WT_SCENE_PLACED)) return;
    wt_walk_boxes = wt_box_ray_make(direction);
    wt_walk_find_across();
}

void wt_walk_stop() {
    wt_walk_nodes.y = wt_walk_leaves.y = wt_walk_depth = wt_walk_floor = 0u;
    wt_walk_instance = WT_NONE;
    if (wt_scene_has(WT_SCENE_RESTYLED)) wt_walk_keys = uvec2(0u, WT_WALK_LAST_KEY);
}

void wt_walk_from_root() {
    wt_walk_nodes = uvec2(0u, 0x101u);
    if (wt_scene_has(WT_SCENE_RESTYLED)) {
        wt_walk_passed[0] = wt_walk_passed[1] = uvec4(WT_NONE);
        wt_walk_overflowed = false;
    }
    if (wt_scene_has(WT_SCENE_PLACED) && wt_root.geometry.loose_root != 0u)
        wt_walk_stack[wt_walk_depth++] = uvec2(wt_root.geometry.loose_root, 0x101u);
}

void wt_walk_begin(wt_ray ray) {
    wt_walk_stop();
    wt_walk_aim(ray.origin, ray.direction, 1.0);
    wt_walk_ray = ray;
    wt_walk_hit = WT_MISS;
    wt_walk_transmittance = vec3(1.0);
    if (wt_scene_has(WT_SCENE_RESTYLED)) wt_walk_settled = vec3(1.0);
    wt_walk_from_root();
}

float wt_walk_local(float distance) {
    return wt_scene_has(WT_SCENE_PLACED) ? distance * wt_walk_scale : distance;
}

// A shadow ray looks near its light first, where window frames and lamp shades stop most.
void wt_walk_node(bool shadow) {
    if (wt_scene_has(WT_SCENE_PLACED)) wt_walk_boxes = wt_box_ray_make(wt_walk_direction);
    uint node = wt_group_take(wt_walk_nodes, wt_boxes_next(wt_walk_nodes.y, wt_walk_boxes, shadow));
    wt_gpu_node_links links;
    wt_note_lanes(WT_LANES_NODE);
    uint hits = ~wt_boxes_missed(node, wt_walk_origin, wt_walk_direction, wt_walk_boxes,
                                 wt_walk_local(wt_walk_ray.distance), links);
    wt_walk_leaves = uvec2(links.first_leaf, (hits & links.leaf_mask) << 8 | links.leaf_mask);
    hits &= links.node_mask;
    if (hits == 0u) return;
    if (wt_group_pending(wt_walk_nodes)) wt_walk_stack[wt_walk_depth++] = wt_walk_nodes;
    wt_walk_nodes = uvec2(links.first_node, hits << 8 | links.node_mask);
}

// Whether a surface that `passes` so much is to dim the shadow ray now.
bool wt_walk_counts(wt_gpu_hit hit, bool may_repeat, vec3 passes) {
    if (!may_repeat) return wt_walk_keys.x == 0u;
    uint key = (wt_hash(hit.instance) ^ hit.triangle) & WT_WALK_LAST_KEY;
    if (passes == vec3(1.0) || key < wt_walk_keys.x || key > wt_walk_keys.y ||
        any(equal(wt_walk_passed[0], uvec4(key))) || any(equal(wt_walk_passed[1], uvec4(key))))
        return false;
    [[unroll]] for (uint i = 0u; i < 8u; i++) {
        uint held = wt_walk_passed[i / 4u][i % 4u];
        wt_walk_passed[i / 4u][i % 4u] = min(held, key);
        key = max(held, key);
    }
    if (key == WT_NONE) return true;
    wt_walk_keys.y = key - 1u;
    wt_walk_overflowed = true;
    return true;
}

// After a walk that has left keys out. One that overflowed is repeated for the eight that it kept.
void wt_walk_again() {
    if (wt_walk_overflowed) {
        wt_walk_transmittance = wt_walk_settled;
    } else {
        wt_walk_settled = wt_walk_transmittance;
        wt_walk_keys = uvec2(wt_walk_keys.y + 1u, WT_WALK_LAST_KEY);
    }
    wt_walk_from_root();
}

// Offers the walk a surface at `distance`. Of two at one distance the lower id wins, so the
// tree's shape cannot matter. A surface that is `elsewhere` dims the ray in another leaf.
void wt_walk_offer(bool shadow, wt_gpu_hit hit, float distance, bool back, uint flags,
                   bool elsewhere) {
    if (!(distance > 0.0 && distance <= wt_walk_ray.distance)) return;
    bool may_repeat = (flags & (WT_LEAF_FILTERED | WT_LEAF_CHOPPED)) == 0u;
    if (wt_scene_has(WT_SCENE_RESTYLED)) {
        uint style = wt_instance_style(hit.instance).flags;
        bool passes = (style & WT_INSTANCE_FILTERED) != 0u;
        flags = (passes ? WT_LEAF_FILTERED : 0u) |
                ((style & WT_INSTANCE_CULLED) != 0u ? WT_LEAF_CULLED : 0u);
    }
    bool filtered = wt_scene_has(WT_SCENE_FILTERED) && (flags & WT_LEAF_FILTERED) != 0u;
    // Without instances the two rays are one, and only one stays in registers.
    vec3 origin = wt_scene_has(WT_SCENE_PLACED) ? wt_walk_ray.origin : wt_walk_origin;
    vec3 direction = wt_scene_has(WT_SCENE_PLACED) ? wt_walk_ray.direction : wt_walk_direction;
    if (shadow) {
        if (filtered) {
            if (elsewhere) return;
            vec3 passes = wt_filter_passes(hit, origin, direction);
            if (wt_scene_has(WT_SCENE_RESTYLED) && !wt_walk_counts(hit, may_repeat, passes)) return;
            wt_walk_transmittance *= passes;
            if (wt_max3(wt_walk_transmittance) > 0.0) return;
        }
        wt_walk_stop();
        wt_walk_hit.instance = 0u;
        return;
    }
    if (distance == wt_walk_ray.distance &&
        (hit.instance == wt_walk_hit.instance ? hit.triangle >= wt_walk_hit.triangle
                                              : hit.instance > wt_walk_hit.instance))
        return;
    if (wt_scene_has(WT_SCENE_CULLED) && wt_walk_ray.culls && back &&
        (flags & WT_LEAF_CULLED) != 0u)
        return;
    if (filtered && !wt_filter_stops(hit, origin, direction, wt_walk_ray.seed)) return;
    wt_walk_ray.distance = distance;
    wt_walk_hit = hit;
}

// A corner as seen along the ray. It is the same in every triangle that shares the corner, and an
// edge's sign is then exact or zero, so no ray slips between two (after Woop, Benthin, Wald 2013).
vec2 wt_walk_project(vec3 corner) {
    precise vec3 v = corner - wt_walk_origin;
    precise vec2 seen =
        vec2(fma(v.x, wt_walk_across_x.x, v.z * wt_walk_across_x.y),
             fma(v.x, wt_walk_across_y.x, fma(v.y, wt_walk_across_y.y, v.z * wt_walk_across_y.z)));
    return seen;
}

float wt_walk_edge(vec2 a, vec2 b) {
    precise float side = a.x * b.y - a.y * b.x;
    return side;
}

// A ray along an edge is inside both triangles; one in the triangle's plane is inside neither.
bool wt_walk_inside(float a, float b, float c) {
    return (min(min(a, b), c) >= 0.0) != (max(max(a, b), c) <= 0.0);
}

// Whether the ray crosses a chopped leaf's first or second triangle in that leaf's part. All its
// leaves compute the same mark, so one of them says yes.
bool wt_walk_owns(wt_gpu_leaf leaf, bool first) {
    vec2 a = wt_walk_project(leaf.p0), c = wt_walk_project(leaf.p2);
    vec2 b = wt_walk_project(first ? leaf.p1 : leaf.p3);
    // Turned so that the sliver lies along x, or the products below would cancel.
    vec2 u = dot(b - a, b - a) > dot(c - a, c - a) ? b - a : c - a;
    u /= abs(u.x) + abs(u.y);
    vec3 x = vec3(a.x, b.x, c.x), y = vec3(a.y, b.y, c.y);
    precise vec3 along = x * u.x + y * u.y, aside = y * u.x - x * u.y;
    vec3 weights = abs(along.yzx * aside.zxy - along.zxy * aside.yzx);
    weights /= max(weights.x + weights.y + weights.z, 1e-37);

    uint axis = (leaf.flags & WT_LEAF_CHOPPED) >> WT_LEAF_AXIS_SHIFT;
    mat3x4 rows = transpose(mat4x3(leaf.p0, leaf.p1, leaf.p2, leaf.p3));
    precise vec4 at = axis == 1u ? rows[0] : axis == 2u ? rows[1] : rows[2];
    at -= min(min(at.x, at.y), min(at.z, at.w));
    float share = dot(weights, first ? at.xyz : at.xwz) / max(wt_max3(at.xyz), at.w);
    uint mark = min(uint(share * float(WT_LEAF_MARKS)), WT_LEAF_MARKS - 1u);
    return mark >= (leaf.flags >> WT_LEAF_FROM_SHIFT) % WT_LEAF_MARKS &&
           mark <= leaf.flags >> WT_LEAF_TO_SHIFT;
}

void wt_walk_enter(wt_gpu_leaf leaf, vec3 origin, vec3 direction) {
    if (wt_group_pending(wt_walk_nodes)) wt_walk_stack[wt_walk_depth++] = wt_walk_nodes;
    if (wt_group_pending(wt_walk_leaves))
        wt_walk_stack[wt_walk_depth++] = uvec2(~wt_walk_leaves.x, wt_walk_leaves.y);
    wt_walk_floor = wt_walk_depth;
    wt_walk_instance = leaf.instance;
    wt_walk_flags = leaf.flags;
    float square = dot(direction, direction), shrink = inversesqrt(square);
    wt_walk_aim(origin, direction * shrink, square * shrink);
    wt_walk_nodes = uvec2(leaf.first, 0x101u);
    wt_walk_leaves.y = 0u;
}

layout(buffer_reference, scalar, buffer_reference_align = 16) readonly
    restrict buffer wt_leaf_chunks {
    uvec4 at[][4];
};

wt_gpu_leaf wt_leaf_load(uint index) {
    uvec4 c[4];
    [[unroll]] for (uint i = 0u; i < 4u; i++) c[i] =
        wt_leaf_chunks(wt_root.geometry.leaves).at[index][i];
    return wt_gpu_leaf(wt_chunk_vector(c[0]), c[0].w, wt_chunk_vector(c[1]), c[1].w,
                       wt_chunk_vector(c[2]), c[2].w, wt_chunk_vector(c[3]), c[3].w);
}

void wt_walk_leaf(bool shadow) {
    uint bit = wt_walk_leaves.y & 0xff00u;
    wt_gpu_leaf leaf = wt_leaf_load(wt_group_take(wt_walk_leaves, bit & -bit));
    wt_note_lanes(WT_LANES_LEAF);
    bool first, second, shape = false;
    vec2 crossings = vec2(0.0);
    if (wt_scene_has(WT_SCENE_PLACED) && (leaf.flags & WT_LEAF_INSTANCE) != 0u) {
        mat3 linear = mat3(leaf.p0, leaf.p1, leaf.p2);
        vec3 origin = linear * wt_walk_origin + leaf.p3, direction = linear * wt_walk_direction;
        if (!wt_scene_has(WT_SCENE_SHAPES) || leaf.first != WT_NONE) {
            wt_walk_enter(leaf, origin, direction);
            return;
        }
        shape = true;
        crossings =
            wt_shape_crossings(wt_instance_at(leaf.instance).flags, origin, direction, false);
        first = crossings.x > 0.0;
        second = crossings.y > 0.0;
    } else {
        if (wt_scene_has(WT_SCENE_PLACED)) wt_walk_find_across();
        vec2 a = wt_walk_project(leaf.p0), b = wt_walk_project(leaf.p1);
        vec2 c = wt_walk_project(leaf.p2), d = wt_walk_project(leaf.p3);
        float diagonal = wt_walk_edge(c, a);
        bool paired = leaf.second != WT_NONE;
        first = wt_walk_inside(wt_walk_edge(a, b), wt_walk_edge(b, c), diagonal);
        second = wt_walk_inside(wt_walk_edge(c, d), wt_walk_edge(d, a), -diagonal) && paired;
        if (wt_scene_has(WT_SCENE_PLACED) && wt_walk_instance != WT_NONE) {
            leaf.instance = wt_walk_instance;
            leaf.flags |= wt_walk_flags;
        }
    }
    while (first || second) {
        wt_gpu_hit hit = wt_gpu_hit(leaf.instance, first ? leaf.first : leaf.second);
        vec3 diagonal = leaf.p2 - leaf.p0;
        precise vec3 side = first ? leaf.p1 - leaf.p0 : leaf.p3 - leaf.p0;
        if ((leaf.flags & (first ? WT_LEAF_FIRST_AT_P2 : WT_LEAF_SECOND_AT_P2)) != 0u)
            side -= diagonal;
        vec3 normal = cross(side, diagonal); // the second triangle's points backwards
        float approach = dot(wt_walk_direction, normal);
        float distance = dot(leaf.p0 - wt_walk_origin, normal) / wt_walk_local(approach);
        bool back = approach > 0.0 == first;
        if (shape) {
            hit.triangle = first ? 0u : 1u;
            distance = first ? crossings.x : crossings.y;
            back = !first;
        }
        bool elsewhere = false;
        if (shadow && wt_scene_has(WT_SCENE_CROWDED) && wt_scene_has(WT_SCENE_FILTERED) &&
            (leaf.flags & WT_LEAF_CHOPPED) != 0u &&
            (wt_scene_has(WT_SCENE_RESTYLED) || (leaf.flags & WT_LEAF_FILTERED) != 0u))
            elsewhere = !wt_walk_owns(leaf, first);
        second = second && first;
        first = false;
        wt_walk_offer(shadow, hit, distance, back, leaf.flags, elsewhere);
    }
}

// Finds the next group once the present one is done.
void wt_walk_pop() {
    if (!wt_scene_has(WT_SCENE_PLACED)) {
        if (!wt_group_pending(wt_walk_nodes) && wt_walk_depth != 0u)
            wt_walk_nodes = wt_walk_stack[--wt_walk_depth];
        return;
    }
    if (wt_walk_busy() || wt_walk_depth == 0u) return;
    if (wt_walk_depth == wt_walk_floor) {
        wt_walk_floor = 0u;
        wt_walk_instance = WT_NONE;
        wt_walk_aim(wt_walk_ray.origin, wt_walk_ray.direction, 1.0);
    }
    uvec2 group = wt_walk_stack[--wt_walk_depth];
    if (wt_group_is_leaves(group))
        wt_walk_leaves = uvec2(~group.x, group.y);
    else
        wt_walk_nodes = group;
}

// At most one node and one leaf. Does nothing in a lane that is not busy.
void wt_walk_step(bool shadow) {
    if (wt_group_pending(wt_walk_nodes) && !wt_group_pending(wt_walk_leaves)) wt_walk_node(shadow);
    if (wt_group_pending(wt_walk_leaves)) wt_walk_leaf(shadow);
    wt_walk_pop();
    if (wt_scene_has(WT_SCENE_RESTYLED) && shadow && !wt_walk_busy() &&
        wt_walk_keys.y != WT_WALK_LAST_KEY)
        wt_walk_again();
}

vec3 wt_walk_light() {
    if (wt_walk_hit.instance != WT_NONE) return vec3(0.0);
    return wt_scene_has(WT_SCENE_FILTERED) ? wt_walk_transmittance : vec3(1.0);
}

wt_gpu_hit wt_trace_closest(wt_ray ray) {
    for (wt_walk_begin(ray); wt_walk_busy();) wt_walk_step(false);
    return wt_walk_hit;
}

vec3 wt_trace_any(wt_ray ray) {
    for (wt_walk_begin(ray); wt_walk_busy();) wt_walk_step(true);
    return wt_walk_light();
}

#endif

#include "support/tree_walk.h"

#include "base/memory.h"

#include <string.h>

typedef struct walk {
    const tree_node *nodes;
    const wt_gpu_leaf *leaves;
    tree_ray *ray;
    wt_vec3 origin, direction;    // in the space of the tree being walked
    const wt_gpu_leaf *placement; // null in the world's tree
} walk;

static float from_half(uint32_t half) {
    int exponent = half >> 10 & 31, fraction = half & 1023;
    float size = ldexpf((float)(exponent ? 1024 + fraction : 2 * fraction), exponent - 25);
    return half & 0x8000 ? -size : size;
}

tree_node tree_decode(const wt_bvh *bvh, uint32_t index) {
    uint32_t chunks[8][4];
    for (uint32_t k = 0; k < 8; k++)
        memcpy(chunks[k], &bvh->nodes[8 * (size_t)index + (k ^ (index & 7))], sizeof *chunks);
    tree_node node;
    memcpy(&node.frame, chunks[WT_NODE_FRAME], sizeof node.frame);
    memcpy(&node.links, chunks[WT_NODE_LINKS], sizeof node.links);
    for (uint32_t slot = 0; slot < 8; slot++)
        for (uint32_t k = 0; k < 6; k++)
            node.planes[slot][k / 2][k % 2] =
                from_half(chunks[WT_NODE_PLANES + k][slot % 4] >> slot / 4 * 16 & 0xffff);
    return node;
}

tree_node *tree_decode_all(const wt_bvh *bvh) {
    tree_node *nodes = wt_allocate(bvh->node_count, sizeof *nodes);
    for (uint32_t i = 0; nodes && i < bvh->node_count; i++) nodes[i] = tree_decode(bvh, i);
    return nodes;
}

static double volume(const double a[3], const double b[3], const double c[3]) {
    return a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) +
           a[2] * (b[0] * c[1] - b[1] * c[0]);
}

double tree_meet(wt_vec3 origin, wt_vec3 direction, wt_vec3 a, wt_vec3 b, wt_vec3 c) {
    double d[3], o[3], e[3], f[3];
    for (int i = 0; i < 3; i++) {
        d[i] = direction.at[i];
        o[i] = (double)origin.at[i] - a.at[i];
        e[i] = (double)b.at[i] - a.at[i];
        f[i] = (double)c.at[i] - a.at[i];
    }
    double whole = volume(d, e, f), u = volume(d, o, f) / whole, v = volume(d, e, o) / whole;
    double distance = -volume(o, e, f) / whole;
    return u >= 0 && v >= 0 && u + v <= 1 && distance > 0 ? distance : INFINITY;
}

// These return true when the walk is over.
static bool visit_node(const walk *w, uint32_t index);

static wt_vec3 to_object(const wt_gpu_leaf *leaf, wt_vec3 v) {
    return wt_vec3_add(wt_vec3_add(wt_vec3_scale(leaf->p0, v.x), wt_vec3_scale(leaf->p1, v.y)),
                       wt_vec3_scale(leaf->p2, v.z));
}

// Whether the point at `distance` lies in the part that the leaf stands for.
static bool owns(const walk *w, const wt_gpu_leaf *leaf, double distance) {
    if (!(leaf->flags & WT_LEAF_CHOPPED)) return true;
    uint32_t axis = ((leaf->flags & WT_LEAF_CHOPPED) >> WT_LEAF_AXIS_SHIFT) - 1;
    wt_box box = wt_box_grow(
        wt_box_grow(wt_box_grow((wt_box){leaf->p0, leaf->p0}, leaf->p1), leaf->p2), leaf->p3);
    double at = w->origin.at[axis] + distance * w->direction.at[axis] - box.lower.at[axis];
    double mark = floor(at / wt_box_size(box).at[axis] * WT_LEAF_MARKS);
    mark = WT_CLAMP(mark, 0, WT_LEAF_MARKS - 1);
    return mark >= (leaf->flags >> WT_LEAF_FROM_SHIFT) % WT_LEAF_MARKS &&
           mark <= leaf->flags >> WT_LEAF_TO_SHIFT;
}

static bool visit_leaf(const walk *w, const wt_gpu_leaf *leaf) {
    tree_ray *ray = w->ray;
    ray->leaves++;
    if (leaf->flags & WT_LEAF_INSTANCE) {
        walk inner = *w;
        inner.origin = wt_vec3_add(to_object(leaf, w->origin), leaf->p3);
        inner.direction = to_object(leaf, w->direction);
        inner.placement = leaf;
        return leaf->first != WT_NONE && visit_node(&inner, leaf->first);
    }
    const wt_gpu_leaf *owner = w->placement ? w->placement : leaf;
    for (int i = 0; i < (leaf->second == WT_NONE ? 1 : 2); i++) {
        double distance = tree_meet(w->origin, w->direction, leaf->p0, i ? leaf->p2 : leaf->p1,
                                    i ? leaf->p3 : leaf->p2);
        if (!(distance < ray->distance)) continue;
        if (ray->any && owner->flags & WT_LEAF_FILTERED) {
            ray->crossings += owns(w, leaf, distance);
            continue;
        }
        ray->distance = distance;
        ray->triangle = i ? leaf->second : leaf->first;
        ray->instance = owner->instance;
        if (ray->any) return true;
    }
    return false;
}

static uint32_t entered_slots(const walk *w, const tree_node *node, uint32_t octant) {
    double origin[3], step[3];
    for (int axis = 0; axis < 3; axis++) {
        double scale = node->frame.inverse_radius;
        origin[axis] = ((double)w->origin.at[axis] - node->frame.center.at[axis]) * scale;
        step[axis] = 1 / (w->direction.at[axis] * scale);
    }
    uint32_t entered = 0;
    for (uint32_t slot = 0; slot < 8; slot++) {
        double enter = 0, leave = w->ray->distance;
        for (int axis = 0; axis < 3; axis++) {
            uint32_t back = octant >> axis & 1;
            double margin = w->ray->widening * fabs(step[axis]);
            double near = (node->planes[slot][axis][back] - origin[axis]) * step[axis] - margin;
            double far = (node->planes[slot][axis][!back] - origin[axis]) * step[axis] + margin;
            enter = WT_MAX(near, enter);
            leave = WT_MIN(far, leave);
        }
        entered |= (uint32_t)(enter <= leave) << slot;
    }
    return entered;
}

static uint32_t rank_in(uint32_t mask, uint32_t slot) {
    return (uint32_t)__builtin_popcount(mask & ((1u << slot) - 1));
}

static bool visit_node(const walk *w, uint32_t index) {
    w->ray->nodes++;
    uint32_t octant = 0;
    for (int axis = 0; axis < 3; axis++)
        octant |= (signbit(w->direction.at[axis]) ? 1u : 0) << axis;
    wt_gpu_node_links links = w->nodes[index].links;
    uint32_t entered = entered_slots(w, &w->nodes[index], octant);
    for (uint32_t slot = 0; slot < 8; slot++)
        if ((entered & links.leaf_mask) >> slot & 1 &&
            visit_leaf(w, &w->leaves[links.first_leaf + rank_in(links.leaf_mask, slot)]))
            return true;
    tree_order order = w->ray->order;
    uint32_t flip = order == TREE_NEAR_FIRST ? octant : order == TREE_FAR_FIRST ? octant ^ 7 : 0;
    for (uint32_t i = 0; i < 8; i++)
        if ((entered & links.node_mask) >> (i ^ flip) & 1 &&
            visit_node(w, links.first_node + rank_in(links.node_mask, i ^ flip)))
            return true;
    return false;
}

void tree_walk(const tree_node *nodes, const wt_gpu_leaf *leaves, tree_ray *ray) {
    ray->triangle = ray->instance = WT_NONE;
    ray->crossings = ray->nodes = ray->leaves = 0;
    visit_node(&(walk){nodes, leaves, ray, ray->origin, ray->direction, NULL}, 0);
}

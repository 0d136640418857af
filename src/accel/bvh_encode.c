// Writes a wide tree as the nodes and leaves of interop/bvh.h.
#include "accel/bvh_tree.h"

#include "base/parallel.h"

#include <string.h>

enum { HALF_ONE = 0x3c00, HALF_SIGN = 0x8000 };

typedef struct encoding {
    const wt_bvh_tree *tree, *prototypes;
    wt_bvh *bvh;
} encoding;

// The largest half that is at most `value`, which lies in [-1, 1]. Never a subnormal, which a GPU
// may read as zero.
static uint32_t half_below(double value) {
    if (fabs(value) < 0x1p-14) return value < 0 ? HALF_SIGN | 0x0400 : 0;
    uint64_t bits;
    double size = fabs(value);
    memcpy(&bits, &size, sizeof bits);
    const uint64_t dropped = ((uint64_t)1 << 42) - 1;
    uint32_t half = (uint32_t)((bits + (value < 0 ? dropped : 0)) >> 42) - ((1023 - 15) << 10);
    return value < 0 ? HALF_SIGN | half : half;
}

static wt_gpu_node_frame frame_of(wt_box box) {
    wt_vec3 center = wt_box_center(box);
    float radius = wt_vec3_largest(
        wt_vec3_max(wt_vec3_sub(box.upper, center), wt_vec3_sub(center, box.lower)));
    // The floor keeps any distance finite in the node's units.
    return (wt_gpu_node_frame){center, (1 - 0x1p-21f) / WT_MAX(radius, 0x1p-60f)};
}

static bool is_nearer(wt_vec3 point, wt_vec3 near, wt_vec3 far) {
    wt_vec3 a = wt_vec3_sub(near, point), b = wt_vec3_sub(far, point);
    return wt_vec3_dot(a, a) < wt_vec3_dot(b, b);
}

static wt_gpu_leaf encode_leaf(const encoding *job, const wt_binary_node *node) {
    const wt_accel_input *input = job->tree->input;
    const wt_bvh_item *item = &job->tree->items[node->children[0]];
    wt_vec3 p[4];
    uint32_t first = item->first, second = item->second, flags = item->flags | node->children[1],
             instance;
    if (item->flags & WT_LEAF_INSTANCE) {
        wt_accel_instance placed = input->placed[item->first];
        const wt_vec4 *rows = input->instances[placed.instance].to_object;
        p[0] = wt_vec3_make(rows[0].x, rows[1].x, rows[2].x);
        p[1] = wt_vec3_make(rows[0].y, rows[1].y, rows[2].y);
        p[2] = wt_vec3_make(rows[0].z, rows[1].z, rows[2].z);
        p[3] = wt_vec3_make(rows[0].w, rows[1].w, rows[2].w);
        first =
            placed.prototype == WT_NONE ? WT_NONE : job->prototypes[placed.prototype].first_node;
        instance = placed.instance;
    } else {
        wt_bvh_item_corners(job->tree, item, p);
        instance = input->triangles[first].instance;
        if (is_nearer(p[1], p[2], p[0])) flags |= WT_LEAF_FIRST_AT_P2;
        if (is_nearer(p[3], p[2], p[0])) flags |= WT_LEAF_SECOND_AT_P2;
        first += input->motion.known_triangles;
        if (second != WT_NONE) second += input->motion.known_triangles;
        if (job->tree->deforming)
            flags |= item->corner << WT_LEAF_CORNER_SHIFT | item->apex << WT_LEAF_APEX_SHIFT;
    }
    return (wt_gpu_leaf){p[0], first, p[1], second, p[2], instance, p[3], flags};
}

static void encode_node(const encoding *job, const wt_wide_node *node, uint32_t index) {
    const wt_bvh_tree *tree = job->tree;
    wt_gpu_node_frame frame = {.inverse_radius = 1};
    if (node->source != WT_NONE) frame = frame_of(tree->binary[node->source].box);
    wt_gpu_node_links links = {.first_node = tree->first_node + node->first_node,
                               .first_leaf = tree->first_leaf + node->first_leaf};
    uint32_t chunks[8][4] = {0};
    wt_gpu_leaf *leaf = job->bvh->leaves + (links.first_leaf - job->bvh->start.leaf);
    for (uint32_t s = 0; s < WT_BVH_WIDTH; s++) {
        const wt_binary_node *child =
            node->slots[s] == WT_NONE ? NULL : &tree->binary[node->slots[s]];
        for (uint32_t axis = 0; axis < 3; axis++) {
            uint32_t lower = HALF_ONE, upper = HALF_SIGN | HALF_ONE; // no ray enters this
            if (child) {
                double center = frame.center.at[axis], scale = frame.inverse_radius;
                lower = half_below((child->box.lower.at[axis] - center) * scale);
                upper = half_below((center - child->box.upper.at[axis]) * scale) ^ HALF_SIGN;
            }
            chunks[WT_NODE_PLANES + 2 * axis][s % 4] |= lower << s / 4 * 16;
            chunks[WT_NODE_PLANES + 2 * axis + 1][s % 4] |= upper << s / 4 * 16;
        }
        if (child && wt_binary_is_leaf(child)) {
            links.leaf_mask |= 1u << s;
            *leaf++ = encode_leaf(job, child);
        } else if (child) {
            links.node_mask |= 1u << s;
        }
    }
    memcpy(chunks[WT_NODE_FRAME], &frame, sizeof frame);
    memcpy(chunks[WT_NODE_LINKS], &links, sizeof links);
    wt_uvec4 *line = job->bvh->nodes + 8 * (size_t)(index - job->bvh->start.node);
    for (uint32_t k = 0; k < 8; k++) memcpy(&line[k ^ (index & 7)], chunks[k], sizeof *chunks);
}

static void encode_nodes(void *context, size_t begin, size_t end) {
    const encoding *job = context;
    for (size_t i = begin; i < end; i++)
        encode_node(job, &job->tree->wide.items[i], job->tree->first_node + (uint32_t)i);
}

void wt_bvh_encode(const wt_bvh_tree *tree, const wt_bvh_tree *prototypes, wt_bvh *bvh) {
    wt_parallel_for(tree->wide.count, 512, encode_nodes, &(encoding){tree, prototypes, bvh});
}

// Builds the binary tree with Embree, splitting items in space where that pays.
#include "accel/bvh_tree.h"

#include <embree4/rtcore.h>
#include <pthread.h>

typedef struct draft {
    wt_box box;
    struct draft *children[2];
    uint32_t item, leaf_count;
} draft;

static RTCDevice device;

static void start_embree(void) {
    device = rtcNewDevice(NULL);
}

static wt_box box_of(const struct RTCBuildPrimitive *p) {
    return (wt_box){{{p->lower_x, p->lower_y, p->lower_z}}, {{p->upper_x, p->upper_y, p->upper_z}}};
}

static struct RTCBounds bounds_of(wt_box b) {
    return (struct RTCBounds){b.lower.x, b.lower.y, b.lower.z, 0,
                              b.upper.x, b.upper.y, b.upper.z, 0};
}

static void *create_node(RTCThreadLocalAllocator allocator, unsigned count, void *tree) {
    (void)count, (void)tree;
    return rtcThreadLocalAlloc(allocator, sizeof(draft), 8);
}

static void set_children(void *node, void **children, unsigned count, void *tree) {
    (void)count, (void)tree;
    draft *a = children[0], *b = children[1];
    if (a && b)
        *(draft *)node =
            (draft){wt_box_join(a->box, b->box), {a, b}, 0, a->leaf_count + b->leaf_count};
}

static void set_bounds(void *node, const struct RTCBounds **bounds, unsigned count, void *tree) {
    (void)node, (void)bounds, (void)count, (void)tree;
}

static void *create_leaf(RTCThreadLocalAllocator allocator, const struct RTCBuildPrimitive *piece,
                         size_t count, void *context) {
    (void)count;
    const wt_bvh_tree *tree = context;
    draft *leaf = rtcThreadLocalAlloc(allocator, sizeof *leaf, 8);
    wt_box box = wt_bvh_pad(box_of(piece), tree->pieces[piece->primID].box);
    if (leaf) *leaf = (draft){.box = box, .item = piece->primID, .leaf_count = 1};
    return leaf;
}

// Embree leaves a piece alone if one side is empty.
static void split_piece(const struct RTCBuildPrimitive *piece, unsigned axis, float position,
                        struct RTCBounds *left, struct RTCBounds *right, void *context) {
    const wt_bvh_tree *tree = context;
    const wt_bvh_item *item = &tree->items[piece->primID];
    wt_box box = box_of(piece), sides[2] = {wt_box_empty(), wt_box_empty()};
    if (item->whole) {
        sides[wt_box_center(box).at[axis] >= position] = box;
    } else {
        static const int edges[5][2] = {{0, 1}, {1, 2}, {2, 3}, {3, 0}, {0, 2}};
        wt_vec3 corners[4];
        wt_bvh_item_corners(tree, item, corners);
        for (int e = 0; e < 5; e++) {
            wt_vec3 a = corners[edges[e][0]], b = corners[edges[e][1]], cut;
            if (a.at[axis] <= position) sides[0] = wt_box_grow(sides[0], a);
            if (a.at[axis] >= position) sides[1] = wt_box_grow(sides[1], a);
            if ((a.at[axis] < position) == (b.at[axis] < position)) continue;
            double t = ((double)position - a.at[axis]) / ((double)b.at[axis] - a.at[axis]);
            for (int i = 0; i < 3; i++)
                cut.at[i] = (float)(a.at[i] + t * ((double)b.at[i] - a.at[i]));
            cut.at[axis] = position;
            for (int s = 0; s < 2; s++) sides[s] = wt_box_grow(sides[s], cut);
        }
        for (int s = 0; s < 2; s++)
            sides[s] = (wt_box){wt_vec3_max(sides[s].lower, box.lower),
                                wt_vec3_min(sides[s].upper, box.upper)};
    }
    *left = bounds_of(sides[0]);
    *right = bounds_of(sides[1]);
}

static void flatten(wt_binary_node *nodes, const draft *from, uint32_t index, uint32_t parent) {
    nodes[index] = (wt_binary_node){from->box, {from->item, WT_NONE}, parent, from->leaf_count};
    if (from->leaf_count == 1) return;
    for (uint32_t i = 0; i < 2; i++) {
        nodes[index].children[i] = index + (i ? 2 * from->children[0]->leaf_count : 1);
        flatten(nodes, from->children[i], nodes[index].children[i], index);
    }
}

bool wt_bvh_split(wt_bvh_tree *tree) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_embree);
    if (!device) return false;
    struct RTCBuildArguments arguments = rtcDefaultBuildArguments();
    arguments.primitiveCount = tree->item_count;
    arguments.primitiveArrayCapacity = (size_t)(tree->item_count * (1.0 + tree->effort));
    arguments.primitives =
        aligned_alloc(32, arguments.primitiveArrayCapacity * sizeof *arguments.primitives);
    arguments.bvh = rtcNewBVH(device);
    arguments.buildQuality = RTC_BUILD_QUALITY_HIGH;
    arguments.maxDepth = 1024;
    arguments.maxLeafSize = 1;
    arguments.createNode = create_node;
    arguments.setNodeChildren = set_children;
    arguments.setNodeBounds = set_bounds;
    arguments.createLeaf = create_leaf;
    arguments.splitPrimitive = split_piece;
    arguments.userPtr = tree;
    const draft *root = NULL;
    if (arguments.primitives && arguments.bvh) {
        for (uint32_t i = 0; i < tree->item_count; i++) {
            wt_box b = tree->pieces[i].box;
            arguments.primitives[i] = (struct RTCBuildPrimitive){
                b.lower.x, b.lower.y, b.lower.z, 0, b.upper.x, b.upper.y, b.upper.z, i};
        }
        root = rtcBuildBVH(&arguments);
    }
    free(arguments.primitives);
    if (root) tree->binary = wt_allocate(2 * (size_t)root->leaf_count, sizeof *tree->binary);
    if (tree->binary) {
        tree->leaf_count = root->leaf_count;
        flatten(tree->binary, root, 0, WT_NONE);
    }
    if (arguments.bvh) rtcReleaseBVH(arguments.bvh);
    return tree->binary;
}

#include "support/tree_fixture.h"

#include "support/test.h"

int tree_set_up(void **state) {
    tree_fixture *f = *state = wt_allocate_zeroed(1, sizeof *f);
    if (!f) return -1;
    f->instances[TREE_OPAQUE].flags = WT_INSTANCE_MERGED | WT_INSTANCE_CULLED;
    f->instances[TREE_FILTERED].flags = WT_INSTANCE_MERGED | WT_INSTANCE_FILTERED;
    f->input = (wt_accel_input){
        .prototypes = f->prototypes, .instances = f->instances, .placed = f->placed};
    f->seed = 1;
    return 0;
}

int tree_tear_down(void **state) {
    tree_fixture *f = *state;
    wt_bvh_release(&f->bvh);
    free(f->triangles.items);
    free(f->nodes);
    free(f->uses);
    free(f);
    return 0;
}

wt_vec3 tree_random_vector(tree_fixture *f, float size) {
    wt_vec3 v;
    for (int axis = 0; axis < 3; axis++) v.at[axis] = size * (float)(2 * test_random(&f->seed) - 1);
    return v;
}

void tree_add(tree_fixture *f, uint32_t owner, wt_vec3 a, wt_vec3 b, wt_vec3 c) {
    assert_true(wt_array_push(&f->triangles, (wt_gpu_triangle){a, owner, b, 0, c, 0}));
    f->input.triangles = f->triangles.items;
    if (owner == WT_NONE)
        f->prototypes[f->input.prototype_count - 1].triangle_count++;
    else
        ++*(owner == TREE_OPAQUE ? &f->input.opaque_count : &f->input.filtered_count);
}

void tree_start_prototype(tree_fixture *f, bool filtered) {
    f->prototypes[f->input.prototype_count++] =
        (wt_prototype){(uint32_t)f->triangles.count, 0, filtered, NULL};
}

void tree_add_soup(tree_fixture *f, uint32_t owner, int quads) {
    for (int i = 0; i < quads; i++) {
        wt_vec3 a = tree_random_vector(f, 1),
                c = wt_vec3_add(a, tree_random_vector(f, i % 16 ? 0.1f : 2));
        tree_add(f, owner, a, wt_vec3_add(a, tree_random_vector(f, 0.05f)), c);
        tree_add(f, owner, c, wt_vec3_add(c, tree_random_vector(f, 0.05f)), a);
    }
}

void tree_place(tree_fixture *f, uint32_t prototype, uint32_t flags, const wt_transform *to_world) {
    uint32_t index = TREE_FILTERED + 1 + f->input.placed_count;
    wt_transform to_object;
    assert_true(wt_transform_invert(to_world, &to_object));
    f->instances[index].flags = flags;
    for (int row = 0; row < 3; row++) {
        f->instances[index].to_world[row] = wt_transform_row(to_world, row);
        f->instances[index].to_object[row] = wt_transform_row(&to_object, row);
    }
    f->placed[f->input.placed_count++] = (wt_accel_instance){index, prototype};
}

static bool same(wt_vec3 a, wt_vec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static void count_use(tree_fixture *f, const wt_gpu_leaf *leaf, uint32_t index, wt_vec3 b,
                      wt_vec3 c) {
    const wt_gpu_triangle *t = &f->triangles.items[index];
    wt_vec3 p[3] = {t->p0, t->p1, t->p2};
    bool wound = false;
    for (int i = 0; i < 3; i++)
        wound |= same(p[i], leaf->p0) && same(p[(i + 1) % 3], b) && same(p[(i + 2) % 3], c);
    assert_true(wound);
    assert_int_equal(leaf->instance, t->instance);
    const uint32_t kept = WT_LEAF_FILTERED | WT_LEAF_CULLED | WT_LEAF_INSTANCE;
    assert_int_equal(leaf->flags & kept, t->instance == TREE_OPAQUE     ? WT_LEAF_CULLED
                                         : t->instance == TREE_FILTERED ? WT_LEAF_FILTERED
                                                                        : 0);
    f->uses[index]++;
}

static uint32_t depth_below(const tree_fixture *f, uint32_t index) {
    assert_true(index < f->bvh.node_count);
    const tree_node *node = &f->nodes[index];
    assert_true(isnormal(node->frame.inverse_radius));
    assert_int_equal(node->links.node_mask & node->links.leaf_mask, 0);
    for (int k = 0; k < 48; k++) assert_true(fabsf(node->planes[k / 6][k % 3][k % 2]) <= 1);
    uint32_t deepest = 0;
    for (int i = 0; i < __builtin_popcount(node->links.node_mask); i++) {
        uint32_t depth = depth_below(f, node->links.first_node + (uint32_t)i);
        deepest = WT_MAX(deepest, depth);
    }
    return 1 + deepest;
}

void tree_build(tree_fixture *f) {
    assert_ok(wt_bvh_build(&f->input, &f->bvh, &test_error));
    f->nodes = tree_decode_all(&f->bvh);
    f->uses = wt_allocate_zeroed(f->triangles.count, sizeof *f->uses);
    uint32_t deepest = 0;
    for (wt_gpu_leaf *leaf = f->bvh.leaves; leaf < f->bvh.leaves + f->bvh.leaf_count; leaf++) {
        if (leaf->flags & WT_LEAF_INSTANCE) {
            uint32_t depth = leaf->first == WT_NONE ? 0 : depth_below(f, leaf->first);
            deepest = WT_MAX(deepest, depth);
            continue;
        }
        count_use(f, leaf, leaf->first, leaf->p1, leaf->p2);
        if (leaf->second == WT_NONE)
            assert_true(same(leaf->p3, leaf->p0));
        else
            count_use(f, leaf, leaf->second, leaf->p2, leaf->p3);
    }
    assert_int_equal(f->bvh.depth, depth_below(f, 0) + deepest);
    assert_true(f->bvh.depth <= WT_BVH_MAX_DEPTH);
}

static wt_vec3 apply(const wt_vec4 rows[3], wt_vec3 v, float w) {
    wt_vec3 result;
    for (int i = 0; i < 3; i++)
        result.at[i] = rows[i].x * v.x + rows[i].y * v.y + rows[i].z * v.z + rows[i].w * w;
    return result;
}

typedef struct answer {
    double nearest;
    bool blocked;
    uint32_t crossings;
} answer;

static void try_all(const tree_fixture *f, wt_prototype range, wt_vec3 origin, wt_vec3 direction,
                    answer *result) {
    for (uint32_t i = 0; i < range.triangle_count; i++) {
        const wt_gpu_triangle *t = &f->triangles.items[range.first_triangle + i];
        double distance = tree_meet(origin, direction, t->p0, t->p1, t->p2);
        if (isinf(distance)) continue;
        result->nearest = WT_MIN(result->nearest, distance);
        result->crossings += range.filtered;
        result->blocked |= !range.filtered;
    }
}

bool tree_check_ray(const tree_fixture *f, wt_vec3 origin, wt_vec3 direction) {
    const wt_accel_input *in = &f->input;
    answer truth = {INFINITY, false, 0};
    try_all(f, (wt_prototype){0, in->opaque_count, false, NULL}, origin, direction, &truth);
    try_all(f, (wt_prototype){in->opaque_count, in->filtered_count, true, NULL}, origin, direction,
            &truth);
    for (uint32_t i = 0; i < in->placed_count; i++) {
        const wt_vec4 *rows = f->instances[f->placed[i].instance].to_object;
        try_all(f, f->prototypes[f->placed[i].prototype], apply(rows, origin, 1),
                apply(rows, direction, 0), &truth);
    }
    tree_ray ray = {.origin = origin, .direction = direction, .distance = INFINITY};
    tree_ray shadow = ray;
    shadow.any = true;
    tree_walk(f->nodes, f->bvh.leaves, &ray);
    tree_walk(f->nodes, f->bvh.leaves, &shadow);
    assert_int_equal(ray.triangle == WT_NONE, isinf(truth.nearest) != 0);
    if (ray.triangle != WT_NONE) assert_near(ray.distance, truth.nearest, 1e-5);
    assert_int_equal(shadow.triangle != WT_NONE, truth.blocked);
    if (!truth.blocked) assert_int_equal(shadow.crossings, truth.crossings);
    return ray.triangle != WT_NONE;
}

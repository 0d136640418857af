// The host's tree builder, against brute force and the promises of interop/bvh.h.
#include "accel/bvh.h"
#include "base/memory.h"
#include "base/transform.h"
#include "support/test.h"
#include "support/tree_walk.h"

#include <string.h>

enum { OPAQUE, FILTERED, MOST_INSTANCES = 64 }; // the first two instances own the merged triangles

typedef struct fixture {
    WT_ARRAY(wt_gpu_triangle) triangles;
    wt_prototype prototypes[4];
    wt_gpu_instance instances[MOST_INSTANCES];
    wt_accel_instance placed[MOST_INSTANCES];
    wt_accel_input input;
    wt_bvh bvh;
    tree_node *nodes;
    uint32_t *uses; // the leaves that hold each triangle
    uint64_t seed;
} fixture;

static int set_up(void **state) {
    fixture *f = *state = wt_allocate_zeroed(1, sizeof *f);
    if (!f) return -1;
    f->instances[OPAQUE].flags = WT_INSTANCE_MERGED | WT_INSTANCE_CULLED;
    f->instances[FILTERED].flags = WT_INSTANCE_MERGED | WT_INSTANCE_FILTERED;
    f->input = (wt_accel_input){
        .prototypes = f->prototypes, .instances = f->instances, .placed = f->placed};
    f->seed = 1;
    return 0;
}

static int tear_down(void **state) {
    fixture *f = *state;
    wt_bvh_release(&f->bvh);
    free(f->triangles.items);
    free(f->nodes);
    free(f->uses);
    free(f);
    return 0;
}

static wt_vec3 random_vector(fixture *f, float size) {
    wt_vec3 v;
    for (int axis = 0; axis < 3; axis++) v.at[axis] = size * (float)(2 * test_random(&f->seed) - 1);
    return v;
}

// An owner of WT_NONE adds to the newest prototype.
static void add(fixture *f, uint32_t owner, wt_vec3 a, wt_vec3 b, wt_vec3 c) {
    assert_true(wt_array_push(&f->triangles, (wt_gpu_triangle){a, owner, b, 0, c, 0}));
    f->input.triangles = f->triangles.items;
    if (owner == WT_NONE)
        f->prototypes[f->input.prototype_count - 1].triangle_count++;
    else
        ++*(owner == OPAQUE ? &f->input.opaque_count : &f->input.filtered_count);
}

static void start_prototype(fixture *f, bool filtered) {
    f->prototypes[f->input.prototype_count++] =
        (wt_prototype){(uint32_t)f->triangles.count, 0, filtered};
}

// Small bent quads, crossed by long slivers that ask to be split.
static void add_soup(fixture *f, uint32_t owner, int quads) {
    for (int i = 0; i < quads; i++) {
        wt_vec3 a = random_vector(f, 1), c = wt_vec3_add(a, random_vector(f, i % 16 ? 0.1f : 2));
        add(f, owner, a, wt_vec3_add(a, random_vector(f, 0.05f)), c);
        add(f, owner, c, wt_vec3_add(c, random_vector(f, 0.05f)), a);
    }
}

static void place(fixture *f, uint32_t prototype, uint32_t flags, const wt_transform *to_world) {
    uint32_t index = FILTERED + 1 + f->input.placed_count;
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

static void count_use(fixture *f, const wt_gpu_leaf *leaf, uint32_t index, wt_vec3 b, wt_vec3 c) {
    const wt_gpu_triangle *t = &f->triangles.items[index];
    wt_vec3 p[3] = {t->p0, t->p1, t->p2};
    bool wound = false;
    for (int i = 0; i < 3; i++)
        wound |= same(p[i], leaf->p0) && same(p[(i + 1) % 3], b) && same(p[(i + 2) % 3], c);
    assert_true(wound);
    assert_int_equal(leaf->instance, t->instance);
    assert_int_equal(leaf->flags, t->instance == OPAQUE     ? WT_LEAF_CULLED
                                  : t->instance == FILTERED ? WT_LEAF_FILTERED
                                                            : 0);
    f->uses[index]++;
}

static uint32_t depth_below(const fixture *f, uint32_t index) {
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

// Builds, and checks what holds for every tree.
static void build(fixture *f) {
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

static void try_all(const fixture *f, wt_prototype range, wt_vec3 origin, wt_vec3 direction,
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

// Returns whether the ray hits.
static bool check_ray(const fixture *f, wt_vec3 origin, wt_vec3 direction) {
    const wt_accel_input *in = &f->input;
    answer truth = {INFINITY, false, 0};
    try_all(f, (wt_prototype){0, in->opaque_count, false}, origin, direction, &truth);
    try_all(f, (wt_prototype){in->opaque_count, in->filtered_count, true}, origin, direction,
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
    if (ray.triangle != WT_NONE) assert_near(ray.distance / truth.nearest, 1, 1e-6);
    assert_int_equal(shadow.triangle != WT_NONE, truth.blocked);
    if (!truth.blocked) assert_int_equal(shadow.crossings, truth.crossings);
    return ray.triangle != WT_NONE;
}

static void check_random_rays(fixture *f, int count) {
    int hits = 0;
    for (int i = 0; i < count; i++) {
        wt_vec3 origin = random_vector(f, 1);
        hits += check_ray(f, origin, random_vector(f, 1));
    }
    assert_true(hits > count / 8);
}

// Aims at each merged triangle from as far away as it is large.
static void check_aimed_rays(fixture *f, uint32_t stride) {
    uint32_t hits = 0, count = 0;
    for (uint32_t i = 0; i < f->input.opaque_count; i += stride, count++) {
        wt_gpu_triangle t = f->triangles.items[i];
        wt_vec3 middle = wt_vec3_scale(wt_vec3_add(wt_vec3_add(t.p0, t.p1), t.p2), 1 / 3.0f);
        wt_vec3 step = random_vector(f, wt_vec3_length(wt_vec3_sub(t.p1, t.p0)));
        hits += check_ray(f, wt_vec3_sub(middle, step), step);
    }
    assert_true(hits > count / 2);
}

static void an_empty_world_is_a_childless_root(void **state) {
    fixture *f = *state;
    wt_transform identity = wt_transform_identity();
    start_prototype(f, false);
    place(f, 0, 0, &identity);
    build(f);
    assert_int_equal(f->bvh.node_count, 1);
    assert_int_equal(f->bvh.leaf_count, 0);
    assert_int_equal(f->nodes->links.node_mask | f->nodes->links.leaf_mask, 0);
}

static void only_collapsed_triangles_are_dropped(void **state) {
    fixture *f = *state;
    wt_vec3 a = {{0, 0, 0}}, b = {{1, 0, 0}}, c = {{2, 0, 0}};
    add(f, OPAQUE, a, a, a);
    add(f, OPAQUE, a, b, a);
    add(f, OPAQUE, a, b, c);
    build(f);
    assert_int_equal(f->bvh.leaf_count, 1);
    assert_int_equal(f->uses[2], 1);
}

// In any order and from any corner, but not across windings or instances.
static void the_halves_of_squares_pair_up(void **state) {
    enum { SQUARES = 90 };
    fixture *f = *state;
    for (int i = 0; i < 2 * SQUARES; i++) {
        int square = i % SQUARES, half = i / SQUARES, turn = half ? square / 3 : square;
        float x = 2 * (float)square;
        wt_vec3 p[3] = {{{x, 0, 0}}, {{x + 1, 1, half ? -0.0f : 0}}, {{x, 1, 0}}};
        if (half) p[2] = p[0], p[0] = wt_vec3_make(x + 1, 0, 0);
        int way = half && square == 0 ? 2 : 1;
        add(f, i == 2 * SQUARES - 1 ? FILTERED : OPAQUE, p[turn % 3], p[(turn + way) % 3],
            p[(turn + 2 * way) % 3]);
    }
    build(f);
    int pairs = 0;
    for (uint32_t i = 0; i < f->bvh.leaf_count; i++) pairs += f->bvh.leaves[i].second != WT_NONE;
    assert_int_equal(pairs, SQUARES - 2);
}

static void rays_agree_with_brute_force(void **state) {
    fixture *f = *state;
    add_soup(f, OPAQUE, 2500);
    add_soup(f, FILTERED, 500);
    build(f);
    uint32_t most = 0;
    for (uint32_t i = 0; i < f->triangles.count; i++) {
        assert_true(i < f->input.opaque_count ? f->uses[i] >= 1 : f->uses[i] == 1);
        most = WT_MAX(most, f->uses[i]);
    }
    assert_true(most > 2);
    check_random_rays(f, 2000);
    check_aimed_rays(f, 16);
}

static void instances_agree_with_brute_force(void **state) {
    fixture *f = *state;
    add_soup(f, OPAQUE, 200);
    const int quads[4] = {1, 9, 100, 200};
    for (int i = 0; i < 4; i++) {
        start_prototype(f, i == 3);
        add_soup(f, WT_NONE, quads[i]);
    }
    for (uint32_t i = 0; i < 40; i++) {
        wt_transform to_world;
        for (int k = 0; k < 12; k++) to_world.m[k / 4][k % 4] = test_random(&f->seed) - 0.5;
        place(f, i % 4, i % 4 == 3 ? WT_INSTANCE_FILTERED : 0, &to_world);
    }
    build(f);
    uint32_t leaves[MOST_INSTANCES] = {0};
    for (uint32_t i = 0; i < f->bvh.leaf_count; i++)
        if (f->bvh.leaves[i].flags & WT_LEAF_INSTANCE) leaves[f->bvh.leaves[i].instance]++;
    for (uint32_t i = 0; i < 40; i++) assert_int_equal(leaves[f->placed[i].instance], 1);
    for (size_t i = f->prototypes[3].first_triangle; i < f->triangles.count; i++)
        assert_int_equal(f->uses[i], 1);
    check_random_rays(f, 1500);
}

// A sphere stretched to 2 x 1 x 1, and a disk of the same outline, both turned by 45 degrees.
static void shapes_get_tight_boxes(void **state) {
    fixture *f = *state;
    double c = sqrt(0.5);
    wt_transform to_world = {{{2 * c, -c, 0, 3}, {2 * c, c, 0, 0}, {0, 0, 1, 0}}};
    place(f, WT_NONE, WT_INSTANCE_SPHERE, &to_world);
    place(f, WT_NONE, WT_INSTANCE_DISK | WT_INSTANCE_CULLED, &to_world);
    build(f);
    const wt_gpu_leaf *leaf = f->bvh.leaves;
    for (int slot = 0; slot < 8; slot++) {
        if (!(f->nodes->links.leaf_mask >> slot & 1)) continue;
        bool disk = leaf->instance == f->placed[1].instance;
        assert_int_equal(leaf->flags, WT_LEAF_INSTANCE | (disk ? WT_LEAF_CULLED : 0));
        assert_int_equal(leaf++->first, WT_NONE);
        for (int k = 0; k < 6; k++) {
            double reach = f->nodes->planes[slot][k / 2][k % 2] / f->nodes->frame.inverse_radius;
            assert_near(k % 2 ? reach : -reach, (k < 4 ? sqrt(2.5) : !disk) + 1e-3, 1e-3 - 1e-7);
        }
    }
    assert_int_equal(leaf - f->bvh.leaves, 2);
}

// Each triangle is a fixed ratio larger and farther out than the last, so the best tree is a chain.
static void add_chain(fixture *f, uint32_t owner) {
    for (float size = 1e-17f; size < 1e16f; size *= 1.02f) {
        wt_vec3 a = random_vector(f, size), b = random_vector(f, size);
        add(f, owner, a, b, random_vector(f, size));
    }
}

static void chains_keep_to_the_depth_limit(void **state) {
    fixture *f = *state;
    wt_transform tiny = {{{1e-30, 0, 0, 0}, {0, 1e-30, 0, 0}, {0, 0, 1e-30, 0}}};
    add_chain(f, OPAQUE);
    start_prototype(f, false);
    add_chain(f, WT_NONE);
    place(f, 0, 0, &tiny);
    build(f);
    assert_int_equal(f->bvh.depth, WT_BVH_MAX_DEPTH);
    for (size_t i = 0; i < f->triangles.count; i++) assert_true(f->uses[i] > 0);
}

static void every_scale_is_found(void **state) {
    fixture *f = *state;
    add_chain(f, OPAQUE);
    build(f);
    check_aimed_rays(f, 7);
}

static void copies_and_specks_are_bounded(void **state) {
    fixture *f = *state;
    for (int i = 0; i < 8000; i++) {
        float size = i % 2 ? 1 : 1e-40f;
        add(f, OPAQUE, wt_vec3_make(size, 0, 0), wt_vec3_make(0, size, 0),
            wt_vec3_make(0, 0, size));
    }
    build(f);
    assert_true(f->bvh.leaf_count <= 3 * 8000);
    assert_true(check_ray(f, wt_vec3_make(1, 1, 1), wt_vec3_make(-1, -1.1f, -1.2f)));
}

static void builds_repeat_byte_for_byte(void **state) {
    fixture *f = *state;
    add_soup(f, OPAQUE, 20000);
    build(f);
    for (int i = 0; i < 2; i++) {
        wt_bvh again;
        assert_ok(wt_bvh_build(&f->input, &again, &test_error));
        assert_int_equal(again.node_count, f->bvh.node_count);
        assert_int_equal(again.leaf_count, f->bvh.leaf_count);
        assert_true(!memcmp(again.nodes, f->bvh.nodes, 8 * sizeof *again.nodes * again.node_count));
        assert_true(!memcmp(again.leaves, f->bvh.leaves, sizeof *again.leaves * again.leaf_count));
        wt_bvh_release(&again);
    }
}

static void a_vertex_out_of_range_is_refused(void **state) {
    fixture *f = *state;
    add_soup(f, OPAQUE, 2);
    const float values[] = {-1e30f, INFINITY};
    for (size_t i = 0; i < WT_COUNT(values); i++) {
        f->triangles.items[2].p1.y = values[i];
        assert_fails(wt_bvh_build(&f->input, &f->bvh, &test_error), WT_ERROR_LIMIT, "triangle 2");
        assert_null(f->bvh.nodes);
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(an_empty_world_is_a_childless_root), TEST(only_collapsed_triangles_are_dropped),
        TEST(the_halves_of_squares_pair_up),      TEST(rays_agree_with_brute_force),
        TEST(instances_agree_with_brute_force),   TEST(shapes_get_tight_boxes),
        TEST(chains_keep_to_the_depth_limit),     TEST(every_scale_is_found),
        TEST(copies_and_specks_are_bounded),      TEST(builds_repeat_byte_for_byte),
        TEST(a_vertex_out_of_range_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

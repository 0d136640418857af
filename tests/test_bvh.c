// The host's tree builder, against brute force and the promises of interop/bvh.h.
#include "support/test.h"
#include "support/tree_fixture.h"

#include <sched.h>
#include <string.h>

static void check_random_rays(tree_fixture *f, int count) {
    int hits = 0;
    for (int i = 0; i < count; i++) {
        wt_vec3 origin = tree_random_vector(f, 1);
        hits += tree_check_ray(f, origin, tree_random_vector(f, 1));
    }
    assert_true(hits > count / 8);
}

// Aims at each merged triangle from as far away as it is large.
static void check_aimed_rays(tree_fixture *f, uint32_t stride) {
    uint32_t hits = 0, count = 0;
    for (uint32_t i = 0; i < f->input.opaque_count; i += stride, count++) {
        wt_gpu_triangle t = f->triangles.items[i];
        wt_vec3 middle = wt_vec3_scale(wt_vec3_add(wt_vec3_add(t.p0, t.p1), t.p2), 1 / 3.0f);
        wt_vec3 step = tree_random_vector(f, wt_vec3_length(wt_vec3_sub(t.p1, t.p0)));
        hits += tree_check_ray(f, wt_vec3_sub(middle, step), step);
    }
    assert_true(hits > count / 2);
}

static void an_empty_world_is_a_childless_root(void **state) {
    tree_fixture *f = *state;
    wt_transform identity = wt_transform_identity();
    tree_start_prototype(f, false);
    tree_place(f, 0, 0, &identity);
    tree_build(f);
    assert_int_equal(f->bvh.node_count, 1);
    assert_int_equal(f->bvh.leaf_count, 0);
    assert_int_equal(f->nodes->links.node_mask | f->nodes->links.leaf_mask, 0);
}

static void only_collapsed_triangles_are_dropped(void **state) {
    tree_fixture *f = *state;
    wt_vec3 a = {{0, 0, 0}}, b = {{1, 0, 0}}, c = {{2, 0, 0}};
    tree_add(f, TREE_OPAQUE, a, a, a);
    tree_add(f, TREE_OPAQUE, a, b, a);
    tree_add(f, TREE_OPAQUE, a, b, c);
    tree_build(f);
    assert_int_equal(f->bvh.leaf_count, 1);
    assert_int_equal(f->uses[2], 1);
}

// In any order and from any corner, but not across windings or instances.
static void the_halves_of_squares_pair_up(void **state) {
    enum { SQUARES = 90 };
    tree_fixture *f = *state;
    for (int i = 0; i < 2 * SQUARES; i++) {
        int square = i % SQUARES, half = i / SQUARES, turn = half ? square / 3 : square;
        float x = 2 * (float)square;
        wt_vec3 p[3] = {{{x, 0, 0}}, {{x + 1, 1, half ? -0.0f : 0}}, {{x, 1, 0}}};
        if (half) p[2] = p[0], p[0] = wt_vec3_make(x + 1, 0, 0);
        int way = half && square == 0 ? 2 : 1;
        tree_add(f, i == 2 * SQUARES - 1 ? TREE_FILTERED : TREE_OPAQUE, p[turn % 3],
                 p[(turn + way) % 3], p[(turn + 2 * way) % 3]);
    }
    tree_build(f);
    int pairs = 0;
    for (uint32_t i = 0; i < f->bvh.leaf_count; i++) pairs += f->bvh.leaves[i].second != WT_NONE;
    assert_int_equal(pairs, SQUARES - 2);
}

static void rays_agree_with_brute_force(void **state) {
    tree_fixture *f = *state;
    tree_add_soup(f, TREE_OPAQUE, 2500);
    tree_add_soup(f, TREE_FILTERED, 500);
    tree_build(f);
    uint32_t most = 0;
    for (uint32_t i = 0; i < f->triangles.count; i++) {
        assert_true(i < f->input.opaque_count ? f->uses[i] >= 1 : f->uses[i] == 1);
        most = WT_MAX(most, f->uses[i]);
    }
    assert_true(most > 2);
    check_random_rays(f, 2000);
    check_aimed_rays(f, 16);
}

// Whether boxes that all hold `point`, with `margin` to spare, lead to a leaf of the triangle.
static bool covers(const tree_fixture *f, uint32_t index, uint32_t triangle, const double point[3],
                   double margin) {
    const tree_node *node = &f->nodes[index];
    wt_gpu_node_links next = node->links;
    for (int slot = 0; slot < 8; slot++) {
        bool inside = true;
        for (int axis = 0; axis < 3; axis++) {
            double offset = point[axis] - node->frame.center.at[axis],
                   scale = node->frame.inverse_radius;
            inside &= node->planes[slot][axis][0] <= (offset - margin) * scale &&
                      node->planes[slot][axis][1] >= (offset + margin) * scale;
        }
        if (next.leaf_mask >> slot & 1) {
            const wt_gpu_leaf *leaf = &f->bvh.leaves[next.first_leaf++];
            if (inside && (leaf->first == triangle || leaf->second == triangle)) return true;
        } else if (next.node_mask >> slot & 1) {
            if (inside && covers(f, next.first_node, triangle, point, margin)) return true;
            next.first_node++;
        }
    }
    return false;
}

// Far from the origin, where an ulp is much more than a half's rounding.
static void check_covered(tree_fixture *f) {
    enum { STEPS = 24 };
    wt_vec3 shift = {{10000, -300, 0}};
    for (wt_gpu_triangle *t = f->triangles.items; t < f->triangles.items + f->triangles.count; t++)
        *t = (wt_gpu_triangle){wt_vec3_add(t->p0, shift), TREE_OPAQUE,
                               wt_vec3_add(t->p1, shift), 0,
                               wt_vec3_add(t->p2, shift), 0};
    tree_build(f);
    for (uint32_t i = 0; i < f->triangles.count; i++) {
        wt_gpu_triangle t = f->triangles.items[i];
        wt_box box = wt_box_grow(wt_box_grow((wt_box){t.p0, t.p0}, t.p1), t.p2);
        double margin = 0x1p-21 * wt_vec3_largest(wt_box_size(box)), point[3];
        for (int u = 0; u <= STEPS; u++)
            for (int v = 0, w = STEPS - u; w >= 0; v++, w--) {
                for (int k = 0; k < 3; k++)
                    point[k] =
                        ((double)u * t.p0.at[k] + (double)v * t.p1.at[k] + (double)w * t.p2.at[k]) /
                        STEPS;
                assert_true(covers(f, 0, i, point, margin));
            }
    }
}

static void the_pieces_of_a_triangle_cover_it(void **state) {
    tree_add_soup(*state, TREE_OPAQUE, 600);
    check_covered(*state);
}

static void add_slivers(tree_fixture *f, uint32_t owner, int count, float width) {
    for (int i = 0; i < count; i++) {
        wt_vec3 a = tree_random_vector(f, 1), b = tree_random_vector(f, 1);
        tree_add(f, owner, a, b, wt_vec3_add(b, tree_random_vector(f, width)));
    }
}

static void the_pieces_of_a_sliver_cover_it(void **state) {
    tree_fixture *f = *state;
    add_slivers(f, TREE_OPAQUE, 300, 0.01f);
    check_covered(f);
    assert_true(f->bvh.leaf_count > 5 * 300);
}

// The mean number of nodes and leaves that a ray from among the slivers tests.
static double count_tests(tree_fixture *f) {
    enum { RAYS = 500 };
    double tests = 0;
    for (int i = 0; i < RAYS; i++) {
        tree_ray ray = {.origin = tree_random_vector(f, 1), .distance = INFINITY};
        ray.direction = tree_random_vector(f, 1);
        tree_walk(f->nodes, f->bvh.leaves, &ray);
        tests += ray.nodes + ray.leaves;
    }
    return tests / RAYS;
}

// Unchopped, a ray makes about 570 tests here. A vast floor must not hide the crowd.
static void a_ray_tests_few_of_the_slivers_that_cross(void **state) {
    tree_fixture *f = *state;
    tree_add(f, TREE_OPAQUE, wt_vec3_make(-1e4f, -2, -1e4f), wt_vec3_make(1e4f, -2, -1e4f),
             wt_vec3_make(0, -2, 1e4f));
    add_slivers(f, TREE_OPAQUE, 2000, 1e-3f);
    add_slivers(f, TREE_FILTERED, 2000, 1e-3f);
    tree_build(f);
    assert_true(count_tests(f) < 80);
    assert_true(f->bvh.leaf_count < 64 * 4000);
    check_random_rays(f, 1000);
}

static void shared_slivers_are_chopped_too(void **state) {
    tree_fixture *f = *state;
    wt_transform identity = wt_transform_identity();
    tree_start_prototype(f, true);
    add_slivers(f, WT_NONE, 1000, 0.01f);
    tree_place(f, 0, WT_INSTANCE_FILTERED, &identity);
    tree_build(f);
    assert_true(count_tests(f) < 70);
    check_random_rays(f, 1000);
}

static void deforming_slivers_stay_whole_as_a_crowd(void **state) {
    enum { COUNT = 1000 };
    tree_fixture *f = *state;
    uint32_t indices[3 * COUNT];
    for (uint32_t i = 0; i < 3 * COUNT; i++) indices[i] = i;
    wt_transform identity = wt_transform_identity();
    tree_start_prototype(f, true);
    f->prototypes[0].deforming_indices = indices;
    add_slivers(f, WT_NONE, COUNT, 1e-3f);
    tree_place(f, 0, WT_INSTANCE_FILTERED, &identity);
    tree_build(f);
    assert_int_equal(f->bvh.leaf_count, COUNT + 1);
    double tests = count_tests(f);
    assert_true(f->bvh.crowd > tests / 4 && f->bvh.crowd < tests * 4);
}

static void add_cube(tree_fixture *f, wt_vec3 center, float radius) {
    for (int face = 0; face < 6; face++) {
        wt_vec3 p[4] = {center, center, center, center};
        for (int i = 0; i < 4; i++) {
            p[i].at[face / 2] += face % 2 ? radius : -radius;
            p[i].at[(face / 2 + 1) % 3] += i / 2 ? radius : -radius;
            p[i].at[(face / 2 + 2) % 3] += i % 3 ? radius : -radius;
        }
        tree_add(f, TREE_OPAQUE, p[0], p[1], p[2]);
        tree_add(f, TREE_OPAQUE, p[0], p[2], p[3]);
    }
}

// The best tree is known: six walls, and a node for each of the two cubes within.
static void a_room_keeps_its_walls_in_the_root(void **state) {
    tree_fixture *f = *state;
    add_cube(f, wt_vec3_make(0, 0, 0), 1);
    add_cube(f, wt_vec3_make(0.4f, -0.7f, 0.3f), 0.25f);
    add_cube(f, wt_vec3_make(-0.4f, -0.6f, -0.3f), 0.3f);
    tree_build(f);
    assert_int_equal(f->bvh.node_count, 3);
    assert_int_equal(f->bvh.leaf_count, 18);
    assert_int_equal(__builtin_popcount(f->nodes->links.leaf_mask), 6);
    for (int i = 0; i < 6; i++)
        assert_true(f->bvh.leaves[f->nodes->links.first_leaf + i].first < 12);
}

static void instances_agree_with_brute_force(void **state) {
    tree_fixture *f = *state;
    tree_add_soup(f, TREE_OPAQUE, 200);
    const int quads[4] = {1, 9, 100, 200};
    for (int i = 0; i < 4; i++) {
        tree_start_prototype(f, i == 3);
        tree_add_soup(f, WT_NONE, quads[i]);
    }
    for (uint32_t i = 0; i < 40; i++) {
        wt_transform to_world;
        for (int k = 0; k < 12; k++) to_world.m[k / 4][k % 4] = test_random(&f->seed) - 0.5;
        tree_place(f, i % 4, i % 4 == 3 ? WT_INSTANCE_FILTERED : 0, &to_world);
    }
    tree_build(f);
    uint32_t leaves[TREE_INSTANCES] = {0};
    for (uint32_t i = 0; i < f->bvh.leaf_count; i++)
        if (f->bvh.leaves[i].flags & WT_LEAF_INSTANCE) leaves[f->bvh.leaves[i].instance]++;
    for (uint32_t i = 0; i < 40; i++) assert_int_equal(leaves[f->placed[i].instance], 1);
    for (size_t i = f->prototypes[3].first_triangle; i < f->triangles.count; i++)
        assert_int_equal(f->uses[i], 1);
    check_random_rays(f, 1500);
}

// A sphere stretched to 2 x 1 x 1, and a disk of the same outline, both turned by 45 degrees.
static void shapes_get_tight_boxes(void **state) {
    tree_fixture *f = *state;
    double c = sqrt(0.5);
    wt_transform to_world = {{{2 * c, -c, 0, 3}, {2 * c, c, 0, 0}, {0, 0, 1, 0}}};
    tree_place(f, WT_NONE, WT_INSTANCE_SPHERE, &to_world);
    tree_place(f, WT_NONE, WT_INSTANCE_DISK | WT_INSTANCE_CULLED, &to_world);
    tree_build(f);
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
static void add_chain(tree_fixture *f, uint32_t owner) {
    for (int i = 0; i < 3800; i++) {
        float size = (float)(1e-17 * pow(1.02, i));
        wt_vec3 a = tree_random_vector(f, size), b = tree_random_vector(f, size);
        tree_add(f, owner, a, b, tree_random_vector(f, size));
    }
}

static void chains_keep_to_the_depth_limit(void **state) {
    tree_fixture *f = *state;
    wt_transform tiny = {{{1e-30, 0, 0, 0}, {0, 1e-30, 0, 0}, {0, 0, 1e-30, 0}}};
    add_chain(f, TREE_OPAQUE);
    tree_start_prototype(f, false);
    add_chain(f, WT_NONE);
    tree_place(f, 0, 0, &tiny);
    tree_build(f);
    assert_int_equal(f->bvh.depth, WT_BVH_MAX_DEPTH);
    for (size_t i = 0; i < f->triangles.count; i++) assert_true(f->uses[i] > 0);
}

static void every_scale_is_found(void **state) {
    tree_fixture *f = *state;
    add_chain(f, TREE_OPAQUE);
    tree_build(f);
    check_aimed_rays(f, 7);
}

static void copies_and_specks_are_bounded(void **state) {
    tree_fixture *f = *state;
    for (int i = 0; i < 8000; i++) {
        float size = i % 2 ? 1 : 1e-40f;
        tree_add(f, TREE_OPAQUE, wt_vec3_make(size, 0, 0), wt_vec3_make(0, size, 0),
                 wt_vec3_make(0, 0, size));
    }
    tree_build(f);
    assert_true(f->bvh.leaf_count <= 3 * 8000);
    assert_true(tree_check_ray(f, wt_vec3_make(1, 1, 1), wt_vec3_make(-1, -1.1f, -1.2f)));
}

// Runs first, while the thread pool has no workers yet.
static void one_core_and_all_give_the_same_bytes(void **state) {
    tree_fixture *f = *state;
    tree_add_soup(f, TREE_OPAQUE, 20000);
    cpu_set_t all, one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_getaffinity(0, sizeof all, &all), 0);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    tree_build(f);
    assert_int_equal(sched_setaffinity(0, sizeof all, &all), 0);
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
    tree_fixture *f = *state;
    tree_add_soup(f, TREE_OPAQUE, 2);
    const float values[] = {-1e30f, INFINITY};
    for (size_t i = 0; i < WT_COUNT(values); i++) {
        f->triangles.items[2].p1.y = values[i];
        assert_fails(wt_bvh_build(&f->input, &f->bvh, &test_error), WT_ERROR_LIMIT, "triangle 2");
        assert_null(f->bvh.nodes);
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, tree_set_up, tree_tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(one_core_and_all_give_the_same_bytes),
        TEST(an_empty_world_is_a_childless_root),
        TEST(only_collapsed_triangles_are_dropped),
        TEST(the_halves_of_squares_pair_up),
        TEST(rays_agree_with_brute_force),
        TEST(the_pieces_of_a_triangle_cover_it),
        TEST(the_pieces_of_a_sliver_cover_it),
        TEST(a_ray_tests_few_of_the_slivers_that_cross),
        TEST(shared_slivers_are_chopped_too),
        TEST(deforming_slivers_stay_whole_as_a_crowd),
        TEST(a_room_keeps_its_walls_in_the_root),
        TEST(instances_agree_with_brute_force),
        TEST(shapes_get_tight_boxes),
        TEST(chains_keep_to_the_depth_limit),
        TEST(every_scale_is_found),
        TEST(copies_and_specks_are_bounded),
        TEST(a_vertex_out_of_range_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

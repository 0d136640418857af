// Our own traversal, ray by ray: it is watertight, and finds what brute force in doubles finds.
#include "support/scenery.h"

#include "base/transform.h"
#include "kernels/ray_probe.h"
#include "render/renderer.h"

#include <string.h>

enum { RAYS = 6000, INSTANCES = 3 };

typedef struct point {
    double at[3];
} point;

// Closed meshes, one in another, about one centre. Positions are the GPU's: less its origin.
typedef struct rig {
    test_stage stage;
    wt_renderer *renderer;
    const char *shader;
    const wt_mesh_desc *mesh;
    wt_transform to_world[INSTANCES];
    double scale;
    uint64_t seed;
    ray_probe rays[RAYS];
} rig;

static rig *rig_begin(const char *shader, double scale, bool merged) {
    rig *r = test_calloc(1, sizeof *r);
    r->stage = test_stage_begin(1);
    r->stage.settings.traversal = WT_TRAVERSAL_COMPUTE;
    r->stage.settings.schedule = WT_SCHEDULE_MEGAKERNEL;
    r->stage.settings.merge_budget = merged ? 1000000 : 0;
    r->shader = shader;
    r->scale = scale;
    r->seed = 7;
    return r;
}

static void rig_commit(rig *r, wt_mesh_id mesh, wt_material_desc material) {
    r->mesh = wt_scene_get_mesh(r->stage.scene, mesh);
    for (int i = 0; i < INSTANCES; i++) test_add(&r->stage, mesh, material, r->to_world[i]);
    r->renderer = scenery_commit(&r->stage);
    for (int i = 0; i < 3 * INSTANCES; i++)
        r->to_world[i / 3].m[i % 3][3] -= r->renderer->world.origin[i % 3];
}

static rig *rig_create(const char *shader, bool cube, double scale, bool merged) {
    rig *r = rig_begin(shader, scale, merged);
    wt_mesh_id mesh = cube ? test_cube(&r->stage) : test_ball(&r->stage, 16, false);
    wt_vec3 centre = XYZ(3 * scale, -scale, 0);
    r->to_world[0] = test_place(centre, XYZ(scale, scale, scale));
    r->to_world[1] = scenery_turn(test_place(centre, XYZ(-2 * scale, 3 * scale, 7 * scale)), 0, 31);
    r->to_world[2] =
        scenery_turn(test_place(centre, XYZ(90 * scale, 20 * scale, 15 * scale)), 1, 45);
    rig_commit(r, mesh, test_lambert(1));
    return r;
}

static void rig_destroy(rig *r) {
    wt_renderer_destroy(r->renderer);
    test_stage_end(&r->stage);
    test_free(r);
}

static void rig_trace(rig *r) {
    wt_buffer buffer = test_buffer(r->rays, sizeof r->rays);
    ray_probe_push push = {.probes = buffer.address, .count = RAYS};
    test_run(&(test_launch){
        .shader = r->shader,
        .root = &r->renderer->root,
        .root_bytes = sizeof r->renderer->root,
        .push = &push,
        .push_bytes = sizeof push,
        .constants = {[WT_CONSTANT_SCENE_FEATURES] = r->renderer->plan.scene_features},
        .groups = (uint32_t)wt_divide_up(RAYS, RAY_PROBE_GROUP)});
    memcpy(r->rays, buffer.mapped, sizeof r->rays);
    wt_buffer_release(&buffer);
}

static point corner(const rig *r, uint32_t instance, uint32_t triangle, uint32_t index) {
    const float *v = r->mesh->positions + 3 * (size_t)r->mesh->indices[3 * triangle + index % 3];
    point p;
    for (int i = 0; i < 3; i++) {
        const double *row = r->to_world[instance].m[i];
        p.at[i] = row[0] * v[0] + row[1] * v[1] + row[2] * v[2] + row[3];
    }
    return p;
}

// A vertex of the instance, or a point on an edge, moved by the share `inwards` into a triangle.
static wt_vec3 seam(rig *r, uint32_t instance, double inwards) {
    uint32_t triangle = (uint32_t)(test_random(&r->seed) * r->mesh->triangle_count);
    uint32_t first = (uint32_t)(test_random(&r->seed) * 3);
    double along = fmin(fmax(2 * test_random(&r->seed) - 1, 0), 0.5);
    const double weights[3] = {1 - along - 2 * inwards, along + inwards, inwards};
    double sum[3] = {0};
    for (uint32_t i = 0; i < 9; i++)
        sum[i % 3] += weights[i / 3] * corner(r, instance, triangle, first + i / 3).at[i % 3];
    return XYZ(sum[0], sum[1], sum[2]);
}

static wt_vec3 scatter(rig *r, double reach) {
    wt_vec3 v;
    for (int i = 0; i < 3; i++)
        v.at[i] = (float)((2 * test_random(&r->seed) - 1) * reach * r->scale);
    return v;
}

static ray_probe aim(wt_vec3 origin, wt_vec3 target) {
    return (ray_probe){.origin = origin,
                       .direction = wt_vec3_normalize(wt_vec3_sub(target, origin))};
}

static void check_watertight(rig *r) {
    wt_vec3 centre = wt_transform_column(&r->to_world[0], 3);
    for (uint32_t i = 0; i < RAYS; i++) {
        wt_vec3 target = seam(r, 0, 0);
        // From the very centre, from anywhere inside, and from just before the seam.
        wt_vec3 origin = wt_vec3_add(centre, scatter(r, i % 3 ? 0.5 : 0));
        if (i % 3 == 2)
            origin = wt_vec3_add(wt_vec3_scale(origin, 0.001f), wt_vec3_scale(target, 0.999f));
        r->rays[i] = aim(origin, target);
    }
    rig_trace(r);
    for (uint32_t i = 0; i < RAYS; i++)
        if (r->rays[i].instance != 0 || r->rays[i].light != 0)
            fail_msg("ray %u escapes at scale %g", i, r->scale);
}

typedef struct meeting {
    double distance; // to the triangle's plane
    double margin;   // how far inside its edges the ray passes, as seen along the ray
} meeting;

static double triple(point a, point b, point c) {
    double sum = 0;
    for (int i = 0; i < 3; i++)
        sum += a.at[i] *
               (b.at[(i + 1) % 3] * c.at[(i + 2) % 3] - b.at[(i + 2) % 3] * c.at[(i + 1) % 3]);
    return sum;
}

static meeting meet(const rig *r, const ray_probe *ray, uint32_t instance, uint32_t triangle) {
    point d = {{ray->direction.x, ray->direction.y, ray->direction.z}}, p[3];
    for (uint32_t i = 0; i < 3; i++) {
        p[i] = corner(r, instance, triangle, i);
        for (int axis = 0; axis < 3; axis++) p[i].at[axis] -= ray->origin.at[axis];
    }
    double area = triple(d, p[0], p[1]) + triple(d, p[1], p[2]) + triple(d, p[2], p[0]);
    meeting m = {triple(p[0], p[1], p[2]) / area, INFINITY};
    for (int i = 0; i < 3; i++) {
        double squared = 0, along = 0;
        for (int axis = 0; axis < 3; axis++) {
            double side = p[(i + 1) % 3].at[axis] - p[i].at[axis];
            squared += side * side;
            along += side * d.at[axis];
        }
        double seen = sqrt(fmax(squared - along * along, 1e-12 * squared));
        m.margin = fmin(m.margin, triple(d, p[i], p[(i + 1) % 3]) * (area < 0 ? -1 : 1) / seen);
    }
    return m;
}

// Single precision may decide either way within `blur` of an edge. Returns whether a hit is sure.
static bool check_ray(const rig *r, const ray_probe *ray) {
    double blur = 2e-6 * (wt_vec3_length(ray->origin) + 10 * r->scale), nearest = INFINITY;
    for (uint32_t i = 0; i < INSTANCES * r->mesh->triangle_count; i++) {
        meeting m = meet(r, ray, i % INSTANCES, i / INSTANCES);
        if (m.margin > blur * (i % INSTANCES == 2 ? 10 : 1) && m.distance > 100 * blur)
            nearest = fmin(nearest, m.distance);
    }
    assert_int_equal(ray->instance == WT_NONE, ray->light > 0);
    if (ray->instance == WT_NONE) {
        assert_true(isinf(nearest));
        return false;
    }
    meeting found = meet(r, ray, ray->instance, ray->triangle);
    assert_true(found.margin > -10 * blur);
    // A triangle that is seen edge on has no distance to speak of.
    if (found.margin > blur) assert_true(found.distance < nearest + 10 * blur);
    return isfinite(nearest);
}

// The rays pass just inside the corners of triangles, where a box that is too tight loses them.
static void check_against_brute_force(rig *r) {
    for (uint32_t i = 0; i < RAYS; i++) {
        uint32_t instance = i % INSTANCES;
        double reach = pow(10, (int)(test_random(&r->seed) * 5));
        wt_vec3 target = seam(r, instance, pow(10, -1 - 4 * test_random(&r->seed)));
        wt_vec3 away = scatter(r, reach);
        // Most rays are parallel to an axis or to a plane of two, or very nearly.
        const float flatten[] = {1, 0, -0.0f, 1e-4f, 3e-6f, 1e-12f};
        for (uint32_t k = 1; k <= 1 + i / 18 % 2; k++)
            away.at[(i / 36 + k) % 3] *= flatten[i / 3 % 6];
        r->rays[i].origin = wt_vec3_add(target, away);
        r->rays[i].direction = wt_vec3_normalize(wt_vec3_scale(away, -1));
    }
    rig_trace(r);
    uint32_t sure = 0;
    for (uint32_t i = 0; i < RAYS; i++) sure += check_ray(r, &r->rays[i]);
    assert_true(sure > RAYS / 2);
}

static void check_rigs(const char *shader, void (*check)(rig *)) {
    if (strstr(shader, "16") && !wt_device_get_traits(test_device()).float16) skip();
    const double scales[] = {1, 1e-5, 37.1, 1e6};
    for (size_t i = 0; i < 4 * WT_COUNT(scales); i++) {
        rig *r = rig_create(shader, i % 2, scales[i / 4], i / 2 % 2);
        check(r);
        rig_destroy(r);
    }
}

static void no_ray_escapes_through_a_seam(void **state) {
    check_rigs(*state, check_watertight);
}

static void the_tree_finds_what_brute_force_finds(void **state) {
    check_rigs(*state, check_against_brute_force);
}

enum { SLIVERS = 400 };

// Needles of half coverage that cross, from the start or after an edit.
static rig *rig_of_slivers(const char *shader, bool merged, bool edited) {
    rig *r = rig_begin(shader, 1, merged);
    if (edited) r->stage.settings.edits = WT_EDITS_LIVE;
    float positions[9 * SLIVERS];
    uint32_t indices[3 * SLIVERS];
    for (uint32_t i = 0; i < 3 * SLIVERS; i++) {
        wt_vec3 p = scatter(r, i % 3 < 2 ? 1 : 1e-3);
        if (i % 3 == 2) p = wt_vec3_add(p, wt_vec3_load(positions + 3 * (i - 1 - i / 3 % 2)));
        memcpy(positions + 3 * i, &p, sizeof p);
        indices[i] = i;
    }
    wt_mesh_desc desc = {.vertex_count = 3 * SLIVERS,
                         .triangle_count = SLIVERS,
                         .positions = positions,
                         .indices = indices};
    wt_mesh_id mesh;
    assert_ok(wt_scene_add_mesh(r->stage.scene, &desc, &mesh, &test_error));
    wt_material_desc veil = test_lambert(1);
    veil.alpha_mode = WT_ALPHA_BLEND;
    veil.base_color[3] = 0.5f;
    for (int i = 0; i < INSTANCES; i++) r->to_world[i] = scenery_at(0, 0, 3 * i, 1);
    rig_commit(r, mesh, edited ? test_lambert(1) : veil);
    assert_true(r->renderer->world.forest.end.leaf > 5 * SLIVERS);
    if (!edited) return r;
    for (uint32_t i = 0; i < INSTANCES; i++)
        assert_ok(wt_scene_set_material(r->stage.scene, wt_scene_material_at(r->stage.scene, i),
                                        &veil, &test_error));
    assert_ok(wt_renderer_commit(r->renderer, r->stage.scene, &r->stage.camera, &r->stage.settings,
                                 &test_error));
    assert_true(r->renderer->plan.scene_features & WT_SCENE_RESTYLED);
    return r;
}

// The number of triangles that the ray crosses, or -1 if it is too near an edge to tell.
static int count_crossings(const rig *r, const ray_probe *ray) {
    int count = 0;
    for (uint32_t i = 0; i < INSTANCES * SLIVERS; i++) {
        meeting m = meet(r, ray, i % INSTANCES, i / INSTANCES);
        if (m.margin < -3e-6) continue;
        if (m.margin < 3e-6 || fabs(m.distance) < 1e-2) return -1;
        count += m.distance > 0;
    }
    return count;
}

// Every other ray runs nearly along its sliver, and so through many of its leaves.
static void a_chopped_sliver_dims_a_ray_once(void **state) {
    for (int kind = 0; kind < 3; kind++) {
        rig *r = rig_of_slivers(*state, kind != 1, kind == 2);
        for (uint32_t i = 0; i < RAYS; i++) {
            uint32_t triangle = i / 2 % SLIVERS;
            point p[3] = {corner(r, 0, triangle, 0), corner(r, 0, triangle, 1),
                          corner(r, 0, triangle, 2)};
            double u = 0.1 + 0.8 * test_random(&r->seed), v = 0.5 * fmin(u, 1 - u);
            wt_vec3 target, away = scatter(r, i % 2 ? 0.02 : 1);
            for (int k = 0; k < 3; k++) {
                target.at[k] = (float)((u - v / 2) * p[0].at[k] + (1 - u - v / 2) * p[1].at[k] +
                                       v * p[2].at[k]);
                if (i % 2) away.at[k] += (float)(p[1].at[k] - p[0].at[k]);
            }
            r->rays[i] = aim(wt_vec3_add(target, away), target);
        }
        rig_trace(r);
        uint32_t sure = 0;
        for (uint32_t i = 0; i < RAYS; i++) {
            int count = count_crossings(r, &r->rays[i]);
            if (count >= 0) assert_near(r->rays[i].light, ldexp(1, -count), 1e-6);
            sure += count > 0;
        }
        assert_true(sure > RAYS / 2);
        rig_destroy(r);
    }
}

// A slanting strip 20,000 times as long as it is wide, with its corners in each order, from each
// side.
static void a_thin_quad_does_not_shadow_itself(void **state) {
    (void)state;
    const wt_vec3 along = XYZ(3.1, 1.9, 0.7), aside = XYZ(-1e-4, 1.6e-4, 0.3e-4);
    float positions[12];
    for (int i = 0; i < 12; i++)
        positions[i] = (i / 3 % 3 ? 1 : -1) * along.at[i % 3] + (i / 6 ? 1 : -1) * aside.at[i % 3];
    for (uint32_t turn = 0; turn < 8; turn++) {
        uint32_t indices[] = {1, 2, 0, 3, 0, 2};
        for (size_t i = 0; i < WT_COUNT(indices); i++) indices[i] = (indices[i] + turn) % 4;
        test_stage stage = test_stage_begin(16);
        stage.settings.traversal = WT_TRAVERSAL_COMPUTE;
        stage.settings.schedule = WT_SCHEDULE_MEGAKERNEL;
        stage.settings.bounces = 1;
        wt_mesh_desc desc = {
            .vertex_count = 4, .triangle_count = 2, .positions = positions, .indices = indices};
        wt_mesh_id mesh;
        assert_ok(wt_scene_add_mesh(stage.scene, &desc, &mesh, &test_error));
        test_add(&stage, mesh, test_lambert(1), wt_transform_identity());
        test_environment(&stage, 1);
        test_look(&stage, XYZ(0, 0, turn < 4 ? 1 : -1), XYZ(0, 0, 0), 0.02);
        assert_near(test_render_mean(&stage, 16), 1, 0.01);
        test_stage_end(&stage);
    }
}

#define variant_test(test, variant)                                                                \
    { #test " (" variant ")", test, NULL, NULL, "ray_probe." variant }

int main(void) {
    const struct CMUnitTest tests[] = {
        variant_test(no_ray_escapes_through_a_seam, "compute"),
        variant_test(no_ray_escapes_through_a_seam, "compute16"),
        variant_test(the_tree_finds_what_brute_force_finds, "compute"),
        variant_test(the_tree_finds_what_brute_force_finds, "compute16"),
        variant_test(a_chopped_sliver_dims_a_ray_once, "compute"),
        cmocka_unit_test(a_thin_quad_does_not_shadow_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

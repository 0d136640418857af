// Counts the nodes and leaves that the rays of diffuse paths test in our own tree, with no GPU.
// Usage: bench_tree SCENE...   A mesh with many instances is shared, and the rest are merged.
#include "base/clock.h"
#include "base/memory.h"
#include "base/transform.h"
#include "support/tree_walk.h"
#include "wavetrace/asset.h"

#include <stdio.h>
#include <string.h>

enum { PATHS = 40000, BOUNCES = 4, BUILDS = 3, MOST_MERGED_USES = 100 };
enum { CAMERA, BOUNCE, SHADOW_NEAR, SHADOW_FAR, SHADOW_SLOT, KINDS };

// A triangle that emits, or a directional light.
typedef struct emitter {
    uint32_t triangle; // WT_NONE for a directional light
    wt_vec3 towards;
    double power_so_far;
} emitter;

typedef struct world {
    WT_ARRAY(wt_gpu_triangle) triangles;
    WT_ARRAY(emitter) emitters;
    double power;
    wt_gpu_instance *instances;
    uint32_t *uses; // of each mesh, by its id's index
    WT_ARRAY(wt_prototype) prototypes;
    WT_ARRAY(wt_accel_instance) placed;
    wt_accel_input input;
    wt_bvh bvh;
    tree_node *nodes;
    uint64_t seed;
    struct {
        double rays, nodes, leaves;
    } counts[KINDS];
} world;

static void require(bool condition, const char *message) {
    if (condition) return;
    fprintf(stderr, "bench_tree: %s\n", message);
    exit(1);
}

static float uniform(world *w) {
    w->seed = w->seed * 6364136223846793005u + 1442695040888963407u;
    return (float)(w->seed >> 40) * 0x1p-24f;
}

static wt_vec3 step_along(wt_vec3 from, wt_vec3 direction, float distance) {
    return wt_vec3_add(from, wt_vec3_scale(direction, distance));
}

static wt_vec3 area_vector(const wt_gpu_triangle *t) {
    return wt_vec3_scale(wt_vec3_cross(wt_vec3_sub(t->p1, t->p0), wt_vec3_sub(t->p2, t->p0)), 0.5f);
}

static void add_emitter(world *w, uint32_t triangle, wt_vec3 towards, double power) {
    if (power <= 0) return;
    w->power += power;
    require(wt_array_push(&w->emitters, (emitter){triangle, towards, w->power}), "out of memory");
}

static wt_gpu_triangle triangle_of(const wt_mesh_desc *mesh, size_t index,
                                   const wt_transform *transform, uint32_t instance) {
    wt_vec3 p[3];
    for (int c = 0; c < 3; c++) {
        const float *position = mesh->positions + 3 * (size_t)mesh->indices[3 * index + c];
        p[c] = wt_transform_apply(transform, wt_vec3_load(position), 1);
    }
    return (wt_gpu_triangle){p[0], instance, p[1], 0, p[2], 0};
}

static void add_instances(world *w, const wt_scene *scene, bool filtered) {
    for (uint32_t i = 0; i < wt_scene_count(scene).instances; i++) {
        const wt_instance_desc *instance =
            wt_scene_get_instance(scene, wt_scene_instance_at(scene, i));
        const wt_mesh_desc *mesh = wt_scene_get_mesh(scene, instance->mesh);
        const wt_material_desc *material = wt_scene_get_material(scene, instance->material);
        if (!instance->visible || (material->alpha_mode != WT_ALPHA_OPAQUE) != filtered ||
            w->uses[instance->mesh.index] > MOST_MERGED_USES)
            continue;
        w->instances[i].flags = WT_INSTANCE_MERGED | (filtered ? WT_INSTANCE_FILTERED : 0);
        for (size_t t = 0; t < mesh->triangle_count; t++) {
            wt_gpu_triangle triangle = triangle_of(mesh, t, &instance->transform, i);
            add_emitter(w, (uint32_t)w->triangles.count, triangle.p0,
                        wt_luminance(wt_vec3_load(material->emission)) *
                            wt_vec3_length(area_vector(&triangle)));
            require(wt_array_push(&w->triangles, triangle), "out of memory");
        }
    }
}

// Its instances are taken for opaque, and give no light.
static void share_mesh(world *w, const wt_scene *scene, wt_mesh_id id) {
    const wt_mesh_desc *mesh = wt_scene_get_mesh(scene, id);
    for (uint32_t i = 0; i < wt_scene_count(scene).instances; i++) {
        const wt_instance_desc *instance =
            wt_scene_get_instance(scene, wt_scene_instance_at(scene, i));
        wt_transform to_object;
        if (!instance->visible || instance->mesh.index != id.index ||
            !wt_transform_invert(&instance->transform, &to_object))
            continue;
        for (int row = 0; row < 3; row++) {
            w->instances[i].to_world[row] = wt_transform_row(&instance->transform, row);
            w->instances[i].to_object[row] = wt_transform_row(&to_object, row);
        }
        require(wt_array_push(&w->placed, (wt_accel_instance){i, (uint32_t)w->prototypes.count}),
                "out of memory");
    }
    wt_prototype prototype = {(uint32_t)w->triangles.count, mesh->triangle_count, false, NULL};
    require(wt_array_push(&w->prototypes, prototype), "out of memory");
    wt_transform identity = wt_transform_identity();
    for (size_t t = 0; t < mesh->triangle_count; t++)
        require(wt_array_push(&w->triangles, triangle_of(mesh, t, &identity, WT_NONE)),
                "out of memory");
}

static void gather(world *w, const wt_scene *scene) {
    w->instances = wt_allocate_zeroed(wt_scene_count(scene).instances, sizeof *w->instances);
    w->uses = wt_allocate_zeroed(wt_scene_count(scene).meshes + 1, sizeof *w->uses);
    require(w->instances && w->uses, "out of memory");
    for (uint32_t i = 0; i < wt_scene_count(scene).instances; i++)
        w->uses[wt_scene_get_instance(scene, wt_scene_instance_at(scene, i))->mesh.index]++;
    add_instances(w, scene, false);
    w->input.opaque_count = (uint32_t)w->triangles.count;
    add_instances(w, scene, true);
    w->input.filtered_count = (uint32_t)w->triangles.count - w->input.opaque_count;
    for (uint32_t i = 0; i < wt_scene_count(scene).meshes; i++)
        if (w->uses[wt_scene_mesh_at(scene, i).index] > MOST_MERGED_USES)
            share_mesh(w, scene, wt_scene_mesh_at(scene, i));
    w->input.prototypes = w->prototypes.items;
    w->input.prototype_count = (uint32_t)w->prototypes.count;
    w->input.placed = w->placed.items;
    w->input.placed_count = (uint32_t)w->placed.count;
    w->input.triangles = w->triangles.items;
    w->input.instances = w->instances;
    double share = w->power > 0 ? w->power : 1; // a sun gets as many rays as all the surfaces
    for (uint32_t i = 0; i < wt_scene_count(scene).lights; i++) {
        const wt_light_desc *light = wt_scene_get_light(scene, wt_scene_light_at(scene, i));
        if (light->type == WT_LIGHT_DIRECTIONAL)
            add_emitter(w, WT_NONE, wt_transform_column(&light->transform, 2), share);
    }
}

static tree_ray trace(world *w, int kind, wt_vec3 origin, wt_vec3 direction, double distance) {
    tree_ray ray = {.origin = origin, .direction = direction, .distance = distance};
    ray.any = kind >= SHADOW_NEAR;
    ray.order = ray.any ? (tree_order)(kind - SHADOW_NEAR) : TREE_NEAR_FIRST;
    ray.widening = 0x1p-8f;
    tree_walk(w->nodes, w->bvh.leaves, &ray);
    w->counts[kind].rays++;
    w->counts[kind].nodes += ray.nodes;
    w->counts[kind].leaves += ray.leaves;
    return ray;
}

static void sample_light(world *w, wt_vec3 origin, wt_vec3 normal) {
    double power = uniform(w) * w->power, distance = INFINITY;
    float u = sqrtf(uniform(w)), v = uniform(w);
    if (w->emitters.count == 0) return;
    const emitter *light = w->emitters.items;
    while (light->power_so_far < power) light++;
    wt_vec3 direction = light->towards;
    if (light->triangle != WT_NONE) {
        const wt_gpu_triangle *t = &w->triangles.items[light->triangle];
        wt_vec3 point = step_along(t->p0, wt_vec3_sub(t->p1, t->p0), u);
        direction = wt_vec3_sub(step_along(point, wt_vec3_sub(t->p2, t->p1), u * v), origin);
        distance = 1 - 1e-4;
        if (wt_vec3_dot(direction, area_vector(t)) >= 0) return;
    }
    if (wt_vec3_dot(direction, normal) <= 0) return;
    for (int kind = SHADOW_NEAR; kind < KINDS; kind++) trace(w, kind, origin, direction, distance);
}

static wt_vec3 normal_at(const world *w, const tree_ray *ray) {
    const wt_gpu_triangle *triangle = &w->triangles.items[ray->triangle];
    wt_vec3 own = area_vector(triangle), normal = {0};
    if (triangle->instance != WT_NONE) return wt_vec3_normalize(own);
    for (int i = 0; i < 3; i++) {
        wt_vec4 row = w->instances[ray->instance].to_object[i];
        normal = step_along(normal, wt_vec3_make(row.x, row.y, row.z), own.at[i]);
    }
    return wt_vec3_normalize(normal);
}

static void follow_path(world *w, const wt_camera_desc *camera) {
    float height = tanf(camera->vertical_fov_radians / 2);
    float x = (2 * uniform(w) - 1) * height * (camera->aspect > 0 ? camera->aspect : 1);
    float y = (2 * uniform(w) - 1) * height;
    wt_vec3 origin = wt_transform_column(&camera->transform, 3);
    wt_vec3 direction = wt_transform_apply(&camera->transform, wt_vec3_make(x, y, -1), 0);
    for (int bounce = 0;; bounce++) {
        tree_ray ray = trace(w, bounce ? BOUNCE : CAMERA, origin, direction, INFINITY);
        if (ray.triangle == WT_NONE || bounce == BOUNCES) return;
        wt_vec3 normal = normal_at(w, &ray);
        if (wt_vec3_dot(normal, direction) > 0) normal = wt_vec3_scale(normal, -1);
        origin = step_along(origin, direction, (float)ray.distance);
        origin = step_along(origin, normal, 1e-6f * (wt_vec3_length(origin) + (float)ray.distance));
        sample_light(w, origin, normal);
        float z = 2 * uniform(w) - 1, angle = 2 * (float)WT_PI * uniform(w), r = sqrtf(1 - z * z);
        direction = wt_vec3_normalize(
            step_along(normal, wt_vec3_make(r * cosf(angle), r * sinf(angle), z), 0.999f));
    }
}

// The scene's first, or one that sees it from above a corner.
static wt_camera_desc choose_camera(const wt_scene *scene) {
    const wt_camera_desc *own = wt_scene_get_camera(scene, wt_scene_camera_at(scene, 0));
    if (own) return *own;
    wt_scene_extent extent = wt_scene_measure(scene);
    double from[3], at[3], size = 0;
    for (int i = 0; i < 3; i++) size = fmax(size, extent.upper[i] - extent.lower[i]);
    for (int i = 0; i < 3; i++) {
        at[i] = (extent.lower[i] + extent.upper[i]) / 2;
        from[i] = at[i] + size * (i == 2 ? 1 : 0.5);
    }
    wt_camera_desc camera = wt_camera_defaults();
    camera.transform = wt_transform_look_at(from, at);
    return camera;
}

// Returns the tests a ray, with shadow rays in their better order.
static double measure(const char *path) {
    wt_error error;
    wt_asset *asset;
    require(wt_asset_open(path, NULL, &asset, &error) == WT_OK, error.message);
    const wt_scene *scene = wt_asset_scene(asset);
    wt_camera_desc camera = choose_camera(scene);
    world w = {0};
    gather(&w, scene);
    double wall_ms = INFINITY, cpu_ms = INFINITY;
    for (int i = 0; i < BUILDS; i++) {
        wt_bvh_release(&w.bvh);
        double start_ms = wt_now_ms();
        clock_t start = clock();
        require(wt_bvh_build(&w.input, &w.bvh, &error) == WT_OK, error.message);
        wall_ms = fmin(wall_ms, wt_now_ms() - start_ms);
        cpu_ms = fmin(cpu_ms, (double)(clock() - start) * 1e3 / CLOCKS_PER_SEC);
    }
    w.nodes = tree_decode_all(&w.bvh);
    require(w.nodes, "out of memory");
    for (uint64_t i = 0; i < PATHS; i++) {
        w.seed = (i ^ i << 31) * 0xbf58476d1ce4e5b9u;
        follow_path(&w, &camera);
    }

    const char *name = strrchr(path, '/');
    printf("%-12.12s %7zu %7u %6u %2u %5.0f %5.0f", name ? name + 1 : path, w.triangles.count,
           w.bvh.leaf_count, w.bvh.node_count, w.bvh.depth, wall_ms, cpu_ms);
    double tests[KINDS];
    for (int kind = 0; kind < KINDS; kind++) {
        double rays = fmax(w.counts[kind].rays, 1);
        printf(" %6.2f+%-5.2f", w.counts[kind].nodes / rays, w.counts[kind].leaves / rays);
        tests[kind] = w.counts[kind].nodes + w.counts[kind].leaves;
    }
    double mean = (tests[CAMERA] + tests[BOUNCE] + fmin(tests[SHADOW_NEAR], tests[SHADOW_FAR])) /
                  (w.counts[CAMERA].rays + w.counts[BOUNCE].rays + w.counts[SHADOW_NEAR].rays);
    printf(" %6.2f\n", mean);
    free(w.nodes);
    wt_bvh_release(&w.bvh);
    free(w.instances);
    free(w.uses);
    free(w.prototypes.items);
    free(w.placed.items);
    free(w.emitters.items);
    free(w.triangles.items);
    wt_asset_destroy(asset);
    return mean;
}

int main(int count, char **arguments) {
    require(count > 1, "usage: bench_tree SCENE...");
    puts("Nodes + leaves tested a ray. Shadow rays take the near node, the far one or slot order.\n"
         "scene        triangles leaves nodes depth ms cpu ms   camera       bounce       near"
         "         far          slot       all");
    double log_sum = 0;
    for (int i = 1; i < count; i++) log_sum += log(measure(arguments[i]));
    printf("geometric mean %.3f\n", exp(log_sum / (count - 1)));
    return 0;
}

#include "render/world.h"

#include "accel/bvh.h"
#include "base/error.h"
#include "base/parallel.h"
#include "base/transform.h"
#include "render/bake.h"

#include <string.h>

typedef struct update {
    wt_world *world;
    wt_device *device;
    const wt_scene *scene;
    wt_world_options options;
    wt_world_hook hook;
    wt_placements placements;
    wt_layout layout;
    uint32_t *first_lights;
    bool rebuild; // the triangles and trees
    wt_baked baked;
    wt_bvh bvh;
} update;

static bool changed(const update *u, wt_scene_part part) {
    return u->world->stamps[part] != u->scene->stamps[part];
}

// FNV-1a.
static uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3u;
    return hash;
}

// Materials reach the trees through the instances' flags, and lights through the area lights.
static uint64_t hash_shape(const update *u) {
    uint64_t hash = 0xcbf29ce484222325u;
    for (uint32_t i = 0; i < u->placements.count; i++) {
        hash = hash_bytes(hash, &u->layout.instances[i].flags, sizeof(uint32_t));
        if (i >= u->scene->instances.count)
            hash = hash_bytes(hash, &u->placements.items[i].to_world, sizeof(wt_transform));
    }
    return hash;
}

// Each glowing placement joins the box that grows least, or takes a free one.
static void gather_glow(const update *u) {
    wt_world *world = u->world;
    world->glow_count = 0;
    for (uint32_t i = 0; i < u->placements.count; i++) {
        const wt_placement *p = &u->placements.items[i];
        if (!p->mesh || (u->first_lights[i] == WT_NONE &&
                         u->placements.materials[p->material].model != WT_MATERIAL_UNLIT))
            continue;
        wt_box box = wt_transform_box(&p->to_world, p->mesh->bounds);
        float margin = 1e-5f * (wt_vec3_length(box.lower) + wt_vec3_length(box.upper));
        box.lower = wt_vec3_sub(box.lower, wt_vec3_make(margin, margin, margin));
        box.upper = wt_vec3_add(box.upper, wt_vec3_make(margin, margin, margin));
        if (world->glow_count < WT_GLOW_BOXES) {
            world->glow[world->glow_count++] = box;
            continue;
        }
        wt_box *best = world->glow;
        float least = INFINITY;
        for (wt_box *other = world->glow; other < world->glow + WT_GLOW_BOXES; other++) {
            float growth = wt_box_half_area(wt_box_join(*other, box)) - wt_box_half_area(*other);
            if (growth < least) best = other;
            least = WT_MIN(least, growth);
        }
        *best = wt_box_join(*best, box);
    }
}

static wt_accel_input accel_input(const update *u) {
    const wt_layout *layout = &u->layout;
    return (wt_accel_input){u->baked.triangles,
                            layout->opaque_count,
                            layout->filtered_count,
                            layout->prototypes.items,
                            (uint32_t)layout->prototypes.count,
                            layout->instances,
                            layout->placed.items,
                            (uint32_t)layout->placed.count};
}

// Uses no device.
static wt_status build_trees(update *u, wt_error *error) {
    if (!u->rebuild) return WT_OK;
    WT_TRY(wt_bake(&u->placements, &u->layout, &u->baked, error));
    wt_accel_input input = accel_input(u);
    return u->options.driver_accel ? WT_OK : wt_bvh_build(&input, &u->bvh, error);
}

static wt_status build_appearance(update *u, wt_error *error) {
    wt_world *world = u->world;
    if (changed(u, WT_PART_IMAGES) || changed(u, WT_PART_MATERIALS) || changed(u, WT_PART_LIGHTS))
        WT_TRY(wt_material_set_update(&world->materials, u->device, u->scene,
                                      u->placements.materials, u->placements.material_count,
                                      error));
    WT_TRY(wt_light_set_update(&world->lights, u->device, u->scene, &u->placements,
                               u->options.light_tree, u->first_lights, error));
    gather_glow(u);
    world->features =
        u->layout.features | (u->options.driver_accel ? WT_SCENE_DRIVER_TRAVERSAL : 0);
    if (world->materials.features & WT_FEATURE_VOLUME) world->features |= WT_SCENE_MEDIA;
    if (world->materials.features & (WT_FEATURE_VOLUME | WT_FEATURE_THIN_GLASS) ||
        world->lights.features & (WT_LIGHTS_TREE | WT_LIGHTS_NORMAL))
        world->features |= WT_SCENE_PATH_EXTRAS;
    return u->hook.run(u->hook.context, error);
}

static wt_status build_half(void *context, size_t index, wt_error *error) {
    return index ? build_trees(context, error) : build_appearance(context, error);
}

static void release_geometry(wt_world *world) {
    wt_driver_accel_release(&world->accel);
    for (int i = 0; i < WT_GEOMETRY_BUFFERS; i++) wt_buffer_release(&world->geometry[i]);
}

static wt_status upload_geometry(const update *u, wt_error *error) {
    const wt_layout *layout = &u->layout;
    const struct {
        const void *data;
        uint64_t bytes;
        const char *purpose;
    } arrays[WT_GEOMETRY_BUFFERS] = {
        {u->baked.triangles, layout->triangle_count * sizeof(wt_gpu_triangle), "triangles"},
        {u->baked.shadings, layout->triangle_count * sizeof(wt_gpu_shading), "shading records"},
        {u->baked.uvs, layout->uv_count * sizeof(wt_vec2), "texture coordinates"},
        {u->baked.colors, layout->color_count * sizeof(wt_vec4), "vertex colours"},
        {u->bvh.nodes, u->bvh.node_count * sizeof(wt_uvec4) * 8, "tree nodes"},
        {u->bvh.leaves, u->bvh.leaf_count * sizeof(wt_gpu_leaf), "tree leaves"},
    };
    wt_world *world = u->world;
    release_geometry(world);
    for (int i = 0; i < WT_GEOMETRY_BUFFERS; i++)
        WT_TRY(wt_buffer_upload(u->device, arrays[i].data, arrays[i].bytes, arrays[i].purpose,
                                &world->geometry[i], error));
    if (!u->options.driver_accel) return WT_OK;
    wt_accel_input input = accel_input(u);
    return wt_driver_accel_build(u->device, &input, &world->geometry[WT_GEOMETRY_TRIANGLES],
                                 &world->accel, error);
}

static wt_status run(update *u, wt_error *error) {
    wt_world *world = u->world;
    WT_TRY(wt_placements_build(u->scene, &u->placements, error));
    WT_TRY(wt_layout_build(u->scene, &u->placements, u->options.repeat_budget, &u->layout, error));
    u->first_lights = wt_allocate(u->placements.count, sizeof *u->first_lights);
    if (!u->first_lights) return wt_fail_memory(error);
    uint64_t shape_hash = hash_shape(u);
    u->rebuild = changed(u, WT_PART_MESHES) || changed(u, WT_PART_INSTANCES) ||
                 shape_hash != world->shape_hash ||
                 u->options.driver_accel != world->options.driver_accel ||
                 u->options.repeat_budget != world->options.repeat_budget;
    world->opaque_count = u->layout.opaque_count;
    world->triangle_count = u->layout.triangle_count;
    WT_TRY(wt_parallel_tasks(2, build_half, u, error));
    if (u->rebuild) WT_TRY(upload_geometry(u, error));

    for (uint32_t i = 0; i < u->placements.count; i++)
        u->layout.instances[i].first_light = u->first_lights[i];
    wt_buffer_release(&world->instances);
    WT_TRY(wt_buffer_upload(u->device, u->layout.instances,
                            u->placements.count * sizeof(wt_gpu_instance), "instances",
                            &world->instances, error));
    memcpy(world->origin, u->placements.origin, sizeof world->origin);
    memcpy(world->stamps, u->scene->stamps, sizeof world->stamps);
    world->options = u->options;
    world->shape_hash = shape_hash;
    return WT_OK;
}

wt_status wt_world_update(wt_world *world, wt_device *device, const wt_scene *scene,
                          wt_world_options options, wt_world_hook hook, wt_error *error) {
    if (!memcmp(world->stamps, scene->stamps, sizeof world->stamps) &&
        options.driver_accel == world->options.driver_accel &&
        options.light_tree == world->options.light_tree &&
        options.repeat_budget == world->options.repeat_budget)
        return hook.run(hook.context, error);
    update u = {.world = world, .device = device, .scene = scene, .options = options, .hook = hook};
    wt_status status = run(&u, error);
    wt_bvh_release(&u.bvh);
    wt_baked_release(&u.baked);
    free(u.first_lights);
    wt_layout_release(&u.layout);
    wt_placements_release(&u.placements);
    if (status != WT_OK) wt_world_release(world);
    return status;
}

void wt_world_release(wt_world *world) {
    release_geometry(world);
    wt_buffer_release(&world->instances);
    wt_light_set_release(&world->lights);
    wt_material_set_release(&world->materials);
    *world = (wt_world){0};
}

void wt_world_fill_root(const wt_world *world, wt_gpu_root *root) {
    root->materials = world->materials.gpu;
    root->lights = world->lights.gpu;
    root->geometry = (wt_gpu_geometry){.triangles = world->geometry[WT_GEOMETRY_TRIANGLES].address,
                                       .shadings = world->geometry[WT_GEOMETRY_SHADINGS].address,
                                       .instances = world->instances.address,
                                       .uvs = world->geometry[WT_GEOMETRY_UVS].address,
                                       .colors = world->geometry[WT_GEOMETRY_COLORS].address,
                                       .nodes = world->geometry[WT_GEOMETRY_NODES].address,
                                       .leaves = world->geometry[WT_GEOMETRY_LEAVES].address,
                                       .driver_accel = world->accel.address,
                                       .opaque_count = world->opaque_count};
    root->glow_count = world->glow_count;
    for (uint32_t i = 0; i < world->glow_count; i++) {
        root->glow_lower[i] = world->glow[i].lower;
        root->glow_upper[i] = world->glow[i].upper;
    }
}

#include "render/world.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/parallel.h"
#include "base/transform.h"
#include "render/bake.h"

typedef struct update {
    wt_world *world;
    wt_device *device;
    wt_commands *commands;
    const wt_scene *scene;
    wt_world_options options;
    wt_world_hook hook;
    uint32_t *first_lights; // null if the lights stay as they are
    wt_baked baked;
    wt_bvh bvh;
} update;

static bool changed(const update *u, wt_scene_part part) {
    return u->world->stamps[part] != u->scene->stamps[part];
}

static uint64_t hash_emitters(const wt_placements *placements) {
    uint64_t hash = 0;
    for (uint32_t i = 0; i < placements->count; i++) {
        const wt_placement *p = &placements->items[i];
        if (!wt_placement_glows(placements, p)) continue;
        hash = wt_hash_word(wt_hash_word(hash, p->signature), (uint64_t)i << 32 | p->material);
    }
    return hash;
}

// Each glowing placement joins the box that grows least, or takes a free one.
static void gather_glow(const update *u) {
    wt_world *world = u->world;
    world->glow_count = 0;
    for (uint32_t i = 0; i < world->placements.count; i++) {
        const wt_placement *p = &world->placements.items[i];
        if (!p->mesh || (u->first_lights[i] == WT_NONE &&
                         world->placements.materials[p->material].model != WT_MATERIAL_UNLIT))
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
    const wt_layout *layout = &u->world->layout;
    return (wt_accel_input){u->baked.triangles,
                            layout->opaque_count,
                            layout->filtered_count,
                            layout->prototypes.items,
                            (uint32_t)layout->prototypes.count,
                            u->world->instances.records.items,
                            layout->fixed.items,
                            (uint32_t)layout->fixed.count,
                            {.loose = layout->loose.items,
                             .loose_count = (uint32_t)layout->loose.count,
                             .loose_centers = layout->loose_centers,
                             .built = !layout->fresh,
                             .known_triangles = layout->known.triangles,
                             .known_prototypes = layout->known_prototypes,
                             .refits = layout->refits.items,
                             .refit_count = (uint32_t)layout->refits.count,
                             .evicted = layout->evicted.items,
                             .evicted_count = (uint32_t)layout->evicted.count}};
}

// Uses no device.
static wt_status build_trees(update *u, wt_error *error) {
    const wt_world *world = u->world;
    const wt_layout *layout = &world->layout;
    WT_TRY(wt_bake(&world->placements, layout, &u->baked, error));
    wt_accel_input input = accel_input(u);
    if (u->options.driver_accel) return WT_OK;
    if (layout->fresh) return wt_bvh_build(&input, &u->bvh, error);
    if (layout->known_prototypes == layout->prototypes.count) return WT_OK;
    return wt_bvh_extend(&input, world->forest.end, &u->bvh, error);
}

static wt_status update_lights(update *u, bool materials_changed, wt_error *error) {
    wt_world *world = u->world;
    const wt_placements *placements = &world->placements;
    uint64_t hash = world->sparse ? world->emitter_hash : hash_emitters(placements);
    if (!materials_changed && !changed(u, WT_PART_ENVIRONMENT) && !world->layout.fresh &&
        hash == world->emitter_hash && u->options.light_tree == world->options.light_tree)
        return wt_light_set_rebalance(&world->lights, u->device, u->scene, placements, error);
    world->emitter_hash = hash;
    u->first_lights = wt_allocate(placements->count, sizeof *u->first_lights);
    if (!u->first_lights) return wt_fail_memory(error);
    WT_TRY(wt_light_set_update(&world->lights, u->device, u->scene, placements,
                               u->options.light_tree, u->first_lights, error));
    gather_glow(u);
    return WT_OK;
}

static wt_status build_appearance(update *u, wt_error *error) {
    wt_world *world = u->world;
    bool materials_changed =
        changed(u, WT_PART_IMAGES) || changed(u, WT_PART_MATERIALS) || changed(u, WT_PART_LIGHTS);
    if (materials_changed)
        WT_TRY(wt_material_set_update(&world->materials, u->device, u->scene,
                                      world->placements.materials, world->placements.shapings,
                                      world->placements.material_count, error));
    WT_TRY(update_lights(u, materials_changed, error));
    world->features =
        world->instances.features | (u->options.driver_accel ? WT_SCENE_DRIVER_TRAVERSAL : 0);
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
    wt_forest_release(&world->forest);
    for (int i = 0; i < WT_GEOMETRY_BUFFERS; i++) wt_buffer_release(&world->geometry[i]);
}

// In bytes, in one of the world's `geometry` buffers.
static uint64_t offset_in(int buffer, wt_streams place) {
    const uint64_t offsets[WT_GEOMETRY_BUFFERS] = {
        place.triangles * sizeof(wt_gpu_triangle), place.triangles * sizeof(wt_gpu_shading),
        place.uvs * sizeof(wt_vec2), place.colors * sizeof(wt_vec4)};
    return offsets[buffer];
}

// Copies that follow each other on the GPU go together.
static wt_status upload_copies(const update *u, int index, const void *baked, const char *purpose,
                               wt_error *error) {
    const wt_layout *layout = &u->world->layout;
    wt_buffer *buffer = &u->world->geometry[index];
    WT_TRY(wt_buffer_reserve(u->device, offset_in(index, layout->size),
                             offset_in(index, layout->known), purpose, buffer, error));
    const wt_mesh_copy_plan *copies = layout->copies.items;
    for (size_t next = 0; next < layout->copies.count;) {
        uint64_t from = offset_in(index, copies[next].packed),
                 to = offset_in(index, copies[next].place);
        while (next < layout->copies.count && offset_in(index, copies[next].place) - to ==
                                                  offset_in(index, copies[next].packed) - from)
            next++;
        uint64_t end =
            offset_in(index, next < layout->copies.count ? copies[next].packed : layout->packed);
        WT_TRY(wt_buffer_write(buffer, to, (const char *)baked + from, end - from, error));
    }
    return WT_OK;
}

static wt_status upload_geometry(const update *u, wt_error *error) {
    wt_world *world = u->world;
    if (world->layout.fresh) release_geometry(world);
    WT_TRY(upload_copies(u, WT_GEOMETRY_TRIANGLES, u->baked.triangles, "triangles", error));
    WT_TRY(upload_copies(u, WT_GEOMETRY_SHADINGS, u->baked.shadings, "shading records", error));
    WT_TRY(upload_copies(u, WT_GEOMETRY_UVS, u->baked.uvs, "texture coordinates", error));
    WT_TRY(upload_copies(u, WT_GEOMETRY_COLORS, u->baked.colors, "vertex colours", error));
    world->baked_triangles = world->layout.packed.triangles;
    wt_accel_input input = accel_input(u);
    const wt_buffer *triangles = &world->geometry[WT_GEOMETRY_TRIANGLES];
    if (u->options.driver_accel)
        return wt_driver_accel_update(&world->accel, u->device, u->commands, &input, triangles,
                                      &world->times, error);
    wt_forest_sources sources = {triangles->address, world->instances.buffer.address};
    return wt_forest_update(&world->forest, u->device, u->commands, &input, &u->bvh, sources,
                            &world->times, error);
}

static void forget_scene(wt_world *world) {
    wt_instance_set_release(&world->instances);
    wt_layout_release(&world->layout);
    wt_placements_release(&world->placements);
}

static wt_status follow_all(update *u, wt_error *error) {
    wt_world *world = u->world;
    wt_placements *placements = &world->placements;
    bool stranger = world->generation != u->scene->generation;
    if (stranger) forget_scene(world);
    WT_TRY(wt_placements_update(placements, u->scene, u->options.hold_origin && !stranger, error));
    bool afresh = stranger || placements->origin_moved ||
                  u->options.driver_accel != world->options.driver_accel ||
                  u->options.repeat_budget != world->options.repeat_budget;
    WT_TRY(wt_instance_set_classify(&world->instances, u->scene, placements, error));
    WT_TRY(wt_layout_update(&world->layout, u->scene, placements, world->instances.flags.items,
                            u->options.repeat_budget, afresh, error));
    return wt_instance_set_describe(&world->instances, placements, &world->layout, error);
}

// Whether the options are the same, and the scene is too in every part but `except`.
static bool same_but_for(const update *u, wt_scene_part except) {
    const wt_world_options *before = &u->world->options;
    for (wt_scene_part part = 0; part < WT_PART_COUNT; part++)
        if (part != except && changed(u, part)) return false;
    return u->options.driver_accel == before->driver_accel &&
           u->options.light_tree == before->light_tree &&
           u->options.repeat_budget == before->repeat_budget;
}

static wt_status follow_scene(update *u, wt_error *error) {
    wt_world *world = u->world;
    wt_placements *placements = &world->placements;
    bool moved = false;
    world->sparse = same_but_for(u, WT_PART_INSTANCES) &&
                    wt_placements_move(placements, u->scene, u->options.hold_origin, &moved);
    if (!world->sparse) return follow_all(u, error);
    WT_TRY(wt_layout_move(&world->layout, u->scene, placements, world->instances.flags.items, moved,
                          error));
    wt_instance_set_move(&world->instances, placements, &world->layout);
    return WT_OK;
}

static wt_status run(update *u, wt_error *error) {
    wt_world *world = u->world;
    WT_TRY(follow_scene(u, error));
    world->triangle_count = world->instances.triangles;
    memcpy(world->origin, world->placements.origin, sizeof world->origin);
    WT_TRY(wt_parallel_tasks(world->layout.moved ? 2 : 1, build_half, u, error));
    if (u->first_lights) wt_instance_set_light(&world->instances, u->first_lights);
    WT_TRY(wt_instance_set_upload(&world->instances, u->device, error));
    if (world->layout.moved) WT_TRY(upload_geometry(u, error));

    memcpy(world->stamps, u->scene->stamps, sizeof world->stamps);
    world->generation = u->scene->generation;
    world->options = u->options;
    return WT_OK;
}

wt_status wt_world_update(wt_world *world, wt_device *device, wt_commands *commands,
                          const wt_scene *scene, wt_world_options options, wt_world_hook hook,
                          wt_error *error) {
    world->baked_triangles = 0;
    world->times = (wt_accel_times){0};
    world->sparse = false;
    update u = {.world = world,
                .device = device,
                .commands = commands,
                .scene = scene,
                .options = options,
                .hook = hook};
    if (same_but_for(&u, WT_PART_COUNT)) return hook.run(hook.context, error);
    wt_status status = run(&u, error);
    wt_bvh_release(&u.bvh);
    wt_baked_release(&u.baked);
    free(u.first_lights);
    if (status != WT_OK) wt_world_release(world);
    return status;
}

void wt_world_release(wt_world *world) {
    release_geometry(world);
    forget_scene(world);
    wt_light_set_release(&world->lights);
    wt_material_set_release(&world->materials);
    *world = (wt_world){0};
}

void wt_world_fill_root(const wt_world *world, wt_gpu_root *root) {
    root->materials = world->materials.gpu;
    root->lights = world->lights.gpu;
    root->geometry = (wt_gpu_geometry){.triangles = world->geometry[WT_GEOMETRY_TRIANGLES].address,
                                       .shadings = world->geometry[WT_GEOMETRY_SHADINGS].address,
                                       .instances = world->instances.buffer.address,
                                       .uvs = world->geometry[WT_GEOMETRY_UVS].address,
                                       .colors = world->geometry[WT_GEOMETRY_COLORS].address,
                                       .nodes = world->forest.nodes.address,
                                       .leaves = world->forest.leaves.address,
                                       .driver_accel = world->accel.address,
                                       .opaque_count = world->layout.opaque_count,
                                       .loose_root = world->forest.loose_root};
    root->glow_count = world->glow_count;
    for (uint32_t i = 0; i < world->glow_count; i++) {
        root->glow_lower[i] = world->glow[i].lower;
        root->glow_upper[i] = world->glow[i].upper;
    }
}

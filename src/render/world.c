#include "render/world.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/parallel.h"
#include "gpu/upload.h"
#include "render/bake.h"
#include "render/world_materials.h"

#include <string.h>

typedef struct update {
    wt_world *world;
    wt_device *device;
    const wt_scene *scene;
    wt_world_options options;
    wt_world_hook hook;
    bool retinted;
    wt_baked baked;
    wt_bvh bvh;
} update;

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
                             .evicted_count = (uint32_t)layout->evicted.count},
                            !u->options.exact};
}

static uint64_t version_of(const update *u) {
    uint64_t hash = wt_hash_bytes(0, u->scene->stamps, sizeof u->scene->stamps);
    return wt_hash_bytes(hash, u->world->placements.origin, sizeof u->world->placements.origin);
}

// Uses no device.
static wt_status build_trees(update *u, wt_error *error) {
    const wt_world *world = u->world;
    const wt_layout *layout = &world->layout;
    wt_accel_input input = accel_input(u);
    if (u->options.driver_accel) return WT_OK;
    if (layout->fresh)
        return wt_shelf_build(u->options.shelf, version_of(u), &input, &u->bvh, error);
    if (layout->known_prototypes == layout->prototypes.count) return WT_OK;
    return wt_bvh_extend(&input, world->forest.end, &u->bvh, error);
}

static uint32_t scene_features(const update *u) {
    const wt_world *world = u->world;
    uint32_t features = world->instances.features;
    if (u->options.driver_accel) features |= WT_SCENE_DRIVER_TRAVERSAL;
    if (world->crowded) features |= WT_SCENE_CROWDED;
    if (world->styles.restyled)
        features |=
            WT_SCENE_RESTYLED | WT_SCENE_CULLED | WT_SCENE_FILTERED | WT_SCENE_VARYING_FILTER;
    if (world->materials.features & WT_FEATURE_VOLUME) features |= WT_SCENE_MEDIA;
    if (world->materials.features & (WT_FEATURE_VOLUME | WT_FEATURE_THIN_GLASS) ||
        world->lights.features & (WT_LIGHTS_TREE | WT_LIGHTS_NORMAL))
        features |= WT_SCENE_PATH_EXTRAS;
    return features;
}

static wt_status build_appearance(update *u, wt_error *error) {
    wt_world *world = u->world;
    WT_TRY(wt_world_upload_materials(world, u->device, u->scene, error));
    wt_light_update lights = {u->scene,
                              &world->placements,
                              &world->emitters,
                              world->materials.records.items,
                              u->options.light_tree,
                              u->retinted,
                              !u->options.exact};
    WT_TRY(wt_light_set_update(&world->lights, u->device, &lights, error));
    world->features = scene_features(u);
    world->needs =
        (wt_world_needs){world->materials.needs, world->lights.features, world->features};
    return u->hook.run(u->hook.context, error);
}

// The hook ran beside the builder, on the guess that crowds are as they were.
static wt_status follow_crowds(update *u, wt_error *error) {
    wt_world *world = u->world;
    if (world->crowded == (world->forest.crowd > 0)) return WT_OK;
    world->crowded = !world->crowded;
    world->needs.scene ^= WT_SCENE_CROWDED;
    wt_world_assume(world, &world->needs);
    return u->hook.run(u->hook.context, error);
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

// Straight into the staging memory, so that the host never holds them all.
static wt_status upload_shadings(const update *u, uint64_t to, uint64_t from, uint64_t end,
                                 wt_error *error) {
    const wt_world *world = u->world;
    const size_t size = sizeof(wt_gpu_shading);
    for (wt_staging staging; from < end; from += staging.bytes, to += staging.bytes) {
        WT_TRY(wt_upload_reserve(u->device, size, (end - from) / size, &staging, error));
        wt_bake_shadings(&world->placements, &world->layout, from / size, staging.bytes / size,
                         staging.mapped);
        wt_commands_copy(staging.commands, staging.buffer, staging.offset,
                         &world->geometry[WT_GEOMETRY_SHADINGS], to, staging.bytes);
    }
    return WT_OK;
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
        WT_TRY(index == WT_GEOMETRY_SHADINGS
                   ? upload_shadings(u, to, from, end, error)
                   : wt_buffer_write(buffer, to, (const char *)baked + from, end - from, error));
    }
    return WT_OK;
}

static wt_status upload_geometry(const update *u, wt_error *error) {
    wt_world *world = u->world;
    if (world->layout.fresh) release_geometry(world);
    WT_TRY(upload_copies(u, WT_GEOMETRY_TRIANGLES, u->baked.triangles, "triangles", error));
    WT_TRY(upload_copies(u, WT_GEOMETRY_SHADINGS, NULL, "shading records", error));
    WT_TRY(upload_copies(u, WT_GEOMETRY_UVS, u->baked.uvs, "texture coordinates", error));
    WT_TRY(upload_copies(u, WT_GEOMETRY_COLORS, u->baked.colors, "vertex colours", error));
    world->baked_triangles = world->layout.packed.triangles;
    return WT_OK;
}

static wt_status build_half(void *context, size_t index, wt_error *error) {
    update *u = context;
    if (index) return build_trees(u, error);
    WT_TRY(build_appearance(u, error));
    return u->world->layout.moved ? upload_geometry(u, error) : WT_OK;
}

static wt_status upload_trees(const update *u, wt_error *error) {
    wt_world *world = u->world;
    wt_accel_input input = accel_input(u);
    const wt_buffer *triangles = &world->geometry[WT_GEOMETRY_TRIANGLES];
    world->built_trees = true;
    if (!world->commands) WT_TRY(wt_commands_create(u->device, &world->commands, error));
    if (u->options.driver_accel) {
        world->timed = true;
        return wt_driver_accel_update(&world->accel, u->device, world->commands, &input, triangles,
                                      error);
    }
    wt_forest_sources sources = {triangles->address, world->instances.buffer.address};
    return wt_forest_update(&world->forest, u->device, world->commands, &input, &u->bvh, sources,
                            &world->timed, error);
}

// Uses no device.
static wt_status follow_scene(update *u, bool afresh, wt_error *error) {
    wt_world *world = u->world;
    wt_placements *placements = &world->placements;
    wt_emitters *emitters = &world->emitters;
    WT_TRY(wt_placements_begin(placements, u->scene, error));
    WT_TRY(wt_world_restyle(world, u->scene, &u->retinted, error));
    WT_TRY(wt_placements_finish(placements, u->scene, u->options.hold_origin && !world->is_new,
                                error));
    if (!wt_emitters_follow(emitters, placements,
                            !u->options.exact && wt_light_set_is_large(&world->lights)))
        return wt_fail_memory(error);
    if (emitters->stale) WT_TRY(wt_emitters_list(emitters, placements, error));
    WT_TRY(wt_layout_update(&world->layout, u->scene, placements, &world->styles,
                            u->options.repeat_budget, afresh || placements->origin_moved, error));
    WT_TRY(wt_instance_set_describe(&world->instances, placements, &world->styles, &world->layout,
                                    error));
    for (size_t i = 0; i < emitters->renumbered.count; i++) {
        uint32_t index = emitters->renumbered.items[i];
        wt_instance_set_light(&world->instances, index, placements->items[index].first_light);
    }
    world->sparse = !world->layout.whole;
    world->triangle_count = world->instances.triangles;
    memcpy(world->origin, placements->origin, sizeof world->origin);
    return WT_OK;
}

static wt_status run(update *u, wt_error *error) {
    wt_world *world = u->world;
    const wt_world_options *before = &world->options;
    bool afresh = world->is_new || u->options.driver_accel != before->driver_accel ||
                  u->options.repeat_budget != before->repeat_budget ||
                  u->options.exact != before->exact;
    world->options = u->options;
    WT_TRY(follow_scene(u, afresh, error));
    const wt_layout *layout = &world->layout;
    // The last update's trees may still be reading what is about to be replaced.
    if (world->commands) WT_TRY(wt_commands_wait(world->commands, error));
    wt_upload_order(u->device);
    bool bakes = layout->fresh || layout->copies.count;
    if (bakes) WT_TRY(wt_bake(&world->placements, layout, &u->baked, error));
    WT_TRY(wt_parallel_tasks(bakes ? 2 : 1, build_half, u, error));
    WT_TRY(wt_instance_set_upload(&world->instances, u->device, error));
    WT_TRY(wt_light_set_tint(&world->lights, u->device, world->materials.gpu.records,
                             world->instances.buffer.address, error));
    if (layout->moved) WT_TRY(upload_trees(u, error));
    WT_TRY(follow_crowds(u, error));
    memcpy(world->stamps, u->scene->stamps, sizeof world->stamps);
    world->generation = u->scene->generation;
    return WT_OK;
}

wt_status wt_world_update(wt_world *world, wt_device *device, const wt_scene *scene,
                          wt_world_options options, wt_world_hook hook, wt_error *error) {
    bool is_new = world->generation != scene->generation;
    if (is_new) wt_world_release(world);
    world->is_new = is_new;
    world->edited = memcmp(world->stamps, scene->stamps, sizeof world->stamps) != 0;
    world->baked_triangles = 0;
    world->box_slack =
        wt_device_get_traits(device).nearest_halves ? WT_BOX_SLACK_NEAREST : WT_BOX_SLACK_ANY;
    world->built_trees = world->timed = false;
    update u = {.world = world, .device = device, .scene = scene, .options = options, .hook = hook};
    wt_status status = run(&u, error);
    wt_bvh_release(&u.bvh);
    wt_baked_release(&u.baked);
    if (status != WT_OK) wt_world_release(world);
    return status;
}

void wt_world_assume(wt_world *world, const wt_world_needs *needs) {
    world->materials.needs = needs->materials;
    world->lights.features = needs->lights;
    world->features = needs->scene;
}

wt_accel_times wt_world_times(const wt_world *world) {
    return world->timed ? wt_accel_read_times(world->commands) : (wt_accel_times){0};
}

void wt_world_release(wt_world *world) {
    wt_commands_destroy(world->commands);
    release_geometry(world);
    wt_instance_set_release(&world->instances);
    wt_layout_release(&world->layout);
    wt_style_set_release(&world->styles);
    wt_emitters_release(&world->emitters);
    wt_placements_release(&world->placements);
    wt_light_set_release(&world->lights);
    wt_material_set_release(&world->materials);
    free(world->edited_materials.items);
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
                                       .styles = world->styles.present.buffer.address,
                                       .opaque_count = world->layout.opaque_count,
                                       .loose_root = world->forest.loose_root,
                                       .newly_filtered = world->styles.newly_filtered,
                                       .box_slack = world->box_slack};
    root->glow_count = world->emitters.box_count;
    for (uint32_t i = 0; i < root->glow_count; i++) {
        root->glow_lower[i] = world->emitters.boxes[i].lower;
        root->glow_upper[i] = world->emitters.boxes[i].upper;
    }
}

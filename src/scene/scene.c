// Adding, changing and finding the scene's objects.
#include "scene/scene.h"

#include "base/error.h"
#include "scene/check.h"

#include <stdatomic.h>
#include <string.h>

static uint64_t new_stamp(void) {
    static atomic_uint_fast64_t last;
    return atomic_fetch_add(&last, 1) + 1;
}

// WT_PART_COUNT stands for cameras, which a renderer is handed at each commit.
static void touch(wt_scene *scene, wt_scene_part part) {
    if (part < WT_PART_COUNT) scene->stamps[part] = new_stamp();
}

static void note_edit(wt_scene *scene, wt_scene_part part, uint32_t index) {
    touch(scene, part);
    if (part == WT_PART_INSTANCES)
        scene->edits.indices[scene->edits.count++ % WT_EDIT_LOG_SIZE] = index;
}

wt_status wt_scene_create(wt_scene **scene, wt_error *error) {
    static atomic_uint last_generation;
    wt_scene *made = *scene = calloc(1, sizeof *made);
    if (!made) return wt_fail_memory(error);
    while (!made->generation) made->generation = atomic_fetch_add(&last_generation, 1) + 1;
    made->environment = wt_environment_defaults();
    for (int part = 0; part < WT_PART_COUNT; part++) touch(made, part);
    return WT_OK;
}

#define FREE_NAMED(array)                                                                          \
    for (size_t i = 0; i < (array).count; i++) free((void *)(array).items[i].name);                \
    free((array).items)

void wt_scene_destroy(wt_scene *scene) {
    if (!scene) return;
    for (size_t i = 0; i < scene->images.count; i++) wt_image_release(&scene->images.items[i]);
    for (size_t i = 0; i < scene->meshes.count; i++) wt_mesh_release(&scene->meshes.items[i]);
    free(scene->images.items);
    free(scene->meshes.items);
    FREE_NAMED(scene->materials);
    FREE_NAMED(scene->instances);
    FREE_NAMED(scene->lights);
    FREE_NAMED(scene->cameras);
    free(scene);
}

wt_scene_counts wt_scene_count(const wt_scene *scene) {
    return (wt_scene_counts){(uint32_t)scene->images.count,    (uint32_t)scene->meshes.count,
                             (uint32_t)scene->materials.count, (uint32_t)scene->instances.count,
                             (uint32_t)scene->lights.count,    (uint32_t)scene->cameras.count};
}

static wt_status fail_stale(const char *kind, wt_error *error) {
    return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "the %s id is null or stale", kind);
}

// Defines wt_scene_KIND_at and wt_scene_get_KIND. A mesh begins with its descriptor.
#define DEFINE_LOOKUP(kind, type, array)                                                           \
    wt_##kind##_id wt_scene_##kind##_at(const wt_scene *scene, uint32_t index) {                   \
        bool found = index < scene->array.count;                                                   \
        return (wt_##kind##_id){found ? index : 0, found ? scene->generation : 0};                 \
    }                                                                                              \
    const type *wt_scene_get_##kind(const wt_scene *scene, wt_##kind##_id id) {                    \
        if (id.generation != scene->generation || id.index >= scene->array.count) return NULL;     \
        return (const type *)&scene->array.items[id.index];                                        \
    }

// Defines those, wt_scene_add_KIND and wt_scene_set_KIND for a descriptor that owns only its name.
#define DEFINE_OBJECT(kind, array, part)                                                           \
    DEFINE_LOOKUP(kind, wt_##kind##_desc, array)                                                   \
    wt_status wt_scene_add_##kind(wt_scene *scene, const wt_##kind##_desc *desc,                   \
                                  wt_##kind##_id *id, wt_error *error) {                           \
        WT_TRY(wt_check_##kind(scene, desc, error));                                               \
        wt_##kind##_desc copy = *desc;                                                             \
        copy.name = strdup(desc->name ? desc->name : "");                                          \
        if (!copy.name || !wt_array_push(&scene->array, copy)) {                                   \
            free((void *)copy.name);                                                               \
            return wt_fail_memory(error);                                                          \
        }                                                                                          \
        if (id) *id = wt_scene_##kind##_at(scene, (uint32_t)scene->array.count - 1);               \
        touch(scene, part);                                                                        \
        return WT_OK;                                                                              \
    }                                                                                              \
    wt_status wt_scene_set_##kind(wt_scene *scene, wt_##kind##_id id,                              \
                                  const wt_##kind##_desc *desc, wt_error *error) {                 \
        if (!wt_scene_get_##kind(scene, id)) return fail_stale(#kind, error);                      \
        WT_TRY(wt_check_##kind(scene, desc, error));                                               \
        wt_##kind##_desc copy = *desc;                                                             \
        copy.name = strdup(desc->name ? desc->name : "");                                          \
        if (!copy.name) return wt_fail_memory(error);                                              \
        free((void *)scene->array.items[id.index].name);                                           \
        scene->array.items[id.index] = copy;                                                       \
        note_edit(scene, part, id.index);                                                          \
        return WT_OK;                                                                              \
    }

DEFINE_LOOKUP(image, wt_image, images)
DEFINE_LOOKUP(mesh, wt_mesh_desc, meshes)
DEFINE_OBJECT(material, materials, WT_PART_MATERIALS)
DEFINE_OBJECT(instance, instances, WT_PART_INSTANCES)
DEFINE_OBJECT(light, lights, WT_PART_LIGHTS)
DEFINE_OBJECT(camera, cameras, WT_PART_COUNT)

wt_status wt_scene_add_image(wt_scene *scene, wt_image *image, wt_image_id *id, wt_error *error) {
    wt_status status = WT_OK;
    if (!image->pixels || !image->width || !image->height || image->channels != 4 ||
        (unsigned)image->type > WT_PIXEL_F32)
        status = wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                         "a scene's image needs pixels, a size and four channels");
    else if (!wt_array_push(&scene->images, *image))
        status = wt_fail_memory(error);
    if (status != WT_OK) {
        wt_image_release(image);
        return status;
    }
    *image = (wt_image){0};
    if (id) *id = wt_scene_image_at(scene, (uint32_t)scene->images.count - 1);
    touch(scene, WT_PART_IMAGES);
    return WT_OK;
}

wt_status wt_scene_replace_mesh(wt_scene *scene, wt_mesh_id id, wt_mesh *mesh, wt_error *error) {
    if (!wt_scene_get_mesh(scene, id)) {
        wt_mesh_release(mesh);
        return fail_stale("mesh", error);
    }
    wt_mesh_release(&scene->meshes.items[id.index]);
    scene->meshes.items[id.index] = *mesh;
    *mesh = (wt_mesh){0};
    touch(scene, WT_PART_MESHES);
    scene->meshes.items[id.index].stamp = scene->stamps[WT_PART_MESHES];
    return WT_OK;
}

wt_status wt_scene_take_mesh(wt_scene *scene, wt_mesh *mesh, wt_mesh_id *id, wt_error *error) {
    if (!wt_array_push(&scene->meshes, (wt_mesh){0})) {
        wt_mesh_release(mesh);
        return wt_fail_memory(error);
    }
    wt_mesh_id added = wt_scene_mesh_at(scene, (uint32_t)scene->meshes.count - 1);
    if (id) *id = added;
    return wt_scene_replace_mesh(scene, added, mesh, error);
}

wt_status wt_scene_add_mesh(wt_scene *scene, const wt_mesh_desc *desc, wt_mesh_id *id,
                            wt_error *error) {
    wt_mesh mesh;
    WT_TRY(wt_mesh_copy(desc, &mesh, error));
    return wt_scene_take_mesh(scene, &mesh, id, error);
}

wt_status wt_scene_set_mesh(wt_scene *scene, wt_mesh_id id, const wt_mesh_desc *desc,
                            wt_error *error) {
    wt_mesh mesh;
    WT_TRY(wt_mesh_copy(desc, &mesh, error));
    return wt_scene_replace_mesh(scene, id, &mesh, error);
}

wt_status wt_scene_set_environment(wt_scene *scene, const wt_environment_desc *desc,
                                   wt_error *error) {
    WT_TRY(wt_check_environment(scene, desc, error));
    scene->environment = *desc;
    touch(scene, WT_PART_ENVIRONMENT);
    return WT_OK;
}

const wt_environment_desc *wt_scene_get_environment(const wt_scene *scene) {
    return &scene->environment;
}

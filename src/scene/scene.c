// Adding, changing and removing the scene's objects.
#include "scene/scene.h"

#include "base/error.h"
#include "scene/check.h"
#include "scene/lease.h"
#include "scene/uses.h"

#include <string.h>

static uint64_t note_edit(wt_scene *scene, wt_scene_part part, uint32_t index) {
    uint64_t stamp = wt_new_stamp();
    wt_slots_note_edit(&scene->slots[part], index, stamp);
    if (part < WT_PART_COUNT) scene->stamps[part] = stamp;
    return stamp;
}

wt_status wt_scene_create(wt_scene **scene, wt_error *error) {
    wt_scene *made = *scene = calloc(1, sizeof *made);
    if (!made) return wt_fail_memory(error);
    made->generation = wt_new_generation();
    made->environment = wt_environment_defaults();
    for (int part = 0; part < WT_PART_COUNT; part++) made->stamps[part] = wt_new_stamp();
    return WT_OK;
}

static const char no_name[] = "";

// Keeps the old name if it is the same. Null if memory runs out.
static const char *copy_name(const char *name, const char *old) {
    if (!name || !*name) return no_name;
    return strcmp(name, old) == 0 ? old : strdup(name);
}

static void free_name(const char *name) {
    if (name != no_name) free((void *)name);
}

#define FREE_NAMED(array)                                                                          \
    for (size_t i = 0; i < (array).count; i++) free_name((array).items[i].name);                   \
    free((array).items)

void wt_scene_destroy(wt_scene *scene) {
    if (!scene) return;
    for (size_t i = 0; i < scene->images.count; i++)
        wt_lease_retire_image(scene, &scene->images.items[i]);
    for (size_t i = 0; i < scene->meshes.count; i++)
        wt_lease_retire_mesh(scene, &scene->meshes.items[i]);
    wt_lease_end(scene->lease);
    free(scene->images.items);
    free(scene->meshes.items);
    FREE_NAMED(scene->materials);
    FREE_NAMED(scene->instances);
    FREE_NAMED(scene->lights);
    FREE_NAMED(scene->cameras);
    for (size_t part = 0; part < WT_COUNT(scene->slots); part++)
        wt_slots_release(&scene->slots[part]);
    free(scene->mesh_users.items);
    free(scene->material_users.items);
    free(scene);
}

static wt_status fail_stale(const char *kind, wt_error *error) {
    return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "the %s id is null or stale", kind);
}

// Defines add_KIND, which puts an object that it does not copy into a slot, and vacate_KIND.
#define DEFINE_STORAGE(kind, type, array, part)                                                    \
    static bool add_##kind(wt_scene *scene, const type *object, wt_##kind##_id *id) {              \
        wt_slots *slots = &scene->slots[part];                                                     \
        size_t index = wt_slots_next(slots);                                                       \
        if (index == WT_NO_SLOT || !wt_array_reserve(&scene->array, index + 1)) return false;      \
        if (part == WT_PART_INSTANCES && (!wt_array_reserve(&scene->mesh_users, index + 1) ||      \
                                          !wt_array_reserve(&scene->material_users, index + 1)))   \
            return false;                                                                          \
        wt_slots_take(slots, scene->generation);                                                   \
        scene->array.count = slots->all.count;                                                     \
        scene->array.items[index] = *object;                                                       \
        note_edit(scene, part, (uint32_t)index);                                                   \
        *id = (wt_##kind##_id){(uint32_t)index, slots->all.items[index].generation};               \
        return true;                                                                               \
    }                                                                                              \
    static wt_status vacate_##kind(wt_scene *scene, wt_##kind##_id id, wt_error *error) {          \
        if (!wt_scene_get_##kind(scene, id)) return fail_stale(#kind, error);                      \
        WT_TRY(wt_uses_require_none(scene, part, id.index, error));                                \
        wt_slots_vacate(&scene->slots[part], id.index);                                            \
        note_edit(scene, part, id.index);                                                          \
        return WT_OK;                                                                              \
    }

static void uses_nothing(wt_scene *scene, uint32_t index, bool add) {
    (void)scene, (void)index, (void)add;
}

// What stays in an empty slot shows nothing and needs nothing of the kernels.
static void blank_material(wt_material_desc *desc) {
    *desc = wt_material_defaults();
    desc->metallic = desc->specular = 0;
}

static void blank_instance(wt_instance_desc *desc) {
    desc->visible = desc->moves = false;
}

// It keeps its type, so that the other area lights keep their numbers.
static void blank_light(wt_light_desc *desc) {
    desc->visible = desc->moves = false;
    desc->intensity = 0;
    desc->shaping = wt_light_defaults().shaping;
}

static void blank_camera(wt_camera_desc *desc) {
    *desc = wt_camera_defaults();
}

// Defines wt_scene_add_KIND, _set_KIND and _remove_KIND for a descriptor that owns only its name.
#define DEFINE_OBJECT(kind, array, part, uses)                                                     \
    DEFINE_STORAGE(kind, wt_##kind##_desc, array, part)                                            \
    wt_status wt_scene_add_##kind(wt_scene *scene, const wt_##kind##_desc *desc,                   \
                                  wt_##kind##_id *id, wt_error *error) {                           \
        WT_TRY(wt_check_##kind(scene, desc, error));                                               \
        wt_##kind##_desc copy = *desc;                                                             \
        wt_##kind##_id added;                                                                      \
        copy.name = copy_name(desc->name, no_name);                                                \
        if (!copy.name || !add_##kind(scene, &copy, &added)) {                                     \
            free_name(copy.name);                                                                  \
            return wt_fail_memory(error);                                                          \
        }                                                                                          \
        uses(scene, added.index, true);                                                            \
        if (id) *id = added;                                                                       \
        return WT_OK;                                                                              \
    }                                                                                              \
    wt_status wt_scene_set_##kind(wt_scene *scene, wt_##kind##_id id,                              \
                                  const wt_##kind##_desc *desc, wt_error *error) {                 \
        if (!wt_scene_get_##kind(scene, id)) return fail_stale(#kind, error);                      \
        WT_TRY(wt_check_##kind(scene, desc, error));                                               \
        wt_##kind##_desc copy = *desc, *kept = &scene->array.items[id.index];                      \
        copy.name = copy_name(desc->name, kept->name);                                             \
        if (!copy.name) return wt_fail_memory(error);                                              \
        if (copy.name != kept->name) free_name(kept->name);                                        \
        uses(scene, id.index, false);                                                              \
        *kept = copy;                                                                              \
        uses(scene, id.index, true);                                                               \
        note_edit(scene, part, id.index);                                                          \
        return WT_OK;                                                                              \
    }                                                                                              \
    wt_status wt_scene_remove_##kind(wt_scene *scene, wt_##kind##_id id, wt_error *error) {        \
        WT_TRY(vacate_##kind(scene, id, error));                                                   \
        wt_##kind##_desc *kept = &scene->array.items[id.index];                                    \
        uses(scene, id.index, false);                                                              \
        free_name(kept->name);                                                                     \
        blank_##kind(kept);                                                                        \
        kept->name = no_name;                                                                      \
        return WT_OK;                                                                              \
    }

DEFINE_STORAGE(image, wt_image, images, WT_PART_IMAGES)
DEFINE_STORAGE(mesh, wt_mesh, meshes, WT_PART_MESHES)
DEFINE_OBJECT(material, materials, WT_PART_MATERIALS, wt_uses_of_material)
DEFINE_OBJECT(instance, instances, WT_PART_INSTANCES, wt_uses_of_instance)
DEFINE_OBJECT(light, lights, WT_PART_LIGHTS, uses_nothing)
DEFINE_OBJECT(camera, cameras, WT_PART_CAMERAS, uses_nothing)

static wt_status check_pixels(const wt_image *image, wt_error *error) {
    if (image->pixels && image->width && image->height && image->channels == 4 &&
        (unsigned)image->type <= WT_PIXEL_F32)
        return WT_OK;
    return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                   "a scene's image needs pixels, a size and four channels");
}

// Ends the caller's ownership of an image, which the scene has if `status` is good.
static wt_status hand_over(wt_image *image, wt_status status) {
    if (status != WT_OK) wt_image_release(image);
    *image = (wt_image){0};
    return status;
}

wt_status wt_scene_add_image(wt_scene *scene, wt_image *image, wt_image_id *id, wt_error *error) {
    wt_status status = check_pixels(image, error);
    if (status == WT_OK && !add_image(scene, image, id ? id : &(wt_image_id){0}))
        status = wt_fail_memory(error);
    return hand_over(image, status);
}

wt_status wt_scene_set_image(wt_scene *scene, wt_image_id id, wt_image *image, wt_error *error) {
    if (!wt_scene_get_image(scene, id)) return hand_over(image, fail_stale("image", error));
    wt_image *kept = &scene->images.items[id.index], given = *image;
    bool in_place = given.pixels == kept->pixels;
    if (in_place) *image = (wt_image){0}; // so that a failure does not free the scene's pixels
    wt_status status = hand_over(image, check_pixels(&given, error));
    if (status != WT_OK) given = *kept;
    if (status == WT_OK && !in_place) wt_lease_retire_image(scene, kept);
    *kept = given;
    if (status == WT_OK) note_edit(scene, WT_PART_IMAGES, id.index);
    return status;
}

wt_status wt_scene_remove_image(wt_scene *scene, wt_image_id id, wt_error *error) {
    WT_TRY(vacate_image(scene, id, error));
    wt_lease_retire_image(scene, &scene->images.items[id.index]);
    return WT_OK;
}

wt_status wt_scene_replace_mesh(wt_scene *scene, wt_mesh_id id, wt_mesh *mesh, wt_error *error) {
    if (!wt_scene_get_mesh(scene, id)) {
        wt_mesh_release(mesh);
        return fail_stale("mesh", error);
    }
    wt_mesh *kept = &scene->meshes.items[id.index];
    wt_lease_retire_mesh(scene, kept);
    *kept = *mesh;
    *mesh = (wt_mesh){0};
    kept->stamp = note_edit(scene, WT_PART_MESHES, id.index);
    return WT_OK;
}

wt_status wt_scene_take_mesh(wt_scene *scene, wt_mesh *mesh, wt_mesh_id *id, wt_error *error) {
    wt_mesh_id added;
    if (!add_mesh(scene, &(wt_mesh){0}, &added)) {
        wt_mesh_release(mesh);
        return wt_fail_memory(error);
    }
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

wt_status wt_scene_remove_mesh(wt_scene *scene, wt_mesh_id id, wt_error *error) {
    WT_TRY(vacate_mesh(scene, id, error));
    wt_lease_retire_mesh(scene, &scene->meshes.items[id.index]);
    scene->meshes.items[id.index].stamp = scene->stamps[WT_PART_MESHES];
    return WT_OK;
}

wt_status wt_scene_set_environment(wt_scene *scene, const wt_environment_desc *desc,
                                   wt_error *error) {
    WT_TRY(wt_check_environment(scene, desc, error));
    wt_uses_of_environment(scene, false);
    scene->environment = *desc;
    wt_uses_of_environment(scene, true);
    scene->stamps[WT_PART_ENVIRONMENT] = wt_new_stamp();
    return WT_OK;
}

const wt_environment_desc *wt_scene_get_environment(const wt_scene *scene) {
    return &scene->environment;
}

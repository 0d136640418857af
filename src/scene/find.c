// Finding the scene's objects: by id, by position, by name, and by their number in a picture.
#include "base/error.h"
#include "scene/scene.h"

#include <stdio.h>
#include <string.h>

enum { LISTED_NAMES = 12 };

wt_scene_counts wt_scene_count(const wt_scene *scene) {
    const wt_slots *slots = scene->slots;
    return (wt_scene_counts){slots[WT_PART_IMAGES].living,    slots[WT_PART_MESHES].living,
                             slots[WT_PART_MATERIALS].living, slots[WT_PART_INSTANCES].living,
                             slots[WT_PART_LIGHTS].living,    slots[WT_PART_CAMERAS].living};
}

// One kind's objects, each of which begins with its name.
typedef struct roster {
    const char *kind;
    const wt_slots *slots;
    const void *objects;
    size_t stride;
} roster;

static const char *name_at(const roster *r, uint32_t position) {
    const void *object = (const char *)r->objects + r->stride * r->slots->order.items[position];
    return *(const char *const *)object;
}

static wt_status find(const roster *r, const char *name, uint32_t *position, wt_error *error) {
    uint32_t count = r->slots->living;
    if (!name) name = "";
    for (*position = 0; *position < count; ++*position)
        if (strcmp(name_at(r, *position), name) == 0) return WT_OK;
    char list[LISTED_NAMES * 64] = "none";
    size_t used = 0;
    for (uint32_t i = 0; i < WT_MIN(count, LISTED_NAMES); i++)
        used += (size_t)snprintf(list + used, sizeof list - used, "%s\"%.48s\"", i ? ", " : "",
                                 name_at(r, i));
    if (count > LISTED_NAMES)
        snprintf(list + used, sizeof list - used, " and %u more", count - LISTED_NAMES);
    return wt_fail(error, WT_ERROR_NOT_FOUND, "no %s is named \"%.128s\"; the scene has %s",
                   r->kind, name, list);
}

// Defines wt_scene_KIND_at and wt_scene_get_KIND. A mesh begins with its descriptor.
#define DEFINE_LOOKUP(kind, type, array, part)                                                     \
    wt_##kind##_id wt_scene_##kind##_at(const wt_scene *scene, uint32_t position) {                \
        const wt_slots *slots = &scene->slots[part];                                               \
        if (position >= slots->living) return (wt_##kind##_id){0};                                 \
        uint32_t index = slots->order.items[position];                                             \
        return (wt_##kind##_id){index, slots->all.items[index].generation};                        \
    }                                                                                              \
    const type *wt_scene_get_##kind(const wt_scene *scene, wt_##kind##_id id) {                    \
        if (!wt_slots_hold(&scene->slots[part], id.index, id.generation)) return NULL;             \
        return (const type *)&scene->array.items[id.index];                                        \
    }

// Defines those and wt_scene_find_KIND.
#define DEFINE_NAMED(kind, array, part)                                                            \
    DEFINE_LOOKUP(kind, wt_##kind##_desc, array, part)                                             \
    _Static_assert(offsetof(wt_##kind##_desc, name) == 0, "the name comes first");                 \
    wt_status wt_scene_find_##kind(const wt_scene *scene, const char *name, wt_##kind##_id *id,    \
                                   wt_error *error) {                                              \
        roster r = {#kind, &scene->slots[part], scene->array.items, sizeof *scene->array.items};   \
        uint32_t position;                                                                         \
        wt_status status = find(&r, name, &position, error);                                       \
        *id = wt_scene_##kind##_at(scene, position);                                               \
        return status;                                                                             \
    }

DEFINE_LOOKUP(image, wt_image, images, WT_PART_IMAGES)
DEFINE_NAMED(mesh, meshes, WT_PART_MESHES)
DEFINE_NAMED(material, materials, WT_PART_MATERIALS)
DEFINE_NAMED(instance, instances, WT_PART_INSTANCES)
DEFINE_NAMED(light, lights, WT_PART_LIGHTS)
DEFINE_NAMED(camera, cameras, WT_PART_CAMERAS)

wt_identity wt_scene_identify(const wt_scene *scene, uint32_t number) {
    wt_identity found = {0};
    if (number-- == 0) return found;
    if (number < scene->instances.count) {
        uint32_t generation = scene->slots[WT_PART_INSTANCES].all.items[number].generation;
        if (generation) found.instance = (wt_instance_id){number, generation};
        return found;
    }
    number -= (uint32_t)scene->instances.count;
    for (uint32_t i = 0; i < scene->lights.count; i++) {
        if (!wt_light_has_area(&scene->lights.items[i]) || number-- > 0) continue;
        uint32_t generation = scene->slots[WT_PART_LIGHTS].all.items[i].generation;
        if (generation) found.light = (wt_light_id){i, generation};
        break;
    }
    return found;
}

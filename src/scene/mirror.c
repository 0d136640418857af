#include "scene/mirror.h"

#include <string.h>

typedef WT_ARRAY(char) any_array;

enum {
    USED = 1u << WT_PART_INSTANCES
}; // an instance's edit relinks its mesh's and material's users

// clang-format off
#define BESIDE(field, counted, parts) {offsetof(wt_scene, field), offsetof(wt_scene, counted), \
    sizeof *((wt_scene *)0)->field.items, parts}
#define LIST(field, parts) BESIDE(field, field, parts)
#define PART(field, part, more) \
    LIST(field, 1u << (part)), LIST(slots[part].all, 1u << (part) | (more)), \
    LIST(slots[part].order, 1u << (part)), LIST(slots[part].edits, 1u << (part))
// clang-format on

static const struct list {
    size_t offset, counted; // of the array, and of the one whose count it has
    size_t item_bytes;
    uint32_t parts; // a bit for each part whose edits change it
} lists[] = {PART(images, WT_PART_IMAGES, 1u << WT_PART_MATERIALS | 1u << WT_PART_ENVIRONMENT),
             PART(meshes, WT_PART_MESHES, USED),
             PART(materials, WT_PART_MATERIALS, USED),
             PART(instances, WT_PART_INSTANCES, 0),
             PART(lights, WT_PART_LIGHTS, 0),
             BESIDE(mesh_users, instances, USED),
             BESIDE(material_users, instances, USED)};

static any_array array_at(const wt_scene *scene, size_t offset) {
    any_array array;
    memcpy(&array, (const char *)scene + offset, sizeof array);
    return array;
}

static bool copy_list(wt_scene *to, const wt_scene *from, const struct list *list) {
    any_array target = array_at(to, list->offset), source = array_at(from, list->offset);
    source.count = array_at(from, list->counted).count;
    if (source.count > target.capacity &&
        !wt_array_grow(&target.items, &target.capacity, source.count, list->item_bytes))
        return false;
    if (source.count) memcpy(target.items, source.items, source.count * list->item_bytes);
    target.count = source.count;
    memcpy((char *)to + list->offset, &target, sizeof target);
    return true;
}

#define FORGET_NAMES(array, part)                                                                  \
    for (size_t i = 0; changed >> (part)&1 && i < (array).count; i++) (array).items[i].name = ""

static bool copy_changes(wt_scene *to, const wt_scene *from) {
    uint32_t changed = 0;
    for (wt_scene_part part = 0; part < WT_PART_COUNT; part++) {
        changed |= (uint32_t)(to->stamps[part] != from->stamps[part]) << part;
        to->stamps[part] = 0; // until all is copied
        to->slots[part].living = from->slots[part].living;
        to->slots[part].last_edited = from->slots[part].last_edited;
    }
    for (const struct list *list = lists; list < lists + WT_COUNT(lists); list++)
        if (list->parts & changed && !copy_list(to, from, list)) return false;
    FORGET_NAMES(to->materials, WT_PART_MATERIALS);
    FORGET_NAMES(to->instances, WT_PART_INSTANCES);
    FORGET_NAMES(to->lights, WT_PART_LIGHTS);
    to->generation = from->generation;
    to->environment = from->environment;
    memcpy(to->stamps, from->stamps, sizeof to->stamps);
    return true;
}

void wt_mirror_end_lease(wt_mirror *mirror) {
    wt_lease_end(mirror->lease);
    mirror->lease = NULL;
}

bool wt_mirror_follow(wt_mirror *mirror, const wt_scene *scene) {
    wt_mirror_end_lease(mirror);
    mirror->lease = wt_lease_take(scene);
    return mirror->lease && copy_changes(&mirror->scene, scene);
}

bool wt_mirror_take(wt_mirror *mirror, wt_mirror *from) {
    wt_mirror_end_lease(mirror);
    mirror->lease = from->lease;
    from->lease = NULL;
    return copy_changes(&mirror->scene, &from->scene);
}

void wt_mirror_release(wt_mirror *mirror) {
    wt_mirror_end_lease(mirror);
    for (size_t i = 0; i < WT_COUNT(lists); i++)
        free(array_at(&mirror->scene, lists[i].offset).items);
    *mirror = (wt_mirror){0};
}

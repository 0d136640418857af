#include "scene/uses.h"

#include "base/error.h"

static void use(wt_slots *slots, uint32_t used, wt_link *links, uint32_t user, bool add) {
    wt_slot *slot = &slots->all.items[used];
    slot->users += add ? 1u : -1u;
    if (links) (add ? wt_list_insert : wt_list_remove)(links, &slot->first_user, user);
}

static void use_image(wt_scene *scene, wt_image_id id, bool add) {
    if (id.generation) use(&scene->slots[WT_PART_IMAGES], id.index, NULL, 0, add);
}

void wt_uses_of_instance(wt_scene *scene, uint32_t index, bool add) {
    const wt_instance_desc *desc = &scene->instances.items[index];
    use(&scene->slots[WT_PART_MESHES], desc->mesh.index, scene->mesh_users.items, index, add);
    use(&scene->slots[WT_PART_MATERIALS], desc->material.index, scene->material_users.items, index,
        add);
}

void wt_uses_of_material(wt_scene *scene, uint32_t index, bool add) {
    for (int slot = 0; slot < WT_TEXTURE_SLOT_COUNT; slot++)
        use_image(scene, scene->materials.items[index].textures[slot].image, add);
}

void wt_uses_of_environment(wt_scene *scene, bool add) {
    use_image(scene, scene->environment.image, add);
}

static wt_status fail_image_in_use(const wt_scene *scene, uint32_t index, wt_error *error) {
    for (size_t i = 0; i < scene->materials.count; i++)
        for (int slot = 0; slot < WT_TEXTURE_SLOT_COUNT; slot++) {
            wt_image_id id = scene->materials.items[i].textures[slot].image;
            if (id.generation && id.index == index)
                return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                               "image %u cannot be removed: material \"%s\" uses it", index,
                               scene->materials.items[i].name);
        }
    return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                   "image %u cannot be removed: the environment uses it", index);
}

wt_status wt_uses_require_none(const wt_scene *scene, wt_scene_part part, uint32_t index,
                               wt_error *error) {
    const wt_slot *slot = &scene->slots[part].all.items[index];
    if (!slot->users) return WT_OK;
    if (part == WT_PART_IMAGES) return fail_image_in_use(scene, index, error);
    bool mesh = part == WT_PART_MESHES;
    return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                   "%s \"%s\" cannot be removed: instance \"%s\" uses it",
                   mesh ? "mesh" : "material",
                   mesh ? scene->meshes.items[index].desc.name : scene->materials.items[index].name,
                   scene->instances.items[slot->first_user].name);
}

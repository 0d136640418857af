#include "render/world_materials.h"

#include "base/error.h"

static bool reads_edited_image(const wt_world *world, const wt_scene *scene, uint32_t material) {
    const wt_texture *textures = scene->materials.items[material].textures;
    const wt_slot *images = scene->slots[WT_PART_IMAGES].all.items;
    for (uint32_t slots = world->materials.records.items[material].texture_slots; slots;
         slots &= slots - 1) {
        wt_image_id id = textures[__builtin_ctz(slots)].image;
        if (id.generation && images[id.index].stamp > world->stamps[WT_PART_IMAGES]) return true;
    }
    return false;
}

static bool list_edited(wt_world *world, const wt_scene *scene) {
    const wt_slots *images = &scene->slots[WT_PART_IMAGES];
    const wt_placements *placements = &world->placements;
    bool listed = true, repainted = false;
    world->edited_materials.count = 0;
    WT_FOR_EDITED (i, images, world->stamps[WT_PART_IMAGES]) {
        world->styles.memo.items[i] = WT_IMAGE_UNSEEN;
        repainted |= i < world->materials.textures.images.count && images->all.items[i].users;
    }
    WT_FOR_EDITED (i, &scene->slots[WT_PART_MATERIALS], world->stamps[WT_PART_MATERIALS])
        listed = listed && wt_array_push(&world->edited_materials, i);
    size_t known = WT_MIN(world->materials.records.count, scene->materials.count);
    for (uint32_t i = 0; repainted && i < known; i++)
        if (reads_edited_image(world, scene, i))
            listed = listed && wt_array_push(&world->edited_materials, i);
    for (size_t i = 0; i < placements->edited_lights.count; i++)
        listed = listed &&
                 wt_array_push(&world->edited_materials,
                               placements->scene_materials + placements->edited_lights.items[i]);
    wt_sort_indices(world->edited_materials.items, world->edited_materials.count);
    return listed;
}

static void mark_users(wt_world *world, const wt_scene *scene, uint32_t material, bool relit) {
    wt_placements *placements = &world->placements;
    if (material >= placements->scene_materials) {
        uint32_t index = placements->instance_count + material - placements->scene_materials;
        if (relit) placements->items[index].recast_in = placements->update;
        return; // an edited light is marked already
    }
    WT_FOR_USERS (i, scene, WT_PART_MATERIALS, material_users, material) {
        wt_placements_mark(placements, i);
        if (relit) placements->items[i].recast_in = placements->update;
    }
}

wt_status wt_world_restyle(wt_world *world, const wt_scene *scene, bool *retinted,
                           wt_error *error) {
    WT_TRY(wt_style_set_resize(&world->styles, scene, world->placements.material_count, error));
    if (!list_edited(world, scene)) return wt_fail_memory(error);
    for (size_t i = 0; i < world->edited_materials.count; i++) {
        uint32_t material = world->edited_materials.items[i];
        wt_restyle change;
        WT_TRY(wt_style_set_put(&world->styles, scene, &world->placements, material,
                                world->options.exact, &change, error));
        if ((change.rebaked || change.relit) && !world->is_new)
            mark_users(world, scene, material, change.relit);
        *retinted |= change.retinted;
    }
    return WT_OK;
}

wt_status wt_world_upload_materials(wt_world *world, wt_device *device, const wt_scene *scene,
                                    wt_error *error) {
    wt_material_set *set = &world->materials;
    const wt_placements *placements = &world->placements;
    WT_TRY(wt_material_set_resize(set, device, placements->material_count, error));
    WT_FOR_EDITED (i, &scene->slots[WT_PART_IMAGES], world->stamps[WT_PART_IMAGES])
        WT_TRY(wt_texture_set_follow(&set->textures, set->bindings, scene, i, error));
    for (size_t i = 0; i < world->edited_materials.count; i++) {
        uint32_t material = world->edited_materials.items[i];
        WT_TRY(wt_material_set_put(set, scene, material,
                                   wt_placements_material(placements, material),
                                   wt_placements_shaping(placements, material), error));
    }
    WT_TRY(wt_material_set_upload(set, device, scene, error));
    return wt_patched_upload(&world->styles.present, device, "materials", error);
}

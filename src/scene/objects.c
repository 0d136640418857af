#include "scene/objects.h"

wt_object *wt_scene_objects(const wt_scene *scene, size_t *count) {
    wt_object *objects = wt_allocate(scene->instances.count + scene->lights.count, sizeof *objects);
    *count = 0;
    if (!objects) return NULL;
    for (size_t i = 0; i < scene->instances.count; i++) {
        const wt_instance_desc *instance = &scene->instances.items[i];
        objects[(*count)++] =
            (wt_object){instance->name, &instance->transform,
                        &scene->meshes.items[instance->mesh.index].desc, instance->material.index};
    }
    uint32_t material = (uint32_t)scene->materials.count;
    for (size_t i = 0; i < scene->lights.count; i++) {
        const wt_light_desc *light = &scene->lights.items[i];
        if (light->type >= WT_LIGHT_SPHERE)
            objects[(*count)++] = (wt_object){light->name, &light->transform, NULL, material++};
    }
    return objects;
}

#include "render/placement.h"

#include "base/error.h"
#include "base/transform.h"

static const float square_positions[] = {-1, -1, 0, -1, 1, 0, 1, 1, 0, 1, -1, 0};
static const uint32_t square_indices[] = {0, 1, 2, 0, 2, 3};
static const wt_mesh square = {{.name = "",
                                .vertex_count = 4,
                                .triangle_count = 2,
                                .positions = square_positions,
                                .indices = square_indices},
                               {{{-1, -1, 0}}, {{1, 1, 0}}}};
static const wt_mesh sphere = {{.name = "", .shape = WT_SHAPE_SPHERE},
                               {{{-1, -1, -1}}, {{1, 1, 1}}}};
static const wt_mesh disk = {{.name = "", .shape = WT_SHAPE_DISK}, {{{-1, -1, 0}}, {{1, 1, 0}}}};

static bool has_area(const wt_placement *placement) {
    wt_transform inverse;
    if (placement->mesh->desc.shape == WT_SHAPE_TRIANGLES)
        return placement->mesh->desc.triangle_count > 0;
    return wt_transform_invert(&placement->to_world, &inverse);
}

static void add_area_light(wt_placements *placements, const wt_light_desc *light) {
    wt_material_desc *material = &placements->materials[placements->material_count];
    *material = wt_material_defaults();
    material->name = light->name;
    material->metallic = material->specular = 0;
    for (int i = 0; i < 3; i++) {
        material->base_color[i] = 0;
        material->emission[i] = light->color[i] * light->intensity;
    }
    bool rectangle = light->type == WT_LIGHT_RECTANGLE;
    wt_transform size = wt_transform_identity();
    size.m[0][0] = rectangle ? light->width / 2 : light->radius;
    size.m[1][1] = rectangle ? light->height / 2 : light->radius;
    size.m[2][2] = light->radius;
    const wt_mesh *mesh = rectangle ? &square : light->type == WT_LIGHT_SPHERE ? &sphere : &disk;
    if (rectangle) size.m[2][2] = 1;
    placements->items[placements->count++] =
        (wt_placement){light->visible ? mesh : NULL, placements->material_count++,
                       wt_transform_multiply(&light->transform, &size)};
}

// Single precision is finest near the origin, so the origin goes where the detail is: the centre
// of the placements, each weighted by its triangles over its size.
static void choose_origin(wt_placements *placements) {
    double sum[3] = {0}, total = 0;
    for (const wt_placement *p = placements->items; p < placements->items + placements->count;
         p++) {
        if (!p->mesh) continue;
        wt_vec3 center = wt_box_center(p->mesh->bounds);
        double size =
            wt_vec3_length(wt_transform_apply(&p->to_world, wt_box_size(p->mesh->bounds), 0));
        if (!(size > 0 && isfinite(size))) continue;
        double weight = (p->mesh->desc.triangle_count + 1.0) / size;
        for (int i = 0; i < 3; i++) {
            const double *row = p->to_world.m[i];
            sum[i] += weight * (row[0] * center.x + row[1] * center.y + row[2] * center.z + row[3]);
        }
        total += weight;
    }
    for (int i = 0; i < 3; i++) {
        placements->origin[i] = total > 0 ? sum[i] / total : 0;
        for (uint32_t j = 0; j < placements->count; j++)
            placements->items[j].to_world.m[i][3] -= placements->origin[i];
    }
}

wt_status wt_placements_build(const wt_scene *scene, wt_placements *placements, wt_error *error) {
    size_t area_lights = 0;
    for (size_t i = 0; i < scene->lights.count; i++)
        area_lights += scene->lights.items[i].type >= WT_LIGHT_SPHERE;
    *placements = (wt_placements){
        .items = wt_allocate(scene->instances.count + area_lights, sizeof(wt_placement)),
        .materials = wt_allocate(scene->materials.count + area_lights, sizeof(wt_material_desc))};
    if (!placements->items || !placements->materials) {
        wt_placements_release(placements);
        return wt_fail_memory(error);
    }
    for (size_t i = 0; i < scene->materials.count; i++)
        placements->materials[placements->material_count++] = scene->materials.items[i];
    for (size_t i = 0; i < scene->instances.count; i++) {
        const wt_instance_desc *instance = &scene->instances.items[i];
        placements->items[placements->count++] =
            (wt_placement){instance->visible ? &scene->meshes.items[instance->mesh.index] : NULL,
                           instance->material.index, instance->transform};
    }
    for (size_t i = 0; i < scene->lights.count; i++)
        if (scene->lights.items[i].type >= WT_LIGHT_SPHERE)
            add_area_light(placements, &scene->lights.items[i]);
    for (wt_placement *p = placements->items; p < placements->items + placements->count; p++)
        if (p->mesh && !has_area(p)) p->mesh = NULL;
    choose_origin(placements);
    return WT_OK;
}

void wt_placements_release(wt_placements *placements) {
    free(placements->items);
    free(placements->materials);
    *placements = (wt_placements){0};
}

#include "render/placement.h"

#include "base/error.h"
#include "base/transform.h"
#include "render/refine.h"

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

// Traversal multiplies three lengths in single precision, so lengths stay between these.
static const double LONGEST = 1e12, SHORTEST = 1e-12;
// A transform that squeezes one axis more than this loses the ray on its way to object space.
static const double THINNEST = 1e-5;

static double norm(const wt_transform *t) {
    double sum = 0;
    for (int i = 0; i < 9; i++) sum += t->m[i / 3][i % 3] * t->m[i / 3][i % 3];
    return sqrt(sum);
}

// A transform's singular values, to within a factor of 3.
typedef struct stretch {
    double most, middle, least;
} stretch;

static stretch stretch_of(const wt_transform *t) {
    wt_transform cofactors = wt_transform_cofactors(t);
    double length = norm(t), area = norm(&cofactors);
    if (!(area > 0)) return (stretch){length, 0, 0};
    return (stretch){length, area / length, fabs(wt_transform_determinant(t)) / area};
}

static double reach_of(wt_box box) {
    return WT_MAX(wt_vec3_largest(box.upper), wt_vec3_largest(wt_vec3_scale(box.lower, -1)));
}

bool wt_placement_needs_baking(const wt_placement *placement) {
    stretch s = stretch_of(&placement->to_world);
    return placement->refined || s.least < WT_MAX(THINNEST * s.most, SHORTEST) ||
           s.most > LONGEST || reach_of(placement->mesh->bounds) > LONGEST;
}

// A shape cannot be baked, so a flat one is given the depth that an inverse needs.
static void thicken(wt_transform *t, wt_shape shape) {
    double side = wt_transform_determinant(t) < 0 ? -1 : 1;
    for (int i = 0; i < 3 && shape == WT_SHAPE_DISK; i++) t->m[i][2] = 0;
    stretch s = stretch_of(t);
    double lack = (shape == WT_SHAPE_DISK ? 1 : THINNEST) * s.middle - s.least;
    if (!(lack > 0)) return;
    wt_transform cofactors = wt_transform_cofactors(t);
    for (int i = 0; i < 9; i++)
        t->m[i / 3][i % 3] += side * lack * cofactors.m[i / 3][i % 3] / (s.most * s.middle);
}

// Hides what has no area that single precision could show.
static void settle(wt_placement *placement) {
    const wt_mesh *mesh = placement->mesh;
    bool triangles = mesh->desc.shape == WT_SHAPE_TRIANGLES;
    if (!triangles) thicken(&placement->to_world, mesh->desc.shape);
    stretch s = stretch_of(&placement->to_world);
    bool has_area = triangles
                        ? mesh->desc.triangle_count && s.middle * reach_of(mesh->bounds) > SHORTEST
                        : s.middle > WT_MAX(1e-7 * s.most, SHORTEST);
    if (!has_area) placement->mesh = NULL;
}

static wt_status check_reach(const wt_scene *scene, const wt_placements *placements,
                             wt_error *error) {
    // The furthest is named, since it may have drawn the origin away from the others.
    double furthest = 0;
    uint32_t index = 0;
    for (uint32_t i = 0; i < placements->count; i++) {
        const wt_placement *p = &placements->items[i];
        double reach = p->mesh ? reach_of(wt_transform_box(&p->to_world, p->mesh->bounds)) : 0;
        if (reach > furthest) index = i;
        furthest = WT_MAX(furthest, reach);
    }
    if (furthest <= LONGEST) return WT_OK;
    bool light = index >= scene->instances.count;
    return wt_fail(error, WT_ERROR_LIMIT,
                   "%s \"%s\" reaches %.3g m from the scene's centre, but the most is %g",
                   light ? "light" : "instance",
                   light ? placements->materials[placements->items[index].material].name
                         : scene->instances.items[index].name,
                   furthest, LONGEST);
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
                       wt_transform_multiply(&light->transform, &size), NULL};
}

static double size_of(const wt_placement *placement) {
    wt_vec3 sides = wt_box_size(placement->mesh->bounds);
    double squared = 0;
    for (int i = 0; i < 9; i++) {
        double part = placement->to_world.m[i / 3][i % 3] * sides.at[i % 3];
        squared += part * part;
    }
    return sqrt(squared);
}

// Single precision is finest near the origin, so the origin goes where the detail is: the centre
// of the placements, each weighted by its triangles over its size. Returns their mean size.
static double choose_origin(wt_placements *placements) {
    double sum[3] = {0}, total = 0, sizes = 0;
    for (const wt_placement *p = placements->items; p < placements->items + placements->count;
         p++) {
        if (!p->mesh) continue;
        wt_vec3 center = wt_box_center(p->mesh->bounds);
        double size = size_of(p);
        if (!(size > 0 && isfinite(size))) continue;
        double weight = (p->mesh->desc.triangle_count + 1.0) / size;
        for (int i = 0; i < 3; i++) {
            const double *row = p->to_world.m[i];
            sum[i] += weight * (row[0] * center.x + row[1] * center.y + row[2] * center.z + row[3]);
        }
        total += weight;
        sizes += weight * size;
    }
    for (int i = 0; i < 3; i++) {
        placements->origin[i] = total > 0 ? sum[i] / total : 0;
        for (uint32_t j = 0; j < placements->count; j++)
            placements->items[j].to_world.m[i][3] -= placements->origin[i];
    }
    return total > 0 ? sizes / total : 0;
}

// Keeps the offset of rays near the origin to about a thousandth of the size of the `detail`.
static wt_status refine_vast_meshes(wt_placements *placements, double detail, wt_error *error) {
    const double longest = 1024 * detail;
    uint32_t budget = 1 << 16;
    for (wt_placement *p = placements->items; p < placements->items + placements->count; p++) {
        if (!p->mesh || !p->mesh->desc.triangle_count || size_of(p) <= longest) continue;
        wt_mesh refined = {0};
        WT_TRY(wt_mesh_refine(p->mesh, &p->to_world, longest, &budget, &refined, error));
        if (!refined.desc.indices) continue;
        p->mesh = p->refined = wt_duplicate(&refined, 1, sizeof refined);
        if (p->refined) continue;
        wt_mesh_release(&refined);
        return wt_fail_memory(error);
    }
    return WT_OK;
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
                           instance->material.index, instance->transform, NULL};
    }
    for (size_t i = 0; i < scene->lights.count; i++)
        if (scene->lights.items[i].type >= WT_LIGHT_SPHERE)
            add_area_light(placements, &scene->lights.items[i]);
    for (wt_placement *p = placements->items; p < placements->items + placements->count; p++)
        if (p->mesh) settle(p);
    double detail = choose_origin(placements);
    wt_status status = check_reach(scene, placements, error);
    if (status == WT_OK) status = refine_vast_meshes(placements, detail, error);
    if (status != WT_OK) wt_placements_release(placements);
    return status;
}

void wt_placements_release(wt_placements *placements) {
    for (uint32_t i = 0; placements->items && i < placements->count; i++) {
        if (placements->items[i].refined) wt_mesh_release(placements->items[i].refined);
        free(placements->items[i].refined);
    }
    free(placements->items);
    free(placements->materials);
    *placements = (wt_placements){0};
}

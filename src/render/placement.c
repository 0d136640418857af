#include "render/placement.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/parallel.h"
#include "base/transform.h"
#include "render/origin.h"
#include "render/refine.h"

static const float square_positions[] = {-1, -1, 0, -1, 1, 0, 1, 1, 0, 1, -1, 0};
static const uint32_t square_indices[] = {0, 1, 2, 0, 2, 3};
static const wt_mesh square = {{.name = "",
                                .vertex_count = 4,
                                .triangle_count = 2,
                                .positions = square_positions,
                                .indices = square_indices},
                               {{{-1, -1, 0}}, {{1, 1, 0}}},
                               0};
static const wt_mesh sphere = {
    {.name = "", .shape = WT_SHAPE_SPHERE}, {{{-1, -1, -1}}, {{1, 1, 1}}}, 0};
static const wt_mesh disk = {{.name = "", .shape = WT_SHAPE_DISK}, {{{-1, -1, 0}}, {{1, 1, 0}}}, 0};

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
    placement->baked = has_area && triangles &&
                       (s.least < WT_MAX(THINNEST * s.most, SHORTEST) || s.most > LONGEST ||
                        reach_of(mesh->bounds) > LONGEST);
}

static wt_box bounds_of(const wt_placement *p) {
    return wt_transform_box(&p->to_world, p->mesh->bounds);
}

// Finds the bounds and the movers, and refuses what is out of reach.
static wt_status survey(const wt_scene *scene, wt_placements *placements, wt_error *error) {
    // The furthest is named, since it may have drawn the origin away from the others.
    double furthest = 0;
    uint32_t index = 0;
    placements->bounds = placements->still.bounds = wt_box_empty();
    placements->movers.count = 0;
    for (uint32_t i = 0; i < placements->count; i++) {
        const wt_placement *p = &placements->items[i];
        if (!p->mesh) continue;
        wt_box box = bounds_of(p);
        placements->bounds = wt_box_join(placements->bounds, box);
        if (!p->moves)
            placements->still.bounds = wt_box_join(placements->still.bounds, box);
        else if (!wt_array_push(&placements->movers, i))
            return wt_fail_memory(error);
        double reach = reach_of(box);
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

// Replaces placement `index`, which holds its earlier state if `known`.
static void place(wt_placements *placements, size_t index, bool known, wt_placement now) {
    wt_placement *before = &placements->items[index];
    if (now.mesh) {
        now.animated |= now.mesh->desc.deforms;
        now.signature = wt_hash_bytes(wt_hash_word(now.mesh->stamp, 0) + now.mesh->desc.shape,
                                      &now.to_world, sizeof now.to_world);
        settle(&now);
    }
    now.changed = !known || now.signature != before->signature;
    now.moves = now.animated || (known && (before->moves || now.changed));
    *before = now;
}

typedef struct placing {
    wt_placements *placements;
    const wt_scene *scene;
} placing;

static void place_instances(void *context, size_t begin, size_t end) {
    const placing *job = context;
    for (size_t i = begin; i < end; i++) {
        const wt_instance_desc *instance = &job->scene->instances.items[i];
        const wt_mesh *mesh = &job->scene->meshes.items[instance->mesh.index];
        place(job->placements, i, i < job->placements->instance_count,
              (wt_placement){.mesh = instance->visible ? mesh : NULL,
                             .material = instance->material.index,
                             .to_world = instance->transform,
                             .animated = instance->moves});
    }
}

static wt_gpu_shaping shaping_of(const wt_light_desc *light) {
    const wt_light_shaping *s = &light->shaping;
    bool flat = light->type != WT_LIGHT_SPHERE;
    float fade = s->cone_radians * s->cone_softness;
    if (s->focus == 0 && s->cone_radians - fade >= (float)(flat ? WT_PI / 2 : WT_PI))
        return (wt_gpu_shaping){0};
    // A flat light's axis is its normal, which a shear or a Z scale of 0 parts from its Z.
    wt_transform frame = flat ? wt_transform_cofactors(&light->transform) : light->transform;
    frame = wt_transform_rigid(&frame);
    bool mirrored = flat && wt_transform_determinant(&light->transform) < 0;
    return (wt_gpu_shaping){.axis =
                                wt_vec3_scale(wt_transform_column(&frame, 2), mirrored ? 1 : -1),
                            .focus = s->focus,
                            .focus_tint = wt_vec3_load(s->focus_tint),
                            .cone_radians = s->cone_radians,
                            .fade_radians = fade};
}

static void add_area_light(wt_placements *placements, const wt_light_desc *light, bool known) {
    wt_material_desc *material = &placements->materials[placements->material_count];
    *material = wt_material_defaults();
    placements->shapings[placements->material_count] = shaping_of(light);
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
    place(placements, placements->count++, known,
          (wt_placement){.mesh = light->visible ? mesh : NULL,
                         .material = placements->material_count++,
                         .to_world = wt_transform_multiply(&light->transform, &size),
                         .animated = light->moves});
}

double wt_placement_size(const wt_placement *placement) {
    wt_vec3 sides = wt_box_size(placement->mesh->bounds);
    double squared = 0;
    for (int i = 0; i < 9; i++) {
        double part = placement->to_world.m[i / 3][i % 3] * sides.at[i % 3];
        squared += part * part;
    }
    return sqrt(squared);
}

bool wt_placement_glows(const wt_placements *placements, const wt_placement *placement) {
    const wt_material_desc *material = &placements->materials[placement->material];
    return placement->mesh && (material->model == WT_MATERIAL_UNLIT ||
                               wt_vec3_largest(wt_vec3_load(material->emission)) > 0);
}

static double longest_side(const wt_placements *placements) {
    return placements->detail > 0 ? 1024 * placements->detail : INFINITY;
}

static bool is_vast(const wt_placements *placements, const wt_placement *p) {
    return p->mesh && p->mesh->desc.triangle_count && !p->animated &&
           !(wt_placement_size(p) <= longest_side(placements));
}

static void subtract_origin(const wt_placements *placements, wt_placement *p) {
    for (int i = 0; i < 3; i++) p->to_world.m[i][3] -= placements->origin[i];
}

// Keeps the offset of rays near the origin to about a thousandth of the size of the detail. What is
// animated is left whole, since it would have to be baked again for each frame.
static wt_status refine_vast_meshes(wt_placements *placements, wt_error *error) {
    const double longest = longest_side(placements);
    uint32_t budget = 1 << 16;
    for (wt_placement *p = placements->items; p < placements->items + placements->count; p++) {
        if (!is_vast(placements, p)) continue;
        wt_mesh refined = {0};
        WT_TRY(wt_mesh_refine(p->mesh, &p->to_world, longest, &budget, &refined, error));
        if (!refined.desc.indices) continue;
        p->mesh = p->refined = wt_duplicate(&refined, 1, sizeof refined);
        p->baked = true;
        if (p->refined) continue;
        wt_mesh_release(&refined);
        return wt_fail_memory(error);
    }
    return WT_OK;
}

static void release_refined(wt_placements *placements) {
    for (wt_placement *p = placements->items; p && p < placements->items + placements->count; p++) {
        if (!p->refined) continue;
        wt_mesh_release(p->refined);
        free(p->refined);
        p->refined = NULL;
    }
}

static wt_status update(wt_placements *placements, const wt_scene *scene, bool hold_origin,
                        wt_error *error) {
    size_t area_lights = 0;
    for (size_t i = 0; i < scene->lights.count; i++)
        area_lights += scene->lights.items[i].type >= WT_LIGHT_SPHERE;
    release_refined(placements);
    wt_placement *items =
        reallocarray(placements->items, scene->instances.count + area_lights + 1, sizeof *items);
    if (!items) return wt_fail_memory(error);
    // Added instances push the lights along, which are then taken as new.
    uint32_t known = placements->instance_count == scene->instances.count ? placements->count : 0;
    placements->items = items;
    placements->count = placements->material_count = 0;
    free(placements->materials);
    placements->materials =
        wt_allocate(scene->materials.count + area_lights, sizeof(wt_material_desc));
    free(placements->shapings);
    placements->shapings =
        wt_allocate_zeroed(scene->materials.count + area_lights, sizeof(wt_gpu_shaping));
    if (!placements->materials || !placements->shapings) return wt_fail_memory(error);
    for (size_t i = 0; i < scene->materials.count; i++)
        placements->materials[placements->material_count++] = scene->materials.items[i];
    wt_parallel_for(scene->instances.count, 2048, place_instances, &(placing){placements, scene});
    placements->count = placements->instance_count = (uint32_t)scene->instances.count;
    for (size_t i = 0; i < scene->lights.count; i++)
        if (scene->lights.items[i].type >= WT_LIGHT_SPHERE)
            add_area_light(placements, &scene->lights.items[i], placements->count < known);

    placements->stamp = scene->stamps[WT_PART_INSTANCES];
    placements->still.weighed = false;
    placements->origin_moved = !hold_origin && wt_origin_choose(placements);
    for (wt_placement *p = items; p < items + placements->count; p++)
        subtract_origin(placements, p);
    WT_TRY(survey(scene, placements, error));
    return refine_vast_meshes(placements, error);
}

wt_status wt_placements_update(wt_placements *placements, const wt_scene *scene, bool hold_origin,
                               wt_error *error) {
    wt_status status = update(placements, scene, hold_origin, error);
    if (status != WT_OK) wt_placements_release(placements);
    return status;
}

static void place_again(wt_placements *placements, const wt_scene *scene, uint32_t index) {
    place_instances(&(placing){placements, scene}, index, index + 1);
    subtract_origin(placements, &placements->items[index]);
}

// Keeps the old signature, so that a full update would still see the change.
static bool try_move(wt_placements *placements, const wt_scene *scene, uint32_t index) {
    wt_placement *p = &placements->items[index], before = *p;
    if (!p->moves || p->baked || is_vast(placements, p) || wt_placement_glows(placements, p))
        return false;
    place_again(placements, scene, index);
    p->signature = before.signature;
    return p->mesh == before.mesh && p->material == before.material && !p->baked &&
           !is_vast(placements, p);
}

bool wt_placements_move(wt_placements *placements, const wt_scene *scene, bool hold_origin,
                        bool *moved) {
    const wt_slots *slots = &scene->slots[WT_PART_INSTANCES];
    if (scene->instances.count != placements->instance_count) return false;
    WT_FOR_EDITED (index, slots, placements->stamp)
        if (!try_move(placements, scene, index)) return false;
    placements->bounds = placements->still.bounds;
    for (size_t i = 0; i < placements->movers.count; i++) {
        const wt_placement *p = &placements->items[placements->movers.items[i]];
        if (p->refined) return false; // the origin is chosen by the mesh that it was cut from
        placements->bounds = wt_box_join(placements->bounds, bounds_of(p));
    }
    if (!(reach_of(placements->bounds) <= LONGEST)) return false;
    if (!hold_origin && !wt_origin_surely_stays(placements)) return false;

    placements->origin_moved = *moved = false;
    WT_FOR_EDITED (index, slots, placements->stamp) {
        place_again(placements, scene, index);
        *moved |= placements->items[index].changed;
    }
    placements->stamp = scene->stamps[WT_PART_INSTANCES];
    return true;
}

void wt_placements_release(wt_placements *placements) {
    release_refined(placements);
    free(placements->items);
    free(placements->movers.items);
    free(placements->materials);
    free(placements->shapings);
    *placements = (wt_placements){0};
}

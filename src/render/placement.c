#include "render/placement.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/parallel.h"
#include "base/transform.h"
#include "render/material_record.h"
#include "render/origin.h"
#include "render/placement_marks.h"
#include "render/refine.h"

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

// What the scene asks for in a place.
static wt_placement wanted_at(const wt_placements *placements, const wt_scene *scene,
                              uint32_t index) {
    if (index < placements->instance_count) {
        const wt_instance_desc *instance = &scene->instances.items[index];
        return (wt_placement){.mesh = instance->visible ? &scene->meshes.items[instance->mesh.index]
                                                        : NULL,
                              .material = instance->material.index,
                              .to_world = instance->transform,
                              .animated = instance->moves};
    }
    index -= placements->instance_count;
    if (index >= placements->lights.count) return (wt_placement){0};
    const wt_area_light *light = &placements->lights.items[index];
    return (wt_placement){.mesh = light->mesh,
                          .material = placements->scene_materials + index,
                          .to_world = light->to_world,
                          .animated = scene->lights.items[light->light].moves};
}

static uint64_t sign(wt_placement *p) {
    if (!p->mesh) return 0;
    p->animated |= p->mesh->desc.deforms;
    p->mesh_stamp = wt_hash_word(p->mesh->stamp, 0) + p->mesh->desc.shape + 1;
    return p->signature = wt_hash_bytes(p->mesh_stamp, &p->to_world, sizeof p->to_world);
}

// Notes how `now` differs from the placement, which may already have been visited in this update.
static void compare(const wt_placements *placements, wt_placement *now, wt_placement_edit *edit) {
    const wt_placement *before = &placements->items[edit->index];
    bool known = edit->index < placements->known;
    now->changed_in =
        !known || now->signature != before->signature ? placements->update : before->changed_in;
    now->recast_in = now->material != before->material ? placements->update : before->recast_in;
    now->first_light = before->first_light;
    now->listed = before->listed;
    bool recast = now->recast_in == placements->update;
    edit->changed = now->changed_in == placements->update;
    edit->only_moved = edit->changed && !recast && now->mesh && before->mesh &&
                       now->mesh_stamp == before->mesh_stamp;
    edit->relit = (edit->changed || recast) && (now->listed || wt_placement_glows(placements, now));
    now->moves = now->animated || (known && (before->moves || edit->changed));
}

// Leaves it in the scene's own coordinates.
static void place(wt_placements *placements, wt_placement now, wt_placement_edit *edit) {
    if (now.mesh) {
        now.triangles = now.mesh->desc.triangle_count;
        settle(&now);
    }
    compare(placements, &now, edit);
    placements->items[edit->index] = now;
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
    return placement->mesh &&
           wt_material_glows(wt_placements_material(placements, placement->material));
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
    if (p->mesh) p->box = wt_transform_box(&p->to_world, p->mesh->bounds);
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

static void sum_up_block(wt_placements *placements, uint32_t index) {
    wt_placement_block block = {.bounds = wt_box_empty()};
    uint32_t first = index * WT_BLOCK_PLACEMENTS;
    for (uint32_t i = first; i < WT_MIN(first + WT_BLOCK_PLACEMENTS, placements->count); i++) {
        const wt_placement *p = &placements->items[i];
        if (!p->mesh) continue;
        block.bounds = wt_box_join(block.bounds, p->box);
        wt_origin_weigh(p, &block.moments);
    }
    placements->blocks.items[index] = block;
}

// Sets the bounds, and returns the moments.
static wt_moments sum_up(wt_placements *placements) {
    wt_moments sum = {0};
    wt_box bounds = wt_box_empty();
    for (size_t i = 0; i < placements->blocks.count; i++) {
        bounds = wt_box_join(bounds, placements->blocks.items[i].bounds);
        wt_moments_add(&sum, &placements->blocks.items[i].moments);
    }
    placements->bounds = bounds;
    return sum;
}

typedef struct placing {
    wt_placements *placements;
    const wt_scene *scene;
} placing;

// False if it needs a full update.
static bool place_edited(const placing *job, wt_placement_edit *edit) {
    wt_placements *placements = job->placements;
    wt_placement *p = &placements->items[edit->index];
    wt_placement now = wanted_at(placements, job->scene, edit->index);
    if (sign(&now) == p->signature && now.animated == p->animated &&
        edit->index < placements->known) {
        uint32_t material = now.material;
        now = *p;
        now.material = material;
        compare(placements, &now, edit);
        *p = now;
        return true;
    }
    if (p->baked) return false;
    place(placements, now, edit);
    subtract_origin(placements, p);
    return !p->baked && !is_vast(placements, p);
}

static void place_edited_blocks(void *context, size_t begin, size_t end) {
    const placing *job = context;
    wt_placements *placements = job->placements;
    for (size_t i = begin; i < end; i++) {
        wt_block_edit block = placements->edited_blocks.items[i];
        bool changed = false;
        for (uint32_t k = 0; k < block.edit_count && !block.awkward; k++) {
            wt_placement_edit *edit = &placements->edits.items[block.first_edit + k];
            const wt_placement *p = &placements->items[edit->index];
            block.awkward = !place_edited(job, edit);
            changed |= edit->changed;
            if (p->mesh) block.centers = wt_box_grow(block.centers, wt_box_center(p->box));
        }
        if (changed && !block.awkward) sum_up_block(placements, block.index);
        placements->edited_blocks.items[i] = block;
    }
}

// False if a full update must follow.
static bool follow_edits(wt_placements *placements, const wt_scene *scene, bool hold_origin) {
    wt_parallel_for(placements->edited_blocks.count,
                    placements->edits.count < 1024 ? SIZE_MAX / 2 : 2, place_edited_blocks,
                    &(placing){placements, scene});
    for (size_t i = 0; i < placements->edited_blocks.count; i++)
        if (placements->edited_blocks.items[i].awkward) return false;
    bool changed = false;
    for (size_t i = 0; i < placements->edits.count && !changed; i++)
        changed = placements->edits.items[i].changed;
    if (!changed) return true;
    wt_moments moments = sum_up(placements);
    return reach_of(placements->bounds) <= LONGEST &&
           (hold_origin || wt_origin_surely_stays(placements, &moments));
}

static void place_range(void *context, size_t begin, size_t end) {
    const placing *job = context;
    for (size_t i = begin; i < end; i++) {
        wt_placement now = wanted_at(job->placements, job->scene, (uint32_t)i);
        sign(&now);
        place(job->placements, now, &job->placements->edits.items[i]);
    }
}

static void move_blocks_to_origin(void *context, size_t begin, size_t end) {
    wt_placements *placements = context;
    for (size_t i = begin * WT_BLOCK_PLACEMENTS;
         i < WT_MIN(end * WT_BLOCK_PLACEMENTS, placements->count); i++)
        subtract_origin(placements, &placements->items[i]);
    for (size_t i = begin; i < end; i++) sum_up_block(placements, (uint32_t)i);
}

// The furthest is named, since it may have drawn the origin away from the others.
static wt_status refuse_furthest(const wt_placements *placements, const wt_scene *scene,
                                 wt_error *error) {
    double furthest = 0;
    uint32_t index = 0;
    for (uint32_t i = 0; i < placements->count; i++) {
        double reach = placements->items[i].mesh ? reach_of(placements->items[i].box) : 0;
        if (reach > furthest) index = i;
        furthest = WT_MAX(furthest, reach);
    }
    bool light = index >= scene->instances.count;
    return wt_fail(error, WT_ERROR_LIMIT,
                   "%s \"%s\" reaches %.3g m from the scene's centre, but the most is %g",
                   light ? "light" : "instance",
                   light
                       ? wt_placements_material(placements, placements->items[index].material)->name
                       : scene->instances.items[index].name,
                   furthest, LONGEST);
}

static wt_status follow_all(wt_placements *placements, const wt_scene *scene, bool hold_origin,
                            wt_error *error) {
    release_refined(placements);
    wt_parallel_for(placements->count, 2048, place_range, &(placing){placements, scene});
    placements->origin_moved = !hold_origin && wt_origin_choose(placements);
    wt_parallel_for(placements->blocks.count, 8, move_blocks_to_origin, placements);
    sum_up(placements);
    if (reach_of(placements->bounds) > LONGEST) return refuse_furthest(placements, scene, error);
    return refine_vast_meshes(placements, error);
}

wt_status wt_placements_finish(wt_placements *placements, const wt_scene *scene, bool hold_origin,
                               wt_error *error) {
    WT_TRY(wt_placements_list_marked(placements, error));
    if (!placements->whole) {
        if (follow_edits(placements, scene, hold_origin)) return WT_OK;
        wt_placements_mark_all(placements);
        WT_TRY(wt_placements_list_marked(placements, error));
    }
    return follow_all(placements, scene, hold_origin, error);
}

void wt_placements_release(wt_placements *placements) {
    release_refined(placements);
    free(placements->items);
    free(placements->lights.items);
    free(placements->blocks.items);
    free(placements->edited_lights.items);
    free(placements->edits.items);
    free(placements->edited_blocks.items);
    free(placements->marks.items);
    *placements = (wt_placements){0};
}

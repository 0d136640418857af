#include "render/deformation.h"

#include "base/error.h"
#include "base/parallel.h"
#include "interop/types.h"

enum { CORNERS_A_TASK = 1 << 16 };

typedef struct comparison {
    const wt_mesh_desc *mesh;
    const wt_vec3 *before;
    wt_vec3 *shifts;
} comparison;

static void shift_corners(void *context, size_t begin, size_t end) {
    const comparison *c = context;
    for (size_t i = begin; i < end; i++) {
        size_t vertex = c->mesh->indices[i];
        c->shifts[i] =
            wt_vec3_sub(c->before[vertex], wt_vec3_load(c->mesh->positions + 3 * vertex));
    }
}

// Gives each mesh that has deformed its place among the shifts, and returns their count.
static uint64_t place_shifts(wt_deformation *d, const wt_scene *scene) {
    uint64_t corners = 0;
    for (size_t i = 0; i < d->shapes.count; i++) {
        wt_mesh_shape *shape = &d->shapes.items[i];
        const wt_mesh *mesh = &scene->meshes.items[i];
        uint64_t own = 3 * (uint64_t)mesh->desc.triangle_count;
        bool deformed = shape->positions && shape->stamp != mesh->stamp &&
                        shape->vertex_count == mesh->desc.vertex_count && corners + own < WT_NONE;
        shape->first_corner = deformed ? (uint32_t)corners : WT_NONE;
        if (deformed) corners += own;
    }
    return corners;
}

static wt_status follow_mesh(wt_deformation *d, wt_mesh_shape *shape, const wt_mesh *mesh,
                             wt_error *error) {
    const wt_mesh_desc *desc = &mesh->desc;
    if (shape->first_corner != WT_NONE)
        wt_parallel_for(3 * (size_t)desc->triangle_count, CORNERS_A_TASK, shift_corners,
                        &(comparison){desc, shape->positions,
                                      (wt_vec3 *)d->shifts.mapped + shape->first_corner});
    // One that did not say that it deforms is followed from its first change.
    bool deforms = desc->deforms || shape->stamp != 0;
    free(shape->positions);
    shape->positions = NULL;
    shape->stamp = mesh->stamp;
    shape->vertex_count = desc->vertex_count;
    if (!deforms || !desc->positions) return WT_OK;
    shape->positions = wt_duplicate(desc->positions, desc->vertex_count, sizeof(wt_vec3));
    return shape->positions ? WT_OK : wt_fail_memory(error);
}

static void forget_shapes(wt_deformation *d) {
    for (size_t i = 0; i < d->shapes.count; i++) free(d->shapes.items[i].positions);
    d->shapes.count = 0;
}

wt_status wt_deformation_follow(wt_deformation *d, wt_device *device, const wt_scene *scene,
                                bool afresh, wt_error *error) {
    if (afresh || d->shapes.count > scene->meshes.count) forget_shapes(d);
    while (d->shapes.count < scene->meshes.count)
        if (!wt_array_push(&d->shapes, (wt_mesh_shape){0})) return wt_fail_memory(error);
    uint64_t bytes = place_shifts(d, scene) * sizeof(wt_vec3);
    if (d->shifts.bytes < bytes) {
        wt_buffer_release(&d->shifts);
        WT_TRY(wt_buffer_create(device, bytes, WT_MEMORY_TABLE, "the meshes' motion", &d->shifts,
                                error));
    }
    for (size_t i = 0; i < d->shapes.count; i++)
        if (d->shapes.items[i].stamp != scene->meshes.items[i].stamp)
            WT_TRY(follow_mesh(d, &d->shapes.items[i], &scene->meshes.items[i], error));
    return WT_OK;
}

void wt_deformation_release(wt_deformation *d) {
    forget_shapes(d);
    free(d->shapes.items);
    wt_buffer_release(&d->shifts);
    *d = (wt_deformation){0};
}

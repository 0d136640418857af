#include "render/refine.h"

#include "base/error.h"
#include "base/transform.h"

#include <string.h>

typedef struct refiner {
    wt_mesh_desc desc;
    const wt_transform *to_world;
    double longest;
} refiner;

// The corner at which the longest edge to halve begins, or -1. Only its ends decide an edge's
// fate, so the triangles that share it agree and no crack opens.
static int edge_to_halve(const refiner *r, uint32_t triangle) {
    wt_vec3 corners[3];
    for (size_t i = 0; i < 3; i++) {
        size_t vertex = r->desc.indices[3 * (size_t)triangle + i];
        corners[i] =
            wt_transform_apply(r->to_world, wt_vec3_load(r->desc.positions + 3 * vertex), 1);
    }
    int edge = -1;
    double longest = r->longest;
    for (int i = 0; i < 3; i++) {
        wt_vec3 a = corners[i], b = corners[(i + 1) % 3];
        double length = wt_vec3_length(wt_vec3_sub(a, b));
        if (length <= longest || 2 * length <= wt_vec3_length(wt_vec3_add(a, b))) continue;
        edge = i;
        longest = length;
    }
    return edge;
}

// Adds one vertex and one triangle, for which the arrays have room.
static void halve(wt_mesh_desc *desc, uint32_t triangle, int edge) {
    uint32_t *first = (uint32_t *)desc->indices + 3 * (size_t)triangle;
    uint32_t *second = (uint32_t *)desc->indices + 3 * (size_t)desc->triangle_count++;
    uint32_t from = first[edge], to = first[(edge + 1) % 3], middle = desc->vertex_count++;
    wt_attribute list[WT_ATTRIBUTE_COUNT];
    wt_mesh_attributes(desc, list);
    for (const wt_attribute *a = list; a < list + WT_ATTRIBUTE_COUNT; a++) {
        float *values = (float *)*a->values;
        for (size_t i = 0; values && i < a->width; i++)
            values[middle * a->width + i] =
                values[from * a->width + i] / 2 + values[to * a->width + i] / 2;
    }
    memcpy(second, first, 3 * sizeof *first);
    first[(edge + 1) % 3] = second[edge] = middle;
}

// A copy of `count` items, with room for `room` more.
static void *widen(const void *items, size_t count, size_t room, size_t size, bool *complete) {
    void *copy = items ? wt_allocate(count + room, size) : NULL;
    if (copy) memcpy(copy, items, count * size);
    *complete &= copy || !items;
    return copy;
}

wt_status wt_mesh_refine(const wt_mesh *mesh, const wt_transform *to_world, double longest,
                         uint32_t *budget, wt_mesh *refined, wt_error *error) {
    refiner r = {mesh->desc, to_world, longest};
    uint64_t size = (uint64_t)r.desc.vertex_count + r.desc.triangle_count;
    if (size > *budget) return WT_OK;
    *budget -= (uint32_t)size;
    uint32_t triangle = 0, room = *budget / 2;
    while (triangle < r.desc.triangle_count && edge_to_halve(&r, triangle) < 0) triangle++;
    if (triangle == r.desc.triangle_count) return WT_OK;

    bool complete = true;
    wt_attribute list[WT_ATTRIBUTE_COUNT];
    wt_mesh_attributes(&r.desc, list);
    for (const wt_attribute *a = list; a < list + WT_ATTRIBUTE_COUNT; a++)
        *a->values =
            widen(*a->values, r.desc.vertex_count, room, a->width * sizeof(float), &complete);
    r.desc.indices =
        widen(r.desc.indices, r.desc.triangle_count, room, 3 * sizeof(uint32_t), &complete);
    while (complete && *budget >= 2 && triangle < r.desc.triangle_count) {
        int edge = edge_to_halve(&r, triangle);
        if (edge < 0) {
            triangle++;
            continue;
        }
        halve(&r.desc, triangle, edge);
        *budget -= 2;
    }
    wt_status status = complete ? WT_OK : wt_fail_memory(error);
    if (triangle == r.desc.triangle_count) status = wt_mesh_copy(&r.desc, refined, error);
    r.desc.name = NULL;
    wt_mesh_release(&(wt_mesh){.desc = r.desc});
    return status;
}

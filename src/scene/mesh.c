// Checking a mesh and owning its arrays.
#include "base/error.h"
#include "scene/scene.h"

#include <string.h>

void wt_mesh_attributes(wt_mesh_desc *desc, wt_attribute list[WT_ATTRIBUTE_COUNT]) {
    list[0] = (wt_attribute){"position", &desc->positions, 3};
    list[1] = (wt_attribute){"normal", &desc->normals, 3};
    list[2] = (wt_attribute){"tangent", &desc->tangents, 4};
    list[3] = (wt_attribute){"colour", &desc->colors, 4};
    for (int set = 0; set < WT_MAX_UV_SETS; set++)
        list[4 + set] = (wt_attribute){"UV", &desc->uvs[set], 2};
}

void wt_mesh_release(wt_mesh *mesh) {
    wt_attribute list[WT_ATTRIBUTE_COUNT];
    wt_mesh_attributes(&mesh->desc, list);
    for (int i = 0; i < WT_ATTRIBUTE_COUNT; i++) free((void *)*list[i].values);
    free((void *)mesh->desc.indices);
    free((void *)mesh->desc.name);
    *mesh = (wt_mesh){0};
}

// The first value that is not finite, or `count`. The usual case is one branch-free pass.
static size_t find_not_finite(const float *values, size_t count) {
    int any = 0;
    for (size_t i = 0; i < count; i++) any |= !isfinite(values[i]);
    size_t first = any ? 0 : count;
    while (first < count && isfinite(values[first])) first++;
    return first;
}

static wt_status check(wt_mesh *mesh, wt_error *error) {
    wt_mesh_desc *desc = &mesh->desc;
    if (desc->shape == WT_SHAPE_SPHERE || desc->shape == WT_SHAPE_DISK) {
        float depth = desc->shape == WT_SHAPE_SPHERE ? 1 : 0;
        mesh->bounds = (wt_box){{{-1, -1, -depth}}, {{1, 1, depth}}};
        if (!desc->vertex_count && !desc->triangle_count) return WT_OK;
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "a sphere or disk takes no arrays");
    }
    if (desc->shape != WT_SHAPE_TRIANGLES)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "its shape is unknown");
    if (desc->triangle_count && (!desc->positions || !desc->indices))
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "it has no positions or no indices");

    wt_attribute list[WT_ATTRIBUTE_COUNT];
    wt_mesh_attributes(desc, list);
    for (const wt_attribute *a = list; a < list + WT_ATTRIBUTE_COUNT; a++) {
        // Exporters write NaN for the normal or tangent of a degenerate face; it counts as zero.
        if (!*a->values || a->values == &desc->normals || a->values == &desc->tangents) continue;
        size_t count = desc->vertex_count * a->width, bad = find_not_finite(*a->values, count);
        if (bad < count)
            return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "the %s of vertex %zu is not finite",
                           a->name, bad / a->width);
    }
    wt_box bounds = wt_box_empty();
    for (size_t i = 0; i < (size_t)desc->triangle_count * 3; i++) {
        uint32_t index = desc->indices[i];
        if (index >= desc->vertex_count)
            return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "index %u, but only %u vertices",
                           index, desc->vertex_count);
        bounds = wt_box_grow(bounds, wt_vec3_load(desc->positions + (size_t)index * 3));
    }
    mesh->bounds = bounds;
    return WT_OK;
}

wt_status wt_mesh_adopt(const wt_mesh_desc *desc, wt_mesh *mesh, wt_error *error) {
    const char *name = desc->name ? desc->name : "";
    wt_mesh made = {.desc = *desc};
    made.desc.name = strdup(name);
    wt_status status = made.desc.name ? check(&made, error) : wt_fail_memory(error);
    wt_error_context(error, status, "mesh \"%s\"", name);
    if (status != WT_OK) wt_mesh_release(&made);
    *mesh = made;
    return status;
}

wt_status wt_mesh_copy(const wt_mesh_desc *desc, wt_mesh *mesh, wt_error *error) {
    wt_mesh copy = {.desc = *desc};
    wt_attribute list[WT_ATTRIBUTE_COUNT];
    wt_mesh_attributes(&copy.desc, list);
    bool complete = true;
    for (const wt_attribute *a = list; a < list + WT_ATTRIBUTE_COUNT; a++) {
        if (!*a->values) continue;
        *a->values = wt_duplicate(*a->values, desc->vertex_count, a->width * sizeof(float));
        complete &= *a->values != NULL;
    }
    if (desc->indices) {
        copy.desc.indices = wt_duplicate(desc->indices, desc->triangle_count, 3 * sizeof(uint32_t));
        complete &= copy.desc.indices != NULL;
    }
    if (complete) return wt_mesh_adopt(&copy.desc, mesh, error);
    copy.desc.name = NULL;
    wt_mesh_release(&copy);
    *mesh = copy;
    return wt_fail_memory(error);
}

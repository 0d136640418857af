// Checking a mesh and owning its arrays.
#include "base/error.h"
#include "base/parallel.h"
#include "scene/scene.h"

#include <stdatomic.h>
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

enum { GRAIN = 1 << 18 };

// Notes only whether anything is at fault; one thread then finds the first fault.
typedef struct survey {
    const wt_mesh_desc *desc;
    const float *values;
    atomic_bool faulty;
    pthread_mutex_t lock;
    wt_box bounds;
} survey;

static void survey_values(void *context, size_t begin, size_t end) {
    survey *s = context;
    int any = 0;
    for (size_t i = begin; i < end; i++) any |= !isfinite(s->values[i]);
    if (any) s->faulty = true;
}

static void survey_corners(void *context, size_t begin, size_t end) {
    survey *s = context;
    const wt_mesh_desc *desc = s->desc;
    wt_box bounds = wt_box_empty();
    for (; begin < end && desc->indices[begin] < desc->vertex_count; begin++)
        bounds =
            wt_box_grow(bounds, wt_vec3_load(desc->positions + (size_t)desc->indices[begin] * 3));
    if (begin < end) s->faulty = true;
    pthread_mutex_lock(&s->lock);
    s->bounds = wt_box_join(s->bounds, bounds);
    pthread_mutex_unlock(&s->lock);
}

// The first value that is not finite, or `count`.
static size_t find_not_finite(const float *values, size_t count) {
    survey s = {.values = values};
    wt_parallel_for(count, GRAIN, survey_values, &s);
    size_t first = s.faulty ? 0 : count;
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
    survey s = {.desc = desc, .lock = PTHREAD_MUTEX_INITIALIZER, .bounds = wt_box_empty()};
    wt_parallel_for((size_t)desc->triangle_count * 3, GRAIN, survey_corners, &s);
    // Whether a bound is 0 or -0 would depend on the threads' order.
    const wt_vec3 zero = {0};
    mesh->bounds = (wt_box){wt_vec3_add(s.bounds.lower, zero), wt_vec3_add(s.bounds.upper, zero)};
    if (!s.faulty) return WT_OK;
    const uint32_t *index = desc->indices;
    while (*index < desc->vertex_count) index++;
    return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "index %u, but only %u vertices", *index,
                   desc->vertex_count);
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

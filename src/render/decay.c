#include "render/decay.h"

#include "base/hash.h"

enum { MOST_SAMPLES = 2048 };
static const double MOST_GROWTH = 1.5;

static uint64_t topology_of(const wt_mesh *mesh) {
    wt_mesh_desc desc = mesh->desc;
    wt_attribute list[WT_ATTRIBUTE_COUNT];
    wt_mesh_attributes(&desc, list);
    uint64_t present = 0;
    for (int i = 0; i < WT_ATTRIBUTE_COUNT; i++) present = 2 * present + (*list[i].values != NULL);
    return wt_hash_bytes(present, desc.indices, desc.triangle_count * sizeof(uint32_t[3]));
}

static wt_vec3 corner_of(const wt_mesh_desc *mesh, uint32_t triangle, int corner) {
    return wt_vec3_load(mesh->positions + 3 * (size_t)mesh->indices[3 * (size_t)triangle + corner]);
}

typedef struct ordering {
    const wt_mesh_desc *mesh;
    int axis;
} ordering;

static int compare_triangles(const void *a, const void *b, void *context) {
    const ordering *o = context;
    float x = corner_of(o->mesh, *(const uint32_t *)a, 0).at[o->axis];
    float y = corner_of(o->mesh, *(const uint32_t *)b, 0).at[o->axis];
    return (x > y) - (x < y);
}

// Halves the triangles along their longest side, again and again.
static void arrange(const wt_mesh_desc *mesh, uint32_t *triangles, uint32_t count) {
    if (count < 3) return;
    wt_box box = wt_box_empty();
    for (uint32_t i = 0; i < count; i++) box = wt_box_grow(box, corner_of(mesh, triangles[i], 0));
    wt_vec3 size = wt_box_size(box);
    ordering o = {mesh, 0};
    for (int axis = 1; axis < 3; axis++) o.axis = size.at[axis] > size.at[o.axis] ? axis : o.axis;
    qsort_r(triangles, count, sizeof *triangles, compare_triangles, &o);
    arrange(mesh, triangles, count / 2);
    arrange(mesh, triangles + count / 2, count - count / 2);
}

static wt_box sum_areas(const wt_mesh_desc *mesh, const uint32_t *triangles, uint32_t count,
                        double *sum) {
    wt_box box = wt_box_empty();
    if (count == 1) {
        for (int i = 0; i < 3; i++) box = wt_box_grow(box, corner_of(mesh, *triangles, i));
        return box;
    }
    box = sum_areas(mesh, triangles, count / 2, sum);
    box = wt_box_join(box, sum_areas(mesh, triangles + count / 2, count - count / 2, sum));
    *sum += wt_box_half_area(box);
    return box;
}

// The nodes that a random ray through the root visits (MacDonald and Booth 1990).
static double cost_of(const wt_decay *decay, const wt_mesh *mesh) {
    double sum = 0;
    double root = wt_box_half_area(sum_areas(&mesh->desc, decay->sample, decay->count, &sum));
    return root > 0 ? sum / root : 0;
}

bool wt_decay_watch(wt_decay *decay, const wt_mesh *mesh) {
    uint32_t triangles = mesh->desc.triangle_count, count = WT_MIN(triangles, MOST_SAMPLES);
    uint32_t *sample = wt_allocate(count, sizeof *sample);
    if (!sample) return false;
    for (uint32_t i = 0; i < count; i++) sample[i] = (uint32_t)((uint64_t)i * triangles / count);
    arrange(&mesh->desc, sample, count);
    wt_decay made = {topology_of(mesh), sample, count, 0};
    made.cost = cost_of(&made, mesh);
    free(decay->sample);
    *decay = made;
    return true;
}

bool wt_decay_allows_refit(const wt_decay *decay, const wt_mesh *mesh) {
    return decay->sample && decay->topology == topology_of(mesh) &&
           cost_of(decay, mesh) <= MOST_GROWTH * decay->cost;
}

void wt_decay_release(wt_decay *decay) {
    free(decay->sample);
    *decay = (wt_decay){0};
}

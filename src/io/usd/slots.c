// Putting a node's objects into the scene, so that a later pose edits only those that differ.
#include "io/usd/stage.h"

bool wt_usd_same_transform(const wt_transform *a, const wt_transform *b) {
    bool same = true;
    for (int i = 0; i < 12; i++) same &= a->m[i / 4][i % 4] == b->m[i / 4][i % 4];
    return same;
}

// Compares the neighbouring floats from the field `first` to the field `last`.
#define SAME_FLOATS(a, b, first, last)                                                             \
    same_floats((const float *)&(a)->first, (const float *)&(b)->first, &(a)->last)

static bool same_floats(const float *a, const float *b, const float *last) {
    while (a <= last && *a == *b) a++, b++;
    return a > last;
}

static bool same_instance(const wt_instance_desc *a, const wt_instance_desc *b) {
    return a->visible == b->visible && a->mesh.index == b->mesh.index &&
           a->material.index == b->material.index &&
           wt_usd_same_transform(&a->transform, &b->transform);
}

static bool same_light(const wt_light_desc *a, const wt_light_desc *b) {
    return a->visible == b->visible && a->type == b->type &&
           SAME_FLOATS(a, b, color, shaping.focus_tint[2]) &&
           wt_usd_same_transform(&a->transform, &b->transform);
}

static bool same_camera(const wt_camera_desc *a, const wt_camera_desc *b) {
    return a->projection == b->projection &&
           SAME_FLOATS(a, b, vertical_fov_radians, pixel_aspect) &&
           wt_usd_same_transform(&a->transform, &b->transform);
}

#define DEFINE_PUT(kind, field)                                                                    \
    wt_status wt_usd_put_##kind(wt_usd *usd, wt_usd_node *node, const wt_##kind##_desc *desc,      \
                                wt_error *error) {                                                 \
        wt_usd_slots *slots = &node->field;                                                        \
        wt_##kind##_id id;                                                                         \
        if (slots->used < slots->indices.count) {                                                  \
            id = wt_scene_##kind##_at(usd->scene, slots->indices.items[slots->used++]);            \
            if (same_##kind(wt_scene_get_##kind(usd->scene, id), desc)) return WT_OK;              \
            return wt_scene_set_##kind(usd->scene, id, desc, error);                               \
        }                                                                                          \
        if (node->moves && !wt_array_reserve(&slots->indices, slots->indices.count + 1))           \
            return wt_fail_memory(error);                                                          \
        WT_TRY(wt_scene_add_##kind(usd->scene, desc, &id, error));                                 \
        if (node->moves) slots->indices.items[slots->indices.count++] = id.index;                  \
        slots->used++;                                                                             \
        return WT_OK;                                                                              \
    }

DEFINE_PUT(instance, instances)
DEFINE_PUT(light, others)
DEFINE_PUT(camera, others)

wt_status wt_usd_end_slots(wt_usd *usd, wt_usd_node *node, wt_error *error) {
    const wt_scene *scene = usd->scene;
    for (wt_usd_slots *slots = &node->instances; slots->used < slots->indices.count;) {
        wt_instance_desc desc = scene->instances.items[slots->indices.items[slots->used]];
        desc.name = node->prim->path;
        desc.visible = false;
        WT_TRY(wt_usd_put_instance(usd, node, &desc, error));
    }
    for (wt_usd_slots *slots = &node->others;
         node->kind == WT_USD_LIGHT && slots->used < slots->indices.count;) {
        wt_light_desc desc = scene->lights.items[slots->indices.items[slots->used]];
        desc.name = node->prim->path;
        desc.visible = false;
        WT_TRY(wt_usd_put_light(usd, node, &desc, error));
    }
    return WT_OK;
}

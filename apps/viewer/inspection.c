// Answering the window's questions about the scene. Nothing is ever removed from it but images, so
// an id's index is its position.
#include "stage.h"

static void describe_object(inspection *found, const wt_scene *scene, const row *r) {
    if (r->kind >= WT_OBJECT_KIND_COUNT) return;
    const void *desc = wt_scene_object(scene, r->kind, r->index);
    if (r->kind == WT_OBJECT_LIGHT) found->light = *(const wt_light_desc *)desc;
    if (r->kind == WT_OBJECT_MATERIAL) found->material_index = r->index;
    if (r->kind == WT_OBJECT_INSTANCE) {
        found->instance = *(const wt_instance_desc *)desc;
        found->material_index = found->instance.material.index;
    }
    if (found->material_index == NONE) return;
    found->material = *(const wt_material_desc *)wt_scene_object(scene, WT_OBJECT_MATERIAL,
                                                                 found->material_index);
}

static void enclose_light(wt_scene_extent *extent, const wt_light_desc *light, bool first) {
    for (int i = 0; i < 3; i++) {
        double at = light->transform.m[i][3];
        extent->lower[i] = first ? at : fmin(extent->lower[i], at);
        extent->upper[i] = first ? at : fmax(extent->upper[i], at);
    }
}

inspection *inspect_row(const document *d, uint32_t selected) {
    const wt_scene *scene = wt_asset_scene(d->asset);
    const row *first = &d->outline.rows[selected], *end = &d->outline.rows[first->end];
    size_t rows = (size_t)(end - first), room = rows > MOST_MEMBERS ? 0 : rows, count = 0;
    inspection *found = must(calloc(1, sizeof *found + room * sizeof(member)));
    found->row = selected;
    found->material_index = NONE;
    describe_object(found, scene, first);
    uint32_t *instances = allocate(uint32_t, rows);
    for (const row *r = first; r < end; r++) {
        if (r->kind != WT_OBJECT_INSTANCE && r->kind != WT_OBJECT_LIGHT) continue;
        const void *desc = wt_scene_object(scene, r->kind, r->index);
        if (r->kind == WT_OBJECT_INSTANCE)
            instances[count++] = r->index;
        else
            enclose_light(&found->extent, desc, found->extent.instances++ == 0);
        if (room)
            found->members[found->member_count++] =
                (member){r->kind, r->index,
                         r->kind == WT_OBJECT_LIGHT ? ((const wt_light_desc *)desc)->transform
                                                    : ((const wt_instance_desc *)desc)->transform};
    }
    if (count) found->extent = wt_scene_measure_some(scene, instances, count);
    free(instances);
    return found;
}

wt_status pick_row(const stage *s, picking *p, wt_error *error) {
    const document *d = s->now.state.document;
    TRY(wt_renderer_pick(s->renderer, p->x, p->y, &p->hit, error));
    wt_identity hit = wt_scene_identify(wt_asset_scene(d->asset), p->hit.instance);
    p->row = hit.instance.generation ? d->outline.rows_of[WT_OBJECT_INSTANCE][hit.instance.index]
             : hit.light.generation  ? d->outline.rows_of[WT_OBJECT_LIGHT][hit.light.index]
                                     : NONE;
    return WT_OK;
}

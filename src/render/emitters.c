#include "render/emitters.h"

#include "base/error.h"
#include "base/transform.h"

uint32_t wt_emitter_light_count(const wt_placement *p) {
    return p->mesh->desc.shape == WT_SHAPE_TRIANGLES ? p->mesh->desc.triangle_count : 1;
}

static uint32_t light_count_of(const wt_placements *placements, const wt_placement *p) {
    bool emits =
        p->listed && wt_placements_material(placements, p->material)->model != WT_MATERIAL_UNLIT;
    return emits ? wt_emitter_light_count(p) : 0;
}

// A placement joins the box that grows least, or takes a free one.
static void enclose(wt_emitters *emitters, const wt_placement *p) {
    wt_box box = wt_transform_box(&p->to_world, p->mesh->bounds);
    float margin = 1e-5f * (wt_vec3_length(box.lower) + wt_vec3_length(box.upper));
    box.lower = wt_vec3_sub(box.lower, wt_vec3_make(margin, margin, margin));
    box.upper = wt_vec3_add(box.upper, wt_vec3_make(margin, margin, margin));
    if (emitters->box_count < WT_GLOW_BOXES) {
        emitters->boxes[emitters->box_count++] = box;
        return;
    }
    wt_box *best = emitters->boxes;
    float least = INFINITY;
    for (wt_box *other = emitters->boxes; other < emitters->boxes + WT_GLOW_BOXES; other++) {
        float growth = wt_box_half_area(wt_box_join(*other, box)) - wt_box_half_area(*other);
        if (growth < least) best = other;
        least = WT_MIN(least, growth);
    }
    *best = wt_box_join(*best, box);
}

bool wt_emitters_follow(wt_emitters *emitters, wt_placements *placements, bool may_patch) {
    emitters->stale = placements->whole;
    emitters->moved.count = emitters->renumbered.count = 0;
    for (size_t i = 0; i < placements->edits.count; i++) {
        wt_placement_edit edit = placements->edits.items[i];
        if (!edit.relit) continue;
        wt_placement *p = &placements->items[edit.index];
        if (may_patch && edit.only_moved && p->first_light != WT_NONE &&
            wt_emitter_light_count(p) <= WT_MOST_PATCHED_LIGHTS &&
            8 * emitters->moved.count < emitters->glowing.count) {
            if (!wt_array_push(&emitters->moved, edit.index)) return false;
            enclose(emitters, p);
            continue;
        }
        emitters->stale = true;
        if (p->listed) continue;
        if (!wt_array_push(&emitters->glowing, edit.index)) return false;
        p->listed = true;
    }
    return true;
}

wt_status wt_emitters_list(wt_emitters *emitters, wt_placements *placements, wt_error *error) {
    uint32_t *list = emitters->glowing.items;
    size_t count = emitters->glowing.count;
    wt_sort_indices(list, count);
    emitters->glowing.count = 0;
    emitters->light_count = emitters->box_count = 0;
    for (size_t i = 0; i < count; i++) {
        wt_placement *p = &placements->items[list[i]];
        p->listed = wt_placement_glows(placements, p);
        uint32_t own = light_count_of(placements, p);
        uint32_t first = own ? (uint32_t)emitters->light_count : WT_NONE;
        if (first != p->first_light && !wt_array_push(&emitters->renumbered, list[i]))
            return wt_fail_memory(error);
        p->first_light = first;
        emitters->light_count += own;
        if (!p->listed) continue;
        list[emitters->glowing.count++] = list[i];
        enclose(emitters, p);
    }
    return WT_OK;
}

void wt_emitters_release(wt_emitters *emitters) {
    free(emitters->glowing.items);
    free(emitters->renumbered.items);
    free(emitters->moved.items);
    *emitters = (wt_emitters){0};
}

#include "edits.h"

edit_list *edits_keep(edit_list *list) {
    if (list) list->users++;
    return list;
}

void edits_release(edit_list *list) {
    if (list && --list->users == 0) free(list);
}

static int compare_edits(const void *first, const void *second) {
    const edit *a = first, *b = second;
    if (a->property != b->property) return a->property < b->property ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

const edit *edits_find(const edit_list *list, const wt_property *property, uint32_t index) {
    if (!list) return NULL;
    return bsearch(&(edit){.property = property, .index = index}, list->items, list->count,
                   sizeof(edit), compare_edits);
}

void edits_change(edit_list **list, edit *changes, size_t count) {
    if (count == 0) return;
    qsort(changes, count, sizeof *changes, compare_edits);
    edit_list *old = *list;
    size_t old_count = edits_count(old), from = 0;
    edit_list *made = must(calloc(1, sizeof *made + (old_count + count) * sizeof(edit)));
    made->users = 1;
    for (const edit *change = changes; change < changes + count; change++) {
        for (int order; from < old_count && (order = compare_edits(&old->items[from], change)) <= 0;
             from++)
            if (order < 0) made->items[made->count++] = old->items[from];
        if (!change->withdrawn) made->items[made->count++] = *change;
    }
    while (from < old_count) made->items[made->count++] = old->items[from++];
    edits_release(old);
    *list = made->count ? made : NULL;
    if (!*list) free(made);
}

static edit read_present(const wt_scene *scene, const edit *like) {
    edit present = {.property = like->property, .index = like->index};
    const void *desc = wt_scene_object(scene, like->property->kind, like->index);
    if (desc) wt_property_read(like->property, desc, present.values);
    if (desc && like->property->type == WT_PROPERTY_TRANSFORM)
        present.moves = like->property->kind == WT_OBJECT_LIGHT
                            ? ((const wt_light_desc *)desc)->moves
                            : ((const wt_instance_desc *)desc)->moves;
    return present;
}

// Setting a transform marks its object as one that moves, which changes how its picture rounds.
static wt_status restore_mark(wt_scene *scene, const edit *original, wt_error *error) {
    if (read_present(scene, original).moves == original->moves) return WT_OK;
    const void *desc = wt_scene_object(scene, original->property->kind, original->index);
    if (original->property->kind == WT_OBJECT_LIGHT) {
        wt_light_desc light = *(const wt_light_desc *)desc;
        light.moves = original->moves;
        return wt_scene_set_light(scene, wt_scene_light_at(scene, original->index), &light, error);
    }
    wt_instance_desc instance = *(const wt_instance_desc *)desc;
    instance.moves = original->moves;
    return wt_scene_set_instance(scene, wt_scene_instance_at(scene, original->index), &instance,
                                 error);
}

static wt_status write_value(wt_scene *scene, const edit *wanted, wt_error *error) {
    edit present = read_present(scene, wanted);
    bool doubles = wanted->property->type == WT_PROPERTY_TRANSFORM;
    for (uint32_t i = 0; i < wanted->property->count; i++)
        if (present.values[i] != (doubles ? wanted->values[i] : (float)wanted->values[i]))
            return wt_scene_set_property(scene, wanted->property, wanted->index, wanted->values,
                                         error);
    return WT_OK;
}

static void remember_originals(edit_layer *layer, const wt_scene *scene, const edit_list *edits) {
    edit *fresh = allocate(edit, edits_count(edits));
    size_t count = 0;
    for (size_t i = 0; i < edits_count(edits); i++)
        if (!edits_find(layer->originals, edits->items[i].property, edits->items[i].index))
            fresh[count++] = read_present(scene, &edits->items[i]);
    edits_change(&layer->originals, fresh, count);
    free(fresh);
}

static wt_status write_all(const edit_layer *layer, wt_scene *scene, wt_error *error) {
    wt_status status = WT_OK;
    for (size_t i = 0; i < edits_count(layer->originals); i++) {
        const edit *original = &layer->originals->items[i];
        const edit *wanted = edits_find(layer->applied, original->property, original->index);
        wt_status written = write_value(scene, wanted ? wanted : original, error);
        if (written == WT_OK && !wanted) written = restore_mark(scene, original, error);
        if (written != WT_OK) status = written;
    }
    return status;
}

// From now on an animation is free to change these again.
static void forget_restored(edit_layer *layer) {
    edit *restored = allocate(edit, edits_count(layer->originals));
    size_t count = 0;
    for (size_t i = 0; i < edits_count(layer->originals); i++) {
        const edit *e = &layer->originals->items[i];
        if (!edits_find(layer->applied, e->property, e->index))
            restored[count++] =
                (edit){.property = e->property, .index = e->index, .withdrawn = true};
    }
    edits_change(&layer->originals, restored, count);
    free(restored);
}

wt_status edit_layer_set(edit_layer *layer, wt_scene *scene, edit_list *edits, wt_error *error) {
    remember_originals(layer, scene, edits);
    edits_keep(edits);
    edits_release(layer->applied);
    layer->applied = edits;
    // One value may be valid only after another has changed, as a spot light's two cones are.
    if (write_all(layer, scene, error) != WT_OK) TRY(write_all(layer, scene, error));
    forget_restored(layer);
    return WT_OK;
}

void edit_layer_release(edit_layer *layer) {
    edits_release(layer->applied);
    edits_release(layer->originals);
    *layer = (edit_layer){0};
}

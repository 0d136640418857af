#include "document.h"

#include "navigation.h"
#include "settings.h"

static wt_status edit_again(void *user, wt_error *error) {
    document *d = user;
    return edit_layer_set(&d->layer, wt_asset_scene(d->asset), d->layer.applied, error);
}

static wt_status load(document *d, wt_error *error) {
    wt_options for_job = options_for_job(&d->options);
    TRY(wt_job_open(d->path, &for_job, &d->job, error));
    wt_job_watch_poses(d->job, (wt_pose_observer){edit_again, d});
    d->asset = wt_job_asset(d->job);
    d->extent = wt_scene_measure(wt_asset_scene(d->asset));
    d->outline = outline_make(d->asset);
    for (uint32_t kind = 0; kind < WT_OBJECT_KIND_COUNT; kind++)
        d->by_name[kind] = outline_by_name(&d->outline, kind);

    const wt_scene *scene = wt_asset_scene(d->asset);
    d->cameras = allocate(wt_camera_desc, d->outline.counts[ROW_CAMERA]);
    for (uint32_t i = 0; i < d->outline.counts[ROW_CAMERA]; i++)
        d->cameras[i] = *wt_scene_get_camera(scene, wt_scene_camera_at(scene, i));
    uint32_t width, height;
    TRY(wt_job_view(d->job, &d->options, &d->first_camera, &width, &height, error));
    // Framing is slow, and would change with each edit and each size of the window.
    const wt_options *o = &d->options;
    if (!d->outline.counts[ROW_CAMERA] && isnan(o->look_from[0]) && !o->extrinsics &&
        !o->intrinsics)
        navigation_take_over(&d->options, &d->first_camera, &d->extent);
    return WT_OK;
}

wt_status document_open(const char *path, const wt_options *options, document **opened,
                        wt_error *error) {
    document *d = allocate(document, 1);
    d->users = 1;
    d->path = path;
    d->options = *options;
    wt_status status = load(d, error);
    *opened = status == WT_OK ? d : NULL;
    if (status != WT_OK) document_release(d);
    return status;
}

document *document_keep(document *d) {
    if (d) d->users++;
    return d;
}

void document_release(document *d) {
    if (!d || --d->users) return;
    edit_layer_release(&d->layer);
    for (uint32_t kind = 0; kind < WT_OBJECT_KIND_COUNT; kind++) free(d->by_name[kind]);
    free(d->cameras);
    outline_release(&d->outline);
    wt_job_destroy(d->job);
    free(d);
}

static const uint32_t *namesakes(const document *d, wt_object_kind kind, const char *name,
                                 uint32_t *count) {
    return d->by_name[kind] + outline_find(&d->outline, kind, d->by_name[kind], name, count);
}

static int compare_indices(const void *first, const void *second) {
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

uint32_t document_match(const document *from, const document *to, wt_object_kind kind,
                        uint32_t index) {
    const char *name = from->outline.names[kind][index];
    uint32_t old_count, new_count;
    const uint32_t *old = namesakes(from, kind, name, &old_count);
    const uint32_t *new = namesakes(to, kind, name, &new_count);
    const uint32_t *own = bsearch(&index, old, old_count, sizeof index, compare_indices);
    return own && own - old < new_count ? new[own - old] : NONE;
}

size_t document_carry(const document *from, const document *to, edit_list **edits) {
    size_t all = edits_count(*edits), count = 0;
    edit *carried = allocate(edit, all);
    for (size_t i = 0; i < all; i++) {
        edit e = (*edits)->items[i];
        e.index = document_match(from, to, e.property->kind, e.index);
        if (e.index != NONE) carried[count++] = e;
    }
    edits_release(*edits);
    *edits = NULL;
    edits_change(edits, carried, count);
    free(carried);
    return all - count;
}

// A name outlasts changes to the file, so it is the key wherever it means just this object.
static wt_status record(const document *d, const edit *e, wt_overrides *overrides,
                        wt_error *error) {
    const wt_property *p = e->property;
    const char *name = d->outline.names[p->kind][e->index];
    uint32_t count;
    namesakes(d, p->kind, name, &count);
    if (*name && count == 1 &&
        wt_overrides_set(overrides, name, p, e->values, p->count, error) == WT_OK)
        return WT_OK;
    char key[64];
    for (int digits = 1; count && digits < (int)sizeof key; digits++) { // a name may be a number
        snprintf(key, sizeof key, "%0*u", digits, e->index);
        namesakes(d, p->kind, key, &count);
    }
    return wt_overrides_set(overrides, key, p, e->values, p->count, error);
}

wt_status document_save_edits(const document *d, const edit_list *edits, const char *path,
                              wt_error *error) {
    wt_overrides *overrides;
    TRY(wt_overrides_open(d->options.overrides, &overrides, error));
    wt_status status = WT_OK;
    for (size_t i = 0; status == WT_OK && i < edits_count(edits); i++)
        status = record(d, &edits->items[i], overrides, error);
    if (status == WT_OK) status = wt_overrides_save(overrides, path, error);
    wt_overrides_destroy(overrides);
    return status;
}

void state_assign(view_state *to, const view_state *from) {
    view_state kept = {document_keep(from->document), edits_keep(from->edits), from->options};
    state_release(to);
    *to = kept;
}

static bool is_any(const wt_option *option) {
    return option != NULL;
}

bool state_differs(const view_state *a, const view_state *b) {
    return a->document != b->document || a->edits != b->edits ||
           options_differ(&a->options, &b->options, is_any);
}

void state_release(view_state *state) {
    document_release(state->document);
    edits_release(state->edits);
    state->document = NULL;
    state->edits = NULL;
}

// Changing what is shown, and keeping the other two threads in step with it.
#include "app.h"

static const double FOCUS_APERTURE = 0.01; // of the distance, for a camera that had no lens

bool names_picture(const char *path) {
    return has_extension(path, ".hdr .exr .pfm .png .jpg .jpeg .webp .tga .bmp ");
}

static void load(app *a, const char *path, wt_options options, bool reload) {
    picture_size(a, &options.render.width, &options.render.height);
    options.render.width = (uint32_t)ceil(options.render.width * clear_share(a)); // for framing
    loader_open(a->loader, a->loading = path, &options, reload);
}

void open_scene(app *a, const char *path) {
    wt_options options = a->state.options;
    const wt_options defaults = wt_options_defaults(WT_COMMAND_VIEW);
    if (a->state.document) options_copy(&options, &defaults, option_belongs_to_scene);
    load(a, intern_path(path), options, false);
}

void reload_scene(app *a) {
    if (a->state.document) load(a, a->state.document->path, a->state.options, true);
}

void open_path(app *a, const char *path) {
    if (names_picture(path))
        change_option(a, option_named("env"), intern_path(path));
    else if (has_extension(path, ".json ") && a->state.document)
        change_option(a, option_named("overrides"), intern_path(path));
    else
        open_scene(a, path);
}

void change_option(app *a, const wt_option *option, const char *text) {
    wt_options next = a->state.options;
    wt_error error;
    if (option_set(&next, option, text, &error) != WT_OK) {
        notify(WT_LOG_ERROR, "%s", error.message);
        return;
    }
    // Only a new load brings back the pose that the file has when nothing plays.
    bool unposed = isnan(next.load.time) && !isnan(a->state.options.load.time);
    a->playing &= !unposed;
    if (a->state.document && (option_needs_load(option) || unposed))
        load(a, a->state.document->path, next, true);
    else
        a->state.options = next;
}

void select_row(app *a, uint32_t selected) {
    a->selection = selected;
    if (selected != NONE && a->tab != TAB_STATISTICS) a->tab = TAB_OBJECT;
}

const inspection *inspected(const app *a) {
    return a->inspection && a->inspection->row == a->selection ? a->inspection : NULL;
}

void change_property(app *a, const wt_property *property, uint32_t index, const double *values) {
    edit change = {.property = property, .index = index, .withdrawn = !values};
    if (values) memcpy(change.values, values, property->count * sizeof *values);
    edits_change(&a->state.edits, &change, 1);
}

static const wt_property *visibility_of(const row *r) {
    static const wt_property *found[WT_OBJECT_KIND_COUNT];
    if (r->kind != WT_OBJECT_INSTANCE && r->kind != WT_OBJECT_LIGHT) return NULL;
    if (!found[r->kind]) found[r->kind] = wt_property_find(r->kind, "visible");
    return found[r->kind];
}

bool row_is_visible(const app *a, uint32_t index) {
    enum { MOST_LOOKED_AT = 64 }; // a group counts as hidden if its first so many rows are
    const row *rows = a->state.document->outline.rows;
    bool any = false;
    for (const row *r = rows + index; r < rows + rows[index].end; r++) {
        if (any && r > rows + index + MOST_LOOKED_AT) break;
        if (r->kind == ROW_GROUP) continue;
        if (!visibility_of(r)) return true;
        const edit *e = edits_find(a->state.edits, visibility_of(r), r->index);
        if (e ? e->values[0] != 0 : r->visible) return true;
        any = true;
    }
    return false;
}

void set_row_visible(app *a, uint32_t index, bool visible) {
    const row *rows = a->state.document->outline.rows;
    edit *changes = allocate(edit, rows[index].end - index);
    size_t count = 0;
    for (const row *r = rows + index; r < rows + rows[index].end; r++) {
        const wt_property *p = visibility_of(r);
        if (p && (r->visible != visible || edits_find(a->state.edits, p, r->index)))
            changes[count++] = (edit){p, r->index, r->visible == visible, .values = {visible}};
    }
    edits_change(&a->state.edits, changes, count);
    free(changes);
}

void use_camera(app *a, uint32_t index) {
    // A name wins over an index, and may be a number; so the index gets zeros until none is like
    // it.
    const outline *o = &a->state.document->outline;
    char key[64];
    bool taken = true;
    for (int digits = 1; taken && digits < (int)sizeof key; digits++) {
        snprintf(key, sizeof key, "%0*u", digits, index);
        taken = false;
        for (uint32_t i = 0; i < o->counts[ROW_CAMERA]; i++)
            taken |= i != index && strcmp(o->names[ROW_CAMERA][i], key) == 0;
    }
    change_option(a, option_named("camera"), key);
    a->coming_camera = a->state.document->cameras[index];
    a->coming_after = a->sent_version;
}

const wt_camera_desc *shown_camera(const app *a) {
    return a->canvas.info.version > a->coming_after ? &a->canvas.info.camera : &a->coming_camera;
}

wt_options *free_view(app *a) {
    if (!a->state.document) return NULL;
    navigation_take_over(&a->state.options, shown_camera(a), &a->state.document->extent);
    return navigation_is_free(&a->state.options) ? &a->state.options : NULL;
}

void picture_size(const app *a, uint32_t *width, uint32_t *height) {
    const wt_render_settings *fixed = &a->state.options.render;
    *width = fixed->width ? fixed->width : (uint32_t)a->size.x;
    *height = fixed->width ? fixed->height : (uint32_t)a->size.y;
}

VkViewport picture_place(const app *a) {
    uint32_t width, height;
    picture_size(a, &width, &height);
    float zoom = fminf(a->size.x / (float)width, a->size.y / (float)height);
    point size = {fmaxf(zoom * (float)width, 1), fmaxf(zoom * (float)height, 1)};
    return (VkViewport){
        floorf((a->size.x - size.x) / 2), floorf((a->size.y - size.y) / 2), size.x, size.y, 0, 1};
}

// Lets go of all that speaks of the old document's rows.
static void leave_document(app *a, const document *next) {
    const document *old = a->state.document;
    const row *r = a->selection == NONE ? NULL : &old->outline.rows[a->selection];
    uint32_t match = r && r->kind < WT_OBJECT_KIND_COUNT && old->path == next->path
                         ? document_match(old, next, r->kind, r->index)
                         : NONE;
    a->selection = match == NONE ? NONE : next->outline.rows_of[r->kind][match];
    free(a->inspection);
    a->inspection = NULL;
    free(a->outliner.listed);
    a->outliner.listed = NULL;
}

static void forget_saved_edits(app *a) {
    edits_release(a->saved_edits);
    a->saved_edits = NULL;
}

static bool is_set_by_load(const wt_option *option) {
    return option_needs_load(option) || option_belongs_to_scene(option);
}

static void adopt(app *a, document *loaded, bool reloaded) {
    end_grab(a, true);
    notices_clear(WT_LOG_ERROR);
    const document *old = a->state.document;
    reloaded &= old && old->path == loaded->path;
    view_state next = {loaded, NULL, a->state.options};
    options_copy(&next.options, &loaded->options, reloaded ? option_needs_load : is_set_by_load);
    if (reloaded) {
        if (isnan(loaded->options.load.time) && !a->playing) next.options.load.time = NAN;
        next.edits = edits_keep(a->state.edits);
        size_t lost = document_carry(old, loaded, &next.edits);
        if (lost) {
            notify(WT_LOG_WARNING, "%s no longer has the objects of %zu edits",
                   file_name(loaded->path), lost);
            rescue_edits(a);
        }
        history_note(&a->history, &a->state);
        history_carry(&a->history, old, &next);
        notify(WT_LOG_NOTICE, "Reloaded %s", file_name(loaded->path));
    } else {
        rescue_edits(a);
        if (a->recording.views) toggle_recording(a);
        history_clear(&a->history);
        a->coming_camera = loaded->first_camera;
        a->coming_after = a->sent_version;
        a->playing = false;
        a->edits_path = NULL;
    }
    if (wt_asset_count(loaded->asset, WT_ASSET_IGNORED))
        notify(WT_LOG_WARNING, "Some of %s is ignored; the Statistics tab says what",
               file_name(loaded->path));
    forget_saved_edits(a);
    leave_document(a, loaded);
    state_assign(&a->state, &next);
    state_release(&next);
}

static void retreat(app *a, view_state *good) {
    end_grab(a, true);
    if (good->document != a->state.document) {
        leave_document(a, good->document);
        history_clear(&a->history);
    }
    state_assign(&a->state, good);
    state_release(good);
    history_retract(&a->history, &a->state);
    a->playing = false;
}

static void use_pick(app *a, const picking *p) {
    if (p->purpose == PICK_SELECT) {
        select_row(a, p->row);
        a->outliner.reveal = true;
        return;
    }
    wt_options *view = p->hit.instance ? free_view(a) : NULL;
    if (!view || !(p->hit.depth > 0)) return;
    if (p->purpose == PICK_PIVOT) {
        navigation_centre(view, vec_of(p->hit.position));
        return;
    }
    view->focus_distance = p->hit.depth;
    if (!(view->aperture_radius > 0)) view->aperture_radius = FOCUS_APERTURE * p->hit.depth;
    notify(WT_LOG_NOTICE, "Focused at %.4g m, with an aperture radius of %.3g m",
           view->focus_distance, view->aperture_radius);
}

// A script needs an exit status if the scene that it named cannot be shown.
static void report_failure(app *a, const wt_error *error, bool fatal) {
    if (!fatal) {
        notify(WT_LOG_ERROR, "%s", error->message);
        return;
    }
    a->failure = *error;
    a->quit = true;
}

void take_news(app *a) {
    engine_news news = engine_poll(a->engine);
    a->report = news.report;
    bool same_document = a->state.document && news.document == a->state.document;
    if (news.inspection) {
        free(same_document ? a->inspection : news.inspection);
        if (same_document) a->inspection = news.inspection;
    }
    if (news.picked.purpose && same_document) use_pick(a, &news.picked);
    if (news.error.status != WT_OK)
        report_failure(a, &news.error,
                       !*a->report.device || (a->report.frames == 0 && a->named_scene));
    if (news.retreat.document) retreat(a, &news.retreat);

    loader_news load = loader_poll(a->loader);
    a->loading = load.loading;
    a->loaded_fraction = load.fraction;
    if (load.error.status != WT_OK)
        report_failure(a, &load.error, !a->state.document && a->named_scene);
    if (load.loaded) adopt(a, load.loaded, load.reloaded);
    if (load.changed) reload_scene(a);
}

void send_request(app *a) {
    if (!a->input.editing && !a->grab.kind && a->state.document)
        history_note(&a->history, &a->state);
    request next = {.state = a->state,
                    .radiance = a->chain.format.encoding != ENCODING_SRGB,
                    .wants_fill = a->tab == TAB_STATISTICS,
                    .commands_copied = a->commands_copied,
                    .selection = a->selection};
    picture_size(a, &next.width, &next.height);
    request *sent = &a->sent;
    if (!state_differs(&next.state, &sent->state) && next.width == sent->width &&
        next.height == sent->height && next.radiance == sent->radiance &&
        next.wants_fill == sent->wants_fill && next.selection == sent->selection &&
        next.commands_copied == sent->commands_copied)
        return;
    const char *environment = next.state.options.environment;
    loader_watch_environment(a->loader, environment && *environment == '/' ? environment : NULL);
    // Before the new request, so that a large scene is freed by the thread that lets go last.
    state_release(&sent->state);
    *sent = next;
    sent->state = (view_state){0};
    state_assign(&sent->state, &a->state);
    a->sent_version = engine_request(a->engine, &next);
}

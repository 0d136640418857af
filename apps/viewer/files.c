// What leaves the viewer: edits, camera paths and commands.
#include "app.h"
#include "command.h"

#include <jansson.h>
#include <time.h>
#include <unistd.h>

// The scene's name without its extension, short enough to be added to.
static const char *stem_of(const app *a) {
    const char *name = file_name(a->state.document->path), *dot = strrchr(name, '.');
    size_t length = dot ? (size_t)(dot - name) : strlen(name);
    char stem[201];
    if (length >= sizeof stem)
        for (length = sizeof stem - 1; length && (name[length] & 0xc0) == 0x80;) length--;
    snprintf(stem, sizeof stem, "%.*s", (int)length, name);
    for (char *at = stem; (at = strchr(at, '#'));) *at = '_'; // it would stand for a frame's number
    return intern(stem);
}

static const char *fresh_name_in(const app *a, const char *prefix, const char *ending) {
    static unsigned last; // the file of the last name may not be written yet
    char path[PATH_MAX];
    do snprintf(path, sizeof path, "%s%s-%03u%s", prefix, stem_of(a), ++last, ending);
    while (access(path, F_OK) == 0);
    return intern_path(path);
}

const char *fresh_name(const app *a, const char *ending) {
    return fresh_name_in(a, "", ending);
}

bool has_unsaved_edits(const app *a) {
    return a->state.edits &&
           (a->state.edits != a->saved_edits || a->saved_edits_path != a->edits_path);
}

static wt_status write_edits(app *a, const char *path, wt_error *error) {
    const document *d = a->state.document;
    if (wt_asset_has_read(d->asset, path))
        return refuse(error, WT_ERROR_INVALID_ARGUMENT, "%s: the scene is read from this file",
                      path);
    TRY(document_save_edits(d, a->state.edits, path, error));
    edits_release(a->saved_edits);
    a->saved_edits = edits_keep(a->state.edits);
    a->saved_edits_path = path;
    return WT_OK;
}

void save_edits(app *a, const char *path) {
    wt_error error;
    if (write_edits(a, path, &error) != WT_OK) {
        notify(WT_LOG_ERROR, "%s", error.message);
        return;
    }
    a->edits_path = path;
    notify(WT_LOG_NOTICE, "Saved the edits for --overrides as %s", path);
}

// Makes sure that a file holds the present edits: a new one in the user's state folder if need be.
static wt_status keep_edits(app *a, wt_error *error) {
    if (a->state.edits == a->saved_edits && access(a->saved_edits_path, R_OK) == 0) return WT_OK;
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    bool stated = state && *state == '/';
    char prefix[PATH_MAX], date[32];
    int length = snprintf(prefix, sizeof prefix, "%s%s/wavetrace/",
                          stated ? state
                          : home ? home
                                 : ".",
                          stated ? "" : "/.local/state");
    if (length < (int)sizeof prefix - 32 && SDL_CreateDirectory(prefix)) {
        strftime(date, sizeof date, "%Y%m%d-%H%M%S-", localtime(&(time_t){time(NULL)}));
        snprintf(prefix + length, 32, "%s", date);
    } else {
        *prefix = '\0';
    }
    return write_edits(a, fresh_name_in(a, prefix, "-edits.json"), error);
}

void rescue_edits(app *a) {
    if (!has_unsaved_edits(a)) return;
    wt_error error;
    if (keep_edits(a, &error) == WT_OK)
        notify(WT_LOG_WARNING, "Kept the unsaved edits of %s, for --overrides, as %s",
               file_name(a->state.document->path), a->saved_edits_path);
    else
        notify(WT_LOG_ERROR, "The edits are lost: %s", error.message);
}

static void copy_with(app *a, wt_options options, const char *ending) {
    wt_error error;
    if (a->state.edits && keep_edits(a, &error) != WT_OK) {
        notify(WT_LOG_ERROR, "The command needs the edits in a file: %s", error.message);
        return;
    }
    if (a->state.edits) options.overrides = a->saved_edits_path;
    if (!options.render.width) picture_size(a, &options.render.width, &options.render.height);
    char output[256];
    snprintf(output, sizeof output, "%s%s", stem_of(a), ending);
    options.output = output;
    // An output can be shown under options with which it cannot be written.
    if (wt_options_check(&options, WT_COMMAND_RENDER, NULL) != WT_OK)
        options.render.aovs = a->state.options.render.aovs;
    char *command = render_command(a->state.document->path, &options);
    if (SDL_SetClipboardText(command))
        notify(WT_LOG_NOTICE, "Copied: %s", command);
    else
        notify(WT_LOG_ERROR, "Cannot copy (%s): %s", SDL_GetError(), command);
    free(command);
}

void copy_command(app *a) {
    a->commands_copied++;
    copy_with(a, options_for_job(&a->state.options), "-render.png");
}

static json_t *numbers(const double *values, int count) {
    json_t *array = json_array();
    for (int i = 0; i < count; i++) json_array_append_new(array, json_real(values[i]));
    return array;
}

// OpenCV's numbers serve where two points and an angle cannot say it.
static json_t *describe_view(const app *a) {
    const wt_options *o = &a->state.options;
    if (navigation_is_free(o) && !isnan(o->fov_degrees))
        return json_pack("{sososf}", "look_from", numbers(o->look_from, 3), "look_at",
                         numbers(o->look_at, 3), "fov", o->fov_degrees);
    wt_camera_desc camera = navigation_is_free(o) ? navigation_camera(o) : *shown_camera(a);
    wt_calibration c = wt_camera_calibration(&camera, a->recording.width, a->recording.height);
    double k[9] = {c.fx, 0, c.cx, 0, c.fy, c.cy, 0, 0, 1}, r[9];
    for (int i = 0; i < 9; i++) r[i] = c.to_camera.m[i / 3][i % 3];
    return json_pack("{sisisssososo}", "image_width", (int)c.width, "image_height", (int)c.height,
                     "projection",
                     c.projection == WT_PROJECTION_PERSPECTIVE ? "perspective" : "orthographic",
                     "camera_matrix", numbers(k, 9), "rotation_matrix", numbers(r, 9),
                     "translation_vector", numbers(column_of(&c.to_camera, 3).at, 3));
}

void record_view(app *a) {
    enum { MOST_VIEWS = 200000 }; // well within what a camera file may hold
    recording *r = &a->recording;
    if (!r->views) return;
    a->keep_going = true;
    double due = fmin((clock_ms() - r->start_ms) / 1000 * a->state.options.fps, MOST_VIEWS);
    while ((double)json_array_size(r->views) <= due)
        if (json_array_append_new(r->views, describe_view(a)) != 0) break;
    if (due == MOST_VIEWS) toggle_recording(a);
}

static bool is_replaced_by_path(const wt_option *option) {
    static const char *const names[] = {"camera",       "look-from",   "look-at",    "fov",
                                        "orthographic", "view-height", "intrinsics", "extrinsics"};
    for (size_t i = 0; i < COUNT(names); i++)
        if (strcmp(option->name, names[i]) == 0) return true;
    return false;
}

static void finish_recording(app *a) {
    recording *r = &a->recording;
    json_array_append_new(r->views, describe_view(a));
    const char *path = fresh_name(a, "-path.json");
    char *text = must(json_dumps(r->views, JSON_INDENT(1)));
    wt_error error;
    if (wt_file_save(path, text, strlen(text), &error) == WT_OK) {
        notify(WT_LOG_NOTICE, "Saved %zu views as %s", json_array_size(r->views), path);
        wt_options options = options_for_job(&a->state.options);
        const wt_options defaults = wt_options_defaults(WT_COMMAND_VIEW);
        options_copy(&options, &defaults, is_replaced_by_path);
        options.camera_path = path;
        options.render.width = r->width;
        options.render.height = r->height;
        copy_with(a, options, "-####.png");
    } else {
        notify(WT_LOG_ERROR, "%s", error.message);
    }
    free(text);
    json_decref(r->views);
    r->views = NULL;
}

void toggle_recording(app *a) {
    recording *r = &a->recording;
    if (r->views) {
        finish_recording(a);
    } else if (a->canvas.info.width) {
        *r = (recording){.views = must(json_array()), .start_ms = clock_ms()};
        picture_size(a, &r->width, &r->height);
    }
}

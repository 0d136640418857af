// Choosing an importer for a file, and owning what it makes.
#include "base/error.h"
#include "io/gltf/gltf.h"
#include "io/import_state.h"
#include "io/mesh/model.h"
#include "io/usd/usd.h"

#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *extensions;
    wt_importer *import;
} formats[] = {
    {".gltf .glb", wt_import_gltf},
    {".obj", wt_import_obj},
    {".ply", wt_import_ply},
    {".stl", wt_import_stl},
    {".usd .usda .usdc .usdz", wt_import_usd},
};

struct wt_asset {
    char *path;
    wt_scene *scene;
    wt_animator animator;
    wt_names lists[WT_ASSET_LIST_COUNT];
    wt_nodes nodes;
    void *files_read; // as in wt_import_state
};

wt_load_options wt_load_defaults(void) {
    return (wt_load_options){.time = NAN, .subdivision = WT_SUBDIVISION_AUTO};
}

bool wt_is_scene_name(const char *path) {
    for (size_t i = 0; i < WT_COUNT(formats); i++)
        if (wt_has_extension(path, formats[i].extensions)) return true;
    return false;
}

static wt_status run_importer(wt_import *import, wt_error *error) {
    char known[256] = "";
    for (size_t i = 0; i < WT_COUNT(formats); i++) {
        if (wt_has_extension(import->path, formats[i].extensions))
            return formats[i].import(import, error);
        size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, " %s", formats[i].extensions);
    }
    return wt_fail(error, WT_ERROR_UNSUPPORTED, "a scene's name must end in one of%s", known);
}

static wt_status report_ignored(wt_import *import, wt_error *error) {
    const wt_names *lines = &import->state->lists[WT_ASSET_IGNORED];
    if (import->state->more_ignored)
        WT_TRY(wt_import_list(import, WT_ASSET_IGNORED, "more, which is not listed", error));
    // Under `strict` the error gives the first line.
    bool refuse = import->options.strict && lines->count;
    for (size_t i = refuse; i < lines->count; i++)
        wt_log_write(import->options.log, WT_LOG_WARNING, "%s: ignored: %s", import->path,
                     lines->items[i]);
    if (!refuse) return WT_OK;
    return wt_fail(error, WT_ERROR_UNSUPPORTED, "--strict forbids ignoring %s", lines->items[0]);
}

static wt_status load(wt_import *import, wt_error *error) {
    WT_TRY(wt_import_open_scene(import, error));
    wt_status status = run_importer(import, error);
    WT_TRY(import->state->out_of_memory ? wt_fail_memory(error) : status);
    // A format without scenes, variants or animations must refuse a choice too.
    size_t unused;
    for (int list = WT_ASSET_SCENES; list <= WT_ASSET_ANIMATIONS; list++)
        if (!import->state->lists[list].count)
            WT_TRY(wt_import_choose(import, list, &unused, error));
    WT_TRY(report_ignored(import, error));

    double time = import->options.time;
    if (isnan(time) && import->options.animation) time = 0;
    if (!isnan(time) && import->animator.set_time)
        WT_TRY(import->animator.set_time(import->animator.state, time, error));
    wt_import_expect(import, 1);
    return wt_import_advance(import, import->state->expected_work, error);
}

// The scene refuses bad values as arguments; here they came from a file.
static wt_status blame_file(const char *path, wt_status status, wt_error *error) {
    if (status == WT_ERROR_INVALID_ARGUMENT) status = WT_ERROR_INVALID_DATA;
    if (status != WT_OK && error) wt_make_printable(error->message);
    return wt_error_context(error, status, "%s", path);
}

wt_status wt_asset_open(const char *path, const wt_load_options *options, wt_asset **asset,
                        wt_error *error) {
    *asset = NULL;
    wt_asset *made = calloc(1, sizeof *made);
    if (!made || !(made->path = strdup(path)) || wt_scene_create(&made->scene, NULL) != WT_OK) {
        wt_asset_destroy(made);
        return wt_fail_memory(error);
    }
    struct wt_import_state state = {
        .mutex = PTHREAD_MUTEX_INITIALIZER, .lists = made->lists, .nodes = &made->nodes};
    wt_import import = {.path = path,
                        .options = options ? *options : wt_load_defaults(),
                        .scene = made->scene,
                        .state = &state};
    wt_error fault = {0};
    wt_status status = blame_file(path, load(&import, &fault), &fault);
    made->animator = import.animator;
    wt_file_close(&import.file);
    made->files_read = state.files_read;
    free(state.folder);
    free(state.root);
    if (status == WT_OK) {
        *asset = made;
        return WT_OK;
    }
    if (error) *error = fault;
    wt_asset_destroy(made);
    return status;
}

void wt_asset_destroy(wt_asset *asset) {
    if (!asset) return;
    if (asset->animator.destroy) asset->animator.destroy(asset->animator.state);
    for (wt_names *list = asset->lists; list < asset->lists + WT_ASSET_LIST_COUNT; list++) {
        for (size_t i = 0; i < list->count; i++) free(list->items[i]);
        free(list->items);
    }
    for (uint32_t i = 0; i < asset->nodes.count; i++) free((void *)asset->nodes.items[i].name);
    free(asset->nodes.items);
    tdestroy(asset->files_read, free);
    wt_scene_destroy(asset->scene);
    free(asset->path);
    free(asset);
}

wt_scene *wt_asset_scene(wt_asset *asset) {
    return asset->scene;
}

wt_status wt_asset_set_time(wt_asset *asset, double seconds, wt_error *error) {
    if (isnan(seconds))
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "the time is not a number");
    if (!asset->animator.set_time) return WT_OK;
    return blame_file(asset->path, asset->animator.set_time(asset->animator.state, seconds, error),
                      error);
}

double wt_asset_start(const wt_asset *asset) {
    return asset->animator.start_seconds;
}

double wt_asset_frame_rate(const wt_asset *asset) {
    return asset->animator.frame_rate;
}

double wt_asset_duration(const wt_asset *asset) {
    return asset->animator.duration_seconds;
}

bool wt_asset_has_read(const wt_asset *asset, const char *path) {
    char resolved[PATH_MAX];
    return realpath(path, resolved) && tfind(resolved, &asset->files_read, wt_compare_paths);
}

uint32_t wt_asset_count(const wt_asset *asset, wt_asset_list list) {
    return (unsigned)list < WT_ASSET_LIST_COUNT ? (uint32_t)asset->lists[list].count : 0;
}

const wt_asset_node *wt_asset_node_at(const wt_asset *asset, uint32_t index) {
    return index < asset->nodes.count ? &asset->nodes.items[index] : NULL;
}

const char *wt_asset_item(const wt_asset *asset, wt_asset_list list, uint32_t index) {
    return index < wt_asset_count(asset, list) ? asset->lists[list].items[index] : NULL;
}

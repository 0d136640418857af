#include "job/fit_views.h"

#include "base/vector.h"
#include "job/look.h"
#include "wavetrace/image_file.h"

#include <stdio.h>
#include <string.h>

// The views of a camera path have only numbers, and so has the one view of a file with no camera.
static wt_status find_view(wt_job *job, const char *name, size_t *index, wt_error *error) {
    if (!job->views.count && wt_scene_count(wt_asset_scene(job->asset)).cameras > 0)
        return wt_error_context(error, wt_find_camera(job->asset, name, index, error), "%s",
                                job->path);
    *index = strtoull(name, NULL, 10);
    if (*name && !name[strspn(name, "0123456789")] && *index < WT_MAX(job->views.count, 1))
        return WT_OK;
    if (job->views.count)
        return wt_fail(error, WT_ERROR_NOT_FOUND, "%s: no view \"%s\": it has 0 to %zu",
                       job->options.camera_path, name, job->views.count - 1);
    return wt_fail(error, WT_ERROR_NOT_FOUND,
                   "%s: no camera \"%s\": it has none, so 0 is the view that `render` takes, and "
                   "--camera-path gives others",
                   job->path, name);
}

// Names and paths may hold '=' too, so the text is cut at the first that follows a camera.
static wt_status split(wt_job *job, const char *text, size_t *camera, const char **path,
                       wt_error *error) {
    const char *first = strchr(text, '=');
    if (!first)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "\"%s\" is not CAMERA=IMAGE", text);
    char *name = strdup(text);
    if (!name) return wt_fail_memory(error);
    wt_status status = WT_OK;
    wt_error fault;
    for (const char *sign = first; sign; sign = strchr(sign + 1, '=')) {
        name[sign - text] = '\0';
        status = find_view(job, name, camera, sign == first ? &fault : NULL);
        name[sign - text] = '=';
        *path = sign + 1;
        if (status == WT_OK) break;
    }
    free(name);
    if (status != WT_OK && error) *error = fault;
    return status;
}

// The options win over what the file says of itself, and that over `render`'s defaults.
static void choose_look(const wt_job *job, wt_fit_view *view) {
    const wt_options *options = &job->options;
    wt_look look = {WT_TONEMAP_NEUTRAL,
                    wt_has_photometric_light(wt_asset_scene(job->asset)) ? NAN : 0};
    wt_look_read(view->name, &look);
    view->tonemap = options->fit.tonemap ? options->fit.tonemap - 1 : look.tonemap;
    view->exposure = options->exposure.metered == WT_SWITCH_AUTO ? look.exposure
                     : options->exposure.metered == WT_SWITCH_ON ? NAN
                                                                 : options->exposure.stops;
}

static wt_status place(wt_job *job, const wt_view_files *files, wt_fit_view *view,
                       wt_error *error) {
    wt_options options = job->options;
    options.render.width = files->target.width;
    options.render.height = files->target.height;
    job->frame = job->views.count ? (uint32_t)files->camera : 0;
    // A name could stand for another camera, but not one with leading zeros too.
    char index[32];
    snprintf(index, sizeof index, "%020zu", files->camera);
    // As in `render`, --look-from places a new camera unless another is named.
    bool placed = files->camera == 0 && !isnan(options.look_from[0]);
    if (!job->views.count && !placed && wt_scene_count(wt_asset_scene(job->asset)).cameras > 0)
        options.camera = index;
    uint32_t width, height;
    WT_TRY(wt_job_view(job, &options, &view->camera, &width, &height, error));
    double wanted = (double)view->camera.aspect * height;
    if (wanted > 0 && fabs(wanted - width) > 1 + view->camera.aspect && !job->options.render.width)
        wt_log_write(
            job->options.load.log, WT_LOG_WARNING,
            "%s is %ux%u, but its camera is framed for %.0fx%u: keeping the vertical field",
            view->name, width, height, wanted, height);
    return WT_OK;
}

static wt_status add_mask(wt_job *job, const char *text, wt_fit_views *v, wt_error *error) {
    size_t camera;
    const char *path;
    WT_TRY(split(job, text, &camera, &path, error));
    bool used = false;
    for (uint32_t i = 0; i < v->count; i++) {
        wt_view_files *files = &v->files[i];
        if (files->camera != camera) continue;
        if (files->mask_path)
            return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                           "%s: its camera already has the mask %s", path, files->mask_path);
        files->mask_path = path;
        WT_TRY(wt_image_load(path, &files->mask, error));
        if (files->mask.width != files->target.width || files->mask.height != files->target.height)
            return wt_fail(error, WT_ERROR_INVALID_DATA, "%s is %ux%u, but its target %s is %ux%u",
                           path, files->mask.width, files->mask.height, v->views[i].name,
                           files->target.width, files->target.height);
        v->views[i].mask = &files->mask;
        used = true;
    }
    if (used) return WT_OK;
    return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "--mask %s: no --view has that camera", text);
}

// --size, else the camera path, else the first target says what size a target must have.
static wt_status check_size(const wt_job *job, const wt_fit_views *v, uint32_t index,
                            wt_error *error) {
    const wt_view_files *files = &v->files[index];
    const wt_calibration *own =
        job->views.count ? &job->views.items[files->camera].calibration : NULL;
    const wt_render_settings *given = &job->options.render;
    bool stated = given->width || (own && own->width);
    uint32_t width = given->width ? given->width : stated ? own->width : v->files->target.width;
    uint32_t height = given->width ? given->height : stated ? own->height : v->files->target.height;
    if (job->options.fit.any_size ||
        (files->target.width == width && files->target.height == height))
        return WT_OK;
    char list[600] = "";
    size_t length = 0;
    for (uint32_t i = 0; i < v->count && length < sizeof list; i++)
        length += snprintf(list + length, sizeof list - length, "%s%s %ux%u", i ? ", " : "",
                           v->views[i].name, v->files[i].target.width, v->files[i].target.height);
    return wt_fail(error, WT_ERROR_INVALID_DATA,
                   "%s is %ux%u, but %s is %ux%u (--any-size allows it); the targets are %s",
                   v->views[index].name, files->target.width, files->target.height,
                   given->width ? "--size"
                   : stated     ? "its view's size"
                                : "the first target's size",
                   width, height, list);
}

wt_status wt_fit_views_load(wt_job *job, const wt_fit_request *request, wt_fit_views *v,
                            wt_error *error) {
    v->views = wt_allocate_zeroed(request->views.count, sizeof *v->views);
    v->files = wt_allocate_zeroed(request->views.count, sizeof *v->files);
    if (!v->views || !v->files) return wt_fail_memory(error);
    v->count = request->views.count;
    for (uint32_t i = 0; i < v->count; i++)
        WT_TRY(split(job, request->views.items[i], &v->files[i].camera, &v->views[i].name, error));
    for (uint32_t i = 0; i < v->count; i++) {
        WT_TRY(wt_image_load(v->views[i].name, &v->files[i].target, error));
        v->views[i].target = &v->files[i].target;
    }
    for (uint32_t i = 0; i < v->count; i++) WT_TRY(check_size(job, v, i, error));
    for (uint32_t i = 0; i < request->masks.count; i++)
        WT_TRY(add_mask(job, request->masks.items[i], v, error));
    for (uint32_t i = 0; i < v->count; i++) {
        if (v->files[i].target.type != WT_PIXEL_F32) choose_look(job, &v->views[i]);
        WT_TRY(place(job, &v->files[i], &v->views[i], error));
    }
    return WT_OK;
}

void wt_fit_views_drop_pixels(wt_fit_views *v) {
    for (uint32_t i = 0; i < v->count; i++) {
        wt_image_release(&v->files[i].target);
        wt_image_release(&v->files[i].mask);
    }
}

void wt_fit_views_release(wt_fit_views *v) {
    wt_fit_views_drop_pixels(v);
    free(v->files);
    free(v->views);
    *v = (wt_fit_views){0};
}

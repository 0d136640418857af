// Choosing a job's camera and picture size.
#include "base/transform.h"
#include "job/job.h"
#include "scene/names.h"
#include "scene/scene.h"

#include <string.h>

static const float FRAMING_FOV_RADIANS = (float)(28 * WT_PI / 180); // long enough not to distort

static const char *name_of(const wt_camera_desc *camera) {
    return camera->name ? camera->name : "";
}

static const char *listed_name(const void *asset, uint32_t index) {
    const char *name = name_of(&wt_asset_scene((wt_asset *)asset)->cameras.items[index]);
    const char *node = wt_asset_item(asset, WT_ASSET_CAMERA_NODES, index);
    return *name || !node ? name : node;
}

wt_status wt_find_camera(wt_asset *asset, const char *text, size_t *index, wt_error *error) {
    const wt_scene *scene = wt_asset_scene(asset);
    size_t count = scene->cameras.count;
    for (*index = 0; *index < count; ++*index)
        if (strcmp(name_of(&scene->cameras.items[*index]), text) == 0) return WT_OK;
    // Modelling programs show the name of the node, and not that of the camera in it.
    const char *node;
    for (*index = 0; (node = wt_asset_item(asset, WT_ASSET_CAMERA_NODES, *index)); ++*index)
        if (strcmp(node, text) == 0) return WT_OK;
    *index = strtoull(text, NULL, 10);
    if (*text && !text[strspn(text, "0123456789")] && *index < count) return WT_OK;
    return wt_fail_unknown_name("camera", text, (uint32_t)count, listed_name, asset, error);
}

static void set_projection(const wt_options *options, wt_camera_desc *camera) {
    if (!isnan(options->fov_degrees)) {
        camera->projection = WT_PROJECTION_PERSPECTIVE;
        camera->vertical_fov_radians = (float)(options->fov_degrees * (WT_PI / 180));
    }
    if (options->orthographic || !isnan(options->view_height))
        camera->projection = WT_PROJECTION_ORTHOGRAPHIC;
}

static void set_lens(const wt_options *options, const double target[3], wt_camera_desc *camera) {
    if (!isnan(options->aperture_radius)) {
        wt_transform axes = wt_transform_rigid(&camera->transform);
        double depth = 0;
        for (int i = 0; i < 3; i++) depth += axes.m[i][2] * (axes.m[i][3] - target[i]);
        if (camera->aperture_radius == 0 && depth > 0) camera->focus_distance = (float)depth;
        camera->aperture_radius = (float)options->aperture_radius;
    }
    if (!isnan(options->focus_distance)) camera->focus_distance = (float)options->focus_distance;
}

bool wt_job_has_file_camera(const wt_job *job, const wt_options *options) {
    return options->camera ||
           (wt_asset_scene(job->asset)->cameras.count > 0 && isnan(options->look_from[0]));
}

// Counter-clockwise from above, about the upright through `target`.
static void orbit(wt_camera_desc *camera, const double target[3], double turns) {
    double c = cos(2 * WT_PI * turns), s = sin(2 * WT_PI * turns), x = target[0], z = target[2];
    wt_transform turn = {
        {{c, 0, s, x - c * x - s * z}, {0, 1, 0, 0}, {-s, 0, c, z + s * x - c * z}}};
    camera->transform = wt_transform_multiply(&turn, &camera->transform);
}

// Takes what `view` states, and keeps the rest of the camera.
static wt_status calibrate(const wt_view *view, uint32_t width, uint32_t height,
                           wt_camera_desc *camera, wt_error *error) {
    if (!view->placed && view->calibration.fx == 0) return WT_OK;
    wt_calibration own = wt_camera_calibration(camera, width, height);
    wt_calibration c = view->calibration.fx != 0 ? view->calibration : own;
    c.to_camera = view->placed ? view->calibration.to_camera : own.to_camera;
    return wt_camera_calibrate(camera, &c, error);
}

static wt_status choose(wt_job *job, const wt_options *options, const wt_view *view,
                        wt_camera_desc *camera, uint32_t *width, uint32_t *height,
                        wt_error *error) {
    const wt_scene *scene = wt_asset_scene(job->asset);
    bool has_from = !isnan(options->look_from[0]), has_at = !isnan(options->look_at[0]);
    size_t index = 0;
    if (options->camera)
        WT_TRY(wt_error_context(error, wt_find_camera(job->asset, options->camera, &index, error),
                                "%s", job->path));
    bool from_file = wt_job_has_file_camera(job, options);
    *camera = from_file ? scene->cameras.items[index] : wt_camera_defaults();
    bool framed = !from_file && !has_from && !view->placed;
    if (framed) camera->vertical_fov_radians = FRAMING_FOV_RADIANS;
    bool had_height = camera->projection == WT_PROJECTION_ORTHOGRAPHIC;
    set_projection(options, camera);
    WT_TRY(calibrate(view, 1, 1, camera, error)); // framing needs the field of view

    wt_render_settings size = options->render;
    wt_options_usual_size(camera, &size);
    *width = size.width;
    *height = size.height;
    double aspect = (double)*width / *height;

    double from[3], target[3];
    for (int i = 0; i < 3; i++) {
        from[i] = has_from ? options->look_from[i] : camera->transform.m[i][3];
        target[i] =
            has_at ? options->look_at[i] : (job->extent.lower[i] + job->extent.upper[i]) / 2;
    }
    if (framed)
        wt_frame_whole(job, aspect, !has_at && !options->turntable, target, camera);
    else if (has_from || has_at)
        camera->transform = wt_transform_look_at(from, target);

    bool all_round = framed && options->turntable;
    if (all_round) wt_frame_all_round(job, aspect, target, camera);

    if (!isnan(options->view_height))
        camera->half_height = (float)(options->view_height / 2);
    else if (options->orthographic && !had_height && !all_round)
        camera->half_height = wt_frame_half_height(job, camera, aspect);
    WT_TRY(calibrate(view, *width, *height, camera, error));
    if (options->turntable)
        orbit(camera, target, (double)(job->frame % options->turntable) / options->turntable);
    set_lens(options, target, camera);

    wt_log log = job->view_told || options->camera || has_from || view->placed
                     ? (wt_log){0}
                     : job->options.load.log;
    job->view_told = true;
    bool parallel = camera->projection == WT_PROJECTION_ORTHOGRAPHIC;
    if (from_file)
        wt_log_write(log, WT_LOG_NOTICE, "using the file's camera 0 \"%s\", of %zu",
                     name_of(camera), scene->cameras.count);
    else
        wt_log_write(
            log, WT_LOG_NOTICE,
            "no camera: framing the whole scene "
            "(--look-from %g,%g,%g --look-at %g,%g,%g %s %g)",
            camera->transform.m[0][3], camera->transform.m[1][3], camera->transform.m[2][3],
            target[0], target[1], target[2], parallel ? "--view-height" : "--fov",
            parallel ? 2.0 * camera->half_height : camera->vertical_fov_radians * (180 / WT_PI));
    return WT_OK;
}

wt_status wt_job_view(wt_job *job, const wt_options *options, wt_camera_desc *camera,
                      uint32_t *width, uint32_t *height, wt_error *error) {
    wt_view view;
    WT_TRY(wt_views_current(job, options, &view, error));
    wt_options own = *options;
    if (!isnan(view.look_from[0])) memcpy(own.look_from, view.look_from, sizeof own.look_from);
    if (!isnan(view.look_at[0])) memcpy(own.look_at, view.look_at, sizeof own.look_at);
    if (!isnan(view.fov_degrees)) own.fov_degrees = view.fov_degrees;
    if (own.render.width == 0) {
        own.render.width = view.calibration.width;
        own.render.height = view.calibration.height;
    }
    return choose(job, &own, &view, camera, width, height, error);
}

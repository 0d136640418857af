// Choosing a job's camera and picture size.
#include "base/transform.h"
#include "job/job.h"
#include "scene/scene.h"

#include <string.h>

enum { DEFAULT_LONG_SIDE = 1920 };
static const double FRAME_FILL = 0.92; // of the picture that a framed scene's bounds may take

static const char *name_of(const wt_camera_desc *camera) {
    return camera->name ? camera->name : "";
}

static wt_status find_camera(wt_asset *asset, const char *text, size_t *index, wt_error *error) {
    const wt_scene *scene = wt_asset_scene(asset);
    size_t count = scene->cameras.count;
    for (*index = 0; *index < count; ++*index)
        if (strcmp(name_of(&scene->cameras.items[*index]), text) == 0) return WT_OK;
    // Modelling programs show the name of the node, and not that of the camera in it.
    const char *node;
    for (*index = 0; (node = wt_asset_item(asset, WT_ASSET_CAMERA_NODES, *index)); ++*index)
        if (strcmp(node, text) == 0) return WT_OK;
    *index = strtoull(text, NULL, 10);
    if (!text[strspn(text, "0123456789")] && *index < count) return WT_OK;
    return wt_fail(error, WT_ERROR_NOT_FOUND,
                   "no camera \"%s\": it has %zu, which `wavetrace info` lists", text, count);
}

static uint32_t side(double pixels) {
    return (uint32_t)WT_MAX(round(pixels), 1);
}

// The distance of `point` from `origin` along one of a rigid transform's axes.
static double along(const wt_transform *t, int axis, const double point[3],
                    const double origin[3]) {
    double sum = 0;
    for (int i = 0; i < 3; i++) sum += t->m[i][axis] * (point[i] - origin[i]);
    return sum;
}

// What it takes to see all of the bounds with the target in the middle of the picture.
typedef struct fit {
    double distance;    // from the target, for a perspective camera
    double half_height; // for an orthographic one
} fit;

static fit fit_bounds(const wt_scene_extent *extent, const wt_camera_desc *camera,
                      const double target[3], double aspect) {
    wt_transform axes = wt_transform_rigid(&camera->transform);
    double slope = tan(0.5 * camera->vertical_fov_radians);
    fit result = {0, 0};
    for (int corner = 0; corner < 8; corner++) {
        double point[3];
        for (int i = 0; i < 3; i++)
            point[i] = corner >> i & 1 ? extent->upper[i] : extent->lower[i];
        double height = fmax(fabs(along(&axes, 0, point, target)) / aspect,
                             fabs(along(&axes, 1, point, target))) /
                        FRAME_FILL;
        result.half_height = fmax(result.half_height, height);
        result.distance = fmax(result.distance, along(&axes, 2, point, target) + height / slope);
    }
    return result.half_height > 0 ? result : (fit){1, 1};
}

// A three-quarter view from the front, turned towards the face of a flat model.
static void frame_whole(const wt_scene_extent *extent, const double target[3], double aspect,
                        wt_camera_desc *camera) {
    double size[3];
    for (int i = 0; i < 3; i++) size[i] = extent->upper[i] - extent->lower[i];
    double azimuth = (size[0] < 0.2 * fmin(size[1], size[2]) ? 65 : 25) * (WT_PI / 180);
    double elevation = (size[1] < 0.2 * fmin(size[0], size[2]) ? 50 : 15) * (WT_PI / 180);
    double back[3] = {sin(azimuth) * cos(elevation), sin(elevation), cos(azimuth) * cos(elevation)};
    camera->transform = wt_transform_look_at(back, (double[3]){0});
    double distance = fit_bounds(extent, camera, target, aspect).distance;
    for (int i = 0; i < 3; i++) camera->transform.m[i][3] = target[i] + distance * back[i];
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
        double position[3] = {axes.m[0][3], axes.m[1][3], axes.m[2][3]};
        double depth = along(&axes, 2, position, target);
        if (camera->aperture_radius == 0 && depth > 0) camera->focus_distance = (float)depth;
        camera->aperture_radius = (float)options->aperture_radius;
    }
    if (!isnan(options->focus_distance)) camera->focus_distance = (float)options->focus_distance;
}

wt_status wt_job_view(wt_job *job, const wt_options *options, wt_camera_desc *camera,
                      uint32_t *width, uint32_t *height, wt_error *error) {
    const wt_scene *scene = wt_asset_scene(job->asset);
    bool has_from = !isnan(options->look_from[0]), has_at = !isnan(options->look_at[0]);
    size_t index = 0;
    if (options->camera)
        WT_TRY(wt_error_context(error, find_camera(job->asset, options->camera, &index, error),
                                "%s", job->path));
    bool from_file = options->camera || (scene->cameras.count > 0 && !has_from);
    *camera = from_file ? scene->cameras.items[index] : wt_camera_defaults();
    bool had_height = camera->projection == WT_PROJECTION_ORTHOGRAPHIC;
    set_projection(options, camera);

    *width = options->render.width;
    *height = options->render.height;
    if (*width == 0) {
        double aspect = camera->aspect > 0 ? camera->aspect : 16.0 / 9;
        *width = side(DEFAULT_LONG_SIDE * fmin(aspect, 1));
        *height = side(DEFAULT_LONG_SIDE / fmax(aspect, 1));
    }
    double aspect = (double)*width / *height;

    double from[3], target[3];
    for (int i = 0; i < 3; i++) {
        from[i] = has_from ? options->look_from[i] : camera->transform.m[i][3];
        target[i] =
            has_at ? options->look_at[i] : (job->extent.lower[i] + job->extent.upper[i]) / 2;
    }
    if (!from_file && !has_from)
        frame_whole(&job->extent, target, aspect, camera);
    else if (has_from || has_at)
        camera->transform = wt_transform_look_at(from, target);

    if (!isnan(options->view_height))
        camera->half_height = (float)(options->view_height / 2);
    else if (options->orthographic && !had_height)
        camera->half_height = (float)fit_bounds(&job->extent, camera, target, aspect).half_height;
    set_lens(options, target, camera);

    wt_log log =
        job->view_told || options->camera || has_from ? (wt_log){0} : job->options.load.log;
    job->view_told = true;
    if (from_file)
        wt_log_write(log, WT_LOG_NOTICE, "using the file's camera 0 \"%s\", of %zu",
                     name_of(camera), scene->cameras.count);
    else
        wt_log_write(log, WT_LOG_NOTICE,
                     "no camera: framing the whole scene (--look-from %g,%g,%g --look-at %g,%g,%g)",
                     camera->transform.m[0][3], camera->transform.m[1][3],
                     camera->transform.m[2][3], target[0], target[1], target[2]);
    return WT_OK;
}

// Views given from outside the scene: OpenCV's numbers as options, and camera files.
#include "base/json.h"
#include "base/transform.h"
#include "io/gltf/json.h"
#include "io/import.h"
#include "io/text.h"
#include "job/job.h"

#include <string.h>

enum { MAX_FILE_BYTES = 256 << 20, MAX_DISTORTION_TERMS = 14 };

static const char *const projections[] = {"perspective", "orthographic", NULL};

static wt_view blank_view(void) {
    return (wt_view){.calibration.to_camera = wt_transform_identity(),
                     .look_from = {NAN, NAN, NAN},
                     .look_at = {NAN, NAN, NAN},
                     .fov_degrees = NAN};
}

static wt_status check_view(const wt_view *view, bool has_intrinsics, wt_error *error) {
    wt_calibration c = view->calibration;
    if (!has_intrinsics) c = (wt_calibration){1, 1, c.projection, 1, 1, 0, 0, c.to_camera};
    wt_camera_desc camera = wt_camera_defaults();
    return wt_camera_calibrate(&camera, &c, error);
}

// Adds --intrinsics and --extrinsics where the view has none of its own.
static wt_status apply_options(const wt_options *options, wt_view *view, wt_error *error) {
    double n[12];
    wt_calibration *c = &view->calibration;
    if (options->extrinsics) {
        if (!wt_parse_numbers(options->extrinsics, ",", n, 12))
            return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                           "--extrinsics takes the 12 numbers of [R | t], row by row");
        memcpy(c->to_camera.m, n, sizeof n);
        view->placed = true;
        WT_TRY(wt_error_context(error, check_view(view, false, error), "--extrinsics"));
    }
    if (!options->intrinsics || c->fx != 0 || !isnan(view->fov_degrees)) return WT_OK;
    if (!wt_parse_numbers(options->intrinsics, ",", n, 4) || !options->render.width)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                       "--intrinsics takes FX,FY,CX,CY, and needs --size");
    *c = (wt_calibration){options->render.width,
                          options->render.height,
                          WT_PROJECTION_PERSPECTIVE,
                          n[0],
                          n[1],
                          n[2],
                          n[3],
                          c->to_camera};
    return wt_error_context(error, check_view(view, true, error), "--intrinsics");
}

wt_status wt_views_check_options(const wt_options *o, wt_error *error) {
    const char *fault = NULL;
    if (o->intrinsics && (!isnan(o->fov_degrees) || o->orthographic || !isnan(o->view_height)))
        fault = "--intrinsics takes the place of --fov, --orthographic and --view-height";
    if (o->extrinsics && (!isnan(o->look_from[0]) || !isnan(o->look_at[0]) || o->camera_path))
        fault = "--extrinsics takes the place of --look-from, --look-at and --camera-path";
    if (o->turntable && o->camera_path) fault = "give --turntable or --camera-path, not both";
    if (fault) return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "%s", fault);
    wt_view view = blank_view();
    return apply_options(o, &view, error);
}

wt_status wt_views_current(const wt_job *job, const wt_options *options, wt_view *view,
                           wt_error *error) {
    size_t count = job->views.count;
    *view = count ? job->views.items[WT_MIN(job->frame, count - 1)] : blank_view();
    return apply_options(options, view, error);
}

uint32_t wt_job_frame_count(const wt_job *job) {
    if (job->options.frames.count) return job->options.frames.count;
    return WT_MAX(WT_MAX(job->options.turntable, (uint32_t)job->views.count), 1);
}

// Takes a list, a list of rows or OpenCV's matrix. Returns how many numbers it holds, of which the
// first `most` are stored; SIZE_MAX if it holds anything else.
static size_t flatten(const json_t *matrix, double *values, size_t most) {
    if (json_is_object(matrix)) matrix = json_object_get(matrix, "data");
    if (!json_is_array(matrix)) return SIZE_MAX;
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(matrix); i++) {
        const json_t *row = json_array_get(matrix, i);
        bool nested = json_is_array(row);
        for (size_t k = 0; k < (nested ? json_array_size(row) : 1); k++, count++) {
            const json_t *number = nested ? json_array_get(row, k) : row;
            if (!json_is_number(number)) return SIZE_MAX;
            if (count < most) values[count] = json_number_value(number);
        }
    }
    return count;
}

// Reads as io/gltf/json.h does.
static bool read_matrix(const json_t *view, const char *key, double *values, size_t count,
                        wt_error *error) {
    const json_t *matrix = json_object_get(view, key);
    if (!matrix) return false;
    if (flatten(matrix, values, count) == count) return true;
    if (error->status == WT_OK) (void)wt_invalid(error, "%s must hold %zu numbers", key, count);
    return false;
}

static wt_status check_keys(json_t *object, wt_error *error) {
    static const char *const keys[] = {"image_width",
                                       "image_height",
                                       "projection",
                                       "camera_matrix",
                                       "distortion_coefficients",
                                       "rotation_matrix",
                                       "translation_vector",
                                       "look_from",
                                       "look_at",
                                       "fov"};
    if (!json_is_object(object)) return wt_invalid(error, "it is not an object");
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        size_t i = 0;
        while (i < WT_COUNT(keys) && strcmp(keys[i], json_object_iter_key(at)) != 0) i++;
        if (i == WT_COUNT(keys))
            return wt_invalid(error, "the key \"%.100s\" is unknown", json_object_iter_key(at));
    }
    const json_t *distortion = json_object_get(object, "distortion_coefficients");
    double terms[MAX_DISTORTION_TERMS] = {0};
    bool distorted = distortion && flatten(distortion, terms, WT_COUNT(terms)) > WT_COUNT(terms);
    for (size_t i = 0; i < WT_COUNT(terms); i++) distorted |= terms[i] != 0;
    return distorted ? wt_invalid(error, "distortion_coefficients must all be 0") : WT_OK;
}

// `error` starts clear.
static wt_status read_view(json_t *object, wt_view *view, wt_error *error) {
    WT_TRY(check_keys(object, error));
    *view = blank_view();
    wt_calibration *c = &view->calibration;
    double k[9] = {0}, r[9] = {0}, t[3] = {0};
    uint64_t width = wt_json_size(object, "image_width", 0, error);
    uint64_t height = wt_json_size(object, "image_height", 0, error);
    c->projection = wt_json_choice(object, "projection", projections, error);
    bool has_intrinsics = read_matrix(object, "camera_matrix", k, 9, error);
    view->placed = read_matrix(object, "rotation_matrix", r, 9, error);
    bool moved = read_matrix(object, "translation_vector", t, 3, error);
    bool looks = read_matrix(object, "look_from", view->look_from, 3, error);
    looks |= read_matrix(object, "look_at", view->look_at, 3, error);
    double fov = view->fov_degrees = wt_json_float(object, "fov", NAN, error);
    WT_TRY(error->status);
    if (width > WT_MAX_PICTURE_SIDE || height > WT_MAX_PICTURE_SIDE || !width != !height ||
        (has_intrinsics && !width))
        return wt_invalid(error, "it needs image_width and image_height, from 1 to %d",
                          WT_MAX_PICTURE_SIDE);
    if (has_intrinsics && (k[1] != 0 || k[3] != 0 || k[6] != 0 || k[7] != 0 || k[8] != 1))
        return wt_invalid(error, "camera_matrix must be [fx 0 cx; 0 fy cy; 0 0 1]");
    if (c->projection == WT_PROJECTION_ORTHOGRAPHIC && !has_intrinsics)
        return wt_invalid(error, "an orthographic view needs camera_matrix");
    if (view->placed != moved || (moved && looks))
        return wt_invalid(error, "give both rotation_matrix and translation_vector, or else "
                                 "look_from and look_at");
    const double *from = view->look_from, *at = view->look_at;
    if (from[0] == at[0] && from[1] == at[1] && from[2] == at[2])
        return wt_invalid(error, "look_from and look_at are the same point");
    if (!isnan(fov) && (has_intrinsics || fov < 1e-3 || fov > 179.9))
        return wt_invalid(error,
                          "fov is from 0.001 to 179.9, and takes the place of camera_matrix");
    *c = (wt_calibration){(uint32_t)width, (uint32_t)height, c->projection, k[0], k[4], k[2], k[5],
                          c->to_camera};
    for (int i = 0; moved && i < 12; i++)
        c->to_camera.m[i / 4][i % 4] = i % 4 == 3 ? t[i / 4] : r[i / 4 * 3 + i % 4];
    return check_view(view, has_intrinsics, error);
}

static wt_status read_views(wt_job *job, json_t *root, wt_error *error) {
    const wt_options *options = &job->options;
    size_t count = json_is_array(root) ? json_array_size(root) : 1, marks;
    if (count == 0) return wt_invalid(error, "it holds no view");
    for (size_t i = 0; i < count; i++) {
        wt_view view;
        wt_error fault = {0};
        if (read_view(json_is_array(root) ? json_array_get(root, i) : root, &view, &fault) != WT_OK)
            return wt_invalid(error, "view %zu: %s", i, fault.message);
        const wt_calibration *c = &view.calibration;
        if (c->fx != 0 && options->render.width &&
            (uint64_t)c->width * options->render.height !=
                (uint64_t)c->height * options->render.width)
            return wt_invalid(error, "view %zu: --size has another shape than its %ux%u", i,
                              c->width, c->height);
        if (!wt_array_push(&job->views, view)) return wt_fail_memory(error);
    }
    if (count > 1 && options->frames.first + options->frames.count > count)
        return wt_invalid(error, "--frames goes past its last view, %zu", count - 1);
    if (count > 1 && options->output && !wt_find_frame_marks(options->output, &marks))
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                       "its %zu views need #### in the output's name, as in view_####.png", count);
    return WT_OK;
}

static wt_status read_file(wt_job *job, const wt_file *file, wt_error *error) {
    if (file->size > MAX_FILE_BYTES)
        return wt_fail(error, WT_ERROR_LIMIT, "a camera file may have %d bytes", MAX_FILE_BYTES);
    wt_text text = wt_text_open(file->bytes, file->size);
    json_error_t fault;
    json_t *root;
    WT_TRY(
        wt_json_parse(text.at, wt_text_size(text), JSON_REJECT_DUPLICATES, &root, &fault, error));
    if (!root) return wt_invalid(error, "line %d: %s", fault.line, fault.text);
    wt_status status = read_views(job, root, error);
    json_decref(root);
    return status;
}

wt_status wt_views_load(wt_job *job, wt_error *error) {
    const char *path = job->options.camera_path;
    if (!path) return WT_OK;
    wt_file file = {0};
    wt_status status = wt_file_open(path, &file, error);
    if (status == WT_OK) status = read_file(job, &file, error);
    wt_file_close(&file);
    return wt_error_context(error, status, "%s", path);
}

// As OpenCV's FileStorage writes one.
static json_t *make_matrix(int rows, int columns, const double *values) {
    json_t *data = json_array();
    for (int i = 0; i < rows * columns; i++) {
        if (json_array_append_new(data, json_real(values[i] + 0.0)) == 0) continue;
        json_decref(data);
        return NULL;
    }
    return json_pack("{sssisissso}", "type_id", "opencv-matrix", "rows", rows, "cols", columns,
                     "dt", "d", "data", data);
}

char *wt_views_format(const wt_calibration *c) {
    double k[9] = {c->fx, 0, c->cx, 0, c->fy, c->cy, 0, 0, 1}, r[9], t[3];
    for (int i = 0; i < 9; i++) r[i] = c->to_camera.m[i / 3][i % 3];
    for (int i = 0; i < 3; i++) t[i] = c->to_camera.m[i][3];
    json_t *root =
        json_pack("{sisisssosososo}", "image_width", (int)c->width, "image_height", (int)c->height,
                  "projection", projections[c->projection], "camera_matrix", make_matrix(3, 3, k),
                  "distortion_coefficients", make_matrix(5, 1, (double[5]){0}), "rotation_matrix",
                  make_matrix(3, 3, r), "translation_vector", make_matrix(3, 1, t));
    char *text = wt_json_print(root, JSON_INDENT(2));
    json_decref(root);
    return text;
}

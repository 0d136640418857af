// Cameras to and from OpenCV's intrinsics and extrinsics.
#include "base/error.h"
#include "base/transform.h"
#include "scene/check.h"

// Of R times its transpose from the identity. Matrices printed with four decimals pass.
static const double ROTATION_TOLERANCE = 1e-3;

// Our camera's axes to OpenCV's, and back.
static const wt_transform FLIP = {{{1, 0, 0, 0}, {0, -1, 0, 0}, {0, 0, -1, 0}}};

wt_calibration wt_camera_calibration(const wt_camera_desc *camera, uint32_t width,
                                     uint32_t height) {
    bool perspective = camera->projection == WT_PROJECTION_PERSPECTIVE;
    double half = perspective ? tan(camera->vertical_fov_radians / 2.0) : camera->half_height;
    double fy = height / (2 * half);
    wt_calibration c = {.width = width,
                        .height = height,
                        .projection = camera->projection,
                        .fx = camera->pixel_aspect > 0 ? fy / camera->pixel_aspect : fy,
                        .fy = fy};
    c.cx = (width - 1.0) / 2 + camera->shift[0] * c.fx / fy * height;
    c.cy = (height - 1.0) / 2 + (double)camera->shift[1] * height;
    wt_transform frame = wt_transform_rigid(&camera->transform);
    frame = wt_transform_multiply(&frame, &FLIP);
    if (!wt_transform_invert(&frame, &c.to_camera)) c.to_camera = FLIP;
    return c;
}

static bool is_rotation(const wt_transform *t) {
    for (int i = 0; i < 9; i++) {
        const double *a = t->m[i / 3], *b = t->m[i % 3];
        double dot = a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
        if (!(fabs(dot - (i / 3 == i % 3)) <= ROTATION_TOLERANCE)) return false;
    }
    return wt_transform_determinant(t) > 0;
}

wt_status wt_camera_calibrate(wt_camera_desc *camera, const wt_calibration *c, wt_error *error) {
    if (!(c->fx > 0 && c->fy > 0 && c->width && c->height))
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                       "the focal lengths and the picture's size must be positive");
    wt_transform frame;
    if (!is_rotation(&c->to_camera) || !wt_transform_invert(&c->to_camera, &frame))
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "the extrinsics' R is not a rotation");
    wt_camera_desc made = *camera;
    double half = c->height / (2 * c->fy);
    made.transform = wt_transform_multiply(&frame, &FLIP);
    made.projection = c->projection;
    if (c->projection == WT_PROJECTION_PERSPECTIVE)
        made.vertical_fov_radians = (float)(2 * atan(half));
    else
        made.half_height = (float)half;
    made.pixel_aspect = (float)(c->fy / c->fx);
    made.shift[0] = (float)((c->cx - (c->width - 1.0) / 2) * c->fy / c->fx / c->height);
    made.shift[1] = (float)((c->cy - (c->height - 1.0) / 2) / c->height);
    WT_TRY(wt_check_camera(NULL, &made, error));
    *camera = made;
    return WT_OK;
}

bool wt_calibration_project(const wt_calibration *c, const double point[3], double pixel[2]) {
    double p[3];
    wt_transform_point(&c->to_camera, point, p);
    double depth = c->projection == WT_PROJECTION_PERSPECTIVE ? p[2] : 1;
    if (!(depth > 0)) return false;
    pixel[0] = c->fx * p[0] / depth + c->cx;
    pixel[1] = c->fy * p[1] / depth + c->cy;
    return true;
}

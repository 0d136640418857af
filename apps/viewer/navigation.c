#include "navigation.h"

static const double STEEPEST = 89.999 * DEGREES; // straight down would leave no heading
static const double USUAL_FOV_DEGREES = 40, FRAME_MARGIN = 1.15;

static bool is_parallel(const wt_options *o) {
    return !isnan(o->view_height);
}

bool navigation_is_free(const wt_options *o) {
    return !isnan(o->look_from[0]) && !isnan(o->look_at[0]) && !o->camera && !o->intrinsics &&
           (is_parallel(o) || !isnan(o->fov_degrees));
}

// Refuses a view whose two points have run together, or off towards infinity.
static void place(wt_options *o, vec from, vec at) {
    double distance = vec_length(vec_add(at, from, -1)), reach = vec_length(from) + vec_length(at);
    if (!(distance > 1e-9 * reach && distance > 1e-12 && reach < 1e11)) return;
    memcpy(o->look_from, from.at, sizeof from.at);
    memcpy(o->look_at, at.at, sizeof at.at);
}

void navigation_take_over(wt_options *o, const wt_camera_desc *camera,
                          const wt_scene_extent *scene) {
    if (navigation_is_free(o)) return;
    vec from = column_of(&camera->transform, 3);
    vec forward = vec_scale(vec_unit(column_of(&camera->transform, 2)), -1);
    vec pivot = isnan(o->look_at[0]) ? extent_centre(scene) : vec_of(o->look_at);
    double distance = vec_dot(vec_add(pivot, from, -1), forward), radius = extent_radius(scene);
    if (isnan(o->look_at[0]) && distance < 0.02 * radius) distance = 0.25 * radius;
    place(o, from, vec_add(from, forward, distance > 0 ? distance : 1));
    o->camera = o->intrinsics = o->extrinsics = NULL;
    o->orthographic = camera->projection == WT_PROJECTION_ORTHOGRAPHIC;
    o->view_height = o->orthographic ? 2.0 * camera->half_height : NAN;
    o->fov_degrees =
        o->orthographic
            ? NAN
            : clamp(round(camera->vertical_fov_radians / DEGREES * 1e4) / 1e4, 1e-3, 179.9);
    if (camera->aperture_radius > 0) {
        o->aperture_radius = camera->aperture_radius;
        o->focus_distance = camera->focus_distance;
    }
}

wt_camera_desc navigation_camera(const wt_options *o) {
    wt_camera_desc camera = wt_camera_defaults();
    camera.transform = wt_transform_look_at(o->look_from, o->look_at);
    if (is_parallel(o)) {
        camera.projection = WT_PROJECTION_ORTHOGRAPHIC;
        camera.half_height = (float)(o->view_height / 2);
    } else {
        camera.vertical_fov_radians = (float)(o->fov_degrees * DEGREES);
    }
    return camera;
}

static vec sight_line(const wt_options *o) {
    return vec_add(vec_of(o->look_at), vec_of(o->look_from), -1);
}

double navigation_distance(const wt_options *o) {
    return vec_length(sight_line(o));
}

static double height_per_distance(double fov_degrees) {
    return 2 * tan(fov_degrees * DEGREES / 2);
}

static double height_at_pivot(const wt_options *o) {
    return is_parallel(o) ? o->view_height
                          : navigation_distance(o) * height_per_distance(o->fov_degrees);
}

static vec heading(double yaw, double pitch) {
    pitch = clamp(pitch, -STEEPEST, STEEPEST);
    return (vec){{-sin(yaw) * cos(pitch), sin(pitch), -cos(yaw) * cos(pitch)}};
}

static vec turned_heading(const wt_options *o, double yaw, double pitch) {
    vec line = sight_line(o);
    double level = hypot(line.at[0], line.at[2]);
    return heading((level > 0 ? atan2(-line.at[0], -line.at[2]) : 0) + yaw,
                   atan2(line.at[1], level) + pitch);
}

static void stand_back(wt_options *o, vec pivot, vec forward, double distance) {
    place(o, vec_add(pivot, forward, -distance), pivot);
}

void navigation_orbit(wt_options *o, double yaw, double pitch) {
    stand_back(o, vec_of(o->look_at), turned_heading(o, yaw, pitch), navigation_distance(o));
}

void navigation_face(wt_options *o, double yaw, double pitch) {
    stand_back(o, vec_of(o->look_at), heading(yaw, pitch), navigation_distance(o));
}

void navigation_turn(wt_options *o, double yaw, double pitch) {
    vec from = vec_of(o->look_from);
    place(o, from, vec_add(from, turned_heading(o, yaw, pitch), navigation_distance(o)));
}

// Along the camera's X, along `up`, and along the camera's axis.
static void shift(wt_options *o, vec up, vec step) {
    wt_transform axes = wt_transform_look_at(o->look_from, o->look_at);
    vec move = vec_add(vec_scale(column_of(&axes, 0), step.at[0]), up, step.at[1]);
    move = vec_add(move, column_of(&axes, 2), -step.at[2]);
    place(o, vec_add(vec_of(o->look_from), move, 1), vec_add(vec_of(o->look_at), move, 1));
}

void navigation_pan(wt_options *o, double right, double up) {
    wt_transform axes = wt_transform_look_at(o->look_from, o->look_at);
    shift(o, column_of(&axes, 1), vec_scale((vec){{right, up, 0}}, height_at_pivot(o)));
}

void navigation_fly(wt_options *o, vec step) {
    shift(o, vec_axis(1), step);
}

void navigation_zoom(wt_options *o, double factor) {
    if (is_parallel(o))
        o->view_height = clamp(o->view_height * factor, 1e-12, 1e11);
    else
        stand_back(o, vec_of(o->look_at), sight_line(o), factor);
}

void navigation_centre(wt_options *o, vec pivot) {
    if (is_parallel(o))
        stand_back(o, pivot, sight_line(o), 1);
    else
        place(o, vec_of(o->look_from), pivot);
}

void navigation_frame(wt_options *o, const wt_scene_extent *box, double aspect) {
    wt_transform axes = wt_transform_look_at(o->look_from, o->look_at);
    double slope = height_per_distance(is_parallel(o) ? USUAL_FOV_DEGREES : o->fov_degrees) / 2;
    double distance = 0, half_height = 0;
    vec centre = extent_centre(box);
    for (int corner = 0; corner < 8; corner++) {
        vec p;
        for (int i = 0; i < 3; i++)
            p.at[i] = (corner >> i & 1 ? box->upper : box->lower)[i] - centre.at[i];
        double half = FRAME_MARGIN * fmax(fabs(vec_dot(p, column_of(&axes, 0))) / aspect,
                                          fabs(vec_dot(p, column_of(&axes, 1))));
        half_height = fmax(half_height, half);
        distance = fmax(distance, vec_dot(p, column_of(&axes, 2)) + half / slope);
    }
    if (is_parallel(o) && half_height > 0) o->view_height = 2 * half_height;
    // A parallel view loses nothing by staying far away, where it cuts through nothing.
    if (is_parallel(o) || distance == 0) distance = fmax(distance, navigation_distance(o));
    stand_back(o, centre, vec_unit(sight_line(o)), distance);
}

void navigation_toggle_projection(wt_options *o) {
    double height = height_at_pivot(o);
    o->orthographic = !is_parallel(o);
    o->view_height = o->orthographic ? height : NAN;
    o->fov_degrees = o->orthographic
                         ? NAN
                         : clamp(2 * atan(height / 2 / navigation_distance(o)) / DEGREES, 15, 90);
    if (!o->orthographic)
        stand_back(o, vec_of(o->look_at), vec_unit(sight_line(o)),
                   height / height_per_distance(o->fov_degrees));
}

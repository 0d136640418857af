// Fitting a camera to all that a job shows.
#include "base/transform.h"
#include "job/job.h"
#include "scene/scene.h"

static const double FILL = 0.88; // of the picture's width or height that the scene may take
// Past this many triangles, meshes are fitted by their boxes.
static const uint64_t MOST_FITTED_TRIANGLES = 2000000;

// The tightest wedge about the scene in each of the camera's X and Y, as seen from an origin.
typedef struct wedges {
    double slope[2];    // of the sides; 0 makes them parallel
    double reach[2][2]; // [axis][side]: the largest of -x or +x, plus slope * z
    double nearest;     // the largest z
} wedges;

static void enclose_point(wedges *w, const wt_transform *to_camera, wt_vec3 point) {
    wt_vec3 p = wt_transform_apply(to_camera, point, 1);
    w->nearest = WT_MAX(w->nearest, p.z);
    for (int axis = 0; axis < 2; axis++)
        for (int side = 0; side < 2; side++) {
            double reach = (side ? p.at[axis] : -p.at[axis]) + w->slope[axis] * p.z;
            w->reach[axis][side] = WT_MAX(w->reach[axis][side], reach);
        }
}

static void enclose_box(wedges *w, const wt_transform *to_camera, wt_box box) {
    for (int corner = 0; corner < 8 && box.lower.x <= box.upper.x; corner++)
        enclose_point(w, to_camera,
                      wt_vec3_make((corner & 1 ? box.upper : box.lower).x,
                                   (corner & 2 ? box.upper : box.lower).y,
                                   (corner & 4 ? box.upper : box.lower).z));
}

// `placement` is rigid.
static wedges enclose(const wt_job *job, const wt_transform *placement, double slope,
                      double aspect) {
    wedges w = {
        {slope * aspect, slope}, {{-INFINITY, -INFINITY}, {-INFINITY, -INFINITY}}, -INFINITY};
    wt_transform to_camera;
    if (!wt_transform_invert(placement, &to_camera)) return w;
    if (job->options.frames.count > 1) { // one view for every pose
        wt_transform unit_box = {0};
        for (int i = 0; i < 3; i++) {
            unit_box.m[i][i] = job->extent.upper[i] - job->extent.lower[i];
            unit_box.m[i][3] = job->extent.lower[i];
        }
        unit_box = wt_transform_multiply(&to_camera, &unit_box);
        enclose_box(&w, &unit_box, (wt_box){.upper = wt_vec3_make(1, 1, 1)});
        return w;
    }
    const wt_scene *scene = wt_asset_scene(job->asset);
    for (size_t i = 0; i < scene->instances.count; i++) {
        const wt_instance_desc *instance = &scene->instances.items[i];
        if (!instance->visible) continue;
        const wt_mesh *mesh = &scene->meshes.items[instance->mesh.index];
        const wt_mesh_desc *desc = &mesh->desc;
        wt_transform t = wt_transform_multiply(&to_camera, &instance->transform);
        if (desc->shape != WT_SHAPE_TRIANGLES || job->extent.triangles > MOST_FITTED_TRIANGLES)
            enclose_box(&w, &t, mesh->bounds);
        else
            for (size_t k = 0; k < 3 * (size_t)desc->triangle_count; k++)
                enclose_point(&w, &t, wt_vec3_load(desc->positions + 3 * (size_t)desc->indices[k]));
    }
    return w;
}

// Half of the wedge's width at z = 0, if its middle is moved to the origin or if it is not.
static double half_width(const wedges *w, int axis, bool centred) {
    const double *reach = w->reach[axis];
    return centred ? (reach[0] + reach[1]) / 2 : fmax(reach[0], reach[1]);
}

static double fit_half_height(const wedges *parallel, double aspect, bool centred) {
    double half = fmax(half_width(parallel, 0, centred) / aspect, half_width(parallel, 1, centred));
    return half > 0 && isfinite(half) ? half / FILL : 1;
}

float wt_frame_half_height(const wt_job *job, const wt_camera_desc *camera, double aspect) {
    wt_transform placement = wt_transform_rigid(&camera->transform);
    wedges parallel = enclose(job, &placement, 0, aspect);
    return (float)fit_half_height(&parallel, aspect, false);
}

// A three-quarter view from the front, turned towards the face of a flat model.
static wt_transform choose_direction(const wt_scene_extent *extent) {
    double size[3];
    for (int i = 0; i < 3; i++) size[i] = extent->upper[i] - extent->lower[i];
    double azimuth = (size[0] < 0.2 * fmin(size[1], size[2]) ? 65 : 25) * (WT_PI / 180);
    double elevation = (size[1] < 0.2 * fmin(size[0], size[2]) ? 50 : 15) * (WT_PI / 180);
    double back[3] = {sin(azimuth) * cos(elevation), sin(elevation), cos(azimuth) * cos(elevation)};
    return wt_transform_look_at(back, (double[3]){0});
}

void wt_frame_whole(const wt_job *job, double aspect, bool centred, double target[3],
                    wt_camera_desc *camera) {
    wt_transform t = choose_direction(&job->extent);
    for (int i = 0; i < 3; i++) t.m[i][3] = target[i];
    bool perspective = camera->projection == WT_PROJECTION_PERSPECTIVE;
    double slope = FILL * tan(0.5 * camera->vertical_fov_radians);
    wedges w = enclose(job, &t, perspective ? slope : 0, aspect);
    double distance = perspective ? fmax(half_width(&w, 0, centred) / w.slope[0],
                                         half_width(&w, 1, centred) / w.slope[1])
                                  : w.nearest + fit_half_height(&w, aspect, centred) / slope;
    if (!isfinite(distance) || distance == 0) { // nothing, or a point
        distance = 1;
        centred = false;
    }
    distance = fmax(distance, w.nearest + 0.05 * fabs(distance));
    for (int i = 0; i < 3; i++) {
        for (int axis = 0; centred && axis < 2; axis++)
            target[i] += t.m[i][axis] * (w.reach[axis][1] - w.reach[axis][0]) / 2;
        t.m[i][3] = target[i] + t.m[i][2] * distance;
    }
    camera->transform = t;
}

void wt_frame_all_round(const wt_job *job, double aspect, const double target[3],
                        wt_camera_desc *camera) {
    double squared = 0;
    for (int i = 0; i < 3; i++)
        squared += pow(fmax(job->extent.upper[i] - target[i], target[i] - job->extent.lower[i]), 2);
    double radius = squared > 0 ? sqrt(squared) : 1;
    double slope = tan(0.5 * camera->vertical_fov_radians) * fmin(aspect, 1);
    double distance = radius / sin(atan(slope));
    for (int i = 0; i < 3; i++)
        camera->transform.m[i][3] = target[i] + camera->transform.m[i][2] * distance;
    camera->half_height = (float)(radius / fmin(aspect, 1));
}

double wt_frame_lowest(const wt_job *job) {
    const double *corner = job->extent.lower;
    wt_transform downwards = {{{1, 0, 0, corner[0]}, {0, 0, -1, corner[1]}, {0, 1, 0, corner[2]}}};
    double reach = enclose(job, &downwards, 0, 1).nearest;
    return isfinite(reach) ? corner[1] - reach : corner[1];
}

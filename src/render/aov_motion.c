// Motion vectors: each pixel's point is tied to its object, which is then posed and seen again.
// The host does this in double precision, since the GPU holds only one pose.
#include "base/error.h"
#include "base/parallel.h"
#include "base/transform.h"
#include "render/read.h"
#include "scene/objects.h"

typedef struct tracking {
    void *anchors, *positions; // wt_gpu_anchor and wt_vec4
    const double *origin;
    wt_object *objects;
    size_t object_count;
    wt_calibration view;
    double (*offsets)[3]; // in object space, from the anchor to the point
    double (*starts)[2];  // pixels
    float *motion;
} tracking;

// The anchor in object space, which follows a mesh that deforms; 0 if there are no triangles.
static void locate(const wt_object *object, const wt_gpu_anchor *anchor, double point[3]) {
    const wt_mesh_desc *mesh = object->mesh;
    double u = anchor->weights.x, v = anchor->weights.y, weights[3] = {1 - u - v, u, v};
    point[0] = point[1] = point[2] = 0;
    if (!mesh || anchor->triangle >= mesh->triangle_count) return;
    for (size_t corner = 0; corner < 3; corner++) {
        size_t vertex = mesh->indices[3 * (size_t)anchor->triangle + corner];
        for (size_t i = 0; i < 3; i++)
            point[i] += weights[corner] * mesh->positions[3 * vertex + i];
    }
}

static const wt_object *object_of(const tracking *t, const wt_gpu_anchor *anchor) {
    return anchor->instance - 1 < t->object_count ? &t->objects[anchor->instance - 1] : NULL;
}

static bool see(const tracking *t, size_t index, double pixel[2]) {
    const wt_gpu_anchor *anchor = (const wt_gpu_anchor *)t->anchors + index;
    const wt_object *object = object_of(t, anchor);
    if (!object) return false;
    double local[3], world[3];
    locate(object, anchor, local);
    for (int i = 0; i < 3; i++) local[i] += t->offsets[index][i];
    wt_transform_point(object->transform, local, world);
    return wt_calibration_project(&t->view, world, pixel);
}

static void tie_points(void *context, size_t begin, size_t end) {
    const tracking *t = context;
    for (size_t index = begin; index < end; index++) {
        const wt_gpu_anchor *anchor = (const wt_gpu_anchor *)t->anchors + index;
        const wt_object *object = object_of(t, anchor);
        wt_transform to_object;
        if (object && wt_transform_invert(object->transform, &to_object)) {
            const float *position = (const float *)t->positions + 4 * index;
            double world[3], local[3];
            for (int i = 0; i < 3; i++) world[i] = position[i] + t->origin[i];
            wt_transform_point(&to_object, world, t->offsets[index]);
            locate(object, anchor, local);
            for (int i = 0; i < 3; i++) t->offsets[index][i] -= local[i];
        }
        if (!see(t, index, t->starts[index])) t->starts[index][0] = NAN;
    }
}

static void follow_points(void *context, size_t begin, size_t end) {
    const tracking *t = context;
    for (size_t index = begin; index < end; index++) {
        double pixel[2];
        bool seen = !isnan(t->starts[index][0]) && see(t, index, pixel);
        for (size_t i = 0; i < 2; i++)
            t->motion[2 * index + i] = seen ? (float)(pixel[i] - t->starts[index][i]) : 0;
    }
}

static wt_status look(tracking *t, const wt_scene *scene, const wt_camera_desc *camera,
                      const wt_image *image, void (*pass)(void *, size_t, size_t),
                      wt_error *error) {
    free(t->objects);
    t->objects = wt_scene_objects(scene, &t->object_count);
    if (!t->objects) return wt_fail_memory(error);
    t->view = wt_camera_calibration(camera, image->width, image->height);
    wt_parallel_for((size_t)image->width * image->height, 1 << 14, pass, t);
    return WT_OK;
}

static wt_status track(tracking *t, wt_renderer *r, const wt_scene *scene, wt_camera_desc camera,
                       wt_advance advance, wt_image *image, wt_error *error) {
    WT_TRY(wt_read_first_hits(r, WT_FIRST_ANCHOR, &t->anchors, error));
    WT_TRY(wt_read_first_hits(r, WT_FIRST_POSITION, &t->positions, error));
    WT_TRY(wt_image_allocate(image, r->picture.size.x, r->picture.size.y, 2, WT_PIXEL_F32, error));
    size_t pixels = (size_t)image->width * image->height;
    t->motion = image->pixels;
    t->offsets = wt_allocate_zeroed(pixels, sizeof *t->offsets);
    t->starts = wt_allocate(pixels, sizeof *t->starts);
    if (!t->offsets || !t->starts) return wt_fail_memory(error);
    WT_TRY(look(t, scene, &camera, image, tie_points, error));
    if (advance.pose) WT_TRY(advance.pose(advance.user, &camera, error));
    return look(t, scene, &camera, image, follow_points, error);
}

wt_status wt_renderer_read_motion(wt_renderer *r, const wt_scene *scene,
                                  const wt_camera_desc *camera, wt_advance advance, wt_image *image,
                                  wt_error *error) {
    *image = (wt_image){0};
    tracking t = {.origin = r->world.origin};
    wt_status status = track(&t, r, scene, *camera, advance, image, error);
    if (status != WT_OK) wt_image_release(image);
    free(t.anchors);
    free(t.positions);
    free(t.objects);
    free(t.offsets);
    free(t.starts);
    return status;
}

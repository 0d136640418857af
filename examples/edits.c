// Edits a scene between pictures, and prints what each edit cost.
#include "still_life.h"

#include <stdio.h>

static bool picture_failed(wt_renderer *renderer, const wt_scene *scene, const char *path,
                           wt_error *error) {
    wt_camera_desc camera = wt_camera_defaults();
    camera.transform = wt_transform_look_at((double[]){0, 2, 6}, (double[]){0, 0, 0});
    wt_render_settings settings = wt_render_defaults();
    settings.width = settings.height = 128;
    wt_image picture = {0};
    bool failed = wt_renderer_commit(renderer, scene, &camera, &settings, error) ||
                  wt_renderer_render(renderer, 16, (wt_progress){0}, error) ||
                  wt_renderer_display(renderer, WT_TONEMAP_NEUTRAL, 0, &picture, error) ||
                  wt_image_save(path, &picture, error);
    wt_image_release(&picture);
    wt_render_stats stats = wt_renderer_stats(renderer);
    printf("%s: %llu bytes uploaded, %s\n", path, (unsigned long long)stats.uploaded_bytes,
           stats.built_trees ? "trees built" : "no tree built");
    return failed;
}

static bool edits_failed(wt_renderer *renderer, wt_scene *scene, wt_error *error) {
    wt_material_id paint;
    wt_instance_id ball, twin;
    if (wt_scene_find_material(scene, "paint", &paint, error) ||
        wt_scene_find_instance(scene, "ball", &ball, error))
        return true;
    wt_material_desc blue = *wt_scene_get_material(scene, paint);
    blue.base_color[0] = 0.1f;
    blue.base_color[2] = 0.9f;
    wt_instance_desc beside = *wt_scene_get_instance(scene, ball);
    beside.transform.m[0][3] = 2;
    return picture_failed(renderer, scene, "edits-first.png", error) ||
           wt_scene_set_material(scene, paint, &blue, error) ||
           picture_failed(renderer, scene, "edits-painted.png", error) ||
           wt_scene_add_instance(scene, &beside, &twin, error) ||
           picture_failed(renderer, scene, "edits-added.png", error) ||
           wt_scene_remove_instance(scene, ball, error) ||
           picture_failed(renderer, scene, "edits-removed.png", error);
}

int main(void) {
    wt_error error;
    wt_device_desc best = wt_device_defaults();
    wt_scene *scene = NULL;
    wt_device *device = NULL;
    wt_renderer *renderer = NULL;
    bool failed = wt_scene_create(&scene, &error) || still_life_failed(scene, &error) ||
                  wt_device_create(&best, &device, &error) ||
                  wt_renderer_create(device, &renderer, &error) ||
                  edits_failed(renderer, scene, &error);
    if (failed) fprintf(stderr, "%s\n", error.message);
    wt_renderer_destroy(renderer);
    wt_device_destroy(device);
    wt_scene_destroy(scene);
    return failed;
}

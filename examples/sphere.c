// Builds a scene in code, a gold ball in the studio environment, and renders it to a PNG or JPEG.
#include <wavetrace/wavetrace.h>

#include <stdio.h>

// WT_OK is 0, so each of these chains stops at the first call that fails.
static bool build_failed(wt_scene *scene, wt_error *error) {
    wt_mesh_desc sphere = {.shape = WT_SHAPE_SPHERE};
    wt_material_desc gold = wt_material_defaults();
    gold.base_color[1] = 0.77f;
    gold.base_color[2] = 0.34f;
    gold.roughness = 0.2f;
    wt_instance_desc ball = wt_instance_defaults();
    wt_environment_desc studio = wt_environment_defaults();
    studio.color[0] = studio.color[1] = studio.color[2] = 1;
    wt_image image;
    return wt_scene_add_mesh(scene, &sphere, &ball.mesh, error) ||
           wt_scene_add_material(scene, &gold, &ball.material, error) ||
           wt_scene_add_instance(scene, &ball, NULL, error) || wt_image_studio(&image, error) ||
           wt_scene_add_image(scene, &image, &studio.image, error) ||
           wt_scene_set_environment(scene, &studio, error);
}

int main(int argc, char **argv) {
    wt_camera_desc camera = wt_camera_defaults();
    camera.transform = wt_transform_look_at((double[]){0, 1, 4}, (double[]){0, 0, 0});
    wt_render_settings settings = wt_render_defaults();
    settings.width = settings.height = 192;
    wt_device_desc best = wt_device_defaults();

    wt_error error;
    wt_scene *scene = NULL;
    wt_device *device = NULL;
    wt_renderer *renderer = NULL;
    wt_image picture = {0};
    bool failed = wt_scene_create(&scene, &error) || build_failed(scene, &error) ||
                  wt_device_create(&best, &device, &error) ||
                  wt_renderer_create(device, &renderer, &error) ||
                  wt_renderer_commit(renderer, scene, &camera, &settings, &error) ||
                  wt_renderer_render(renderer, 16, (wt_progress){0}, &error) ||
                  wt_renderer_display(renderer, WT_TONEMAP_NEUTRAL, 0, &picture, &error) ||
                  wt_image_save(argc > 1 ? argv[1] : "sphere.png", &picture, &error);
    if (failed) fprintf(stderr, "%s\n", error.message);

    wt_image_release(&picture);
    wt_renderer_destroy(renderer);
    wt_device_destroy(device);
    wt_scene_destroy(scene);
    return failed;
}

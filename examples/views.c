// Renders a turntable in the background, and saves its views as one tall picture.
#include "still_life.h"

#include <math.h>
#include <stdio.h>

enum { VIEWS = 8, SIDE = 96 };

static bool turntable_failed(wt_renderer *renderer, const wt_scene *scene, wt_image *strip,
                             wt_error *error) {
    wt_camera_desc cameras[VIEWS];
    for (int i = 0; i < VIEWS; i++) {
        double angle = 2 * M_PI * i / VIEWS;
        cameras[i] = wt_camera_defaults();
        cameras[i].transform = wt_transform_look_at((double[]){5 * sin(angle), 2, 5 * cos(angle)},
                                                    (double[]){0, 0, 0});
    }
    wt_render_settings settings = wt_render_defaults();
    settings.width = settings.height = SIDE;
    wt_views_output color = {WT_AOV_COLOR, strip->pixels, wt_image_bytes(strip) / sizeof(float)};
    wt_views_desc desc = {.cameras = cameras,
                          .camera_count = VIEWS,
                          .samples = 16,
                          .outputs = &color,
                          .output_count = 1};
    wt_views *views = NULL;
    wt_status status = wt_renderer_start_views(renderer, scene, &settings, &desc, &views, error);
    for (bool ended = false; status == WT_OK && !ended;) {
        status = wt_views_wait(views, 0.5, &ended, error);
        printf("%3.0f %%\n", 100 * wt_views_progress(views));
    }
    wt_views_destroy(views);
    return status != WT_OK;
}

int main(void) {
    wt_error error;
    wt_device_desc best = wt_device_defaults();
    wt_scene *scene = NULL;
    wt_device *device = NULL;
    wt_renderer *renderer = NULL;
    wt_image strip = {0};
    bool failed = wt_scene_create(&scene, &error) || still_life_failed(scene, &error) ||
                  wt_device_create(&best, &device, &error) ||
                  wt_renderer_create(device, &renderer, &error) ||
                  wt_image_allocate(&strip, SIDE, VIEWS * SIDE, 3, WT_PIXEL_F32, &error) ||
                  turntable_failed(renderer, scene, &strip, &error) ||
                  wt_image_save("views.pfm", &strip, &error);
    if (failed) fprintf(stderr, "%s\n", error.message);
    wt_image_release(&strip);
    wt_renderer_destroy(renderer);
    wt_device_destroy(device);
    wt_scene_destroy(scene);
    return failed;
}

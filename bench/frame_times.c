// Records how long the viewer's moving frames take at many qualities, for the governor's test.
//
//     bench_frame_times WxH SCENE... > tests/viewer/frame_times.csv
//
// A row is the scene, the render scale, the bounces, the samples and several frames' milliseconds.
#include "common.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FRAMES = 4, WARM_UP_FRAMES = 30 };

static double time_frame(wt_renderer *renderer, const wt_scene *scene, wt_camera_desc *camera,
                         const wt_render_settings *settings, uint32_t samples) {
    camera->transform.m[0][3] += 1e-4;
    double start = now_ms();
    require(wt_renderer_next_frame(renderer, scene, camera, settings, &error));
    require(wt_renderer_render(renderer, samples, (wt_progress){0}, &error));
    return now_ms() - start;
}

static void time_scene(wt_renderer *renderer, const char *path, const wt_options *options) {
    static const float scales[] = {0.125f, 0.25f, 0.5f, 0.75f, 1};
    static const uint32_t gears[][2] = {{2, 1},
                                        {4, 1},
                                        {8, 1},
                                        {WT_MAX_BOUNCES, 1},
                                        {WT_MAX_BOUNCES, 2},
                                        {WT_MAX_BOUNCES, 4},
                                        {WT_MAX_BOUNCES, 8}};
    wt_job *job;
    wt_camera_desc camera;
    wt_render_settings settings;
    require(wt_job_open(path, options, &job, &error));
    require(wt_job_prepare(job, &camera, &settings, &error));
    const wt_scene *scene = wt_asset_scene(wt_job_asset(job));
    settings.temporal_denoiser = settings.time_stages = true;
    for (int i = 0; i < WARM_UP_FRAMES; i++) time_frame(renderer, scene, &camera, &settings, 1);
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    for (size_t g = 0; g < sizeof gears / sizeof *gears; g++)
        for (size_t s = 0; s < sizeof scales / sizeof *scales; s++) {
            settings.bounces = gears[g][0];
            settings.render_scale = scales[s];
            time_frame(renderer, scene, &camera, &settings, 1); // it may compile kernels
            printf("%.*s,%g,%u,%u", (int)strcspn(name, "."), name, scales[s], gears[g][0],
                   gears[g][1]);
            for (int i = 0; i < FRAMES; i++)
                printf(",%.3f", time_frame(renderer, scene, &camera, &settings, gears[g][1]));
            putchar('\n');
        }
    wt_job_destroy(job);
}

int main(int argc, char **argv) {
    if (argc < 3) {
        fprintf(stderr, "Usage: %s WxH SCENE...\n", argv[0]);
        return 2;
    }
    wt_options options = wt_options_defaults(WT_COMMAND_VIEW);
    require(wt_options_set(&options, WT_COMMAND_VIEW, "size", argv[1], &error));
    wt_device_desc desc = wt_device_defaults();
    wt_device *device;
    wt_renderer *renderer;
    require(wt_device_create(&desc, &device, &error));
    require(wt_renderer_create(device, &renderer, &error));
    printf("# bench_frame_times %s, on %s\n", argv[1], wt_device_get_info(device)->name);
    for (int i = 2; i < argc; i++) time_scene(renderer, argv[i], &options);
    wt_renderer_destroy(renderer);
    wt_device_destroy(device);
    return 0;
}

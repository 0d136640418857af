// Times one step of gradient descent through the public API, for bench/peers/race_gradient.py.
// Its last line sets the gradient beside a central difference of the renderer's own pictures.
//
//     bench_gradient_step SCENE WIDTH HEIGHT SPP BOUNCES STEPS MATERIAL:PARAMETER_BITS...
#include "common.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { FIRST_MATERIAL = 7 };
static const float TARGET = 0.1f, NUDGE = 1.0f / 64;
static const double WARM_UP_MS = 400;

typedef struct problem {
    wt_scene *scene;
    wt_renderer *renderer;
    wt_render_settings settings;
    wt_gradient_desc gradient;
    double render_ms, gradient_ms;
} problem;

// Keeps each colour within the range, and then adds to it.
static void move_colors(problem *p, float margin, float change) {
    for (uint32_t i = 0; i < p->gradient.material_count; i++) {
        wt_material_id id = p->gradient.materials[i].material;
        wt_material_desc desc = *wt_scene_get_material(p->scene, id);
        for (int c = 0; c < 3; c++)
            desc.base_color[c] = fminf(fmaxf(desc.base_color[c], margin), 1 - margin) + change;
        require(wt_scene_set_material(p->scene, id, &desc, &error));
    }
}

static wt_image render(problem *p) {
    const wt_camera_desc *camera = wt_scene_get_camera(p->scene, wt_scene_camera_at(p->scene, 0));
    require(wt_renderer_commit(p->renderer, p->scene, camera, &p->settings, &error));
    require(wt_renderer_render(p->renderer, p->gradient.samples, (wt_progress){0}, &error));
    wt_image picture;
    require(wt_renderer_read(p->renderer, WT_AOV_COLOR, &picture, &error));
    return picture;
}

// Returns the adjoint. The edits write the values back unchanged, so every step times the same
// work.
static wt_image step(problem *p) {
    double start = now_ms();
    move_colors(p, 0, 0);
    p->settings.seed++;
    wt_image picture = render(p);
    float *values = picture.pixels;
    size_t count = wt_image_bytes(&picture) / sizeof *values;
    float share = 2 / (float)count;
    for (size_t i = 0; i < count; i++) values[i] = share * (values[i] - TARGET);
    double middle = now_ms();
    p->gradient.adjoint = &picture;
    require(wt_renderer_gradient(p->renderer, p->scene, &p->gradient, &error));
    p->gradient.adjoint = NULL;
    p->render_ms = middle - start;
    p->gradient_ms = now_ms() - middle;
    return picture;
}

// Steps, and returns the sum of the derivatives by all colours. `difference` may be null.
static double color_gradient(problem *p, double *difference) {
    wt_image adjoint = step(p);
    p->settings.seed += difference != NULL; // the adjoint must not share these pictures' noise
    for (int side = -1; difference && side <= 1; side += 2) {
        move_colors(p, 0, (float)side * NUDGE);
        wt_image picture = render(p);
        const float *weights = adjoint.pixels, *values = picture.pixels;
        for (size_t i = 0; i < wt_image_bytes(&picture) / sizeof *values; i++)
            *difference += (double)side * weights[i] * values[i] / (2 * NUDGE);
        wt_image_release(&picture);
        move_colors(p, 0, (float)-side * NUDGE);
    }
    wt_image_release(&adjoint);
    double sum = 0;
    for (uint32_t i = 0; i < p->gradient.material_count; i++)
        for (int c = 0; c < 3; c++) sum += p->gradient.materials[i].base_color[c];
    return sum;
}

static uint32_t number(const char *text) {
    return (uint32_t)strtoul(text, NULL, 10);
}

int main(int argc, char **argv) {
    if (argc <= FIRST_MATERIAL) {
        fprintf(stderr, "usage: %s SCENE WIDTH HEIGHT SPP BOUNCES STEPS MATERIAL:BITS...\n",
                argv[0]);
        return 2;
    }
    wt_asset *asset;
    wt_device *device;
    wt_device_desc device_desc = wt_device_defaults();
    require(wt_asset_open(argv[1], NULL, &asset, &error));
    require(wt_device_create(&device_desc, &device, &error));
    problem p = {wt_asset_scene(asset), NULL, wt_render_defaults(), wt_gradient_defaults(), 0, 0};
    require(wt_renderer_create(device, &p.renderer, &error));
    p.settings.edits = WT_EDITS_EXACT; // nothing compiles in the background
    p.settings.caustics = WT_CAUSTICS_OFF;
    p.settings.width = number(argv[2]);
    p.settings.height = number(argv[3]);
    p.gradient.samples = number(argv[4]);
    p.settings.bounces = number(argv[5]);
    p.gradient.material_count = (uint32_t)(argc - FIRST_MATERIAL);
    p.gradient.materials = calloc(p.gradient.material_count, sizeof *p.gradient.materials);
    if (!p.gradient.materials || !wt_scene_count(p.scene).cameras) exit(1);
    for (uint32_t i = 0; i < p.gradient.material_count; i++) {
        char *rest;
        uint32_t index = (uint32_t)strtoul(argv[FIRST_MATERIAL + i], &rest, 10);
        p.gradient.materials[i].material = wt_scene_material_at(p.scene, index);
        p.gradient.materials[i].parameters = *rest ? number(rest + 1) : WT_PARAMETERS_SURFACE;
    }

    color_gradient(&p, NULL); // compiles
    for (double end = now_ms() + WARM_UP_MS; now_ms() < end;) color_gradient(&p, NULL);
    for (uint32_t steps = number(argv[6]); steps > 0; steps--) {
        double sum = color_gradient(&p, NULL);
        printf("{\"render_ms\": %g, \"gradient_ms\": %g, \"color_gradient\": %g}\n", p.render_ms,
               p.gradient_ms, sum);
    }
    move_colors(&p, 2 * NUDGE, 0);
    double gradient = 0, difference = 0;
    for (uint32_t steps = number(argv[6]); steps > 0; steps--)
        gradient += color_gradient(&p, &difference);
    printf("{\"gradient_over_difference\": %g}\n", gradient / difference);
    free(p.gradient.materials);
    wt_renderer_destroy(p.renderer);
    wt_device_destroy(device);
    wt_asset_destroy(asset);
    return 0;
}

// The scene that the examples share: a ball on a floor, under a lamp.
#ifndef EXAMPLES_STILL_LIFE_H
#define EXAMPLES_STILL_LIFE_H

#include <wavetrace/wavetrace.h>

// WT_OK is 0, so a chain like this stops at the first call that fails.
static bool still_life_failed(wt_scene *scene, wt_error *error) {
    wt_mesh_desc sphere = {.shape = WT_SHAPE_SPHERE};
    wt_mesh_desc square = {.vertex_count = 4,
                           .triangle_count = 2,
                           .positions = (float[]){-9, -1, -9, -9, -1, 9, 9, -1, 9, 9, -1, -9},
                           .indices = (uint32_t[]){0, 1, 2, 0, 2, 3}};
    wt_material_desc chalk = wt_material_defaults(), paint = chalk;
    chalk.metallic = paint.metallic = 0;
    paint.name = "paint";
    paint.base_color[1] = paint.base_color[2] = paint.roughness = 0.2f;
    wt_instance_desc ball = wt_instance_defaults(), ground = ball;
    ball.name = "ball";
    wt_light_desc lamp = wt_light_defaults();
    lamp.type = WT_LIGHT_SPHERE;
    lamp.transform = wt_transform_look_at((double[]){3, 5, 3}, (double[]){0, 0, 0});
    lamp.radius = 1.5f;
    lamp.intensity = 15;
    return wt_scene_add_mesh(scene, &sphere, &ball.mesh, error) ||
           wt_scene_add_mesh(scene, &square, &ground.mesh, error) ||
           wt_scene_add_material(scene, &paint, &ball.material, error) ||
           wt_scene_add_material(scene, &chalk, &ground.material, error) ||
           wt_scene_add_instance(scene, &ball, NULL, error) ||
           wt_scene_add_instance(scene, &ground, NULL, error) ||
           wt_scene_add_light(scene, &lamp, NULL, error);
}

#endif

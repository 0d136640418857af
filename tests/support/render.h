// Building small scenes in memory, and rendering them on the tests' device.
#ifndef WT_TESTS_RENDER_H
#define WT_TESTS_RENDER_H

#include "base/vector.h"
#include "support/gpu.h"
#include "wavetrace/render.h"

// A scene, and how to look at it.
typedef struct test_stage {
    wt_scene *scene;
    wt_camera_desc camera;
    wt_render_settings settings;
    wt_render_stats stats; // of the last render
} test_stage;

// Empty and black, `size` pixels square, seen from (0, 0, 5) towards the origin.
test_stage test_stage_begin(uint32_t size);
void test_stage_end(test_stage *stage);
void test_look(test_stage *stage, wt_vec3 from, wt_vec3 at, double fov_degrees);

// Scales along the axes, then moves.
wt_transform test_place(wt_vec3 position, wt_vec3 scale);

// Both are double-sided.
wt_material_desc test_lambert(float albedo);
wt_material_desc test_glass(float ior); // smooth, clear and solid

// The square [-1, 1]^2 in the XY plane, facing +Z, with UVs from its top left.
wt_mesh_id test_square(test_stage *stage);
// The cube [-1, 1]^3, facing outwards.
wt_mesh_id test_cube(test_stage *stage);
// A closed unit sphere of triangles, `segments` around and half as many from pole to pole.
wt_mesh_id test_ball(test_stage *stage, uint32_t segments, bool smooth);
wt_mesh_id test_shape(test_stage *stage, wt_shape shape);

wt_instance_id test_add(test_stage *stage, wt_mesh_id mesh, wt_material_desc material,
                        wt_transform transform);
void test_environment(test_stage *stage, float radiance);

// Fails on a validation message or an invalid sample. End the result with wt_image_release.
wt_image test_render(test_stage *stage, uint32_t samples);
// One of the outputs that take no samples.
wt_image test_render_aov(test_stage *stage, wt_aov aov);
// The mean of one channel, or of all if `channel` is negative.
double test_mean(const wt_image *image, int channel);
// Renders, and returns the mean of all channels.
double test_render_mean(test_stage *stage, uint32_t samples);
const float *test_pixel(const wt_image *image, uint32_t x, uint32_t y);

#endif

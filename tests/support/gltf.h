// Writing small glTF files, in a scratch folder, and loading them. JSON is given with ' for ".
#ifndef WT_TESTS_GLTF_H
#define WT_TESTS_GLTF_H

#include "support/scratch.h"
#include "support/test.h"
#include "wavetrace/asset.h"

// The asset last opened, and its scene. Each test starts with the default `gltf_options`.
extern wt_asset *gltf_asset;
extern wt_scene *gltf_scene;
extern wt_load_options gltf_options;

int gltf_enter(void **state);
int gltf_leave(void **state);
#define gltf_test(test) cmocka_unit_test_setup_teardown(test, gltf_enter, gltf_leave)

// Views and accessors are numbered from 0 as they are added, and last until the test ends.
// `members` is JSON to add, or null.
int gltf_view(const void *bytes, size_t size, const char *members);
int gltf_accessor(const char *members);
// Adds a view, and an accessor that covers it.
int gltf_floats(int width, size_t count, const float *values);
#define FLOATS(width, ...)                                                                         \
    gltf_floats(width, sizeof((float[]){__VA_ARGS__}) / sizeof(float) / (width),                   \
                (float[]){__VA_ARGS__})
int gltf_indices(size_t count, const uint32_t *values);
#define INDICES(...)                                                                               \
    gltf_indices(sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t), (uint32_t[]){__VA_ARGS__})

// Adds the triangle (0, 0, 0), (1, 0, 0), (0, 1, 0). As accessor 0, these two show it.
void gltf_triangle(void);
#define TRIANGLE_MESH "'meshes':[{'primitives':[{'attributes':{'POSITION':0},'material':0}]}]"
#define TRIANGLE TRIANGLE_MESH ",'nodes':[{'mesh':0}]"

// Writes the views, the accessors and `members` as a .glb, or else with a data.bin in the working
// folder.
void gltf_write(const char *path, const char *members);
// Writes `json` as it is, but for the quotes.
void gltf_write_json(const char *path, const char *json);
// A PNG of one grey pixel.
void gltf_write_pixel(const char *path, uint8_t code);

wt_status gltf_open(const char *path);
// Writes and opens scene.glb.
__attribute__((format(printf, 1, 2))) wt_status gltf_load(const char *format, ...);

const wt_instance_desc *gltf_instance(uint32_t index);
const wt_mesh_desc *gltf_mesh(uint32_t instance);
const wt_material_desc *gltf_material(uint32_t instance);

// The ignored list has `count` lines, and one of them holds `text`.
void assert_ignored(uint32_t count, const char *text);
// Within 1e-5.
#define assert_floats(values, ...)                                                                 \
    for (size_t at_ = 0; at_ < sizeof((double[]){__VA_ARGS__}) / sizeof(double); at_++)            \
    assert_near((values)[at_], ((double[]){__VA_ARGS__})[at_], 1e-5)
// Where a corner of an instance's triangles lies in the world.
void gltf_corner(uint32_t instance, uint32_t corner, double world[3]);
#define assert_corner(instance, corner, x, y, z)                                                   \
    do {                                                                                           \
        double world_[3];                                                                          \
        gltf_corner(instance, corner, world_);                                                     \
        assert_floats(world_, x, y, z);                                                            \
    } while (0)

#endif

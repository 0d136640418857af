// Loading a mesh file, and measuring what it holds.
#ifndef WT_TESTS_MODEL_H
#define WT_TESTS_MODEL_H

#include "support/scratch.h"
#include "support/test.h"
#include "wavetrace/asset.h"

// The asset that was loaded last, and its scene.
extern wt_asset *model_asset;
extern wt_scene *model_scene;

// `options` may be null.
wt_status model_open(const char *path, const wt_load_options *options);
// Writes the file first.
wt_status model_load(const char *path, const char *text);

// Those of the instance added `index`-th.
const wt_mesh_desc *model_mesh(uint32_t index);
const wt_material_desc *model_material(uint32_t index);

// The values at a triangle's corner: `corner` counts through the mesh's indices.
#define model_at(mesh, array, width, corner)                                                       \
    ((mesh)->array + (size_t)(width) * (mesh)->indices[corner])
#define assert_floats(values, ...)                                                                 \
    for (size_t at = 0; at < sizeof((double[]){__VA_ARGS__}) / (sizeof(double)); at++)             \
    assert_near((values)[at], ((double[]){__VA_ARGS__})[at], 1e-4)

// The area of all triangles that face +Z, or `backwards`.
double model_area(bool backwards);
// The ignored list, with "; " after each line.
const char *model_ignored(void);

#endif

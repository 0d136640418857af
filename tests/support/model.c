#include "support/model.h"

#include "base/vector.h"

#include <stdio.h>

wt_asset *model_asset;
wt_scene *model_scene;

wt_status model_open(const char *path, const wt_load_options *options) {
    wt_asset_destroy(model_asset);
    wt_status status = wt_asset_open(path, options, &model_asset, &test_error);
    model_scene = model_asset ? wt_asset_scene(model_asset) : NULL;
    return status;
}

wt_status model_load(const char *path, const char *text) {
    scratch_write_text(path, text);
    return model_open(path, NULL);
}

static const wt_instance_desc *instance_at(uint32_t index) {
    const wt_instance_desc *instance =
        wt_scene_get_instance(model_scene, wt_scene_instance_at(model_scene, index));
    assert_non_null(instance);
    return instance;
}

const wt_mesh_desc *model_mesh(uint32_t index) {
    return wt_scene_get_mesh(model_scene, instance_at(index)->mesh);
}

const wt_material_desc *model_material(uint32_t index) {
    return wt_scene_get_material(model_scene, instance_at(index)->material);
}

double model_area(bool backwards) {
    double sum = 0;
    for (uint32_t i = 0; i < wt_scene_count(model_scene).instances; i++) {
        const wt_mesh_desc *mesh = model_mesh(i);
        for (size_t t = 0; t < mesh->triangle_count; t++) {
            wt_vec3 p[3];
            for (size_t k = 0; k < 3; k++)
                p[k] = wt_vec3_load(model_at(mesh, positions, 3, 3 * t + k));
            wt_vec3 normal = wt_vec3_cross(wt_vec3_sub(p[1], p[0]), wt_vec3_sub(p[2], p[0]));
            if ((normal.z < 0) == backwards) sum += wt_vec3_length(normal) / 2;
        }
    }
    return sum;
}

const char *model_ignored(void) {
    static char all[4096];
    all[0] = '\0';
    size_t used = 0;
    for (uint32_t i = 0; i < wt_asset_count(model_asset, WT_ASSET_IGNORED) && used < sizeof all;
         i++)
        used += (size_t)snprintf(all + used, sizeof all - used, "%s; ",
                                 wt_asset_item(model_asset, WT_ASSET_IGNORED, i));
    return all;
}

// The size of what a scene shows.
#include "scene/scene.h"

// With no list, the first `count`.
wt_scene_extent wt_scene_measure_some(const wt_scene *scene, const uint32_t *instances,
                                      size_t count) {
    wt_scene_extent extent = {0};
    bool bounded = false;
    for (size_t k = 0; k < count; k++) {
        size_t i = instances ? instances[k] : k;
        if (i >= scene->instances.count) continue;
        const wt_instance_desc *instance = &scene->instances.items[i];
        if (!instance->visible) continue;
        const wt_mesh *mesh = &scene->meshes.items[instance->mesh.index];
        extent.instances++;
        extent.triangles += mesh->desc.triangle_count;
        if (mesh->bounds.lower.x > mesh->bounds.upper.x) continue;
        for (int axis = 0; axis < 3; axis++) {
            const double *row = instance->transform.m[axis];
            double lower = row[3], upper = row[3];
            for (int j = 0; j < 3; j++) {
                double a = row[j] * mesh->bounds.lower.at[j], b = row[j] * mesh->bounds.upper.at[j];
                lower += WT_MIN(a, b);
                upper += WT_MAX(a, b);
            }
            extent.lower[axis] = bounded ? WT_MIN(extent.lower[axis], lower) : lower;
            extent.upper[axis] = bounded ? WT_MAX(extent.upper[axis], upper) : upper;
        }
        bounded = true;
    }
    return extent;
}

wt_scene_extent wt_scene_measure(const wt_scene *scene) {
    return wt_scene_measure_some(scene, NULL, scene->instances.count);
}

// The objects that ids stand for: a scene's instances, then its area lights.
#ifndef WT_SCENE_OBJECTS_H
#define WT_SCENE_OBJECTS_H

#include "scene/scene.h"

typedef struct wt_object {
    const char *name;
    const wt_transform *transform;
    const wt_mesh_desc *mesh; // null for a light
    uint32_t material;        // each light has its own, after the scene's
} wt_object;

// Borrows from the scene. From malloc; null if memory runs out.
wt_object *wt_scene_objects(const wt_scene *scene, size_t *count);

#endif

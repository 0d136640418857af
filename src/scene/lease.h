// Keeps the meshes and images that a scene has at one moment in memory, whatever edits follow.
#ifndef WT_SCENE_LEASE_H
#define WT_SCENE_LEASE_H

#include "scene/scene.h"

// Null if memory runs out. Both are thread-safe, and a lease may outlive its scene.
wt_lease *wt_lease_take(const wt_scene *scene);
void wt_lease_end(wt_lease *lease);

// For the scene's edits: these release and zero an object, once no earlier lease needs it.
void wt_lease_retire_mesh(wt_scene *scene, wt_mesh *mesh);
void wt_lease_retire_image(wt_scene *scene, wt_image *image);

#endif

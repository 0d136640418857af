// Finding the meshes that a scene holds more than once, so that they can share a prototype.
#ifndef WT_RENDER_TWINS_H
#define WT_RENDER_TWINS_H

#include "scene/scene.h"

// `twins` has an entry for each mesh. It comes in as the mesh's own index, or as WT_NONE for one
// that takes no part, and leaves as the index of the first mesh with the same arrays, bit for bit.
wt_status wt_find_twins(const wt_scene *scene, uint32_t *twins, wt_error *error);

#endif

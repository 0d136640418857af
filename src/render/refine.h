// Cutting a vast mesh finer towards the scene's origin.
//
// A ray must start further from a triangle the longer its sides are: a centimetre from a tilted
// floor of 10 km, which would detach the shadow of a small thing that stands on it.
#ifndef WT_RENDER_REFINE_H
#define WT_RENDER_REFINE_H

#include "scene/scene.h"

// Halves each edge that is longer, in the world, than both `longest` and its distance from the
// origin. `refined` stays zeroed if there is none, or if the work would exceed `*budget`, which
// counts vertices and triangles and is reduced by what was looked at.
wt_status wt_mesh_refine(const wt_mesh *mesh, const wt_transform *to_world, double longest,
                         uint32_t *budget, wt_mesh *refined, wt_error *error);

#endif

// Finding the materials that let rays by in the same way all over, which traversal handles fast.
#ifndef WT_RENDER_COVERAGE_H
#define WT_RENDER_COVERAGE_H

#include "scene/scene.h"

typedef enum wt_alpha_memo { WT_IMAGE_UNSEEN, WT_IMAGE_OPAQUE, WT_IMAGE_CLEAR } wt_alpha_memo;

// The share of rays that the material stops, or -1 if that varies or it is thin glass. `memo` has
// an entry for each of the scene's images, and starts zeroed.
float wt_plain_coverage(const wt_scene *scene, const wt_material_desc *desc, wt_alpha_memo *memo);

#endif

// Turning meshes into the GPU's triangle records, on all cores.
#ifndef WT_RENDER_BAKE_H
#define WT_RENDER_BAKE_H

#include "render/layout.h"

// The copies of the layout's last update, packed.
typedef struct wt_baked {
    wt_gpu_triangle *triangles;
    wt_gpu_shading *shadings;
    wt_vec2 *uvs;
    wt_vec4 *colors;
} wt_baked;

wt_status wt_bake(const wt_placements *placements, const wt_layout *layout, wt_baked *baked,
                  wt_error *error);
void wt_baked_release(wt_baked *baked);

#endif

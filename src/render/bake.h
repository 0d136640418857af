// Turning meshes into the GPU's triangle records, on all cores.
#ifndef WT_RENDER_BAKE_H
#define WT_RENDER_BAKE_H

#include "render/layout.h"

// The copies of the layout's last update, packed, but for their shading records.
typedef struct wt_baked {
    wt_gpu_triangle *triangles;
    wt_vec2 *uvs;
    wt_vec4 *colors;
} wt_baked;

wt_status wt_bake(const wt_placements *placements, const wt_layout *layout, wt_baked *baked,
                  wt_error *error);
// Writes `count` of the packed shading records, from number `first` on. It never reads `to`.
void wt_bake_shadings(const wt_placements *placements, const wt_layout *layout, size_t first,
                      size_t count, wt_gpu_shading *to);
void wt_baked_release(wt_baked *baked);

#endif

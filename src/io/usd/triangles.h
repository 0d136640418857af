// Cutting a USD mesh into the scene's meshes, one for each subset and UDIM tile.
#ifndef WT_IO_USD_TRIANGLES_H
#define WT_IO_USD_TRIANGLES_H

#include "io/usd/stage.h"

// A mesh whose indices have all been checked.
typedef struct wt_usd_faces {
    wt_usd_mesh mesh;
    uint32_t names[WT_USD_MAX_CHANNELS]; // of the primvar in each channel, or WT_USD_NONE
    const uint32_t *subsets;             // for each face of the cage; WT_USD_NONE in a hole
    bool left_handed, flip_normals;
} wt_usd_faces;

typedef struct wt_usd_corner {
    uint32_t corner, point, face; // `face` is the cage's
} wt_usd_corner;

static inline const float *wt_usd_at(const wt_usd_value *channel, wt_usd_corner at) {
    const uint32_t elements[] = {0, at.face, at.point, at.point, at.corner};
    size_t element = elements[channel->interpolation];
    if (channel->indices) element = (size_t)channel->indices[element];
    return channel->floats + element * channel->width;
}

// Fills `built` in each part that has faces, and adds parts as needed.
wt_status wt_usd_triangulate(const wt_usd_faces *faces, wt_usd_geometry *geometry, wt_error *error);

#endif

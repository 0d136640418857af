// How far the corners of deforming meshes have moved since the previous frame.
#ifndef WT_RENDER_DEFORMATION_H
#define WT_RENDER_DEFORMATION_H

#include "gpu/buffer.h"
#include "scene/scene.h"

typedef struct wt_mesh_shape {
    uint64_t stamp;
    wt_vec3 *positions; // a copy; null unless the mesh deforms
    uint32_t vertex_count;
    uint32_t first_corner; // among this frame's shifts; WT_NONE if it has kept its shape
} wt_mesh_shape;

// Starts zeroed.
typedef struct wt_deformation {
    WT_ARRAY(wt_mesh_shape) shapes; // one for each of the scene's meshes
    wt_buffer
        shifts; // a wt_vec3 for each corner, in object space: from where it is to where it was
} wt_deformation;

// Compares the meshes with those of the last call, unless it starts `afresh`.
wt_status wt_deformation_follow(wt_deformation *deformation, wt_device *device,
                                const wt_scene *scene, bool afresh, wt_error *error);
void wt_deformation_release(wt_deformation *deformation);

#endif

// Making the tangents that a file leaves out.
#ifndef WT_IO_MESH_TANGENTS_H
#define WT_IO_MESH_TANGENTS_H

#include "scene/scene.h"

// Gives a mesh that has `uv_set` and no tangents those of MikkTSpace. Vertices may be split.
wt_status wt_mesh_add_tangents(wt_mesh *mesh, uint32_t uv_set, wt_error *error);

#endif

// Finding the solids that a camera stands in.
#ifndef WT_RENDER_CAMERA_MEDIA_H
#define WT_RENDER_CAMERA_MEDIA_H

#include "render/styles.h"

// The last answer. Starts zeroed.
typedef struct wt_media_memo {
    uint64_t key;
    wt_uvec2 media;
} wt_media_memo;

// As a path holds them; see stage/media.glsl. A solid counts if its mesh is closed, faces outwards
// and holds the whole of the camera's near plane. `aspect` is the picture's width over its height.
wt_uvec2 wt_camera_media(wt_media_memo *memo, const wt_scene *scene, const wt_style_set *styles,
                         const wt_camera_desc *camera, double aspect);

#endif

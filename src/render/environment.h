// An environment image on the GPU, with the tables that draw directions from it.
#ifndef WT_RENDER_ENVIRONMENT_H
#define WT_RENDER_ENVIRONMENT_H

#include "gpu/buffer.h"
#include "interop/light.h"
#include "scene/scene.h"

typedef struct wt_environment_map {
    wt_buffer texels, sums, guides;
    uint64_t stamp; // of the image that it was built from; 0 if there is no map
    uint32_t guide_size;
    double drawn_radiance; // the mean over the sphere of the part that light sampling covers
} wt_environment_map;

// Fills all of `gpu` but its share. The map is rebuilt only if the image changed.
wt_status wt_environment_update(wt_environment_map *map, wt_device *device, const wt_scene *scene,
                                wt_gpu_environment *gpu, wt_error *error);
void wt_environment_release(wt_environment_map *map);

#endif

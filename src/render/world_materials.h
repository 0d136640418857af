// Spreading the edits of images and materials to the parts of a world that depend on them.
#ifndef WT_RENDER_WORLD_MATERIALS_H
#define WT_RENDER_WORLD_MATERIALS_H

#include "render/world.h"

// Lists the materials that have changed, follows their styles, and marks the placements and
// emitters that this concerns. Sets `retinted` if an emitter has only another emission. Uses no
// device.
wt_status wt_world_restyle(wt_world *world, const wt_scene *scene, bool *retinted, wt_error *error);
// Then brings those materials, and the images, up to date on the device.
wt_status wt_world_upload_materials(wt_world *world, wt_device *device, const wt_scene *scene,
                                    wt_error *error);

#endif

// Which objects refer to which, so that none is removed from under another.
#ifndef WT_SCENE_USES_H
#define WT_SCENE_USES_H

#include "scene/scene.h"

// Each counts the references of the object in slot `index`, or with `add` false, forgets them.
void wt_uses_of_instance(wt_scene *scene, uint32_t index, bool add);
void wt_uses_of_material(wt_scene *scene, uint32_t index, bool add);
void wt_uses_of_environment(wt_scene *scene, bool add);

// Fails, naming a user, if the object has any.
wt_status wt_uses_require_none(const wt_scene *scene, wt_scene_part part, uint32_t index,
                               wt_error *error);

#endif

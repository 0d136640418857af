// Range checks on descriptors. A failure names the object and the field.
#ifndef WT_SCENE_CHECK_H
#define WT_SCENE_CHECK_H

#include "wavetrace/scene.h"

wt_status wt_check_material(const wt_scene *scene, const wt_material_desc *desc, wt_error *error);
wt_status wt_check_instance(const wt_scene *scene, const wt_instance_desc *desc, wt_error *error);
wt_status wt_check_light(const wt_scene *scene, const wt_light_desc *desc, wt_error *error);
wt_status wt_check_camera(const wt_scene *scene, const wt_camera_desc *desc, wt_error *error);
wt_status wt_check_environment(const wt_scene *scene, const wt_environment_desc *desc,
                               wt_error *error);

#endif

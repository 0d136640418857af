// The scene's storage, for the importers and the renderer. An id's `index` indexes these arrays.
// A removed object leaves a blank in its slot: hidden, empty and with no name.
#ifndef WT_SCENE_SCENE_H
#define WT_SCENE_SCENE_H

#include "base/memory.h"
#include "base/vector.h"
#include "scene/slots.h"
#include "wavetrace/scene.h"

// Each edit stamps its part with a number that no other edit in the process has. A renderer
// compares stamps, so any number of renderers can follow one scene.
typedef enum wt_scene_part {
    WT_PART_IMAGES,
    WT_PART_MESHES,
    WT_PART_MATERIALS,
    WT_PART_INSTANCES,
    WT_PART_LIGHTS,
    WT_PART_ENVIRONMENT,
    WT_PART_COUNT,
    WT_PART_CAMERAS = WT_PART_COUNT // has no stamp: a renderer is handed one at each commit
} wt_scene_part;

typedef struct wt_mesh {
    wt_mesh_desc desc; // owns its name and arrays
    wt_box bounds;     // of the vertices that triangles use
    uint64_t stamp;    // of the edit that put it in its scene
} wt_mesh;

typedef struct wt_lease wt_lease;

// What a renderer reads of it must also be copied in scene/mirror.c.
struct wt_scene {
    uint32_t generation; // tells it from other scenes
    WT_ARRAY(wt_image) images;
    WT_ARRAY(wt_mesh) meshes;
    WT_ARRAY(wt_material_desc) materials;
    WT_ARRAY(wt_instance_desc) instances;
    WT_ARRAY(wt_light_desc) lights;
    WT_ARRAY(wt_camera_desc) cameras;
    wt_environment_desc environment;
    uint64_t stamps[WT_PART_COUNT];
    wt_slots slots[WT_PART_CAMERAS + 1];          // the environment's are unused
    WT_ARRAY(wt_link) mesh_users, material_users; // for each instance; see wt_slot.first_user
    wt_lease *lease;                              // the latest, or null
};

// Visits the instances of a mesh or material; `links` is `mesh_users` or `material_users`.
#define WT_FOR_USERS(user, scene, part, links, index)                                              \
    for (uint32_t user = (scene)->slots[part].all.items[index].first_user; user != WT_NO_SLOT;     \
         user = (scene)->links.items[user].next)

static inline bool wt_light_has_area(const wt_light_desc *light) {
    return light->type >= WT_LIGHT_SPHERE;
}

// Checks a mesh whose arrays came from malloc and takes them over, also when it fails. The name is
// copied. Touches no scene, so importers call it on all cores.
wt_status wt_mesh_adopt(const wt_mesh_desc *desc, wt_mesh *mesh, wt_error *error);
// The same for borrowed arrays, which it copies.
wt_status wt_mesh_copy(const wt_mesh_desc *desc, wt_mesh *mesh, wt_error *error);
void wt_mesh_release(wt_mesh *mesh);

// One of a mesh's arrays of `width` floats a vertex; `*values` may be null.
typedef struct wt_attribute {
    const char *name;
    const float **values;
    size_t width;
} wt_attribute;

enum { WT_ATTRIBUTE_COUNT = 4 + WT_MAX_UV_SETS };

void wt_mesh_attributes(wt_mesh_desc *desc, wt_attribute list[WT_ATTRIBUTE_COUNT]);

// Both take over `mesh` and zero it, also when they fail.
wt_status wt_scene_take_mesh(wt_scene *scene, wt_mesh *mesh, wt_mesh_id *id, wt_error *error);
wt_status wt_scene_replace_mesh(wt_scene *scene, wt_mesh_id id, wt_mesh *mesh, wt_error *error);

#endif

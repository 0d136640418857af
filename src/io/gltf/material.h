// The materials that a scene uses, and the images that those need.
#ifndef WT_IO_GLTF_MATERIAL_H
#define WT_IO_GLTF_MATERIAL_H

#include "io/gltf/document.h"

typedef struct wt_gltf_material {
    wt_material_desc desc;
    uint32_t images[WT_TEXTURE_SLOT_COUNT]; // positions in `requests`, or WT_NONE
    uint32_t uv_sets;                       // a bit for each that a texture reads
    uint32_t tangent_set; // the UV set that tangents follow; WT_NONE if none are needed
    wt_material_id id;
} wt_gltf_material;

typedef struct wt_gltf_image {
    uint32_t request; // its position in `requests`
    wt_json_label label;
    wt_gltf_bytes data;
    char *path;
} wt_gltf_image;

// Objects are read on first use; until then their pointers are null.
typedef struct wt_gltf_materials {
    const wt_gltf_document *document;
    wt_gltf_material **materials; // as in the file, then the default material
    wt_gltf_image **images;       // as in the file
    WT_ARRAY(wt_import_image) requests;
} wt_gltf_materials;

wt_status wt_gltf_materials_start(const wt_gltf_document *document, wt_gltf_materials *all,
                                  wt_error *error);
void wt_gltf_materials_release(wt_gltf_materials *all);

// An `index` of WT_NONE is the default material.
wt_status wt_gltf_use_material(wt_gltf_materials *all, uint32_t index,
                               const wt_gltf_material **material, wt_error *error);
// Once the requests are loaded, adds the materials in use to the scene, in the file's order.
wt_status wt_gltf_add_materials(wt_gltf_materials *all, wt_error *error);

// Reads the textureInfo `info`, which may be null, into a slot.
wt_status wt_gltf_read_texture(wt_gltf_materials *all, const json_t *info,
                               wt_gltf_material *material, wt_texture_slot slot, wt_error *error);

#endif

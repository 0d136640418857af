// Telling the extensions that are supported from those that are ignored or refused.
#include "io/gltf/document.h"

#include <string.h>

static const char *const known[] = {
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu", // reported for the textures that use it
    "KHR_texture_transform",
    "KHR_xmp", // these two hold only metadata
    "KHR_xmp_json_ld",
};

static bool is_known(const char *name) {
    for (size_t i = 0; i < WT_COUNT(known); i++)
        if (strcmp(name, known[i]) == 0) return true;
    return false;
}

static void ignore_if_unknown(wt_import *import, const char *name) {
    if (!is_known(name)) wt_import_ignore(import, "the unsupported extension %s", name);
}

// Finds the extensions that a file uses without declaring them. The parser has limited the depth.
static void search(wt_import *import, json_t *value) {
    const char *key, *name;
    json_t *child, *extension;
    for (size_t i = 0; i < json_array_size(value); i++) search(import, json_array_get(value, i));
    json_object_foreach(value, key, child) {
        if (strcmp(key, "extensions") == 0) {
            json_object_foreach(child, name, extension) {
                ignore_if_unknown(import, name);
                if (is_known(name)) search(import, extension);
            }
        } else if (strcmp(key, "extras") != 0) {
            search(import, child);
        }
    }
}

wt_status wt_gltf_check_extensions(const wt_gltf_document *document, wt_error *error) {
    const json_t *required = wt_json_array(document->root, "extensionsRequired", error);
    const json_t *used = wt_json_array(document->root, "extensionsUsed", error);
    WT_TRY(error->status);
    for (size_t i = 0; i < json_array_size(required); i++) {
        const char *name = json_string_value(json_array_get(required, i));
        if (!name) return wt_invalid(error, "\"extensionsRequired\" must hold strings");
        if (!is_known(name))
            return wt_fail(error, WT_ERROR_UNSUPPORTED,
                           "the file requires the unsupported extension %s", name);
    }
    for (size_t i = 0; i < json_array_size(used); i++) {
        const char *name = json_string_value(json_array_get(used, i));
        if (!name) return wt_invalid(error, "\"extensionsUsed\" must hold strings");
        ignore_if_unknown(document->import, name);
    }
    search(document->import, document->root);
    return WT_OK;
}

// Reading materials and their extensions.
#include "io/gltf/material.h"

#include <float.h>
#include <string.h>

// Reads the members of `json`: the material itself, or one of its parts.
typedef struct reader {
    wt_gltf_materials *all;
    uint32_t index;
    wt_gltf_material *material;
    const json_t *whole, *json;
    wt_error *error;
} reader;

static bool enter(reader *r, const char *extension) {
    r->json = wt_json_extension(r->whole, extension, r->error);
    return r->json;
}

// Exporters overshoot a range by rounding, which passes unsaid, or on purpose, which is reported.
static void factor(reader *r, const char *key, float *values, size_t count, float low, float high) {
    if (count == 1)
        *values = wt_json_float(r->json, key, *values, r->error);
    else
        wt_json_floats(r->json, key, values, count, r->error);
    for (size_t i = 0; i < count; i++) {
        float clamped = WT_CLAMP(values[i], low, high);
        if (fabsf(clamped - values[i]) > 1e-3f)
            wt_import_ignore(
                r->all->document->import, "%s: %s %s %g, which is clamped",
                wt_json_label_of("material", r->all->document->json.materials, r->index).text, key,
                values[i] < low ? "below" : "above", clamped);
        values[i] = clamped;
    }
}

static void unit(reader *r, const char *key, float *values, size_t count) {
    factor(r, key, values, count, 0, 1);
}

static void not_negative(reader *r, const char *key, float *values, size_t count) {
    factor(r, key, values, count, 0, FLT_MAX);
}

// Returns the textureInfo, or null.
static const json_t *texture(reader *r, const char *key, wt_texture_slot slot) {
    const json_t *info = wt_json_object(r->json, key, r->error);
    if (r->error->status != WT_OK) return NULL;
    wt_error_context(r->error, wt_gltf_read_texture(r->all, info, r->material, slot, r->error),
                     "%s", key);
    return info;
}

static void read_base_color(reader *r, wt_material_desc *desc) {
    r->json = wt_json_object(r->whole, "pbrMetallicRoughness", r->error);
    unit(r, "baseColorFactor", desc->base_color, 4);
    texture(r, "baseColorTexture", WT_TEXTURE_BASE_COLOR);
}

static void read_specular_glossiness(reader *r, wt_material_desc *desc) {
    float glossiness = 1;
    unit(r, "diffuseFactor", desc->base_color, 4);
    unit(r, "specularFactor", desc->specular_color, 3);
    unit(r, "glossinessFactor", &glossiness, 1);
    texture(r, "diffuseTexture", WT_TEXTURE_BASE_COLOR);
    texture(r, "specularGlossinessTexture", WT_TEXTURE_SPECULAR_GLOSSINESS);
    desc->model = WT_MATERIAL_SPECULAR_GLOSSINESS;
    desc->metallic = 0;
    desc->roughness = 1 - glossiness;
}

static void read_metallic_roughness(reader *r, wt_material_desc *desc) {
    read_base_color(r, desc);
    unit(r, "metallicFactor", &desc->metallic, 1);
    unit(r, "roughnessFactor", &desc->roughness, 1);
    texture(r, "metallicRoughnessTexture", WT_TEXTURE_METALLIC_ROUGHNESS);
    if (enter(r, "KHR_materials_specular")) {
        unit(r, "specularFactor", &desc->specular, 1);
        not_negative(r, "specularColorFactor", desc->specular_color, 3);
        texture(r, "specularTexture", WT_TEXTURE_SPECULAR);
        texture(r, "specularColorTexture", WT_TEXTURE_SPECULAR_COLOR);
    }
}

static void read_emission(reader *r, wt_material_desc *desc) {
    r->json = r->whole;
    not_negative(r, "emissiveFactor", desc->emission, 3);
    texture(r, "emissiveTexture", WT_TEXTURE_EMISSIVE);
    float strength = 1;
    desc->lamp = enter(r, "KHR_materials_emissive_strength");
    not_negative(r, "emissiveStrength", &strength, 1);
    for (int i = 0; i < 3; i++) desc->emission[i] *= strength;
}

// The path tracer measures thickness itself, so the factor only tells a solid from a thin wall.
static void read_interior(reader *r, wt_material_desc *desc) {
    if (enter(r, "KHR_materials_ior")) {
        desc->ior = wt_json_float(r->json, "ior", desc->ior, r->error);
        if (desc->ior != 0) factor(r, "ior", &desc->ior, 1, 1, FLT_MAX);
    }
    if (enter(r, "KHR_materials_transmission")) {
        unit(r, "transmissionFactor", &desc->transmission, 1);
        texture(r, "transmissionTexture", WT_TEXTURE_TRANSMISSION);
    }
    if (enter(r, "KHR_materials_diffuse_transmission")) {
        unit(r, "diffuseTransmissionFactor", &desc->diffuse_transmission, 1);
        unit(r, "diffuseTransmissionColorFactor", desc->diffuse_transmission_color, 3);
        texture(r, "diffuseTransmissionTexture", WT_TEXTURE_DIFFUSE_TRANSMISSION);
        texture(r, "diffuseTransmissionColorTexture", WT_TEXTURE_DIFFUSE_TRANSMISSION_COLOR);
    }
    if (enter(r, "KHR_materials_volume")) {
        float distance = 0; // exporters write 0 for no attenuation
        not_negative(r, "attenuationDistance", &distance, 1);
        if (distance >= FLT_MIN) desc->attenuation_distance = distance;
        unit(r, "attenuationColor", desc->attenuation_color, 3);
        desc->volume = wt_json_float(r->json, "thicknessFactor", 0, r->error) > 0;
    }
    if (enter(r, "KHR_materials_dispersion")) not_negative(r, "dispersion", &desc->dispersion, 1);
}

static void read_layers(reader *r, wt_material_desc *desc) {
    if (enter(r, "KHR_materials_clearcoat")) {
        unit(r, "clearcoatFactor", &desc->clearcoat, 1);
        unit(r, "clearcoatRoughnessFactor", &desc->clearcoat_roughness, 1);
        texture(r, "clearcoatTexture", WT_TEXTURE_CLEARCOAT);
        texture(r, "clearcoatRoughnessTexture", WT_TEXTURE_CLEARCOAT_ROUGHNESS);
        const json_t *normal = texture(r, "clearcoatNormalTexture", WT_TEXTURE_CLEARCOAT_NORMAL);
        desc->clearcoat_normal_scale = wt_json_float(normal, "scale", 1, r->error);
    }
    if (enter(r, "KHR_materials_sheen")) {
        unit(r, "sheenColorFactor", desc->sheen_color, 3);
        unit(r, "sheenRoughnessFactor", &desc->sheen_roughness, 1);
        texture(r, "sheenColorTexture", WT_TEXTURE_SHEEN_COLOR);
        texture(r, "sheenRoughnessTexture", WT_TEXTURE_SHEEN_ROUGHNESS);
    }
    if (enter(r, "KHR_materials_iridescence")) {
        unit(r, "iridescenceFactor", &desc->iridescence, 1);
        factor(r, "iridescenceIor", &desc->iridescence_ior, 1, 1, FLT_MAX);
        not_negative(r, "iridescenceThicknessMinimum", &desc->iridescence_thickness_nm[0], 1);
        not_negative(r, "iridescenceThicknessMaximum", &desc->iridescence_thickness_nm[1], 1);
        texture(r, "iridescenceTexture", WT_TEXTURE_IRIDESCENCE);
        texture(r, "iridescenceThicknessTexture", WT_TEXTURE_IRIDESCENCE_THICKNESS);
    }
    if (enter(r, "KHR_materials_anisotropy")) {
        unit(r, "anisotropyStrength", &desc->anisotropy, 1);
        desc->anisotropy_rotation_radians =
            wt_json_float(r->json, "anisotropyRotation", 0, r->error);
        texture(r, "anisotropyTexture", WT_TEXTURE_ANISOTROPY);
    }
}

static uint32_t choose_tangent_set(const wt_gltf_material *material) {
    static const wt_texture_slot users[] = {WT_TEXTURE_NORMAL, WT_TEXTURE_CLEARCOAT_NORMAL,
                                            WT_TEXTURE_ANISOTROPY};
    for (size_t i = 0; i < WT_COUNT(users); i++)
        if (material->images[users[i]] != WT_NONE) return material->desc.textures[users[i]].uv_set;
    return material->desc.anisotropy > 0 ? 0 : WT_NONE;
}

// The occlusion texture is not read, since the path tracer computes occlusion.
static wt_status read_material(reader *r) {
    static const char *const alpha_modes[] = {"OPAQUE", "MASK", "BLEND", NULL};
    wt_material_desc *desc = &r->material->desc;
    desc->name = r->whole ? wt_json_name(r->whole) : "default";
    desc->double_sided = wt_json_bool(r->whole, "doubleSided", false, r->error);
    desc->alpha_mode = wt_json_choice(r->whole, "alphaMode", alpha_modes, r->error);
    not_negative(r, "alphaCutoff", &desc->alpha_cutoff, 1);
    if (enter(r, "KHR_materials_unlit")) {
        desc->model = WT_MATERIAL_UNLIT;
        read_base_color(r, desc);
        return r->error->status;
    }
    r->json = r->whole;
    desc->normal_scale =
        wt_json_float(texture(r, "normalTexture", WT_TEXTURE_NORMAL), "scale", 1, r->error);
    if (enter(r, "KHR_materials_pbrSpecularGlossiness"))
        read_specular_glossiness(r, desc);
    else
        read_metallic_roughness(r, desc);
    read_emission(r, desc);
    read_interior(r, desc);
    read_layers(r, desc);
    r->material->tangent_set = choose_tangent_set(r->material);
    return r->error->status;
}

wt_status wt_gltf_use_material(wt_gltf_materials *all, uint32_t index,
                               const wt_gltf_material **material, wt_error *error) {
    const json_t *list = all->document->json.materials, *json = json_array_get(list, index);
    wt_gltf_material **slot = &all->materials[json ? index : json_array_size(list)];
    *material = *slot;
    if (*slot) return WT_OK;
    wt_gltf_material *made = malloc(sizeof *made);
    if (!made) return wt_fail_memory(error);
    *made = (wt_gltf_material){.desc = wt_material_defaults(), .tangent_set = WT_NONE};
    for (int i = 0; i < WT_TEXTURE_SLOT_COUNT; i++) made->images[i] = WT_NONE;
    *material = *slot = made;
    reader r = {all, index, made, json, json, error};
    return wt_json_blame(error, read_material(&r), "material", list, index);
}

wt_status wt_gltf_add_materials(wt_gltf_materials *all, wt_error *error) {
    for (size_t i = 0; i <= json_array_size(all->document->json.materials); i++) {
        wt_gltf_material *material = all->materials[i];
        if (!material) continue;
        for (int slot = 0; slot < WT_TEXTURE_SLOT_COUNT; slot++)
            if (material->images[slot] != WT_NONE)
                material->desc.textures[slot].image =
                    all->requests.items[material->images[slot]].id;
        WT_TRY(wt_scene_add_material(all->document->import->scene, &material->desc, &material->id,
                                     error));
    }
    return WT_OK;
}

wt_status wt_gltf_materials_start(const wt_gltf_document *document, wt_gltf_materials *all,
                                  wt_error *error) {
    all->document = document;
    all->materials =
        wt_allocate_zeroed(json_array_size(document->json.materials) + 1, sizeof(void *));
    all->images = wt_allocate_zeroed(json_array_size(document->json.images), sizeof(void *));
    return all->materials && all->images ? WT_OK : wt_fail_memory(error);
}

void wt_gltf_materials_release(wt_gltf_materials *all) {
    for (size_t i = 0; all->materials && i <= json_array_size(all->document->json.materials); i++)
        free(all->materials[i]);
    for (size_t i = 0; all->images && i < json_array_size(all->document->json.images); i++) {
        if (!all->images[i]) continue;
        wt_gltf_bytes_release(&all->images[i]->data);
        free(all->images[i]->path);
        free(all->images[i]);
    }
    free(all->materials);
    free(all->images);
    free(all->requests.items);
}

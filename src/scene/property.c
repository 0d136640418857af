// The table of properties. A new one is a field of a descriptor and one row.
#include "wavetrace/property.h"

#include "base/error.h"
#include "scene/scene.h"

#include <string.h>

enum {
    POINT = 1 << WT_LIGHT_POINT,
    SPOT = 1 << WT_LIGHT_SPOT,
    SUN = 1 << WT_LIGHT_DIRECTIONAL,
    ROUND = 1 << WT_LIGHT_SPHERE | 1 << WT_LIGHT_DISK,
    RECTANGLE = 1 << WT_LIGHT_RECTANGLE,
};

// clang-format off
#define WORDS(...) .choices = (const char *const[]){__VA_ARGS__, NULL}
#define ROW(kind, desc, group, field, type, ...) \
    {kind, #field, group, WT_PROPERTY_##type, \
     WT_PROPERTY_##type == WT_PROPERTY_TRANSFORM ? 12 \
     : WT_PROPERTY_##type == WT_PROPERTY_FLAG ? 1 : sizeof((desc){0}.field) / (sizeof(float)), \
     .offset = offsetof(desc, field), __VA_ARGS__}
#define MATERIAL(...) ROW(WT_OBJECT_MATERIAL, wt_material_desc, __VA_ARGS__)
#define INSTANCE(...) ROW(WT_OBJECT_INSTANCE, wt_instance_desc, __VA_ARGS__)
#define LIGHT(...) ROW(WT_OBJECT_LIGHT, wt_light_desc, __VA_ARGS__)

static const wt_property table[] = {
    INSTANCE("Placement", visible, FLAG, 0, 1),
    INSTANCE("Placement", transform, TRANSFORM, 0, 0),

    MATERIAL("Surface", base_color, COLOR, 0, 1),
    MATERIAL("Surface", metallic, NUMBERS, 0, 1),
    MATERIAL("Surface", roughness, NUMBERS, 0, 1),
    MATERIAL("Surface", ior, NUMBERS, 1, 4),
    MATERIAL("Surface", specular, NUMBERS, 0, 1),
    MATERIAL("Surface", specular_color, COLOR, 0, 1),
    MATERIAL("Surface", emission, COLOR, 0, INFINITY),
    MATERIAL("Surface", normal_scale, NUMBERS, -4, 4),
    MATERIAL("Transmission", transmission, NUMBERS, 0, 1),
    MATERIAL("Transmission", volume, FLAG, 0, 1),
    MATERIAL("Transmission", attenuation_color, COLOR, 0, 1),
    MATERIAL("Transmission", attenuation_distance, NUMBERS, 1e-6, INFINITY),
    MATERIAL("Transmission", dispersion, NUMBERS, 0, 10),
    MATERIAL("Transmission", diffuse_transmission, NUMBERS, 0, 1),
    MATERIAL("Transmission", diffuse_transmission_color, COLOR, 0, 1),
    MATERIAL("Coat and sheen", clearcoat, NUMBERS, 0, 1),
    MATERIAL("Coat and sheen", clearcoat_roughness, NUMBERS, 0, 1),
    MATERIAL("Coat and sheen", clearcoat_normal_scale, NUMBERS, -4, 4),
    MATERIAL("Coat and sheen", sheen_color, COLOR, 0, 1),
    MATERIAL("Coat and sheen", sheen_roughness, NUMBERS, 0, 1),
    MATERIAL("Film and grain", iridescence, NUMBERS, 0, 1),
    MATERIAL("Film and grain", iridescence_ior, NUMBERS, 1, 4),
    MATERIAL("Film and grain", iridescence_thickness_nm, NUMBERS, 0, 2000),
    MATERIAL("Film and grain", anisotropy, NUMBERS, 0, 1),
    MATERIAL("Film and grain", anisotropy_rotation_radians, NUMBERS, -WT_PI, WT_PI),
    MATERIAL("Model and alpha", model, CHOICE,
             WORDS("metallic-roughness", "specular-glossiness", "unlit", "conductor")),
    MATERIAL("Model and alpha", conductor_eta, NUMBERS, 0, 10),
    MATERIAL("Model and alpha", conductor_k, NUMBERS, 0, 10),
    MATERIAL("Model and alpha", double_sided, FLAG, 0, 1),
    MATERIAL("Model and alpha", alpha_mode, CHOICE, WORDS("opaque", "mask", "blend")),
    MATERIAL("Model and alpha", alpha_cutoff, NUMBERS, 0, 1),

    LIGHT("Light", type, CHOICE,
          WORDS("point", "spot", "directional", "sphere", "rectangle", "disk")),
    LIGHT("Light", color, COLOR, 0, 1),
    LIGHT("Light", intensity, NUMBERS, 0, INFINITY),
    LIGHT("Light", range, NUMBERS, 0, INFINITY, .light_types = POINT | SPOT),
    LIGHT("Light", inner_cone_radians, NUMBERS, 0, WT_PI / 2, .light_types = SPOT),
    LIGHT("Light", outer_cone_radians, NUMBERS, 0, WT_PI / 2, .light_types = SPOT),
    LIGHT("Light", angular_diameter_radians, NUMBERS, 0, 1, .light_types = SUN),
    LIGHT("Light", radius, NUMBERS, 0, INFINITY, .light_types = ROUND),
    LIGHT("Light", width, NUMBERS, 0, INFINITY, .light_types = RECTANGLE),
    LIGHT("Light", height, NUMBERS, 0, INFINITY, .light_types = RECTANGLE),
    LIGHT("Placement", visible, FLAG, 0, 1),
    LIGHT("Placement", transform, TRANSFORM, 0, 0),
};
// clang-format on

const wt_property *wt_property_at(uint32_t index) {
    return index < WT_COUNT(table) ? &table[index] : NULL;
}

const wt_property *wt_property_find(wt_object_kind kind, const char *name) {
    for (size_t i = 0; i < WT_COUNT(table); i++)
        if (table[i].kind == kind && strcmp(table[i].name, name) == 0) return &table[i];
    return NULL;
}

void wt_property_read(const wt_property *property, const void *desc, double *values) {
    const void *field = (const char *)desc + property->offset;
    for (uint32_t i = 0; i < property->count; i++) switch (property->type) {
        case WT_PROPERTY_FLAG: values[i] = *(const bool *)field; break;
        case WT_PROPERTY_CHOICE: values[i] = *(const uint32_t *)field; break;
        case WT_PROPERTY_TRANSFORM: values[i] = ((const double *)field)[i]; break;
        default: values[i] = ((const float *)field)[i];
        }
}

static void write_values(const wt_property *property, void *desc, const double *values) {
    void *field = (char *)desc + property->offset;
    for (uint32_t i = 0; i < property->count; i++) switch (property->type) {
        case WT_PROPERTY_FLAG: *(bool *)field = values[i] != 0; break;
        case WT_PROPERTY_CHOICE: // the scene refuses a choice that it does not know
            *(uint32_t *)field = values[i] >= 0 && values[i] < 256 ? (uint32_t)values[i] : 256;
            break;
        case WT_PROPERTY_TRANSFORM: ((double *)field)[i] = values[i]; break;
        default: ((float *)field)[i] = (float)values[i];
        }
}

const void *wt_scene_object(const wt_scene *scene, wt_object_kind kind, uint32_t index) {
    switch (kind) {
    case WT_OBJECT_MATERIAL:
        return wt_scene_get_material(scene, wt_scene_material_at(scene, index));
    case WT_OBJECT_INSTANCE:
        return wt_scene_get_instance(scene, wt_scene_instance_at(scene, index));
    case WT_OBJECT_LIGHT: return wt_scene_get_light(scene, wt_scene_light_at(scene, index));
    default: return NULL;
    }
}

_Static_assert(offsetof(wt_material_desc, name) + offsetof(wt_instance_desc, name) +
                       offsetof(wt_light_desc, name) ==
                   0,
               "each descriptor begins with its name");

const char *wt_scene_object_name(const wt_scene *scene, wt_object_kind kind, uint32_t index) {
    const char *const *desc = wt_scene_object(scene, kind, index);
    return desc ? *desc : NULL;
}

wt_status wt_scene_set_property(wt_scene *scene, const wt_property *property, uint32_t index,
                                const double *values, wt_error *error) {
    const void *present = wt_scene_object(scene, property->kind, index);
    if (!present)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "there is no object %u to take %s", index,
                       property->name);
#define SET(kind, ...)                                                                             \
    wt_##kind##_desc kind = *(const wt_##kind##_desc *)present;                                    \
    write_values(property, &kind, values);                                                         \
    __VA_ARGS__;                                                                                   \
    return wt_scene_set_##kind(scene, wt_scene_##kind##_at(scene, index), &kind, error)
    // What is placed by hand is laid out alike in an editor and in a render of its saved edits.
    if (property->kind == WT_OBJECT_INSTANCE) {
        SET(instance, instance.moves |= property->type == WT_PROPERTY_TRANSFORM);
    }
    if (property->kind == WT_OBJECT_LIGHT) {
        SET(light, light.moves |= property->type == WT_PROPERTY_TRANSFORM);
    }
    SET(material, (void)0);
}

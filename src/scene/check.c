#include "scene/check.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/transform.h"

#include <float.h>

typedef struct range {
    const char *field;
    const float *values;
    size_t count;
    float low, high;
} range;

#define RANGE(field, low, high)                                                                    \
    { #field, (const float *)&desc->field, sizeof desc->field / (sizeof(float)), low, high }
#define UNIT(field) RANGE(field, 0, 1)
#define NOT_NEGATIVE(field) RANGE(field, 0, FLT_MAX)
#define FINITE(field) RANGE(field, -FLT_MAX, FLT_MAX)

static wt_status check_ranges(const range *ranges, size_t count, wt_error *error) {
    for (const range *r = ranges; r < ranges + count; r++)
        for (size_t i = 0; i < r->count; i++) {
            float value = r->values[i];
            if (value >= r->low && value <= r->high) continue;
            if (!isfinite(value))
                return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "%s is not finite", r->field);
            return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "%s is %g, but must be at %s %g",
                           r->field, value, value < r->low ? "least" : "most",
                           value < r->low ? r->low : r->high);
        }
    return WT_OK;
}

static wt_status require(bool condition, const char *fault, wt_error *error) {
    return condition ? WT_OK : wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "%s", fault);
}

static wt_status check_transform(const wt_transform *transform, wt_error *error) {
    return require(wt_transform_is_finite(transform), "its transform is not finite", error);
}

static wt_status check_image(const wt_scene *scene, wt_image_id id, wt_error *error) {
    return require(!id.generation || wt_scene_get_image(scene, id), "an image id is stale", error);
}

static wt_status named(wt_status status, const char *kind, const char *name, wt_error *error) {
    return wt_error_context(error, status, "%s \"%s\"", kind, name ? name : "");
}

static wt_status check_texture(const wt_scene *scene, const wt_texture *desc, wt_error *error) {
    if (!desc->image.generation) return WT_OK;
    WT_TRY(check_image(scene, desc->image, error));
    WT_TRY(require(desc->uv_set < WT_MAX_UV_SETS, "a texture's uv_set is too high", error));
    WT_TRY(require((unsigned)desc->wrap_u <= WT_WRAP_MIRROR &&
                       (unsigned)desc->wrap_v <= WT_WRAP_MIRROR &&
                       (unsigned)desc->filter <= WT_FILTER_NEAREST,
                   "a texture's wrap or filter is unknown", error));
    return check_ranges(&(range)FINITE(transform), 1, error);
}

static wt_status check_material(const wt_scene *scene, const wt_material_desc *desc,
                                wt_error *error) {
    const range ranges[] = {
        NOT_NEGATIVE(alpha_cutoff),
        UNIT(base_color),
        UNIT(metallic),
        UNIT(roughness),
        FINITE(normal_scale),
        NOT_NEGATIVE(emission),
        NOT_NEGATIVE(ior),
        UNIT(specular),
        NOT_NEGATIVE(specular_color),
        UNIT(transmission),
        UNIT(attenuation_color),
        RANGE(attenuation_distance, FLT_MIN, INFINITY),
        NOT_NEGATIVE(dispersion),
        UNIT(clearcoat),
        UNIT(clearcoat_roughness),
        FINITE(clearcoat_normal_scale),
        UNIT(sheen_color),
        UNIT(sheen_roughness),
        UNIT(iridescence),
        RANGE(iridescence_ior, 1, FLT_MAX),
        NOT_NEGATIVE(iridescence_thickness_nm),
        UNIT(anisotropy),
        FINITE(anisotropy_rotation_radians),
        UNIT(diffuse_transmission),
        UNIT(diffuse_transmission_color),
        NOT_NEGATIVE(conductor_eta),
        NOT_NEGATIVE(conductor_k),
    };
    WT_TRY(require((unsigned)desc->model <= WT_MATERIAL_CONDUCTOR &&
                       (unsigned)desc->alpha_mode <= WT_ALPHA_BLEND,
                   "its model or alpha mode is unknown", error));
    for (int slot = 0; slot < WT_TEXTURE_SLOT_COUNT; slot++)
        WT_TRY(check_texture(scene, &desc->textures[slot], error));
    WT_TRY(check_ranges(ranges, WT_COUNT(ranges), error));
    return require(desc->ior == 0 || desc->ior >= 1, "ior must be 0 or at least 1", error);
}

wt_status wt_check_material(const wt_scene *scene, const wt_material_desc *desc, wt_error *error) {
    return named(check_material(scene, desc, error), "material", desc->name, error);
}

static wt_status check_instance(const wt_scene *scene, const wt_instance_desc *desc,
                                wt_error *error) {
    WT_TRY(require(wt_scene_get_mesh(scene, desc->mesh), "its mesh id is null or stale", error));
    WT_TRY(require(wt_scene_get_material(scene, desc->material), "its material id is null or stale",
                   error));
    return check_transform(&desc->transform, error);
}

wt_status wt_check_instance(const wt_scene *scene, const wt_instance_desc *desc, wt_error *error) {
    return named(check_instance(scene, desc, error), "instance", desc->name, error);
}

static wt_status check_light(const wt_light_desc *desc, wt_error *error) {
    const float right_angle = (float)(WT_PI / 2);
    const range ranges[] = {
        NOT_NEGATIVE(color),
        NOT_NEGATIVE(intensity),
        NOT_NEGATIVE(range),
        RANGE(outer_cone_radians, 0, 2 * right_angle),
        RANGE(inner_cone_radians, 0, desc->outer_cone_radians),
        RANGE(angular_diameter_radians, 0, 2 * right_angle),
        NOT_NEGATIVE(radius),
        NOT_NEGATIVE(width),
        NOT_NEGATIVE(height),
        RANGE(shaping.cone_radians, 0, 2 * right_angle),
        UNIT(shaping.cone_softness),
        NOT_NEGATIVE(shaping.focus),
        NOT_NEGATIVE(shaping.focus_tint),
    };
    WT_TRY(require((unsigned)desc->type <= WT_LIGHT_DISK, "its type is unknown", error));
    WT_TRY(check_ranges(ranges, WT_COUNT(ranges), error));
    return check_transform(&desc->transform, error);
}

wt_status wt_check_light(const wt_scene *scene, const wt_light_desc *desc, wt_error *error) {
    (void)scene;
    return named(check_light(desc, error), "light", desc->name, error);
}

static wt_status check_camera(const wt_camera_desc *desc, wt_error *error) {
    const range ranges[] = {
        desc->projection == WT_PROJECTION_PERSPECTIVE
            ? (range)RANGE(vertical_fov_radians, 1e-6f, 3.1415f)
            : (range)RANGE(half_height, FLT_MIN, FLT_MAX),
        NOT_NEGATIVE(aspect),
        RANGE(shift, -1e6f, 1e6f),
        RANGE(pixel_aspect, 0, 1e6f),
        NOT_NEGATIVE(near_distance),
        NOT_NEGATIVE(aperture_radius),
        RANGE(focus_distance, FLT_MIN, FLT_MAX),
    };
    WT_TRY(require((unsigned)desc->projection <= WT_PROJECTION_ORTHOGRAPHIC,
                   "its projection is unknown", error));
    WT_TRY(check_ranges(ranges, WT_COUNT(ranges), error));
    return check_transform(&desc->transform, error);
}

wt_status wt_check_camera(const wt_scene *scene, const wt_camera_desc *desc, wt_error *error) {
    (void)scene;
    return named(check_camera(desc, error), "camera", desc->name, error);
}

wt_status wt_check_environment(const wt_scene *scene, const wt_environment_desc *desc,
                               wt_error *error) {
    wt_status status = check_image(scene, desc->image, error);
    if (status == WT_OK) status = check_ranges(&(range)NOT_NEGATIVE(color), 1, error);
    if (status == WT_OK) status = check_transform(&desc->rotation, error);
    return wt_error_context(error, status, "environment");
}

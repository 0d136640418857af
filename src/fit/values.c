#include "fit/values.h"

#include "base/error.h"
#include "render/material_record.h"
#include "render/replay_rows.h"
#include "scene/scene.h"

#include <stdio.h>
#include <string.h>

// The picture is far from linear in the values, so one step moves them only so far.
static const double UNIT_REACH = 0.2, ROUGHNESS_REACH = 1.6, FACTOR_REACH = 4;
// A lobe that is too sharp widens only slowly, but one that is too broad narrows at once.
static const float LEAST_FIRST_ROUGHNESS = 0.5f;

#define refuse(error, ...) wt_fail(error, WT_ERROR_INVALID_ARGUMENT, __VA_ARGS__)

static wt_status add(wt_values *v, wt_value value, const float *owns, const float *starts,
                     uint32_t channels, wt_error *error) {
    for (value.channel = 0; value.channel < channels; value.channel++) {
        value.own = owns[value.channel];
        value.start = starts[value.channel];
        if (!wt_array_push(&v->list, value)) return wt_fail_memory(error);
    }
    return WT_OK;
}

static uint32_t choose_parameters(const wt_material_desc *desc, uint32_t wanted, wt_log log) {
    uint32_t parameters = wt_material_parameters(desc, wanted);
    if (parameters & WT_PARAMETER_BASE_COLOR_TEXTURE) parameters &= ~WT_PARAMETER_BASE_COLOR;
    if (!(parameters & WT_PARAMETER_ROUGHNESS) || !wt_material_is_thin_glass(desc))
        return parameters;
    wt_log_write(log, WT_LOG_NOTICE,
                 "material \"%s\" is clear thin glass, so its roughness is kept", desc->name);
    return parameters & ~WT_PARAMETER_ROUGHNESS;
}

static wt_status add_texture(wt_values *v, wt_scene *scene, const wt_fit_material *material,
                             uint32_t side, uint32_t first_row, wt_error *error) {
    wt_fitted_texture texture = {.first_row = first_row, .row_count = material->id_count};
    if (!wt_array_push(&v->textures, texture)) return wt_fail_memory(error);
    return wt_fitted_texture_make(scene, material, side, &v->textures.items[v->textures.count - 1],
                                  error);
}

// `radiance` is typical of the targets.
static wt_status add_material(wt_values *v, wt_scene *scene, const wt_fit_desc *fit,
                              const wt_fit_material *material, float radiance, wt_error *error) {
    for (uint32_t i = 0; i < WT_MAX(material->id_count, 1); i++)
        if (!material->id_count || !wt_scene_get_material(scene, material->ids[i]))
            return refuse(error, "a material's id is missing or stale");
    wt_material_desc d = *wt_scene_get_material(scene, material->ids[0]);
    uint32_t parameters = choose_parameters(&d, material->parameters, fit->log);
    if (!parameters) return refuse(error, "material \"%s\" has none of those parameters", d.name);
    wt_value value = {.first = (uint32_t)v->materials.count, .count = material->id_count};
    for (uint32_t i = 0; i < material->id_count; i++)
        if (!wt_array_push(&v->materials, (wt_material_gradient){.material = material->ids[i],
                                                                 .parameters = parameters}))
            return wt_fail_memory(error);
    const wt_material_desc own = d;
    const float *owns[] = {own.base_color, &own.roughness, &own.metallic, own.emission};
    d.roughness = fmaxf(d.roughness, LEAST_FIRST_ROUGHNESS);
    if (wt_vec3_largest(wt_vec3_load(d.emission)) < 0.1f * radiance)
        d.emission[0] = d.emission[1] = d.emission[2] = 0.1f * radiance;
    const float *starts[] = {d.base_color, &d.roughness, &d.metallic, d.emission};
    value.faint = radiance;
    for (value.kind = WT_VALUE_COLOR; value.kind <= WT_VALUE_EMISSION; value.kind++) {
        bool color = value.kind == WT_VALUE_COLOR || value.kind == WT_VALUE_EMISSION;
        if (parameters >> value.kind & 1)
            WT_TRY(add(v, value, owns[value.kind], starts[value.kind], color ? 3 : 1, error));
    }
    if (!(parameters & WT_PARAMETER_BASE_COLOR_TEXTURE)) return WT_OK;
    wt_status status = add_texture(v, scene, material, fit->texture_side, value.first, error);
    return wt_error_context(error, status, "material \"%s\"",
                            wt_scene_get_material(scene, material->ids[0])->name);
}

_Static_assert(1 << WT_VALUE_COLOR == WT_PARAMETER_BASE_COLOR &&
                   1 << WT_VALUE_ROUGHNESS == WT_PARAMETER_ROUGHNESS &&
                   1 << WT_VALUE_METALLIC == WT_PARAMETER_METALLIC &&
                   1 << WT_VALUE_EMISSION == WT_PARAMETER_EMISSION,
               "a material's values are in the order of their bits");

static wt_status add_light(wt_values *v, const wt_scene *scene, const wt_fit_light *light,
                           wt_error *error) {
    wt_value value = {.kind = light->id_count ? WT_VALUE_INTENSITY : WT_VALUE_ENVIRONMENT,
                      .first = (uint32_t)v->lights.count,
                      .count = WT_MAX(light->id_count, 1)};
    float own = 1;
    for (uint32_t i = value.count; i-- > 0;) {
        wt_light_gradient row = {.light = light->id_count ? light->ids[i] : (wt_light_id){0}};
        const wt_light_desc *desc = wt_scene_get_light(scene, row.light);
        if (light->id_count && !desc) return refuse(error, "a light's id is null or stale");
        if (!desc && wt_vec3_largest(wt_vec3_load(v->environment)) == 0)
            return refuse(error, "the scene has no environment to fit");
        if (desc) own = desc->intensity;
        if (!wt_array_push(&v->lights, row)) return wt_fail_memory(error);
    }
    float start = own > 0 ? own : 1;
    value.faint = 1e-3 * start;
    return add(v, value, &own, &start, 1, error);
}

static bool fits_emission(const wt_values *v, wt_material_id id) {
    for (size_t i = 0; i < v->materials.count; i++)
        if (v->materials.items[i].material.index == id.index &&
            v->materials.items[i].parameters & WT_PARAMETER_EMISSION)
            return true;
    return false;
}

// `index` counts only for a light that is not the environment.
static bool fits_light(const wt_values *v, bool environment, size_t index) {
    for (size_t i = 0; i < v->lights.count; i++) {
        wt_light_id id = v->lights.items[i].light;
        if (id.generation ? !environment && id.index == index : environment) return true;
    }
    return false;
}

// Whether some light or exposure is given, so that the others cannot all grow and shrink together.
static bool has_fixed_scale(const wt_values *v, const wt_scene *scene, const wt_target *targets,
                            uint32_t views) {
    for (uint32_t i = 0; i < views; i++)
        if (!targets[i].gain_unknown) return true;
    if (wt_vec3_largest(wt_vec3_load(v->environment)) > 0 && !fits_light(v, true, 0)) return true;
    for (size_t i = 0; i < scene->lights.count; i++) {
        const wt_light_desc *light = &scene->lights.items[i];
        if (light->visible && light->intensity > 0 && !fits_light(v, false, i)) return true;
    }
    for (size_t i = 0; i < scene->instances.count; i++) {
        const wt_instance_desc *instance = &scene->instances.items[i];
        const wt_material_desc *material = wt_scene_get_material(scene, instance->material);
        if (!instance->visible || !material) continue;
        bool emits = wt_vec3_largest(wt_vec3_load(material->emission)) > 0;
        if (emits && !fits_emission(v, instance->material)) return true;
        if (material->model == WT_MATERIAL_UNLIT) return true;
    }
    return false;
}

wt_status wt_values_make(wt_scene *scene, const wt_fit_desc *desc, const wt_target *targets,
                         wt_values *v, wt_error *error) {
    memcpy(v->environment, wt_scene_get_environment(scene)->color, sizeof v->environment);
    float radiance = (float)(targets->typical / targets->gain);
    for (uint32_t i = 0; i < desc->material_count; i++)
        WT_TRY(add_material(v, scene, desc, &desc->materials[i], radiance, error));
    for (uint32_t i = 0; i < desc->light_count; i++)
        WT_TRY(add_light(v, scene, &desc->lights[i], error));
    // Noise would carry the values along the curve on which no picture changes, and then off it.
    bool adrift = !has_fixed_scale(v, scene, targets, desc->view_count);
    for (uint32_t i = 0; i < desc->view_count; i++) {
        wt_value gain = {.kind = WT_VALUE_GAIN, .first = i, .held = adrift && !i, .faint = 1e-24};
        if (targets[i].gain_unknown) WT_TRY(add(v, gain, &(float){1}, &(float){1}, 1, error));
    }
    return WT_OK;
}

void wt_values_release(wt_values *v) {
    for (size_t i = 0; i < v->textures.count; i++) wt_fitted_texture_release(&v->textures.items[i]);
    free(v->textures.items);
    free(v->lights.items);
    free(v->materials.items);
    free(v->list.items);
    *v = (wt_values){0};
}

static void aim_unbounded(const wt_value *value, wt_unknown *u) {
    double size = u->estimate;
    for (uint32_t c = 0; value->kind == WT_VALUE_EMISSION && c < 3; c++)
        size = fmax(size, (u - value->channel)[c].estimate);
    size = fmax(size, 1e-4 * value->faint);
    u->at = u->estimate;
    u->scale = fmax(size, value->faint);
    double factor = value->held ? 1 : pow(FACTOR_REACH, u->reach);
    // The brightest channel stays above 0, and so the light stays in the scene.
    u->lowest =
        u->at < size && size > 1e-4 * value->faint ? 0 : fmax(size / factor, 1e-4 * value->faint);
    u->highest = fmin(size * factor, 1e30);
}

void wt_values_aim(const wt_values *v, wt_unknown *unknowns) {
    for (size_t i = 0; i < v->list.count; i++) {
        const wt_value *value = &v->list.items[i];
        wt_unknown *u = &unknowns[i];
        if (value->kind >= WT_VALUE_EMISSION) {
            aim_unbounded(value, u);
            continue;
        }
        u->scale = 1;
        u->lowest = fmax(u->estimate - u->reach * UNIT_REACH, 0);
        u->highest = fmin(u->estimate + u->reach * UNIT_REACH, 1);
        // The loss and its gradient must be taken at one point.
        u->at = fmax(u->estimate, WT_REPLAY_MARGIN);
        if (value->kind == WT_VALUE_METALLIC) u->at = fmin(u->at, 1 - WT_REPLAY_MARGIN);
        if (value->kind != WT_VALUE_ROUGHNESS) continue;
        u->lowest = fmax(fmax(u->lowest, u->at / ROUGHNESS_REACH), WT_REPLAY_LEAST_ROUGHNESS);
        u->highest = fmin(u->highest, u->at * ROUGHNESS_REACH);
    }
}

static wt_status write_material(wt_scene *scene, wt_material_id id, const wt_value *value,
                                float number, wt_error *error) {
    const wt_material_desc *present = wt_scene_get_material(scene, id);
    if (!present) return refuse(error, "a material was removed while it was fitted");
    wt_material_desc d = *present;
    float *fields[] = {d.base_color, &d.roughness, &d.metallic, d.emission};
    fields[value->kind][value->channel] = number;
    return wt_scene_set_material(scene, id, &d, error);
}

static wt_status write_light(const wt_values *v, wt_scene *scene, wt_light_id id, float number,
                             wt_error *error) {
    if (!id.generation) {
        wt_environment_desc environment = *wt_scene_get_environment(scene);
        for (int c = 0; c < 3; c++) environment.color[c] = number * v->environment[c];
        return wt_scene_set_environment(scene, &environment, error);
    }
    const wt_light_desc *present = wt_scene_get_light(scene, id);
    if (!present) return refuse(error, "a light was removed while it was fitted");
    wt_light_desc d = *present;
    d.intensity = number;
    return wt_scene_set_light(scene, id, &d, error);
}

wt_status wt_values_write(const wt_values *v, const wt_unknown *unknowns, bool points,
                          wt_scene *scene, wt_error *error) {
    for (size_t i = 0; i < v->list.count; i++) {
        const wt_value *value = &v->list.items[i];
        float number = (float)(points ? unknowns[i].at : unknowns[i].estimate);
        // Whatever is smoother than can be differentiated is rendered as a mirror.
        if (!points && value->kind == WT_VALUE_ROUGHNESS && number <= WT_REPLAY_LEAST_ROUGHNESS)
            number = 0;
        if (!points && value->unseen) number = (float)value->own;
        for (uint32_t row = value->first; row < value->first + value->count; row++)
            WT_TRY(
                value->kind <= WT_VALUE_EMISSION
                    ? write_material(scene, v->materials.items[row].material, value, number, error)
                    : write_light(v, scene, v->lights.items[row].light, number, error));
    }
    return WT_OK;
}

void wt_value_describe(const wt_values *v, const wt_value *value, const wt_scene *scene, char *text,
                       size_t capacity) {
    static const char *const names[] = {"base colour", "roughness", "metallic", "emission"};
    if (value->kind <= WT_VALUE_EMISSION)
        snprintf(text, capacity, "the %s of material \"%s\"", names[value->kind],
                 wt_scene_get_material(scene, v->materials.items[value->first].material)->name);
    else if (value->kind == WT_VALUE_INTENSITY)
        snprintf(text, capacity, "the intensity of light \"%s\"",
                 wt_scene_get_light(scene, v->lights.items[value->first].light)->name);
    else if (value->kind == WT_VALUE_GAIN)
        snprintf(text, capacity, "the exposure of view %u", value->first);
    else
        snprintf(text, capacity, "the environment");
}

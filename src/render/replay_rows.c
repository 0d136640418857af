#include "render/replay_rows.h"

#include "base/error.h"
#include "render/material_record.h"

#include <string.h>

_Static_assert(WT_PARAMETER_BASE_COLOR == WT_REPLAY_COLOR &&
                   WT_PARAMETER_ROUGHNESS == WT_REPLAY_ROUGHNESS &&
                   WT_PARAMETER_METALLIC == WT_REPLAY_METALLIC &&
                   WT_PARAMETER_EMISSION == WT_REPLAY_EMISSION &&
                   WT_PARAMETER_BASE_COLOR_TEXTURE == WT_REPLAY_TEXELS,
               "the kernels number parameters as the API does");
_Static_assert(WT_WRAP_REPEAT == 0 && WT_WRAP_MIRROR == 2, "and wraps too");

enum { ALL_PARAMETERS = WT_REPLAY_SURFACE | WT_REPLAY_EMISSION, MAX_TEXELS = 1 << 26 };

// A channel's derivative is its light over its value, so no channel is left at 0.
static const float LEAST_TINT = 1e-6f;

#define refuse(error, ...) wt_fail(error, WT_ERROR_INVALID_ARGUMENT, __VA_ARGS__)

uint32_t wt_material_parameters(const wt_material_desc *desc, uint32_t parameters) {
    if (desc->model == WT_MATERIAL_UNLIT) return parameters & (WT_REPLAY_COLOR | WT_REPLAY_TEXELS);
    return desc->model == WT_MATERIAL_METALLIC_ROUGHNESS ? parameters
                                                         : parameters & ~WT_REPLAY_METALLIC;
}

static float brightest(const float color[3]) {
    return wt_vec3_largest(wt_vec3_load(color));
}

static wt_material_desc move_inside(const wt_material_desc *desc, uint32_t parameters) {
    wt_material_desc d = *desc;
    // Only the committed scene can give paths what they need to pass through a surface.
    if (d.metallic == 1 && !d.textures[WT_TEXTURE_METALLIC_ROUGHNESS].image.generation)
        d.transmission = d.diffuse_transmission = 0;
    for (int i = 0; i < 3; i++) {
        if (parameters & WT_REPLAY_COLOR)
            d.base_color[i] = fmaxf(d.base_color[i], WT_REPLAY_MARGIN);
        if (parameters & WT_REPLAY_EMISSION)
            d.emission[i] = fmaxf(d.emission[i], LEAST_TINT * brightest(desc->emission));
    }
    if (parameters & WT_REPLAY_ROUGHNESS)
        d.roughness = fmaxf(d.roughness, WT_REPLAY_LEAST_ROUGHNESS);
    if (parameters & WT_REPLAY_METALLIC)
        d.metallic = WT_CLAMP(d.metallic, WT_REPLAY_MARGIN, 1 - WT_REPLAY_MARGIN);
    return d;
}

static wt_status add_texels(wt_replay_table *table, const wt_scene *scene,
                            const wt_texture *texture, wt_gpu_replay_row *row, wt_error *error) {
    const wt_image *image = wt_scene_get_image(scene, texture->image);
    if (!image) return refuse(error, "it has no base-colour texture");
    if ((uint64_t)image->width * image->height > MAX_TEXELS - table->texels)
        return wt_fail(error, WT_ERROR_LIMIT, "one gradient may have %d texels", MAX_TEXELS);
    row->first_texel = table->texels;
    row->texture_size = (wt_uvec2){image->width, image->height};
    row->wrap = (wt_uvec2){texture->wrap_u, texture->wrap_v};
    row->nearest = texture->filter == WT_FILTER_NEAREST;
    table->texels += image->width * image->height;
    return WT_OK;
}

static wt_status add_material(wt_replay_table *table, const wt_scene *scene,
                              const wt_material_gradient *wanted, wt_error *error) {
    const wt_material_desc *desc = &scene->materials.items[wanted->material.index];
    if (wanted->parameters & ~ALL_PARAMETERS) return refuse(error, "a parameter is unknown");
    if (table->row_of[wanted->material.index] != WT_NONE) return refuse(error, "it is given twice");
    uint32_t parameters = wt_material_parameters(desc, wanted->parameters);
    if (parameters & WT_REPLAY_EMISSION && !(brightest(desc->emission) > 1e-30f))
        return refuse(error, "it emits nothing, so no path takes it for a light; give it a little");
    wt_material_desc inside = move_inside(desc, parameters);
    wt_gpu_material hot = wt_material_record_make(&inside, 0).hot;
    if (parameters & WT_REPLAY_SURFACE && hot.flags & WT_FEATURE_THIN_GLASS)
        parameters |= WT_REPLAY_WINDOW;
    wt_gpu_replay_row *row = &table->rows[table->row_count];
    *row = (wt_gpu_replay_row){.parameters = parameters,
                               .base_color = hot.base_color,
                               .metallic = hot.metallic,
                               .roughness = hot.roughness,
                               .specular = hot.specular,
                               .flags =
                                   hot.flags & (WT_FEATURE_SPECULAR | WT_FEATURE_ROUGH_GLASS |
                                                WT_FEATURE_SPECULAR_COLOR | WT_FEATURE_CLEAR_WALL),
                               .emission = hot.emission};
    for (int i = 0; i < 3 && parameters & WT_REPLAY_EMISSION; i++)
        row->emission_weight.at[i] = brightest(desc->emission) / inside.emission[i];
    if (parameters & WT_REPLAY_TEXELS)
        WT_TRY(add_texels(table, scene, &desc->textures[WT_TEXTURE_BASE_COLOR], row, error));
    table->row_of[wanted->material.index] = table->row_count++;
    return WT_OK;
}

static wt_status add_light(wt_replay_table *table, const wt_scene *scene, wt_light_id id,
                           wt_error *error) {
    const wt_light_desc *desc = wt_scene_get_light(scene, id);
    if (!desc && id.generation) return refuse(error, "a light's id is stale");
    uint32_t *entry =
        desc ? &table->row_of[table->first_light + id.index] : &table->environment_row;
    if (*entry != WT_NONE)
        return refuse(error, "light \"%s\": it is given twice", desc ? desc->name : "environment");
    if (desc && desc->intensity == 0)
        return refuse(error, "light \"%s\": no path finds a light of intensity 0; give it a little",
                      desc->name);
    wt_gpu_replay_row *row = &table->rows[ *entry = table->row_count++];
    *row = (wt_gpu_replay_row){.parameters = WT_REPLAY_EMISSION, .emission_weight = {{1, 1, 1}}};
    if (desc) row->emission = wt_vec3_scale(wt_vec3_load(desc->color), desc->intensity);
    return WT_OK;
}

// An area light is also a material after the scene's, and a sun that shines is also in their list.
static void alias_lights(wt_replay_table *table, const wt_scene *scene) {
    size_t material = scene->materials.count, sun = table->first_sun;
    for (size_t i = 0; i < scene->lights.count; i++) {
        const wt_light_desc *desc = &scene->lights.items[i];
        uint32_t row = table->row_of[table->first_light + i];
        if (wt_light_has_area(desc))
            table->row_of[material++] = row;
        else if (desc->type == WT_LIGHT_DIRECTIONAL && desc->visible &&
                 brightest(desc->color) * desc->intensity > 0)
            table->row_of[sun++] = row;
    }
}

wt_status wt_replay_table_make(const wt_scene *scene, const wt_gradient_desc *desc,
                               wt_replay_table *table, wt_error *error) {
    uint32_t lights = (uint32_t)scene->lights.count, materials = (uint32_t)scene->materials.count;
    for (uint32_t i = 0; i < lights; i++) materials += wt_light_has_area(&scene->lights.items[i]);
    *table = (wt_replay_table){.row_of_count = materials + 2 * lights,
                               .first_light = materials,
                               .first_sun = materials + lights,
                               .environment_row = WT_NONE};
    table->rows =
        wt_allocate((size_t)desc->material_count + desc->light_count, sizeof *table->rows);
    table->row_of = wt_allocate(table->row_of_count, sizeof *table->row_of);
    if (!table->rows || !table->row_of) return wt_fail_memory(error);
    memset(table->row_of, 0xff, table->row_of_count * sizeof *table->row_of);
    for (uint32_t i = 0; i < desc->material_count; i++) {
        const wt_material_desc *material =
            wt_scene_get_material(scene, desc->materials[i].material);
        if (!material) return refuse(error, "a material's id is null or stale");
        WT_TRY(wt_error_context(error, add_material(table, scene, &desc->materials[i], error),
                                "material \"%s\"", material->name));
    }
    for (uint32_t i = 0; i < desc->light_count; i++)
        WT_TRY(add_light(table, scene, desc->lights[i].light, error));
    alias_lights(table, scene);
    for (uint32_t i = 0; i < table->row_count; i++) {
        table->parameters |= table->rows[i].parameters;
        table->features |= table->rows[i].flags;
    }
    return WT_OK;
}

void wt_replay_table_release(wt_replay_table *table) {
    free(table->rows);
    free(table->row_of);
    *table = (wt_replay_table){0};
}

double wt_replay_emission_scale(const wt_scene *scene, const wt_gradient_desc *desc, uint32_t row) {
    if (row < desc->material_count) {
        float most =
            brightest(scene->materials.items[desc->materials[row].material.index].emission);
        return most > 0 ? 1.0 / most : 0;
    }
    const wt_light_desc *light =
        wt_scene_get_light(scene, desc->lights[row - desc->material_count].light);
    return light ? 1.0 / light->intensity : 1;
}

#include "io/obj/material.h"

#include "base/error.h"
#include "io/image/channels.h"
#include "io/mesh/model.h"
#include "io/obj/mtl.h"

#include <float.h>
#include <string.h>

// What had to be looked up in an image's pixels, so that it is looked up once.
typedef struct image_facts {
    bool known, grey, opaque;
} image_facts;

typedef struct converter {
    wt_import *import;
    wt_mtl mtl;
    wt_name_table image_keys; // pairs of an MTL file and a reference
    WT_ARRAY(wt_import_image) images;
    image_facts *facts; // by index in the scene
    wt_name_table merge_keys;
    WT_ARRAY(wt_image_id) merged;
} converter;

static bool states(const wt_mtl_material *m, wt_mtl_value which) {
    return m->stated >> which & 1;
}

static float unit_value(const wt_mtl_material *m, wt_mtl_value which, float otherwise) {
    return states(m, which) ? WT_CLAMP(m->values[which][0], 0, 1) : otherwise;
}

static float brightest(const wt_mtl_material *m, wt_mtl_value which) {
    return wt_vec3_largest(wt_vec3_load(m->values[which]));
}

// A map multiplies its colour, but exporters leave the colour out, or black, when a map replaces
// it.
static void set_color(float *out, const wt_mtl_material *m, wt_mtl_value which, bool mapped,
                      float most) {
    for (int c = 0; c < 3; c++)
        out[c] = mapped && brightest(m, which) <= 0 ? 1 : WT_CLAMP(m->values[which][c], 0, most);
}

static bool has_texture(const wt_material_desc *desc, wt_texture_slot slot) {
    return desc->textures[slot].image.generation;
}

static void convert_reflection(const wt_mtl_material *m, wt_material_desc *desc) {
    bool physical = states(m, WT_MTL_PR) || states(m, WT_MTL_PM) ||
                    has_texture(desc, WT_TEXTURE_METALLIC_ROUGHNESS);
    float illum = states(m, WT_MTL_ILLUM) ? m->values[WT_MTL_ILLUM][0] : 2;
    bool mapped = has_texture(desc, WT_TEXTURE_BASE_COLOR),
         specular_map = has_texture(desc, WT_TEXTURE_SPECULAR_COLOR);
    if (mapped || states(m, WT_MTL_KD)) set_color(desc->base_color, m, WT_MTL_KD, mapped, 1);
    // Blender's conventions: Ks 0.5 is the usual 4 % at normal incidence, and Ns 1000 a mirror.
    desc->specular = physical || (illum >= 2 && (brightest(m, WT_MTL_KS) > 0 || specular_map));
    if (brightest(m, WT_MTL_KS) > 0)
        for (int c = 0; c < 3; c++)
            desc->specular_color[c] = 2 * WT_CLAMP(m->values[WT_MTL_KS][c], 0, 1);
    if (states(m, WT_MTL_NS))
        desc->roughness = 1 - sqrtf(WT_CLAMP(m->values[WT_MTL_NS][0] / 1000, 0, 1));
    if (m->values[WT_MTL_NI][0] > 1) desc->ior = m->values[WT_MTL_NI][0];
    bool mirror = (illum == 3 || illum == 5 || illum == 8) && !physical && !mapped &&
                  brightest(m, WT_MTL_KS) > brightest(m, WT_MTL_KD);
    if (mirror) set_color(desc->base_color, m, WT_MTL_KS, false, 1);

    desc->roughness = unit_value(m, WT_MTL_PR, desc->roughness);
    desc->metallic = unit_value(m, WT_MTL_PM, mirror);
    set_color(desc->sheen_color, m, WT_MTL_PS, has_texture(desc, WT_TEXTURE_SHEEN_COLOR), 1);
    if (wt_vec3_largest(wt_vec3_load(desc->sheen_color)) > 0) desc->sheen_roughness = 0.5f;
    desc->clearcoat = unit_value(m, WT_MTL_PC, 0);
    desc->clearcoat_roughness = unit_value(m, WT_MTL_PCR, 0);
    desc->anisotropy = unit_value(m, WT_MTL_ANISO, 0);
    desc->anisotropy_rotation_radians = unit_value(m, WT_MTL_ANISOR, 0) * (float)(2 * WT_PI);
    set_color(desc->emission, m, WT_MTL_KE, has_texture(desc, WT_TEXTURE_EMISSIVE), FLT_MAX);
}

// Maya gives every opaque material illum 4 and a white Tf, so neither means glass by itself.
static void convert_transparency(wt_import *import, const wt_mtl_material *m,
                                 wt_material_desc *desc) {
    float opacity = unit_value(m, WT_MTL_D, 1 - unit_value(m, WT_MTL_TR, 0)),
          illum = m->values[WT_MTL_ILLUM][0];
    if (opacity == 0 && !states(m, WT_MTL_D)) {
        wt_import_ignore(import,
                         "material \"%s\": Tr 1 without d, which some programs write for opaque",
                         desc->name);
        opacity = 1;
    }
    if (states(m, WT_MTL_PR) && states(m, WT_MTL_TF) && illum != 4) {
        desc->transmission = unit_value(m, WT_MTL_TF, 0);
        desc->volume = desc->transmission > 0;
    } else if (illum == 6 || illum == 7 || (illum == 4 && opacity < 1)) {
        desc->transmission = opacity < 1 ? 1 - opacity : 1;
        desc->volume = illum != 4;
        desc->specular = 1;
        if (!states(m, WT_MTL_NS)) desc->roughness = unit_value(m, WT_MTL_PR, 0);
        if (desc->transmission == 1 && !has_texture(desc, WT_TEXTURE_BASE_COLOR))
            set_color(desc->base_color, m, WT_MTL_TF, true, 1);
        opacity = 1;
    }
    desc->base_color[3] = opacity;
    if (opacity < 1) desc->alpha_mode = WT_ALPHA_BLEND;
}

static wt_status list_images(converter *c, const wt_mtl_material *m, wt_error *error) {
    for (const wt_mtl_map *map = m->maps; map < m->maps + WT_MTL_MAP_COUNT; map++) {
        if (!map->reference) continue;
        uint32_t key[2] = {m->file, map->reference}, number;
        WT_TRY(wt_name_table_add(&c->image_keys, WT_NAME_OF(key), &number, error));
        wt_import_image image = {.reference = c->mtl.references.list.items[map->reference - 1],
                                 .from = &c->mtl.files.items[m->file]};
        if (number == c->images.count && !wt_array_push(&c->images, image))
            return wt_fail_memory(error);
    }
    return WT_OK;
}

static wt_texture texture_of(const converter *c, const wt_mtl_material *m, wt_mtl_slot slot) {
    const wt_mtl_map *map = &m->maps[slot];
    if (!map->reference || !c->images.items)
        return (wt_texture){.transform = {{1, 0, 0}, {0, 1, 0}}};
    uint32_t key[2] = {m->file, map->reference};
    wt_wrap wrap = map->clamp ? WT_WRAP_CLAMP : WT_WRAP_REPEAT;
    // The file's V runs upwards.
    return (wt_texture){.image =
                            c->images.items[wt_name_table_find(&c->image_keys, WT_NAME_OF(key))].id,
                        .wrap_u = wrap,
                        .wrap_v = wrap,
                        .transform = {{map->scale[0], 0, map->offset[0]},
                                      {0, map->scale[1], 1 - map->scale[1] - map->offset[1]}}};
}

static image_facts facts_of(converter *c, wt_image_id id) {
    image_facts *facts = &c->facts[id.index];
    const wt_image *image = wt_scene_get_image(c->import->scene, id);
    if (!facts->known)
        *facts = (image_facts){true, wt_image_is_grey(image), wt_image_is_opaque(image)};
    return *facts;
}

static uint32_t channel_of(const wt_mtl_map *map, uint32_t otherwise) {
    static const char letters[] = "rgbm";
    const char *found = map->channel ? strchr(letters, map->channel) : NULL;
    return found ? (uint32_t)(found - letters) : otherwise;
}

// One channel of a merged image. With no image it is full.
typedef struct source {
    wt_image_id image;
    uint32_t channel;
} source;

// MTL has a file for each quantity, where a material packs several into one texture.
static wt_status merge(converter *c, const source sources[4], wt_image_id *id, wt_error *error) {
    wt_scene *scene = c->import->scene;
    uint32_t number;
    WT_TRY(wt_name_table_add(&c->merge_keys,
                             (wt_text){(const char *)sources, (const char *)(sources + 4)}, &number,
                             error));
    if (number < c->merged.count) {
        *id = c->merged.items[number];
        return WT_OK;
    }
    wt_channel channels[4];
    for (int i = 0; i < 4; i++)
        channels[i] = (wt_channel){wt_scene_get_image(scene, sources[i].image), sources[i].channel};
    wt_image image = wt_image_merged_shape(channels);
    WT_TRY(wt_import_claim(c->import, 1, wt_image_bytes(&image), error));
    WT_TRY(wt_image_merge(channels, &image, error));
    WT_TRY(wt_scene_add_image(scene, &image, id, error));
    return wt_array_push(&c->merged, *id) ? WT_OK : wt_fail_memory(error);
}

// Gives `kept` the placement of `other` if it has no image of its own.
static void share_placement(converter *c, const char *material, wt_texture *kept,
                            const wt_texture *other) {
    if (!kept->image.generation) *kept = *other;
    for (int i = 0; i < 6 && other->image.generation; i++)
        if (kept->transform[i / 3][i % 3] != other->transform[i / 3][i % 3])
            wt_import_ignore(c->import, "material \"%s\": a separate -o or -s on map_d or map_Pm",
                             material);
}

static wt_status apply_alpha_map(converter *c, const wt_mtl_material *m, wt_material_desc *desc,
                                 wt_error *error) {
    wt_texture alpha = texture_of(c, m, WT_MTL_MAP_ALPHA),
               *base = &desc->textures[WT_TEXTURE_BASE_COLOR];
    if (!alpha.image.generation) return WT_OK;
    wt_image_id color = base->image;
    bool same = color.generation && color.index == alpha.image.index;
    uint32_t channel =
        channel_of(&m->maps[WT_MTL_MAP_ALPHA], !same && facts_of(c, alpha.image).opaque ? 0 : 3);
    if (channel == 3 && facts_of(c, alpha.image).opaque) return WT_OK;
    desc->alpha_mode = WT_ALPHA_BLEND;
    share_placement(c, desc->name, base, &alpha);
    if (same && channel == 3) return WT_OK;
    return merge(c, (source[]){{color, 0}, {color, 1}, {color, 2}, {alpha.image, channel}},
                 &base->image, error);
}

static wt_status apply_surface_maps(converter *c, const wt_mtl_material *m, wt_material_desc *desc,
                                    wt_error *error) {
    wt_texture roughness = texture_of(c, m, WT_MTL_MAP_ROUGHNESS),
               metallic = texture_of(c, m, WT_MTL_MAP_METALLIC);
    if (!roughness.image.generation && !metallic.image.generation) return WT_OK;
    if (roughness.image.generation) desc->roughness = 1;
    if (metallic.image.generation) desc->metallic = 1;
    wt_texture *packed = &desc->textures[WT_TEXTURE_METALLIC_ROUGHNESS];
    *packed = roughness;
    share_placement(c, desc->name, packed, &metallic);
    // A grey roughness map serves as it is, and so does one image packed as glTF packs it.
    bool same = metallic.image.generation && roughness.image.generation &&
                metallic.image.index == roughness.image.index;
    source green = {roughness.image, channel_of(&m->maps[WT_MTL_MAP_ROUGHNESS], 1)};
    source blue = {metallic.image, channel_of(&m->maps[WT_MTL_MAP_METALLIC], 2)};
    if (green.channel == 1 && blue.channel == 2 && (same || desc->metallic == 0)) return WT_OK;
    return merge(c, (source[4]){[1] = green, [2] = blue}, &packed->image, error);
}

static wt_status convert(converter *c, const wt_mtl_material *m, wt_material_desc *desc,
                         wt_error *error) {
    desc->textures[WT_TEXTURE_BASE_COLOR] = texture_of(c, m, WT_MTL_MAP_COLOR);
    desc->textures[WT_TEXTURE_SPECULAR_COLOR] = texture_of(c, m, WT_MTL_MAP_SPECULAR);
    desc->textures[WT_TEXTURE_EMISSIVE] = texture_of(c, m, WT_MTL_MAP_EMISSION);
    desc->textures[WT_TEXTURE_SHEEN_COLOR] = texture_of(c, m, WT_MTL_MAP_SHEEN);
    desc->textures[WT_TEXTURE_METALLIC_ROUGHNESS] = texture_of(c, m, WT_MTL_MAP_ROUGHNESS);
    wt_texture normal = texture_of(c, m, WT_MTL_MAP_NORMAL);
    if (normal.image.generation && facts_of(c, normal.image).grey) {
        wt_import_ignore(c->import, "bump maps that hold heights, not normals");
    } else if (normal.image.generation) {
        desc->textures[WT_TEXTURE_NORMAL] = normal;
        desc->normal_scale = m->maps[WT_MTL_MAP_NORMAL].strength;
    }
    convert_reflection(m, desc);
    convert_transparency(c->import, m, desc);
    WT_TRY(apply_alpha_map(c, m, desc, error));
    return apply_surface_maps(c, m, desc, error);
}

static wt_status add_material(converter *c, wt_mtl_use *use, bool vertex_colors, wt_error *error) {
    wt_material_desc desc = wt_model_material(vertex_colors);
    const char *name = use->name ? use->name : "";
    wt_text text = {name, name + strlen(name)};
    const wt_mtl_material *m =
        use->name ? c->mtl.materials[wt_name_table_find(&c->mtl.wanted, text)] : NULL;
    if (*name) desc.name = name;
    if (m) {
        use->textured = texture_of(c, m, WT_MTL_MAP_COLOR).image.generation;
        WT_TRY(convert(c, m, &desc, error));
    } else if (*name && !c->mtl.incomplete && !wt_text_is(text, "None") &&
               !wt_text_is(text, "(null)") && !wt_text_is(text, "default")) {
        wt_import_ignore(c->import, "material \"%s\", which no material file defines", name);
    }
    return wt_scene_add_material(c->import->scene, &desc, &use->id, error);
}

static wt_status read_libraries(converter *c, const wt_mtl_request *request, wt_error *error) {
    wt_mtl *mtl = &c->mtl;
    for (const wt_mtl_use *use = request->uses; use < request->uses + request->use_count; use++) {
        uint32_t number;
        if (use->used && use->name)
            WT_TRY(wt_name_table_add(
                &mtl->wanted, (wt_text){use->name, use->name + strlen(use->name)}, &number, error));
    }
    size_t count = mtl->wanted.list.count;
    WT_TRY(wt_import_claim(c->import, count, sizeof(wt_mtl_material) + sizeof(wt_material_desc),
                           error));
    mtl->materials = wt_allocate_zeroed(count, sizeof(wt_mtl_material *));
    if (!mtl->materials) return wt_fail_memory(error);
    for (size_t i = 0; i < request->libraries->list.count; i++)
        WT_TRY(wt_mtl_read(mtl, request->libraries->list.items[i], error));
    for (size_t i = 0; i < count; i++)
        if (mtl->materials[i]) WT_TRY(list_images(c, mtl->materials[i], error));
    return WT_OK;
}

wt_status wt_mtl_add_materials(const wt_mtl_request *request,
                               wt_status (*task)(void *context, size_t index, wt_error *error),
                               size_t task_count, void *context, wt_error *error) {
    converter c = {.import = request->import, .mtl.import = request->import};
    wt_status status = read_libraries(&c, request, error);
    if (status == WT_OK)
        status = wt_import_images(c.import, c.images.items, c.images.count, task, task_count,
                                  context, error);
    c.facts = wt_allocate_zeroed(wt_scene_count(c.import->scene).images, sizeof *c.facts);
    if (status == WT_OK && !c.facts) status = wt_fail_memory(error);
    for (size_t i = 0; i < request->use_count && status == WT_OK; i++)
        if (request->uses[i].used)
            status = add_material(&c, &request->uses[i], request->vertex_colors, error);
    free(c.facts);
    free(c.images.items);
    free(c.merged.items);
    wt_name_table_release(&c.image_keys);
    wt_name_table_release(&c.merge_keys);
    wt_mtl_release(&c.mtl);
    return status;
}

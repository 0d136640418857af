// Reading a UsdPreviewSurface with the textures, transforms and primvar readers that feed it.
#include "io/usd/stage.h"

#include <stdio.h>

enum { FIRST_TILE = 1001, LAST_TILE = 1100, MAX_TRANSFORMS = 16 };

static const struct {
    const char *name;
    float otherwise;
} inputs[WT_USD_INPUT_COUNT] = {
    {"inputs:diffuseColor", 0.18f}, {"inputs:opacity", 1},
    {"inputs:emissiveColor", 0},    {"inputs:specularColor", 0},
    {"inputs:metallic", 0},         {"inputs:roughness", 0.5f},
    {"inputs:clearcoat", 0},        {"inputs:clearcoatRoughness", 0.01f},
    {"inputs:normal", 0},           {"inputs:ior", 1.5f},
    {"inputs:opacityThreshold", 0},
};

// Whether the shader's id starts with `id`, also in MaterialX's spelling.
static bool is_shader(wt_usd_reader *reader, const wt_usd_prim *shader, const char *id) {
    const char *own = shader ? wt_usd_text(reader, shader, "info:id") : "";
    return strncmp(strncmp(own, "ND_", 3) == 0 ? own + 3 : own, id, strlen(id)) == 0;
}

static wt_status name_primvar(wt_usd *usd, const char *name, uint32_t *number, wt_error *error) {
    char full[512];
    snprintf(full, sizeof full, "primvars:%s", name);
    return wt_name_table_add(&usd->names, (wt_text){full, full + strlen(full)}, number, error);
}

// An output such as "g" picks one channel for all three.
static void read_channels(const char *output, uint32_t channels[3]) {
    const char *found = output[0] && !output[1] ? strchr("rgba", output[0]) : NULL;
    for (uint32_t i = 0; i < 3; i++)
        channels[i] = !found ? i : *found == 'a' ? 3 : *found == 'b' ? 2 : *found == 'g';
}

static void read_picked(wt_usd_reader *reader, wt_usd_value link, const char *name, float *out) {
    wt_usd_value value = wt_usd_get(reader, link.shader, name);
    uint32_t channels[3];
    read_channels(link.text, channels);
    for (int i = 0; i < 3 && value.floats && value.count; i++)
        out[i] = value.floats[WT_MIN(channels[i], value.width - 1)];
}

void wt_usd_read_values(wt_usd *usd, wt_usd_material *material) {
    wt_usd_reader *reader = &usd->reader;
    for (int input = 0; input < WT_USD_INPUT_COUNT; input++) {
        float *out = material->values[input];
        out[0] = out[1] = out[2] = inputs[input].otherwise;
        if (!material->surface) continue;
        wt_usd_value value = wt_usd_get(reader, material->surface, inputs[input].name);
        if (value.shader) read_picked(reader, value, "inputs:fallback", out);
        wt_usd_copy_floats(value, out, 3);
    }
}

// Follows `st` through any UsdTransform2d to its primvar. The matrix acts on USD's coordinates.
static const char *read_coordinates(wt_usd *usd, const wt_usd_prim *texture, double m[2][3]) {
    wt_usd_reader *reader = &usd->reader;
    const wt_usd_prim *shader = wt_usd_get(reader, texture, "inputs:st").shader;
    for (int i = 0; i < MAX_TRANSFORMS && is_shader(reader, shader, "UsdTransform2d"); i++) {
        float scale[2] = {1, 1}, move[2] = {0, 0};
        wt_usd_copy_floats(wt_usd_get(reader, shader, "inputs:scale"), scale, 2);
        wt_usd_copy_floats(wt_usd_get(reader, shader, "inputs:translation"), move, 2);
        double angle = wt_usd_number(reader, shader, "inputs:rotation", 0) * (WT_PI / 180);
        for (int row = 0; row < 2; row++) {
            double a = m[row][0], b = m[row][1];
            m[row][0] = (a * cos(angle) + b * sin(angle)) * scale[0];
            m[row][1] = (b * cos(angle) - a * sin(angle)) * scale[1];
            m[row][2] += a * move[0] + b * move[1];
        }
        shader = wt_usd_get(reader, shader, "inputs:in").shader;
    }
    if (is_shader(reader, shader, "UsdPrimvarReader"))
        return wt_usd_text(reader, shader, "inputs:varname");
    if (shader) wt_usd_ignore(usd, "%s: a shader that makes texture coordinates", shader->path);
    wt_usd_value direct = wt_usd_get(reader, texture, "inputs:st");
    if (direct.authored || direct.dangling)
        wt_usd_ignore(usd, "%s: an inputs:st that no shader feeds; primvars:st is used",
                      texture->path);
    return "st";
}

static wt_status read_placement(wt_usd *usd, wt_usd_material *material, const wt_usd_prim *shader,
                                wt_usd_sampler *sampler, wt_error *error) {
    double m[2][3] = {{1, 0, 0}, {0, 1, 0}};
    uint32_t name, set = 0, *uvs = material->layout.uvs;
    WT_TRY(name_primvar(usd, read_coordinates(usd, shader, m), &name, error));
    while (set < WT_MAX_UV_SETS && uvs[set] != name && uvs[set] != WT_USD_NONE) set++;
    if (set < WT_MAX_UV_SETS)
        uvs[set] = name;
    else
        wt_usd_ignore(usd, "%s: a fifth set of texture coordinates", shader->path);
    // The scene's V is 1 - T, before the matrix and after it.
    sampler->texture = (wt_texture){
        .uv_set = set % WT_MAX_UV_SETS,
        .transform = {{(float)m[0][0], (float)-m[0][1], (float)(m[0][1] + m[0][2])},
                      {(float)-m[1][0], (float)m[1][1], (float)(1 - m[1][1] - m[1][2])}}};
    for (int axis = 0; axis < 2; axis++) {
        const char *mode =
            wt_usd_text(&usd->reader, shader, axis ? "inputs:wrapT" : "inputs:wrapS");
        wt_wrap wrap = sampler->tiled                                         ? WT_WRAP_CLAMP
                       : !strcmp(mode, "repeat") || !strcmp(mode, "periodic") ? WT_WRAP_REPEAT
                       : !strcmp(mode, "mirror")                              ? WT_WRAP_MIRROR
                                                                              : WT_WRAP_CLAMP;
        *(axis ? &sampler->texture.wrap_v : &sampler->texture.wrap_u) = wrap;
        sampler->black[axis] =
            !sampler->tiled && wrap == WT_WRAP_CLAMP && strcmp(mode, "clamp") != 0;
    }
    if (!sampler->tiled) return WT_OK;
    if (material->layout.tile_set == WT_USD_NONE)
        material->layout.tile_set = sampler->texture.uv_set;
    if (material->layout.tile_set != sampler->texture.uv_set || m[0][0] != 1 || m[1][1] != 1 ||
        m[0][2] != 0 || m[1][2] != 0)
        wt_usd_ignore(usd, "%s: a transform or a second UV set, in choosing UDIM tiles",
                      shader->path);
    return WT_OK;
}

// A new tile starts with what holds for all tiles.
static wt_usd_tile *find_tile(wt_usd_material *material, uint32_t number) {
    for (size_t i = 0; i < material->tiles.count; i++)
        if (material->tiles.items[i].number == number) return &material->tiles.items[i];
    wt_usd_tile tile = {0};
    memset(tile.images, 0xff, sizeof tile.images);
    if (material->tiles.count) tile = material->tiles.items[0];
    tile.number = number;
    return wt_array_push(&material->tiles, tile) ? &material->tiles.items[material->tiles.count - 1]
                                                 : NULL;
}

static wt_status find_images(wt_usd *usd, wt_usd_material *material, wt_usd_input input,
                             const wt_usd_prim *prim, const char *name, wt_error *error) {
    uint32_t image, found = 0;
    for (uint32_t number = FIRST_TILE; material->samplers[input].tiled && number <= LAST_TILE;
         number++) {
        WT_TRY(wt_usd_want_image(usd, prim, name, number, &image, error));
        if (image == WT_USD_NONE) continue;
        wt_usd_tile *tile = find_tile(material, number);
        if (!tile) return wt_fail_memory(error);
        tile->images[input] = image;
        found++;
    }
    if (found) return WT_OK;
    WT_TRY(wt_usd_want_image(usd, prim, name, 0, &image, error));
    for (size_t i = 0; i < material->tiles.count; i++)
        material->tiles.items[i].images[input] = image;
    return WT_OK;
}

// `sourceColorSpace` comes before the colorSpace metadata of the file.
static wt_usd_encoding read_encoding(wt_usd *usd, const wt_usd_prim *texture) {
    static const char *const raw[] = {"raw",      "data",       "identity",        "linear",
                                      "lin_srgb", "lin_rec709", "lin_rec709_scene"},
                             *const srgb[] = {"srgb", "srgb_texture", "srgb_rec709",
                                              "srgb_rec709_scene"};
    const char *space = wt_usd_text(&usd->reader, texture, "inputs:sourceColorSpace");
    if (!*space || !strcasecmp(space, "auto"))
        space = wt_usd_get(&usd->reader, texture, "inputs:file").color_space;
    if (!space || !*space || !strcasecmp(space, "auto")) return WT_USD_AUTO;
    for (size_t i = 0; i < WT_COUNT(raw); i++)
        if (!strcasecmp(space, raw[i])) return WT_USD_RAW;
    for (size_t i = 0; i < WT_COUNT(srgb); i++)
        if (!strcasecmp(space, srgb[i])) return WT_USD_SRGB;
    wt_usd_ignore(usd, "textures' colour space \"%s\"", space);
    return WT_USD_AUTO;
}

static wt_status read_texture(wt_usd *usd, wt_usd_material *material, wt_usd_input input,
                              wt_usd_value link, wt_error *error) {
    wt_usd_reader *reader = &usd->reader;
    const char *file = wt_usd_text(reader, link.shader, "inputs:file");
    if (!*file) return WT_OK;
    wt_usd_sampler *sampler = &material->samplers[input];
    *sampler = (wt_usd_sampler){.scale = {1, 1, 1},
                                .encoding = read_encoding(usd, link.shader),
                                .tiled = strstr(file, "<UDIM>")};
    read_channels(link.text, sampler->channels);
    read_picked(reader, link, "inputs:scale", sampler->scale);
    read_picked(reader, link, "inputs:bias", sampler->bias);
    WT_TRY(read_placement(usd, material, link.shader, sampler, error));
    if (input == WT_USD_NORMAL) material->layout.tangent_set = sampler->texture.uv_set;
    return wt_error_context(error,
                            find_images(usd, material, input, link.shader, "inputs:file", error),
                            "%s", link.shader->path);
}

static wt_status read_link(wt_usd *usd, wt_usd_material *material, wt_usd_input input,
                           wt_error *error) {
    wt_usd_reader *reader = &usd->reader;
    wt_usd_value link = wt_usd_get(reader, material->surface, inputs[input].name);
    bool unused = input == (material->specular_workflow ? WT_USD_METALLIC : WT_USD_SPECULAR);
    if (link.dangling)
        wt_usd_ignore(usd, "%s: the connection of %s, which leads nowhere", material->surface->path,
                      inputs[input].name);
    if (!link.shader || unused) return WT_OK;
    reader->varies = false;
    if (input < WT_USD_IOR && is_shader(reader, link.shader, "UsdUVTexture"))
        WT_TRY(read_texture(usd, material, input, link, error));
    else if (input <= WT_USD_OPACITY && is_shader(reader, link.shader, "UsdPrimvarReader"))
        WT_TRY(name_primvar(usd, wt_usd_text(reader, link.shader, "inputs:varname"),
                            &material->layout.tints[input], error));
    else
        wt_usd_ignore(usd, "%s: the shader \"%s\" on %s", material->prim->path,
                      wt_usd_text(reader, link.shader, "info:id"), inputs[input].name);
    if (reader->varies) wt_usd_ignore(usd, "%s: time samples of a texture", link.shader->path);
    return WT_OK;
}

static wt_status read_surface(wt_usd *usd, wt_usd_material *material, wt_error *error) {
    wt_usd_reader *reader = &usd->reader;
    const wt_usd_prim *surface = material->surface;
    reader->varies = false;
    wt_usd_read_values(usd, material);
    material->varies = reader->varies;
    if (material->lamp) return WT_OK;
    if (!surface) {
        WT_TRY(name_primvar(usd, "displayColor", &material->layout.tints[0], error));
        return name_primvar(usd, "displayOpacity", &material->layout.tints[1], error);
    }
    material->specular_workflow = wt_usd_number(reader, surface, "inputs:useSpecularWorkflow", 0);
    material->clear_when_transparent =
        !wt_usd_says(reader, surface, "inputs:opacityMode", "presence");
    if (wt_usd_get(reader, surface, "inputs:displacement").shader ||
        wt_usd_number(reader, surface, "inputs:displacement", 0) != 0)
        wt_usd_ignore(usd, "%s: displacement", material->prim->path);
    for (int input = 0; input < WT_USD_INPUT_COUNT; input++)
        WT_TRY(read_link(usd, material, input, error));
    return WT_OK;
}

static const wt_usd_prim *find_surface(wt_usd_reader *reader, const wt_usd_prim *material) {
    static const char *const outputs[] = {"outputs:surface", "outputs:mtlx:surface"};
    for (size_t i = 0; material && i < WT_COUNT(outputs); i++) {
        const wt_usd_prim *shader = wt_usd_get(reader, material, outputs[i]).shader;
        if (is_shader(reader, shader, "UsdPreviewSurface")) return shader;
    }
    return NULL;
}

static wt_status find_material(wt_usd *usd, const wt_usd_prim *prim, bool lamp, uint32_t *index,
                               wt_error *error) {
    const wt_usd_prim *source = prim ? prim->source : NULL;
    WT_TRY(wt_name_table_add(&usd->material_keys, WT_NAME_OF(source), index, error));
    if (*index < usd->materials.count) return WT_OK;
    wt_usd_material added = {prim, lamp ? NULL : find_surface(&usd->reader, prim), .lamp = lamp};
    memset(&added.layout, 0xff, sizeof added.layout);
    if (!wt_array_push(&usd->materials, added)) return wt_fail_memory(error);
    wt_usd_material *material = &usd->materials.items[*index];
    return find_tile(material, 0) ? read_surface(usd, material, error) : wt_fail_memory(error);
}

void wt_usd_check_binding(wt_usd *usd, const wt_usd_prim *prim) {
    wt_usd_prims bound = usd->reader.module->targets(&usd->reader, prim, "material:binding");
    if (bound.count && !(bound.items[0] && wt_usd_is(bound.items[0], "Material")))
        wt_usd_ignore(usd, "%s: its material:binding, which leads to no material", prim->path);
}

// The binding for full renders comes first, unless only the preview's can be shown.
wt_status wt_usd_bind(wt_usd *usd, const wt_usd_prim *prim, uint32_t *material, wt_error *error) {
    wt_usd_reader *reader = &usd->reader;
    const wt_usd_prim *full = reader->module->material(reader, prim, false);
    if (full) WT_TRY(find_material(usd, full, false, material, error));
    if (full && usd->materials.items[*material].surface) return WT_OK;
    const wt_usd_prim *preview = reader->module->material(reader, prim, true);
    WT_TRY(find_material(usd, preview, false, material, error));
    const wt_usd_prim *bound = full ? full : preview;
    if (bound && !usd->materials.items[*material].surface)
        wt_usd_ignore(usd, "%s: a material with no UsdPreviewSurface; displayColor is shown",
                      bound->source == bound ? bound->path : bound->name);
    return WT_OK;
}

wt_status wt_usd_bind_lamp(wt_usd *usd, const wt_usd_prim *light, uint32_t *material,
                           wt_error *error) {
    WT_TRY(find_material(usd, light, true, material, error));
    if (!*wt_usd_text(&usd->reader, light, "inputs:texture:file")) return WT_OK;
    wt_usd_material *lamp = &usd->materials.items[*material];
    lamp->samplers[WT_USD_EMISSIVE] = (wt_usd_sampler){
        {0, 1, 2},
        {1, 1, 1},
        .texture = {
            .wrap_u = WT_WRAP_CLAMP, .wrap_v = WT_WRAP_CLAMP, .transform = {{1, 0, 0}, {0, 1, 0}}}};
    return find_images(usd, lamp, WT_USD_EMISSIVE, light, "inputs:texture:file", error);
}

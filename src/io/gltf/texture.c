// Reading a material's reference to a texture: its image, sampler and transform.
#include "io/gltf/material.h"

enum { GL_NEAREST = 9728, GL_LINEAR, GL_REPEAT = 10497, GL_CLAMP = 33071, GL_MIRROR = 33648 };

static wt_status request_image(wt_gltf_materials *all, uint32_t index, wt_error *error) {
    const wt_gltf_document *document = all->document;
    const json_t *json = json_array_get(document->json.images, index);
    const char *uri = wt_json_string(json, "uri", NULL, error);
    uint32_t view = wt_json_index(json, "bufferView", json_array_size(document->json.views), error);
    WT_TRY(error->status);
    if (!uri && view == WT_NONE)
        return wt_invalid(error, "it has no \"uri\" and no \"bufferView\"");
    wt_gltf_image *image = all->images[index] = calloc(1, sizeof *image);
    if (!image) return wt_fail_memory(error);
    image->request = (uint32_t)all->requests.count;
    image->label = wt_json_label_of("image", document->json.images, index);
    if (view == WT_NONE) WT_TRY(wt_gltf_decode_uri(uri, &image->data, &image->path, error));
    const wt_gltf_bytes *data = view == WT_NONE ? &image->data : &document->views[view];
    wt_import_image request = {.name = image->label.text,
                               .bytes = data->bytes,
                               .size = data->size,
                               .reference = image->path};
    return wt_array_push(&all->requests, request) ? WT_OK : wt_fail_memory(error);
}

static wt_status choose_image(const wt_gltf_document *document, uint32_t texture, uint32_t *image,
                              wt_error *error) {
    static const char basis[] = "KHR_texture_basisu (KTX2 textures)";
    const json_t *json = json_array_get(document->json.textures, texture);
    size_t count = json_array_size(document->json.images);
    *image =
        wt_json_index(wt_json_extension(json, "EXT_texture_webp", error), "source", count, error);
    if (*image != WT_NONE) return error->status;
    *image = wt_json_index(json, "source", count, error);
    bool is_basis = wt_json_extension(json, "KHR_texture_basisu", error);
    WT_TRY(error->status);
    if (*image != WT_NONE) {
        if (is_basis) wt_import_ignore(document->import, "%s; fallback images are used", basis);
        return WT_OK;
    }
    if (is_basis && !document->import->options.allow_missing)
        return wt_fail(
            error, WT_ERROR_UNSUPPORTED,
            "%s is unsupported, and there is no fallback image; export PNG, JPEG or WebP "
            "textures (--allow-missing goes on without them)",
            basis);
    wt_import_ignore(document->import, "texture %u, which has %s", texture,
                     is_basis ? "only an unsupported KHR_texture_basisu image" : "no image");
    return WT_OK;
}

static wt_status read_wrap(const json_t *sampler, const char *key, wt_wrap *wrap, wt_error *error) {
    uint64_t code = wt_json_size(sampler, key, GL_REPEAT, error);
    *wrap = code == GL_CLAMP ? WT_WRAP_CLAMP : code == GL_MIRROR ? WT_WRAP_MIRROR : WT_WRAP_REPEAT;
    if (*wrap != WT_WRAP_REPEAT || code == GL_REPEAT) return error->status;
    return wt_invalid(error, "\"%s\" has the unknown value %llu", key, (unsigned long long)code);
}

// The minification filter has no part: a pixel's samples average the magnified texture.
static wt_status read_sampler(const json_t *sampler, wt_texture *texture, wt_error *error) {
    if (wt_json_size(sampler, "magFilter", GL_LINEAR, error) == GL_NEAREST)
        texture->filter = WT_FILTER_NEAREST;
    WT_TRY(read_wrap(sampler, "wrapS", &texture->wrap_u, error));
    return read_wrap(sampler, "wrapT", &texture->wrap_v, error);
}

// The rotation is counter-clockwise as seen, and V points down.
static void read_transform(const json_t *json, wt_texture *texture, wt_error *error) {
    float offset[2] = {0, 0}, scale[2] = {1, 1};
    wt_json_floats(json, "offset", offset, 2, error);
    wt_json_floats(json, "scale", scale, 2, error);
    float angle = wt_json_float(json, "rotation", 0, error), c = cosf(angle), s = sinf(angle);
    const float rows[2][3] = {{c * scale[0], s * scale[1], offset[0]},
                              {-s * scale[0], c * scale[1], offset[1]}};
    for (int i = 0; i < 6; i++) texture->transform[i / 3][i % 3] = rows[i / 3][i % 3];
}

wt_status wt_gltf_read_texture(wt_gltf_materials *all, const json_t *info,
                               wt_gltf_material *material, wt_texture_slot slot, wt_error *error) {
    if (!info) return error->status;
    const wt_gltf_document *document = all->document;
    const json_t *textures = document->json.textures, *samplers = document->json.samplers;
    wt_texture *texture = &material->desc.textures[slot];
    uint32_t index = wt_json_needed_index(info, "index", json_array_size(textures), error);
    uint64_t uv_set = wt_json_size(info, "texCoord", 0, error);
    const json_t *transform = wt_json_extension(info, "KHR_texture_transform", error);
    if (transform) read_transform(transform, texture, error);
    uv_set = wt_json_size(transform, "texCoord", uv_set, error);
    WT_TRY(error->status);
    if (uv_set >= WT_MAX_UV_SETS) {
        wt_import_ignore(document->import, "texture %u on TEXCOORD_%llu; the limit is %d UV sets",
                         index, (unsigned long long)uv_set, WT_MAX_UV_SETS);
        return WT_OK;
    }
    uint32_t image, sampler = wt_json_index(json_array_get(textures, index), "sampler",
                                            json_array_size(samplers), error);
    WT_TRY(wt_json_blame(error, choose_image(document, index, &image, error), "texture", textures,
                         index));
    if (image == WT_NONE) return WT_OK;
    WT_TRY(wt_json_blame(error, read_sampler(json_array_get(samplers, sampler), texture, error),
                         "sampler", samplers, sampler));
    if (!all->images[image])
        WT_TRY(wt_json_blame(error, request_image(all, image, error), "image",
                             document->json.images, image));
    texture->uv_set = (uint32_t)uv_set;
    material->uv_sets |= 1u << uv_set;
    material->images[slot] = all->images[image]->request;
    return WT_OK;
}

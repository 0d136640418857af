// Unpacking a .glb container and parsing the JSON.
#include "io/gltf/document.h"

#include "base/json.h"
#include "io/bytes.h"

#include <string.h>

enum { GLB_HEADER_BYTES = 12, CHUNK_HEADER_BYTES = 8 };

static bool starts_with(wt_gltf_bytes data, const char *text) {
    return data.size >= strlen(text) && memcmp(data.bytes, text, strlen(text)) == 0;
}

static wt_status split_glb(wt_gltf_bytes file, wt_gltf_bytes *text, wt_gltf_bytes *binary,
                           wt_error *error) {
    if (file.size < GLB_HEADER_BYTES) return wt_invalid(error, "truncated within the GLB header");
    uint32_t version = wt_load_u32(file.bytes + 4, false);
    size_t length = wt_load_u32(file.bytes + 8, false);
    if (version != 2)
        return wt_fail(error, WT_ERROR_UNSUPPORTED, "GLB version %u; only 2 is supported", version);
    if (length > file.size)
        return wt_invalid(error, "truncated: the GLB header states %zu bytes, but there are %zu",
                          length, file.size);
    *text = (wt_gltf_bytes){0};
    for (size_t at = GLB_HEADER_BYTES, index = 0; at + CHUNK_HEADER_BYTES <= length; index++) {
        const uint8_t *type = file.bytes + at + 4;
        wt_gltf_bytes chunk = {.bytes = type + 4, .size = wt_load_u32(file.bytes + at, false)};
        at += CHUNK_HEADER_BYTES + chunk.size;
        if (at > length) return wt_invalid(error, "truncated within GLB chunk %zu", index);
        if (index == 0 && memcmp(type, "JSON", 4) == 0) *text = chunk;
        if (!binary->bytes && memcmp(type, "BIN", 4) == 0) *binary = chunk;
    }
    return text->bytes ? WT_OK : wt_invalid(error, "the first GLB chunk is not JSON");
}

// A parsed value takes up to a hundred times the room of its text, so values are counted first.
static wt_status check_size(wt_gltf_bytes text, wt_error *error) {
    if (text.size > WT_GLTF_MAX_JSON_BYTES)
        return wt_fail(error, WT_ERROR_LIMIT, "the JSON is larger than the limit of %d GiB",
                       WT_GLTF_MAX_JSON_BYTES >> 30);
    uint32_t objects = 0, values = 0;
    for (size_t i = 0; i < text.size; i++) {
        objects += text.bytes[i] == '{';
        values += (text.bytes[i] == ',') | (text.bytes[i] == '[');
    }
    if (objects <= WT_GLTF_MAX_OBJECTS && values <= WT_GLTF_MAX_VALUES) return WT_OK;
    return wt_fail(error, WT_ERROR_LIMIT, "the JSON is past the limit of %d objects or %d values",
                   WT_GLTF_MAX_OBJECTS, WT_GLTF_MAX_VALUES);
}

static wt_status parse(wt_gltf_bytes text, json_t **root, wt_error *error) {
    WT_TRY(check_size(text, error));
    if (starts_with(text, "\xff\xfe") || starts_with(text, "\xfe\xff"))
        return wt_invalid(error, "the text is UTF-16, but glTF must be saved as UTF-8");
    if (starts_with(text, "\xef\xbb\xbf")) {
        text.bytes += 3;
        text.size -= 3;
    }
    while (text.size && !text.bytes[text.size - 1]) text.size--; // some exporters pad with zeros
    if (!text.size) return wt_invalid(error, "the file is empty");
    json_error_t fault;
    WT_TRY(wt_json_parse((const char *)text.bytes, text.size,
                         JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, root, &fault, error));
    if (*root) return WT_OK;
    if (json_error_code(&fault) == json_error_stack_overflow)
        return wt_fail(error, WT_ERROR_LIMIT, "the JSON nests deeper than the limit of %d levels",
                       JSON_PARSER_MAX_DEPTH);
    return wt_invalid(error, "%s JSON at line %d, column %d: %s",
                      json_error_code(&fault) == json_error_premature_end_of_input ? "truncated"
                                                                                   : "invalid",
                      fault.line, fault.column, fault.text);
}

static wt_status check_version(const json_t *root, wt_error *error) {
    const json_t *asset = wt_json_object(root, "asset", error);
    const char *version = wt_json_string(asset, "version", NULL, error);
    const char *least = wt_json_string(asset, "minVersion", "2.0", error);
    WT_TRY(error->status);
    if (!version)
        return wt_invalid(error, "not a glTF file: it has no \"asset\" with a \"version\"");
    bool is_two = version[0] == '2' && (version[1] == '.' || !version[1]);
    if (is_two && strverscmp(least, "2.1") < 0) return WT_OK;
    return wt_fail(error, WT_ERROR_UNSUPPORTED, "glTF version %.20s; only 2.0 is supported",
                   is_two ? least : version);
}

static wt_status find_arrays(wt_gltf_document *document, wt_error *error) {
    const json_t *root = document->root;
    document->json.buffers = wt_json_objects(root, "buffers", error);
    document->json.views = wt_json_objects(root, "bufferViews", error);
    document->json.accessors = wt_json_objects(root, "accessors", error);
    document->json.images = wt_json_objects(root, "images", error);
    document->json.samplers = wt_json_objects(root, "samplers", error);
    document->json.textures = wt_json_objects(root, "textures", error);
    document->json.materials = wt_json_objects(root, "materials", error);
    document->json.meshes = wt_json_objects(root, "meshes", error);
    document->json.skins = wt_json_objects(root, "skins", error);
    document->json.cameras = wt_json_objects(root, "cameras", error);
    document->json.nodes = wt_json_objects(root, "nodes", error);
    document->json.scenes = wt_json_objects(root, "scenes", error);
    document->json.animations = wt_json_objects(root, "animations", error);
    document->json.lights =
        wt_json_objects(wt_json_extension(root, "KHR_lights_punctual", error), "lights", error);
    document->json.variants = wt_json_objects(
        wt_json_extension(root, "KHR_materials_variants", error), "variants", error);
    return error->status;
}

wt_status wt_gltf_document_read(wt_import *import, wt_gltf_document *document, wt_error *error) {
    *document = (wt_gltf_document){.import = import};
    wt_gltf_bytes text = {.bytes = import->file.bytes, .size = import->file.size};
    if (starts_with(text, "glTF")) WT_TRY(split_glb(text, &text, &document->binary_chunk, error));
    WT_TRY(parse(text, &document->root, error));
    WT_TRY(check_version(document->root, error));
    WT_TRY(wt_gltf_check_extensions(document, error));
    WT_TRY(find_arrays(document, error));
    WT_TRY(wt_gltf_read_buffers(document, error));
    return wt_gltf_read_accessors(document, error);
}

void wt_gltf_document_release(wt_gltf_document *document) {
    for (size_t i = 0; document->views && i < json_array_size(document->json.views); i++)
        wt_gltf_bytes_release(&document->views[i]);
    for (size_t i = 0; document->buffers && i < json_array_size(document->json.buffers); i++)
        wt_gltf_bytes_release(&document->buffers[i]);
    free(document->accessors);
    free(document->views);
    free(document->buffers);
    json_decref(document->root);
}

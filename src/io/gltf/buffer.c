// Loading buffers and cutting them into views, which meshoptimizer may have compressed.
#include "base/parallel.h"
#include "io/gltf/document.h"

#include <meshoptimizer.h>

enum { MODE_ATTRIBUTES, MODE_TRIANGLES, MODE_INDICES };
enum { FILTER_NONE, FILTER_OCTAHEDRAL, FILTER_QUATERNION, FILTER_EXPONENTIAL, FILTER_COLOR };

static const json_t *meshopt_of(const json_t *object, wt_error *error) {
    const json_t *found = wt_json_extension(object, "KHR_meshopt_compression", error);
    return found ? found : wt_json_extension(object, "EXT_meshopt_compression", error);
}

static wt_status load_uri(wt_import *import, const char *uri, wt_gltf_bytes *buffer,
                          wt_error *error) {
    char *path = NULL;
    wt_status status = wt_gltf_decode_uri(uri, buffer, &path, error);
    if (status == WT_OK && path) {
        status = wt_import_open(import, NULL, path, WT_FILE_BUFFER, &buffer->file, error);
        buffer->bytes = buffer->file.bytes;
        buffer->size = buffer->file.size;
    }
    free(path);
    return status;
}

static wt_status read_buffer(const wt_gltf_document *document, size_t index, wt_error *error) {
    const json_t *json = json_array_get(document->json.buffers, index);
    wt_gltf_bytes *buffer = &document->buffers[index];
    const char *uri = wt_json_string(json, "uri", NULL, error);
    bool fallback = wt_json_bool(meshopt_of(json, error), "fallback", false, error);
    WT_TRY(error->status);
    if (fallback) return WT_OK;
    if (uri)
        WT_TRY(load_uri(document->import, uri, buffer, error));
    else if (index == 0)
        *buffer = document->binary_chunk;
    size_t stated = wt_json_size(json, "byteLength", buffer->size, error);
    WT_TRY(error->status);
    if (!buffer->bytes) return WT_OK;
    if (stated > buffer->size)
        return wt_invalid(error, "truncated: \"byteLength\" is %zu, but %.200s has %zu bytes",
                          stated, buffer->file.path ? uri : "the data", buffer->size);
    buffer->size = stated;
    // A small file is copied into memory each time that a buffer names it.
    return wt_import_claim(document->import, buffer->file.size, 1, error);
}

// Reads the members that a view and its meshopt extension have in common.
static wt_status cut(const wt_gltf_document *document, const json_t *json, wt_gltf_bytes *view,
                     wt_error *error) {
    uint32_t index =
        wt_json_needed_index(json, "buffer", json_array_size(document->json.buffers), error);
    size_t offset = wt_json_size(json, "byteOffset", 0, error);
    view->size = wt_json_size(json, "byteLength", 0, error);
    view->stride = wt_json_size(json, "byteStride", 0, error);
    WT_TRY(error->status);
    const wt_gltf_bytes *buffer = &document->buffers[index];
    if (!buffer->bytes)
        return wt_invalid(error, "buffer %u is missing: it has no \"uri\" and no GLB chunk", index);
    if (offset + view->size > buffer->size)
        return wt_invalid(error, "it ends at byte %zu, but buffer %u has %zu", offset + view->size,
                          index, buffer->size);
    if (view->stride > 256)
        return wt_invalid(error, "\"byteStride\" %zu is too large", view->stride);
    view->bytes = buffer->bytes + offset;
    return WT_OK;
}

// The library asserts these, so they are checked first.
static bool meshopt_allows(uint32_t mode, uint32_t filter, size_t count, size_t stride) {
    if (mode != MODE_ATTRIBUTES)
        return filter == FILTER_NONE && (stride == 2 || stride == 4) &&
               (mode == MODE_INDICES || count % 3 == 0);
    if (filter == FILTER_OCTAHEDRAL || filter == FILTER_COLOR) return stride == 4 || stride == 8;
    return filter == FILTER_QUATERNION ? stride == 8 : stride && stride % 4 == 0;
}

static wt_status decompress(const wt_gltf_document *document, const json_t *json,
                            wt_gltf_bytes *view, wt_error *error) {
    static const char *const modes[] = {"ATTRIBUTES", "TRIANGLES", "INDICES", NULL};
    static const char *const filters[] = {"NONE",        "OCTAHEDRAL", "QUATERNION",
                                          "EXPONENTIAL", "COLOR",      NULL};
    static int (*const decoders[])(void *, size_t, size_t, const unsigned char *, size_t) = {
        meshopt_decodeVertexBuffer, meshopt_decodeIndexBuffer, meshopt_decodeIndexSequence};
    static void (*const unfilters[])(void *, size_t, size_t) = {
        NULL, meshopt_decodeFilterOct, meshopt_decodeFilterQuat, meshopt_decodeFilterExp,
        meshopt_decodeFilterColor};
    uint32_t mode = wt_json_choice(json, "mode", modes, error);
    uint32_t filter = wt_json_choice(json, "filter", filters, error);
    size_t count = wt_json_size(json, "count", 0, error);
    wt_gltf_bytes packed = {0};
    WT_TRY(cut(document, json, &packed, error));
    if (!meshopt_allows(mode, filter, count, packed.stride))
        return wt_invalid(error, "meshopt's mode, filter, count and stride do not fit together");
    WT_TRY(wt_import_claim(document->import, count, packed.stride, error));
    view->bytes = view->owned = wt_allocate(count, packed.stride);
    if (!view->owned) return wt_fail_memory(error);
    view->size = count * packed.stride;
    if (decoders[mode](view->owned, count, packed.stride, packed.bytes, packed.size) != 0)
        return wt_invalid(error, "its meshopt data is corrupt");
    if (unfilters[filter]) unfilters[filter](view->owned, count, packed.stride);
    return WT_OK;
}

static wt_status read_view(void *context, size_t index, wt_error *error) {
    const wt_gltf_document *document = context;
    const json_t *json = json_array_get(document->json.views, index);
    wt_gltf_bytes *view = &document->views[index];
    error->status = WT_OK;
    const json_t *meshopt = meshopt_of(json, error);
    view->stride = WT_MIN(wt_json_size(json, "byteStride", 0, error), 256);
    wt_status status =
        meshopt ? decompress(document, meshopt, view, error) : cut(document, json, view, error);
    return wt_json_blame(error, status, "bufferView", document->json.views, index);
}

wt_status wt_gltf_read_buffers(wt_gltf_document *document, wt_error *error) {
    size_t buffer_count = json_array_size(document->json.buffers);
    size_t view_count = json_array_size(document->json.views);
    document->buffers = wt_allocate_zeroed(buffer_count, sizeof(wt_gltf_bytes));
    document->views = wt_allocate_zeroed(view_count, sizeof(wt_gltf_bytes));
    if (!document->buffers || !document->views) return wt_fail_memory(error);
    for (size_t i = 0; i < buffer_count; i++)
        WT_TRY(wt_json_blame(error, read_buffer(document, i, error), "buffer",
                             document->json.buffers, i));
    return wt_parallel_tasks(view_count, read_view, document, error);
}

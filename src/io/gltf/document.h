// A glTF file's JSON and binary data, checked so that every accessor can be read.
//
// Throughout this folder `error` is not null and holds WT_OK on entry; json.h says why.
#ifndef WT_IO_GLTF_DOCUMENT_H
#define WT_IO_GLTF_DOCUMENT_H

#include "io/gltf/json.h"
#include "io/import.h"

enum {
    WT_GLTF_MAX_JSON_BYTES = 1 << 30,
    WT_GLTF_MAX_OBJECTS = 1 << 23,
    WT_GLTF_MAX_VALUES = 1 << 26
};

// A buffer, a buffer view or the contents of a data URI.
typedef struct wt_gltf_bytes {
    const uint8_t *bytes; // null for a buffer that only stands in for compressed views
    size_t size;
    size_t stride; // 0 is tightly packed
    void *owned;
    wt_file file;
} wt_gltf_bytes;

typedef enum wt_gltf_component {
    WT_GLTF_I8 = 5120,
    WT_GLTF_U8 = 5121,
    WT_GLTF_I16 = 5122,
    WT_GLTF_U16 = 5123,
    WT_GLTF_U32 = 5125,
    WT_GLTF_F32 = 5126,
} wt_gltf_component;

typedef struct wt_gltf_accessor {
    const uint8_t *bytes; // null for zeros
    size_t stride;
    uint32_t count, width; // elements, and components in each
    wt_gltf_component component;
    bool normalized;
    uint32_t sparse_count;
    wt_gltf_component sparse_component;
    const uint8_t *sparse_indices, *sparse_values; // the indices rise
} wt_gltf_accessor;

typedef struct wt_gltf_document {
    wt_import *import;
    json_t *root;
    // The top-level arrays, each of objects, or null.
    struct {
        json_t *buffers, *views, *accessors, *images, *samplers, *textures, *materials, *meshes;
        json_t *skins, *cameras, *lights, *nodes, *scenes, *animations, *variants;
    } json;
    wt_gltf_bytes binary_chunk;
    wt_gltf_bytes *buffers, *views;
    wt_gltf_accessor *accessors;
} wt_gltf_document;

// Release the document even if this fails.
wt_status wt_gltf_document_read(wt_import *import, wt_gltf_document *document, wt_error *error);
void wt_gltf_document_release(wt_gltf_document *document);

// The steps of reading, in order.
wt_status wt_gltf_check_extensions(const wt_gltf_document *document, wt_error *error);
wt_status wt_gltf_read_buffers(wt_gltf_document *document, wt_error *error);
wt_status wt_gltf_read_accessors(wt_gltf_document *document, wt_error *error);

// Decodes a data URI into `data`, or else gives the path that `uri` spells, from malloc.
wt_status wt_gltf_decode_uri(const char *uri, wt_gltf_bytes *data, char **path, wt_error *error);
void wt_gltf_bytes_release(wt_gltf_bytes *data);

// The accessor that a member names, which must have `least` to `most` components. Null if the
// member is absent or wrong.
const wt_gltf_accessor *wt_gltf_accessor_of(const wt_gltf_document *document, const json_t *object,
                                            const char *key, uint32_t least, uint32_t most,
                                            wt_error *error);

// Both return `count` elements from malloc, or null if memory runs out. `picks` names the elements,
// or is null for the first `count`. Components past the accessor's own are `padding`.
float *wt_gltf_read_floats(const wt_gltf_accessor *accessor, const uint32_t *picks, size_t count,
                           uint32_t width, float padding);
uint32_t *wt_gltf_read_indices(const wt_gltf_accessor *accessor, size_t count);

// Claims and reads a whole accessor.
wt_status wt_gltf_read_all(const wt_gltf_document *document, const wt_gltf_accessor *accessor,
                           float **values, wt_error *error);

bool wt_gltf_is_index_type(uint64_t component);
size_t wt_gltf_component_bytes(uint64_t component); // 0 if unknown

#endif

// What the Draco module exports. It is loaded when a file first needs it.
#ifndef WT_IO_GLTF_DRACO_MODULE_H
#define WT_IO_GLTF_DRACO_MODULE_H

#include "wavetrace/status.h"

typedef struct wt_draco_attribute {
    uint32_t id;        // in: the attribute's unique id
    uint32_t width;     // in: the components wanted
    uint32_t component; // out: glTF's code for the type
    void *values;       // out: tightly packed, from malloc
} wt_draco_attribute;

// The caller frees `indices` and each attribute's `values`, also after a failure.
typedef struct wt_draco_request {
    const void *bytes;
    size_t size;
    uint32_t most_triangles, most_vertices; // a header that states more is refused at once
    wt_draco_attribute *attributes;
    size_t attribute_count;
    uint32_t vertex_count, triangle_count; // out
    uint32_t *indices;                     // out
} wt_draco_request;

// `error` is not null. Thread-safe.
WT_API wt_status wt_draco_decode(wt_draco_request *request, wt_error *error);

#endif

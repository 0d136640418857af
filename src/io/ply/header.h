// The header of a PLY file: its elements, and what their properties mean.
#ifndef WT_IO_PLY_HEADER_H
#define WT_IO_PLY_HEADER_H

#include "io/mesh/model.h"

typedef enum wt_ply_encoding {
    WT_PLY_TEXT,
    WT_PLY_LITTLE_ENDIAN,
    WT_PLY_BIG_ENDIAN
} wt_ply_encoding;

typedef enum wt_ply_type {
    WT_PLY_I8,
    WT_PLY_U8,
    WT_PLY_I16,
    WT_PLY_U16,
    WT_PLY_I32,
    WT_PLY_U32,
    WT_PLY_F32,
    WT_PLY_F64
} wt_ply_type;

static inline size_t wt_ply_type_bytes(wt_ply_type type) {
    return type == WT_PLY_F64 ? 8 : type == WT_PLY_F32 ? 4 : (size_t)1 << type / 2;
}

// Each vector's components follow its first.
typedef enum wt_ply_role {
    WT_PLY_POSITION = 0,
    WT_PLY_NORMAL = 3,
    WT_PLY_COLOR = 6,
    WT_PLY_UV = 9,
    WT_PLY_TEXTURE_NUMBER = 11,
    WT_PLY_UNUSED,
    WT_PLY_INDICES, // this and the next are lists
    WT_PLY_CORNER_UVS,
    WT_PLY_ROLE_COUNT
} wt_ply_role;

typedef struct wt_ply_property {
    wt_ply_role role;
    bool list;
    wt_ply_type count_type, type;
} wt_ply_property;

typedef struct wt_ply_element {
    wt_text name;
    uint64_t count;
    WT_ARRAY(wt_ply_property) properties;
    uint32_t roles;    // a bit for each that it has
    float color_scale; // takes its colours to the range 0 to 1
} wt_ply_element;

static inline bool wt_ply_has(const wt_ply_element *element, wt_ply_role first, int components) {
    uint32_t wanted = ((1u << components) - 1) << first;
    return (element->roles & wanted) == wanted;
}

typedef struct wt_ply_header {
    wt_ply_encoding encoding;
    WT_ARRAY(wt_ply_element) elements;
    WT_ARRAY(wt_import_image) textures; // owns their references
} wt_ply_header;

// Takes the header from `text`. Release the zeroed `header` afterwards, also when this fails.
wt_status wt_ply_take_header(const wt_file *file, wt_text *text, wt_ply_header *header,
                             wt_error *error);
void wt_ply_header_release(wt_ply_header *header);

#endif

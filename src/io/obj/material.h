// Turning an OBJ's MTL materials into the scene's.
#ifndef WT_IO_OBJ_MATERIAL_H
#define WT_IO_OBJ_MATERIAL_H

#include "io/import.h"
#include "io/obj/name_table.h"

typedef struct wt_mtl_use {
    const char *name; // distinct; null for faces before any usemtl
    bool used;
    wt_material_id id; // this and the next are results, for those that are used
    bool textured;     // an image gives its colour
} wt_mtl_use;

typedef struct wt_mtl_request {
    wt_import *import;
    const wt_name_table *libraries; // the text of each mtllib statement
    wt_mtl_use *uses;
    size_t use_count;
    bool vertex_colors;
} wt_mtl_request;

// Runs the tasks on all cores beside the decoding of images, as wt_import_images does.
wt_status wt_mtl_add_materials(const wt_mtl_request *request,
                               wt_status (*task)(void *context, size_t index, wt_error *error),
                               size_t task_count, void *context, wt_error *error);

#endif

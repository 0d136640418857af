// Parsing MTL files into what each material states.
#ifndef WT_IO_OBJ_MTL_H
#define WT_IO_OBJ_MTL_H

#include "io/import.h"
#include "io/obj/name_table.h"

// Each is named after its statement.
typedef enum wt_mtl_value {
    WT_MTL_KD,
    WT_MTL_KS,
    WT_MTL_KE,
    WT_MTL_TF,
    WT_MTL_NS,
    WT_MTL_NI,
    WT_MTL_D,
    WT_MTL_TR,
    WT_MTL_ILLUM,
    WT_MTL_PR,
    WT_MTL_PM,
    WT_MTL_PS,
    WT_MTL_PC,
    WT_MTL_PCR,
    WT_MTL_ANISO,
    WT_MTL_ANISOR,
    WT_MTL_VALUE_COUNT
} wt_mtl_value;

typedef enum wt_mtl_slot {
    WT_MTL_MAP_COLOR,
    WT_MTL_MAP_ALPHA,
    WT_MTL_MAP_ROUGHNESS,
    WT_MTL_MAP_METALLIC,
    WT_MTL_MAP_SPECULAR,
    WT_MTL_MAP_EMISSION,
    WT_MTL_MAP_SHEEN,
    WT_MTL_MAP_NORMAL,
    WT_MTL_MAP_COUNT
} wt_mtl_slot;

typedef struct wt_mtl_map {
    uint32_t reference; // a number in `references`, from 1; 0 if there is no map
    float offset[2], scale[2], strength;
    bool clamp;
    char channel; // the letter after -imfchan, or 0
} wt_mtl_map;

typedef struct wt_mtl_material {
    uint32_t file;
    uint32_t stated; // a bit for each value
    float values[WT_MTL_VALUE_COUNT][3];
    wt_mtl_map maps[WT_MTL_MAP_COUNT];
} wt_mtl_material;

// Start it zeroed. It keeps only the materials whose names are in `wanted`; the last of a name
// wins.
typedef struct wt_mtl {
    wt_import *import;
    wt_name_table wanted;
    wt_mtl_material **materials; // by number in `wanted`; null if never defined
    WT_ARRAY(wt_file) files;
    wt_name_table paths, references;
    bool incomplete; // a file is missing, and that is allowed
} wt_mtl;

// Reads what one mtllib statement names: one file whose name may hold spaces, or else several.
wt_status wt_mtl_read(wt_mtl *mtl, const char *statement, wt_error *error);
void wt_mtl_release(wt_mtl *mtl);

#endif

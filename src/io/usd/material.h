// UsdPreviewSurface networks, their images, and the scene materials made from them.
#ifndef WT_IO_USD_MATERIAL_H
#define WT_IO_USD_MATERIAL_H

#include "io/import.h"
#include "io/usd/read.h"

#define WT_USD_NONE UINT32_MAX

typedef struct wt_usd wt_usd;

typedef enum wt_usd_input {
    WT_USD_DIFFUSE, // this and the next may come from primvars
    WT_USD_OPACITY,
    WT_USD_EMISSIVE,
    WT_USD_SPECULAR,
    WT_USD_METALLIC,
    WT_USD_ROUGHNESS,
    WT_USD_CLEARCOAT,
    WT_USD_CLEARCOAT_ROUGHNESS,
    WT_USD_NORMAL,
    WT_USD_IOR,
    WT_USD_THRESHOLD,
    WT_USD_INPUT_COUNT
} wt_usd_input;

typedef enum wt_usd_encoding { WT_USD_AUTO, WT_USD_RAW, WT_USD_SRGB } wt_usd_encoding;

// How an input reads a UsdUVTexture.
typedef struct wt_usd_sampler {
    uint32_t channels[3];
    float scale[3], bias[3];
    wt_usd_encoding encoding;
    bool black[2];      // outside the image, along U and V
    bool tiled;         // by UDIM
    wt_texture texture; // with no image
} wt_usd_sampler;

// What a material needs of a mesh. Primvars are numbers in wt_usd's `names`, or WT_USD_NONE.
typedef struct wt_usd_layout {
    uint32_t uvs[WT_MAX_UV_SETS];
    uint32_t tints[2];              // colour, opacity
    uint32_t tangent_set, tile_set; // UV sets, or WT_USD_NONE
} wt_usd_layout;

// A material's textures in one UDIM tile. Number 0 serves wherever there is no tile.
typedef struct wt_usd_tile {
    uint32_t number;
    uint32_t images[WT_USD_INPUT_COUNT]; // WT_USD_NONE where the input's value applies
    float factors[WT_USD_INPUT_COUNT][3];
    wt_texture textures[WT_TEXTURE_SLOT_COUNT];
} wt_usd_tile;

typedef struct wt_usd_material {
    const wt_usd_prim *prim;    // null for the material of prims that have none
    const wt_usd_prim *surface; // null if it has no UsdPreviewSurface
    bool lamp;                  // of a light that is a mesh: the tint is its radiance
    bool specular_workflow, clear_when_transparent;
    bool varies, changed; // with the time; by the last pose
    float values[WT_USD_INPUT_COUNT][3];
    wt_usd_sampler samplers[WT_USD_INPUT_COUNT];
    wt_usd_layout layout;
    WT_ARRAY(wt_usd_tile) tiles;
} wt_usd_material;

typedef struct wt_usd_image {
    wt_image pixels; // the scene's, once it has an id
    wt_image_id id;
    bool grey_file;
} wt_usd_image;

// One scene material: a USD material with what a prim adds to it. Equal looks are shared.
typedef struct wt_usd_look {
    uint32_t material, tile, double_sided;
    uint32_t blends;         // the mesh's colours have an opacity
    uint32_t owner, ordinal; // set apart a tint that changes, so that it can be edited in place
    float tint[4];
} wt_usd_look;

// network.c
// The material that `prim` is bound to.
wt_status wt_usd_bind(wt_usd *usd, const wt_usd_prim *prim, uint32_t *material, wt_error *error);
wt_status wt_usd_bind_lamp(wt_usd *usd, const wt_usd_prim *light, uint32_t *material,
                           wt_error *error);
// Reads the inputs that are not textures, at the reader's time.
void wt_usd_read_values(wt_usd *usd, wt_usd_material *material);

// image.c
// Finds the file of an asset input. The image is WT_USD_NONE if it is missing and that is allowed,
// which it always is for a `tile` other than 0.
wt_status wt_usd_want_image(wt_usd *usd, const wt_usd_prim *prim, const char *input, uint32_t tile,
                            uint32_t *image, wt_error *error);
// Decodes them all, beside `task` as wt_import_images does.
wt_status wt_usd_decode_images(wt_usd *usd, wt_status (*task)(void *, size_t, wt_error *),
                               size_t task_count, wt_error *error);
// Hands an image to the scene, once.
wt_status wt_usd_use_image(wt_usd *usd, uint32_t index, wt_image_id *id, wt_error *error);

// texture.c
// Fills the textures and factors of each tile.
wt_status wt_usd_make_textures(wt_usd *usd, wt_usd_material *material, wt_error *error);

// look.c
bool wt_usd_same_look(const wt_usd_look *a, const wt_usd_look *b);
wt_status wt_usd_find_look(wt_usd *usd, wt_usd_look look, wt_material_id *id, wt_error *error);
// Follows the materials whose values vary.
wt_status wt_usd_update_looks(wt_usd *usd, wt_error *error);

#endif

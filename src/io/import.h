// What every importer shares: files, limits, the ignored list, progress and images.
//
// To add a format, write a wt_importer and list it in asset.c. Its messages need not name the scene
// file: wt_asset_open puts the path before them.
#ifndef WT_IO_IMPORT_H
#define WT_IO_IMPORT_H

#include "scene/scene.h"
#include "wavetrace/asset.h"

// These limits are stated in docs/formats.md.
#define WT_MAX_FILE_BYTES (UINT64_C(32) << 30)
// Decoded data may take the allowance plus the ratio times the bytes of all the files read.
#ifndef WT_EXPANSION_ALLOWANCE
#define WT_EXPANSION_ALLOWANCE (UINT64_C(512) << 20)
#endif
enum {
    WT_MAX_EXPANSION_RATIO = 256,
    WT_MAX_MESH_ELEMENTS = 1 << 30, // vertices, or triangles, in one mesh
    WT_MAX_INSTANCES = 1 << 24,
    WT_MAX_IGNORED = 200, // lines; one more says that there are others
};

// The whole of a regular file, read-only. The bytes are not terminated.
typedef struct wt_file {
    const uint8_t *bytes;
    size_t size;
    char *path; // absolute, with links resolved
} wt_file;

// Opens a file that the user named; importers use wt_import_open. Its messages name no file.
wt_status wt_file_open(const char *path, wt_file *file, wt_error *error);
// Accepts a zeroed file.
void wt_file_close(wt_file *file);
// Lets a part of a large file leave this process's memory. It can still be read afterwards.
void wt_file_forget(const wt_file *file, const void *part, size_t size);

// How an importer keeps a scene moving after it returns. wt_asset_open calls `set_time` if the
// options give a time, and `destroy` is called even if the importer fails.
typedef struct wt_animator {
    void *state;
    wt_status (*set_time)(void *state, double seconds, wt_error *error);
    void (*destroy)(void *state);
    double duration_seconds, start_seconds, frame_rate;
} wt_animator;

typedef struct wt_import {
    const char *path; // as the user gave it
    wt_file file;     // the scene file; closed when the importer returns
    wt_load_options options;
    wt_scene *scene; // starts empty
    wt_animator animator;
    struct wt_import_state *state;
} wt_import;

typedef wt_status wt_importer(wt_import *import, wt_error *error);

// All below may be called from any thread, except where it says that it edits the scene.

// Records something that the file asked for and did not get. Equal lines count once. They are
// sorted, logged, and under `strict` made an error, when the importer returns.
__attribute__((format(printf, 2, 3))) void wt_import_ignore(wt_import *import, const char *format,
                                                            ...);

// Appends a name, which may be null, to the asset's scenes, variants or animations.
wt_status wt_import_list(wt_import *import, wt_asset_list list, const char *name, wt_error *error);
// Once a list is complete, finds the options' choice in it. Leaves `*index` if there is none.
wt_status wt_import_choose(wt_import *import, wt_asset_list list, size_t *index, wt_error *error);

// Takes over an array from malloc, also when it fails, and copies the names, which may be null.
wt_status wt_import_nodes(wt_import *import, wt_asset_node *nodes, uint32_t count, wt_error *error);

// Call before allocating `count` items whose number the file merely states. Fails with
// WT_ERROR_LIMIT once all claims together pass the expansion limit.
wt_status wt_import_claim(wt_import *import, uint64_t count, uint64_t size, wt_error *error);

// Progress is the work done over the work expected, in any one unit (images count their bytes).
void wt_import_expect(wt_import *import, uint64_t work);
// Fails with WT_ERROR_CANCELLED if the user has cancelled.
wt_status wt_import_advance(wt_import *import, uint64_t work, wt_error *error);

// What a reference is read as. Outside the scene's folder, and with no asset root, a raw buffer is
// refused and the others must have their kind's extension; the caller's parser checks the rest.
typedef enum wt_file_kind {
    WT_FILE_BUFFER,
    WT_FILE_IMAGE,
    WT_FILE_MATERIALS, // .mtl
    WT_FILE_SCENE,     // a USD layer or package
} wt_file_kind;

// Opens the file that `reference` names (a plain path, not percent-encoded), relative to the folder
// of `from`, or of the scene if that is null. If there is none, tries backslashes as separators,
// then any letter case, then for an absolute path its last part. Fails with WT_ERROR_NOT_FOUND only
// for a file that is missing or is a network address.
wt_status wt_import_open(wt_import *import, const wt_file *from, const char *reference,
                         wt_file_kind kind, wt_file *file, wt_error *error);

// Pass the status of opening a texture or material file. WT_ERROR_NOT_FOUND becomes an ignored line
// and WT_OK under `allow_missing`, and otherwise gains a mention of --allow-missing.
wt_status wt_import_excuse_missing(wt_import *import, wt_status status, wt_error *error);

// An image to load: `bytes`, or else the file `reference` relative to `from`.
typedef struct wt_import_image {
    const char *name; // for messages; null uses the reference
    const void *bytes;
    size_t size;
    const char *reference;
    const wt_file *from;
    wt_image_id id; // the result; null if the file is missing and that is allowed
} wt_import_image;

// Decodes the images on all cores and adds them to the scene, in order. Beside them it runs `task`
// for each index below `task_count`, which may be 0, so that meshes and images overlap.
wt_status wt_import_images(wt_import *import, wt_import_image *images, size_t count,
                           wt_status (*task)(void *context, size_t index, wt_error *error),
                           size_t task_count, void *context, wt_error *error);

#endif

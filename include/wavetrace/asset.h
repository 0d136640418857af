// Loading a scene file. An asset owns the scene that it made, and can pose it at any time.
#ifndef WAVETRACE_ASSET_H
#define WAVETRACE_ASSET_H

#include "wavetrace/scene.h"

typedef struct wt_asset wt_asset;

#define WT_SUBDIVISION_AUTO UINT32_MAX
enum { WT_MAX_VARIANTS = 32, WT_MAX_SUBDIVISION = 8 };

typedef struct wt_load_options {
    // Each is a name or an index in decimal; a name wins. A choice that the file lacks is an error.
    const char *scene;     // null is the file's default
    const char *variant;   // a material variant, or in USD PRIM:SET=NAME; null is none
    const char *animation; // null plays every animation that does not conflict with an earlier one
    // Only USD reads these, in order and before `variant`. Any may be null.
    const char *earlier_variants[WT_MAX_VARIANTS - 1];
    uint32_t subdivision; // levels for USD's subdivision surfaces; by default as their size allows
    // Seconds. NaN, the default, leaves everything as the file places it when nothing plays.
    double time;
    // If set, the scene and all that it refers to must lie under this folder, links resolved.
    const char *asset_root;
    bool allow_missing; // a missing texture or material file is ignored, and is no error
    bool strict;        // anything ignored is an error
    wt_log log;         // gets each ignored thing once, as a warning
    wt_progress progress;
} wt_load_options;

WT_API wt_load_options wt_load_defaults(void);

// Whether some importer takes files with this name's extension.
WT_API bool wt_is_scene_name(const char *path);
// The extension chooses the format, in any letter case. `options` may be null for the defaults.
WT_API wt_status wt_asset_open(const char *path, const wt_load_options *options, wt_asset **asset,
                               wt_error *error);
WT_API void wt_asset_destroy(wt_asset *asset);

// Lasts as long as the asset, and may be edited.
WT_API wt_scene *wt_asset_scene(wt_asset *asset);

// Edits only the instances, meshes, lights and cameras that move. Before an animation's first key
// and after its last, that key holds. After a failure the scene is valid, but partly posed.
WT_API wt_status wt_asset_set_time(wt_asset *asset, double seconds, wt_error *error);
// The time of the last key that plays, in seconds; 0 if nothing moves.
WT_API double wt_asset_duration(const wt_asset *asset);
// The time that a moving file shows until another is set, in seconds. Only in USD is it not 0.
WT_API double wt_asset_start(const wt_asset *asset);
// The frames a second in which a moving file counts its time; 0 if it counts seconds.
WT_API double wt_asset_frame_rate(const wt_asset *asset);

// Whether loading read this file: the scene, or one that it refers to. Links are followed.
WT_API bool wt_asset_has_read(const wt_asset *asset, const char *path);

typedef enum wt_asset_list {
    WT_ASSET_IGNORED, // what the file asked for and did not get, a line each
    WT_ASSET_SCENES,  // these three hold names in the file's order; "" where there is none
    WT_ASSET_VARIANTS,
    WT_ASSET_ANIMATIONS,
    WT_ASSET_CAMERA_NODES, // the name of the glTF node, or the USD path, of each camera
    WT_ASSET_FILES, // the paths of the files that the scene refers to, found or not; may repeat
    WT_ASSET_LIST_COUNT
} wt_asset_list;

WT_API uint32_t wt_asset_count(const wt_asset *asset, wt_asset_list list);
// Null past the end. Lasts as long as the asset.
WT_API const char *wt_asset_item(const wt_asset *asset, wt_asset_list list, uint32_t index);

// A node of a glTF file's tree. The other formats have none: a USD instance's name is its path.
typedef struct wt_asset_node {
    const char *name;
    uint32_t parent;                         // UINT32_MAX for a root
    uint32_t first_instance, instance_count; // those that it places itself
} wt_asset_node;

// Null past the end. Lasts as long as the asset.
WT_API const wt_asset_node *wt_asset_node_at(const wt_asset *asset, uint32_t index);

#endif

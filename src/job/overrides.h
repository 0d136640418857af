// The inside of a wt_overrides, for the files that read and write it.
#ifndef WT_JOB_OVERRIDES_H
#define WT_JOB_OVERRIDES_H

#include "base/error.h"
#include "base/memory.h"
#include "wavetrace/overrides.h"

#include <jansson.h>
#include <limits.h>

#define WT_OVERRIDE_TEXTURE "base_color_texture"

typedef struct wt_override_texture {
    char *path; // null if it was set from memory
    wt_image image;
    wt_image_id id; // in the scene that it was last applied to
} wt_override_texture;

struct wt_overrides {
    char *path;   // null if it was not read from a file
    json_t *root; // as in the file, but each texture's path is an index into `textures`
    WT_ARRAY(wt_override_texture) textures;
};

// The file's keys for each wt_object_kind.
extern const char *const wt_override_sections[WT_OBJECT_KIND_COUNT];

// The paths of the textures that were read; null past the end.
const char *wt_overrides_input(const wt_overrides *overrides, size_t index);
// Where the texture of that number is saved beside the file `path`.
wt_status wt_overrides_texture_path(const char *path, size_t number, char result[PATH_MAX],
                                    wt_error *error);

#endif

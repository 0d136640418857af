// Values that replace a scene's own, as `render --overrides` reads them; see docs/fitting.md.
//
//     {"materials": {"NAME": {"roughness": 0.4}}, "lights": {"2": {"intensity": 9}}}
//
// A key is a name, and then stands for every object of that name. Failing that it is the last part
// of a USD path, or an index in decimal.
#ifndef WAVETRACE_OVERRIDES_H
#define WAVETRACE_OVERRIDES_H

#include "wavetrace/property.h"

// Not thread-safe.
typedef struct wt_overrides wt_overrides;

enum { WT_MAX_OVERRIDES_BYTES = 64 << 20 };

// Reads a file, or makes an empty set if `path` is null.
WT_API wt_status wt_overrides_open(const char *path, wt_overrides **overrides, wt_error *error);
WT_API void wt_overrides_destroy(wt_overrides *overrides);

// Edits what differs. An unknown key's error lists those that exist. After a failure the scene is
// valid, but partly edited.
WT_API wt_status wt_overrides_apply(wt_overrides *overrides, wt_scene *scene, wt_error *error);

// Records the first `count` of a property's values: all, or three of a colour's four.
WT_API wt_status wt_overrides_set(wt_overrides *overrides, const char *key,
                                  const wt_property *property, const double *values, uint32_t count,
                                  wt_error *error);
// Records a copy of a material's base-colour texture, which has four channels.
WT_API wt_status wt_overrides_set_texture(wt_overrides *overrides, const char *key,
                                          const wt_image *image, wt_error *error);
WT_API wt_status wt_overrides_set_environment(wt_overrides *overrides, const float color[3],
                                              wt_error *error);

// Writes the file and, beside it, each texture as a PNG: all of them, or none.
WT_API wt_status wt_overrides_save(const wt_overrides *overrides, const char *path,
                                   wt_error *error);

#endif

// Finding a scene's objects by what a user calls them.
#ifndef WT_SCENE_NAMES_H
#define WT_SCENE_NAMES_H

#include "base/memory.h"
#include "wavetrace/property.h"

typedef struct wt_named {
    const char *name; // the scene's own text
    uint32_t index;
} wt_named;

// The objects of one kind, in the order of their names. It lasts until the scene is edited.
typedef struct wt_names {
    const wt_scene *scene;
    wt_object_kind kind;
    uint32_t count;
    wt_named *whole, *tails; // a tail is what follows a name's last '/'
} wt_names;

typedef WT_ARRAY(uint32_t) wt_index_list;

// Release them after a failure too.
wt_status wt_names_gather(const wt_scene *scene, wt_object_kind kind, wt_names *names,
                          wt_error *error);
void wt_names_release(wt_names *names);
// Appends every object whose name is `key`, else whose tail is, else the one of that index.
wt_status wt_names_find(const wt_names *names, const char *key, wt_index_list *indices,
                        wt_error *error);

// Fails, saying that there is no `noun` called `key` and listing as many of the others as fit.
// `name_at` gives null for an index that is not in use.
wt_status wt_fail_unknown_name(const char *noun, const char *key, uint32_t count,
                               const char *(*name_at)(const void *context, uint32_t index),
                               const void *context, wt_error *error);

#endif

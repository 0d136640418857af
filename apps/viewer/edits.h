// What the user has changed in a scene. A list never changes once it is made, so threads and the
// undo history share it. Null is the empty list.
#ifndef WT_VIEWER_EDITS_H
#define WT_VIEWER_EDITS_H

#include "common.h"

#include <stdatomic.h>

typedef struct edit {
    const wt_property *property;
    uint32_t index;
    bool withdrawn; // only as a change: the file's own value comes back
    bool moves;     // only as an original transform: the object's flag of that name
    double values[WT_MAX_PROPERTY_VALUES];
} edit;

typedef struct edit_list {
    atomic_uint users;
    size_t count;
    edit items[]; // by property, then index
} edit_list;

static inline size_t edits_count(const edit_list *list) {
    return list ? list->count : 0;
}

edit_list *edits_keep(edit_list *list);
void edits_release(edit_list *list);
const edit *edits_find(const edit_list *list, const wt_property *property, uint32_t index);
// Replaces `*list` by one with these changes, which must differ in property or index. Sorts them.
void edits_change(edit_list **list, edit *changes, size_t count);

// The edits that a scene has, and what they replaced. Start it zeroed.
typedef struct edit_layer {
    edit_list *applied, *originals;
} edit_layer;

// Makes the scene have just these edits, touching only what differs. After a failure it has some of
// them, and another call puts that right.
wt_status edit_layer_set(edit_layer *layer, wt_scene *scene, edit_list *edits, wt_error *error);
void edit_layer_release(edit_layer *layer);

#endif

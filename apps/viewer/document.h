// A loaded scene file, and all that decides its picture.
#ifndef WT_VIEWER_DOCUMENT_H
#define WT_VIEWER_DOCUMENT_H

#include "edits.h"
#include "outline.h"

typedef struct document {
    atomic_uint users;
    const char *path;   // absolute
    wt_options options; // as it was opened, with the first view
    wt_asset *asset;    // the window's thread reads only its lists and times
    outline outline;
    uint32_t *by_name[WT_OBJECT_KIND_COUNT];
    wt_scene_extent extent;
    wt_camera_desc first_camera, *cameras; // as they were then; their names are not to be read

    // These two are the rendering thread's.
    wt_job *job;
    edit_layer layer;
} document;

// `options` must have a size, for which a scene with no camera is framed.
wt_status document_open(const char *path, const wt_options *options, document **opened,
                        wt_error *error);
document *document_keep(document *d);
void document_release(document *d);

// The object of `to` that has the same name, and the same place among its namesakes; or NONE.
uint32_t document_match(const document *from, const document *to, wt_object_kind kind,
                        uint32_t index);
// Replaces `*edits` by their like for `to`. Returns how many had no object there.
size_t document_carry(const document *from, const document *to, edit_list **edits);
// Writes the edits, on top of the overrides that it was opened with, as `--overrides` reads them.
wt_status document_save_edits(const document *d, const edit_list *edits, const char *path,
                              wt_error *error);

typedef struct view_state {
    document *document; // null before the first has loaded
    edit_list *edits;
    wt_options options; // with interned text
} view_state;

// Takes a share of the new one's parts, and gives up the old one's.
void state_assign(view_state *to, const view_state *from);
bool state_differs(const view_state *a, const view_state *b);
void state_release(view_state *state);

#endif

// A scene's tree as rows, for the window's thread, which may not look at the scene itself.
#ifndef WT_VIEWER_OUTLINE_H
#define WT_VIEWER_OUTLINE_H

#include "common.h"

// After the values of wt_object_kind.
enum { ROW_CAMERA = WT_OBJECT_KIND_COUNT, ROW_KINDS, ROW_GROUP = ROW_KINDS };

typedef struct row {
    char *label;
    uint32_t kind, index;
    uint32_t depth, parent; // the parent is NONE for a heading
    uint32_t end;           // the rows below it come next, and stop here
    bool visible;           // as the file has it
    bool open;
} row;

typedef struct outline {
    row *rows;
    uint32_t row_count;
    uint32_t counts[ROW_KINDS];
    uint32_t *rows_of[ROW_KINDS]; // for each object
    char **names[ROW_KINDS];      // likewise, as the scene has them
} outline;

outline outline_make(wt_asset *asset);
void outline_release(outline *o);

// The objects of one kind in order of name, and of index where names are equal. From malloc.
uint32_t *outline_by_name(const outline *o, uint32_t kind);
// Where those of that name begin in such an order; `*count` may be 0.
uint32_t outline_find(const outline *o, uint32_t kind, const uint32_t *by_name, const char *name,
                      uint32_t *count);

#endif

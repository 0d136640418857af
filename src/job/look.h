// The note in a PNG or JPEG file of the tone map and exposure that made it.
#ifndef WT_JOB_LOOK_H
#define WT_JOB_LOOK_H

#include "wavetrace/display.h"

typedef struct wt_look {
    wt_tonemap tonemap;
    float exposure;
} wt_look;

enum { WT_LOOK_BYTES = 80 };

void wt_look_format(wt_look look, char text[WT_LOOK_BYTES]);
// Leaves `look` as it is unless the file has such a note.
void wt_look_read(const char *path, wt_look *look);

#endif

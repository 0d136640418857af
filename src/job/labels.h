// The names behind ids.
#ifndef WT_JOB_LABELS_H
#define WT_JOB_LABELS_H

#include "scene/objects.h"

#include <jansson.h>

// Bytes that are no UTF-8 are read as Latin-1. Null is "".
json_t *wt_label_text(const char *name);
// The JSON table of instance and material ids, from malloc; null if memory runs out.
char *wt_label_table(const wt_scene *scene);

#endif

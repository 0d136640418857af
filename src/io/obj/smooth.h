// Normals for the faces of an OBJ that are in a smoothing group and have none.
#ifndef WT_IO_OBJ_SMOOTH_H
#define WT_IO_OBJ_SMOOTH_H

#include "io/obj/parse.h"

// Appends a normal for each position in each group, and points the corners at them.
wt_status wt_obj_smooth(wt_obj *obj, wt_error *error);

#endif

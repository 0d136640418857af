// Parsing an OBJ file on all cores into its vertex data and runs of triangles.
#ifndef WT_IO_OBJ_PARSE_H
#define WT_IO_OBJ_PARSE_H

#include "io/mesh/model.h"
#include "io/obj/name_table.h"
#include "io/obj/weld.h"

// A corner has an index for each of the first three. Colours go with the positions.
typedef enum wt_obj_stream {
    WT_OBJ_POSITIONS,
    WT_OBJ_UVS,
    WT_OBJ_NORMALS,
    WT_OBJ_COLORS,
    WT_OBJ_STREAM_COUNT
} wt_obj_stream;

#define WT_OBJ_ABSENT UINT32_MAX

static inline size_t wt_obj_stream_width(wt_obj_stream stream) {
    return stream == WT_OBJ_UVS ? 2 : stream == WT_OBJ_COLORS ? 4 : 3;
}

// Consecutive triangles in one state.
typedef struct wt_obj_run {
    uint32_t *corners; // `stride` indices each, from 0
    size_t triangles;
    uint32_t object, material; // numbers of names, or WT_NO_NAME
    uint32_t smoothing;        // a group; 0 is flat
} wt_obj_run;

typedef struct wt_obj {
    wt_import *import;
    double origin[3];
    struct {
        float *values; // null if the file has none
        size_t count;
    } streams[WT_OBJ_STREAM_COUNT];
    // Corners leave out the streams that the file lacks. A slot is 0 for those, and for positions.
    size_t stride, slots[3];
    WT_ARRAY(wt_obj_run) runs;
    WT_ARRAY(char *) objects;
    wt_weld object_hashes;
    wt_name_table materials, libraries;
    WT_ARRAY(struct wt_obj_piece) pieces; // own the corners
} wt_obj;

// `obj` starts zeroed but for `import`. Release it afterwards, also when this fails.
wt_status wt_obj_parse(wt_obj *obj, wt_error *error);
void wt_obj_release_corners(wt_obj *obj);
void wt_obj_release(wt_obj *obj);

static inline uint32_t wt_obj_index(const wt_obj *obj, const uint32_t *corner,
                                    wt_obj_stream stream) {
    return stream == WT_OBJ_POSITIONS || obj->slots[stream] ? corner[obj->slots[stream]]
                                                            : WT_OBJ_ABSENT;
}

#endif

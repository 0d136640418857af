// Reading one record of a PLY element, in any encoding. In text, a record is a line.
#ifndef WT_IO_PLY_RECORD_H
#define WT_IO_PLY_RECORD_H

#include "io/ply/header.h"

// Start it zeroed; it can be used for one record after another.
typedef struct wt_ply_record {
    double values[WT_PLY_UNUSED + 1]; // by role
    WT_ARRAY(double) lists[2];        // by role, from WT_PLY_INDICES
} wt_ply_record;

wt_status wt_ply_take_record(wt_text *data, wt_ply_encoding encoding, const wt_ply_element *element,
                             wt_ply_record *record, wt_error *error);
// Finds only the record's end, and the length of its list of indices.
wt_status wt_ply_skip_record(wt_text *data, wt_ply_encoding encoding, const wt_ply_element *element,
                             size_t *corners, wt_error *error);
void wt_ply_record_release(wt_ply_record *record);

#endif

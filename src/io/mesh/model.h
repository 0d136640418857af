// What the OBJ, PLY and STL importers share.
#ifndef WT_IO_MESH_MODEL_H
#define WT_IO_MESH_MODEL_H

#include "io/import.h"
#include "io/text.h"

wt_importer wt_import_obj, wt_import_ply, wt_import_stl;

// Files are parsed in pieces of about this many bytes, on all cores.
size_t wt_model_piece_bytes(const wt_import *import);
// Takes a piece of whole lines. It never ends on a line that a backslash continues.
wt_text wt_model_take_piece(const wt_import *import, wt_text *text);
// Reports a piece of the scene file as progress, and lets its pages leave memory.
wt_status wt_model_finish_piece(wt_import *import, wt_text piece, wt_error *error);
// If `status` is a failure, puts the number of the line that holds `at` before the message.
wt_status wt_model_line_context(const wt_file *file, const char *at, wt_status status,
                                wt_error *error);

// Takes `count` numbers, or fails with a message that quotes what stood there.
wt_status wt_model_take_numbers(wt_text *line, double *values, size_t count, wt_error *error);
wt_status wt_model_check_count(uint64_t count, const char *what, wt_error *error);
// The failure for a file that has nothing to render.
wt_status wt_model_fail_empty(uint64_t vertices, wt_error *error);

// Surveys are written in map coordinates, where floats are decimetres apart. So positions are
// stored relative to an origin, which this chooses from the first of them: zero, unless that is
// far.
void wt_model_choose_origin(const double first[3], double origin[3]);
wt_status wt_model_store_position(const double position[3], const double origin[3], float *stored,
                                  wt_error *error);

// Makes `count` RGBA colours linear and opaque. They are sRGB from 0 to 1, or to 255 if any is
// above 2. NaN is white.
void wt_model_convert_colors(float *colors, size_t count);

// The material of a surface that has none. It is white if it is `colored` by vertices or an image.
wt_material_desc wt_model_material(bool colored);
// Adds `mesh`, which it takes over, and one instance of it at `origin`.
wt_status wt_model_place(wt_import *import, wt_mesh *mesh, wt_material_id material,
                         const double origin[3], wt_error *error);
// The same for a mesh's arrays, with a default material that has the image `texture`, or none.
wt_status wt_model_add(wt_import *import, const wt_mesh_desc *desc, wt_image_id texture,
                       const double origin[3], wt_error *error);

#endif

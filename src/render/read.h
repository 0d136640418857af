// The records behind the further outputs.
#ifndef WT_RENDER_READ_H
#define WT_RENDER_READ_H

#include "interop/aov.h"
#include "render/renderer.h"

// A bit for each role that the outputs which the settings announce will need.
uint32_t wt_read_roles(const wt_render_settings *settings);
// Writes a record of `kind`, a WT_FIRST_*, for each pixel of the tiles to the root's `film`.
wt_status wt_trace_first_hits(wt_renderer *renderer, const wt_gpu_root *root, const wt_tiles *tiles,
                              uint32_t kind, wt_error *error);
// The same for the whole picture. The result is 16 bytes a pixel, from malloc; free it also on
// failure.
wt_status wt_read_first_hits(wt_renderer *renderer, uint32_t kind, void **records, wt_error *error);
// Where the film keeps a WT_PLANE_*, in 16 bytes a pixel. Fails if it lacks it.
wt_status wt_read_find_plane(wt_renderer *renderer, uint32_t plane, wt_buffer_span *span,
                             wt_error *error);

// Whether any of these wt_aov bits is an output that has only the traced size.
bool wt_read_needs_samples(uint32_t aovs);

#endif

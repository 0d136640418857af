// The records behind the outputs of each pixel's centre.
#ifndef WT_RENDER_READ_H
#define WT_RENDER_READ_H

#include "interop/aov.h"
#include "render/renderer.h"

// `kind` is a WT_FIRST_*. The result is 16 bytes a pixel, from malloc; free it also on failure.
wt_status wt_read_first_hits(wt_renderer *renderer, uint32_t kind, void **records, wt_error *error);

#endif

// Colours for the outputs that are not light.
#ifndef WT_VIEWER_FALSE_COLOR_H
#define WT_VIEWER_FALSE_COLOR_H

#include "common.h"

// Both allocate opaque sRGB codes, with four channels.
wt_status false_color(wt_aov aov, const wt_image *values, wt_image *codes, wt_error *error);
wt_status matte_color(const wt_matte *mattes, uint32_t width, uint32_t height, wt_image *codes,
                      wt_error *error);

#endif

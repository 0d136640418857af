// Turning the film's radiance into an 8-bit picture.
#ifndef WAVETRACE_DISPLAY_H
#define WAVETRACE_DISPLAY_H

#include "wavetrace/render.h"

typedef enum wt_tonemap {
    WT_TONEMAP_NEUTRAL, // Khronos PBR Neutral
    WT_TONEMAP_ACES,
    WT_TONEMAP_AGX,
    WT_TONEMAP_NONE, // clips at 1
} wt_tonemap;

enum { WT_MAX_EXPOSURE = 100 };

// Scales the film by 2^`exposure`, tone-maps it and encodes it as sRGB, on the device. Allocates a
// four-channel WT_PIXEL_U8 image: opaque, or with straight alpha if the film is transparent.
WT_API wt_status wt_renderer_display(wt_renderer *renderer, wt_tonemap tonemap, float exposure,
                                     wt_image *image, wt_error *error);

// The same for three channels of float radiance in host memory, premultiplied by `alpha` unless
// that is null. Needs no commit.
WT_API wt_status wt_renderer_display_image(wt_renderer *renderer, const wt_image *radiance,
                                           const wt_image *alpha, wt_tonemap tonemap,
                                           float exposure, wt_image *image, wt_error *error);

// The exposure, in stops, that brings the lit part of the film to middle grey; 0 if it is black.
WT_API wt_status wt_renderer_meter(wt_renderer *renderer, float *exposure, wt_error *error);

#endif

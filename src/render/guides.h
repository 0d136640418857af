// The denoiser's guides, traced in a pass of their own with the film's first camera rays.
#ifndef WT_RENDER_GUIDES_H
#define WT_RENDER_GUIDES_H

#include "wavetrace/render.h"

enum { WT_GUIDE_SAMPLES = 32 };

// For a scene that moves between samples: brings the guides, if the settings ask for them, up to
// the film's samples in the present pose. Nothing may be in flight.
wt_status wt_guides_follow_film(wt_renderer *renderer, wt_error *error);

#endif

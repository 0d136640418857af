// What is kept beside the film to tell of its noise, and the outputs that are made from it.
#ifndef WT_RENDER_NOISE_H
#define WT_RENDER_NOISE_H

#include "wavetrace/render.h"

// For a film that is being cleared.
wt_status wt_noise_reset(wt_renderer *renderer, wt_error *error);

static inline bool wt_noise_has_output(wt_aov aov) {
    return aov >= WT_AOV_VARIANCE && aov <= WT_AOV_GUIDE_NORMAL;
}

// As wt_renderer_read.
wt_status wt_noise_read(wt_renderer *renderer, wt_aov aov, wt_image *image, wt_error *error);

#endif

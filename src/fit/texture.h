// A base-colour texture that is being fitted.
#ifndef WT_FIT_TEXTURE_H
#define WT_FIT_TEXTURE_H

#include "wavetrace/fit.h"

typedef struct wt_fitted_texture {
    wt_image_id id; // a float image of the scene
    uint32_t first_row, row_count;
    size_t count;               // three for each texel
    float *gradient, *response; // of the step: to the adjoint, and to the weighted picture
    float *curvature, *moment;  // their means over the steps
    float *momentum;            // the recent changes that the gradient asked for
} wt_fitted_texture;

// Gives the materials a new texture that holds the first one's whole base colour, and factors of 1.
// `side` may be 0. Release the texture after a failure too.
wt_status wt_fitted_texture_make(wt_scene *scene, const wt_fit_material *material, uint32_t side,
                                 wt_fitted_texture *texture, wt_error *error);
void wt_fitted_texture_release(wt_fitted_texture *texture);

// Blends the step into the means, and moves the texels.
wt_status wt_fitted_texture_step(wt_fitted_texture *texture, wt_scene *scene, float blend,
                                 wt_error *error);

#endif

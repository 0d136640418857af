// A view's target as radiance, and the loss against it.
#ifndef WT_FIT_TARGET_H
#define WT_FIT_TARGET_H

#include "base/vector.h"
#include "wavetrace/fit.h"

typedef struct wt_target_pixel {
    wt_vec3 value;
    wt_vec3 doubt; // of an integer target's rounding
    float mask;
    wt_vec3 around; // the level of its neighbours
    wt_vec3 level;  // of the renders of earlier steps
} wt_target_pixel;

typedef struct wt_target {
    wt_camera_desc camera;
    uint32_t width, height;
    wt_target_pixel *pixels;
    double counted; // the sum of the mask
    float typical;  // of its values
    double gain;    // the target is this times the radiance
    bool gain_unknown;
} wt_target;

// Release it after a failure too.
wt_status wt_target_make(wt_renderer *renderer, const wt_fit_view *view, wt_target *target,
                         wt_error *error);
void wt_target_release(wt_target *target);

// Takes a first render as the level, and matches an unknown gain to it.
void wt_target_begin(wt_target *target, const wt_image *render);

typedef struct wt_comparison {
    double loss, by_gain; // and its derivative
} wt_comparison;

// The loss is `share` times the sum of the squared relative errors. Fills `adjoint` with its
// derivative, and `probe` with the root of its second derivative under random signs, which depend
// only on the pixel and on `view`. Then moves the level towards the render by `blend`.
wt_comparison wt_target_compare(wt_target *target, uint32_t view, const wt_image *render,
                                double share, float blend, wt_vec3 *adjoint, wt_vec3 *probe);

#endif

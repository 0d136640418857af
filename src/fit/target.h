// A view's target as radiance, and the loss against it.
#ifndef WT_FIT_TARGET_H
#define WT_FIT_TARGET_H

#include "base/vector.h"
#include "wavetrace/fit.h"

typedef struct wt_target_pixel {
    wt_vec3 value;
    wt_vec3 doubt; // of an integer target's rounding; infinite in a clipped channel
    float mask;
    wt_vec3 around; // the level of its neighbours
    wt_vec3 level;  // of the renders of earlier steps
    float noise;    // of those: a sample's relative variance
    float fresh_noise;
} wt_target_pixel;

typedef struct wt_target {
    wt_camera_desc camera;
    uint32_t width, height;
    wt_target_pixel *pixels;
    double counted; // the sum of the mask
    float typical;  // of its values
    float noise;    // likewise
    double gain;    // the target is this times the radiance
    bool gain_unknown;
    bool rounded; // to integers
} wt_target;

// Release it after a failure too.
wt_status wt_target_make(wt_renderer *renderer, const wt_fit_view *view, wt_target *target,
                         wt_error *error);
// The least factor that leaves about `pixels`, short of spoiling the picture or the mask.
uint32_t wt_target_choose_reduction(const wt_target *target, double pixels);
// Makes each block of `factor` pixels a side one pixel, and readies the target for comparisons.
wt_status wt_target_finish(wt_target *target, uint32_t factor, wt_error *error);
void wt_target_release(wt_target *target);

// Takes a first render as the level, and matches an unknown gain to it.
void wt_target_begin(wt_target *target, const wt_image *render);

typedef struct wt_comparison {
    uint32_t view, samples;
    double share; // of the loss, for each value of the target
    float blend;  // how far the level and the noise move towards this render's
    bool steady;  // the render differs from the earlier ones by little but noise

    // Results. The loss is the sum of the squared relative errors. Its derivatives also weigh each
    // pixel by its noise: `adjoint` is the first, and `probe` the root of the second under random
    // signs, which depend only on the pixel and the view.
    double loss, by_gain;
    double misfit; // the squared errors, weighed as in the second derivative
    wt_vec3 *adjoint, *probe;
    wt_vec3 *weighted; // the second derivative times the level
} wt_comparison;

void wt_target_compare(wt_target *target, const wt_image *render, wt_comparison *comparison);

#endif

// Gauss-Newton steps from noisy gradients, within bounds.
#ifndef WT_FIT_NEWTON_H
#define WT_FIT_NEWTON_H

#include "wavetrace/status.h"

typedef struct wt_unknown {
    // The caller sets these before each step.
    double at, gradient;    // where the gradient was taken, and what it was
    double lowest, highest; // for this step
    double scale;           // a large change

    double estimate;
    double error;  // its standard error, in scales
    double reach;  // up to 1: the share of the longest step that it should be allowed
    double leeway; // in scales: how far it can go while others make up for it
    double last_change, mean_at, mean_gradient, variance;
} wt_unknown;

// Starts zeroed.
typedef struct wt_newton {
    uint32_t count, shards;
    wt_unknown *unknowns;
    // `shards` sums for each unknown, of its derivatives in some of the pixels under random signs.
    // Their products estimate the Hessian (a count sketch: Clarkson and Woodruff 2013).
    float *sketch, *fresh_sketch;
    double *hessian;
    double *factor, *slopes; // room to work in: a matrix and a vector
    // The part of those products in which a step's noise meets itself, and its share of them.
    double *own_products, own_share;
    // The caller sets this if there is next to no noise. Sketches then differ because the values
    // move, and taking that part off would leave a shallow valley with a negative curvature.
    bool clean;
} wt_newton;

// Release it after a failure too.
wt_status wt_newton_make(uint32_t count, uint32_t shards, wt_newton *newton, wt_error *error);
void wt_newton_release(wt_newton *newton);

// Moves the sketch towards the fresh one by `blend`, and finds the Hessian again.
void wt_newton_learn(wt_newton *newton, float blend);
// Blends the points and gradients into their means, and minimises the model about those. Averaging
// these, and not the estimates, keeps noise from pushing a value off a bound that it belongs on.
// Returns whether the least certain value went on the way that it was going.
bool wt_newton_step(wt_newton *newton, double blend);
// Sets each leeway: the standard error of a least-squares fit whose weighted residuals have
// `variance`. More steps do not lessen it.
void wt_newton_find_leeways(wt_newton *newton, double variance);
// Whether the unknown changes any pixel.
bool wt_newton_sees(const wt_newton *newton, uint32_t index);

#endif

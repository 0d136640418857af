// A fit in progress.
#ifndef WT_FIT_FIT_H
#define WT_FIT_FIT_H

#include "fit/values.h"
#include "render/replay.h"
#include "wavetrace/fit.h"

enum { WT_FIT_USUAL_STEPS = 50, WT_FIT_TEXTURE_STEPS = 100 };

struct wt_fit {
    wt_renderer *renderer;
    wt_scene *scene;
    wt_fit_desc desc; // without its arrays
    wt_target *targets;
    double pixels, counted; // of all views
    wt_values values;
    wt_newton newton;
    wt_gradient_parts parts;
    wt_vec3 *adjoint, *probe, *weighted;
    double settling; // grows with each late step, and most if it was no more than noise
    double sketched; // the samples that the sketch is worth
    bool begun;
    wt_fit_state state;
};

// How many paths a late step traces, over all views.
double wt_fit_late_paths(const wt_fit *fit);

#endif

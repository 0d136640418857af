// Recovering materials and lights from pictures, as `wavetrace fit` does; see docs/fitting.md.
#ifndef WAVETRACE_FIT_H
#define WAVETRACE_FIT_H

#include "wavetrace/display.h"
#include "wavetrace/gradient.h"

// Not thread-safe.
typedef struct wt_fit wt_fit;

enum { WT_MAX_FIT_OBJECTS = 256, WT_MAX_FIT_TEXTURE_SIDE = 4096 };

typedef struct wt_fit_view {
    const char *name; // for messages
    wt_camera_desc camera;
    // Three or four channels; its size is the view's. Floats are radiance, and integers are what
    // wt_renderer_display makes of it. A pixel that is not opaque, or not finite, is left out.
    const wt_image *target;
    const wt_image *mask; // null, or of the same size: white counts, and black or clear does not
    // How an integer target was made. An exposure of NaN is unknown, and is fitted too.
    wt_tonemap tonemap;
    float exposure;
} wt_fit_view;

// Several materials may share one set of values, which start as the first's.
typedef struct wt_fit_material {
    const wt_material_id *ids;
    uint32_t id_count;
    uint32_t parameters; // wt_parameter bits; a fitted texture takes the base colour's place
} wt_fit_material;

// Several lights may share one intensity. With none it stands for the environment.
typedef struct wt_fit_light {
    const wt_light_id *ids;
    uint32_t id_count;
} wt_fit_light;

typedef struct wt_fit_desc {
    const wt_fit_view *views;
    const wt_fit_material *materials;
    const wt_fit_light *lights;
    uint32_t view_count, material_count, light_count;
    uint32_t steps;   // the most; 0 follows what is fitted
    uint32_t samples; // a pixel and step; 0 starts with few, and takes more as the values settle
    float tolerance;  // it ends once no value's standard error is above this; 0 never does
    uint32_t texture_side; // of fitted textures; 0 keeps a texture's size, and makes a new one 64
    uint32_t reduction; // compares blocks of so many pixels a side; 0 does if the targets are large
    wt_render_settings settings; // but for the size
    wt_log log;                  // hears of values that the views do not settle
} wt_fit_desc;

WT_API wt_fit_desc wt_fit_defaults(void);

typedef struct wt_fit_state {
    uint32_t step, steps; // done, and the most
    uint32_t samples;     // of the last step
    double loss;          // the mean relative squared error before the last step, with its noise
    double error;         // the largest standard error of a value; infinite until there is one
    bool done;
} wt_fit_state;

// Copies what it needs of `desc`. The renderer and the scene must outlive the fit, which commits
// the one and edits the other.
WT_API wt_status wt_fit_create(wt_renderer *renderer, wt_scene *scene, const wt_fit_desc *desc,
                               wt_fit **fit, wt_error *error);
WT_API void wt_fit_destroy(wt_fit *fit);

// Renders the views, takes the gradient and moves the values. The scene then holds the best
// estimate so far, also if `progress` cancels the step.
WT_API wt_status wt_fit_step(wt_fit *fit, wt_progress progress, wt_fit_state *state,
                             wt_error *error);

// A view's exposure in stops, as given or as fitted so far.
WT_API float wt_fit_exposure(const wt_fit *fit, uint32_t view);

#endif

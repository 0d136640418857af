// The numbers that a fit moves, and where each lives in the scene and in the gradient.
#ifndef WT_FIT_VALUES_H
#define WT_FIT_VALUES_H

#include "base/memory.h"
#include "fit/newton.h"
#include "fit/target.h"
#include "fit/texture.h"

typedef enum wt_value_kind {
    WT_VALUE_COLOR,
    WT_VALUE_ROUGHNESS,
    WT_VALUE_METALLIC,
    WT_VALUE_EMISSION, // this and the rest have no upper bound
    WT_VALUE_INTENSITY,
    WT_VALUE_ENVIRONMENT, // a factor of its first colour
    WT_VALUE_GAIN,
} wt_value_kind;

typedef struct wt_value {
    wt_value_kind kind;
    uint32_t channel;
    uint32_t first, count; // of the materials or the lights that share it; or its view
    double own, start;     // the scene's, and where the fit begins
    bool unseen;           // it changes no pixel
    bool held;             // it stays at its first estimate
    double faint;          // errors in an unbounded value below this count as absolute
} wt_value;

// Starts zeroed.
typedef struct wt_values {
    WT_ARRAY(wt_value) list;
    WT_ARRAY(wt_material_gradient) materials;
    WT_ARRAY(wt_light_gradient) lights;
    WT_ARRAY(wt_fitted_texture) textures;
    float environment[3];
} wt_values;

// Release them after a failure too.
wt_status wt_values_make(wt_scene *scene, const wt_fit_desc *desc, const wt_target *targets,
                         wt_values *values, wt_error *error);
void wt_values_release(wt_values *values);

// Sets each unknown's point, bounds and scale for a step from its estimate.
void wt_values_aim(const wt_values *values, wt_unknown *unknowns);
// Edits the scene to hold the unknowns' points, or else their estimates.
wt_status wt_values_write(const wt_values *values, const wt_unknown *unknowns, bool points,
                          wt_scene *scene, wt_error *error);
// Says which material's or light's value it is, as far as `capacity` allows.
void wt_value_describe(const wt_values *values, const wt_value *value, const wt_scene *scene,
                       char *text, size_t capacity);

#endif

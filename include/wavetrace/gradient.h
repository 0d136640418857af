// How a picture changes with materials and lights, by path replay; see docs/fitting.md.
#ifndef WAVETRACE_GRADIENT_H
#define WAVETRACE_GRADIENT_H

#include "wavetrace/render.h"

typedef enum wt_parameter {
    WT_PARAMETER_BASE_COLOR = 1 << 0,
    WT_PARAMETER_ROUGHNESS = 1 << 1,
    WT_PARAMETER_METALLIC = 1 << 2,
    WT_PARAMETER_EMISSION = 1 << 3,           // the material must emit a little
    WT_PARAMETER_BASE_COLOR_TEXTURE = 1 << 4, // it must have one
    WT_PARAMETERS_SURFACE = WT_PARAMETER_BASE_COLOR | WT_PARAMETER_ROUGHNESS | WT_PARAMETER_METALLIC
} wt_parameter;

// The caller sets the first two fields. The rest are results, and are 0 if not asked for.
typedef struct wt_material_gradient {
    wt_material_id material;
    uint32_t parameters; // wt_parameter bits
    double base_color[3], roughness, metallic, emission[3];
    // Three floats for each texel, by its linear value. End it with wt_image_release.
    wt_image texture;
} wt_material_gradient;

// The light must not have an intensity of 0. A hidden one has no gradient.
typedef struct wt_light_gradient {
    wt_light_id light; // null for the environment, whose `intensity` is a factor that stands at 1
    double intensity;  // the result
} wt_light_gradient;

typedef struct wt_gradient_desc {
    // The derivative of the loss by each pixel's radiance: three floats a pixel, in the committed
    // size. Pixels of 0 cost nothing.
    const wt_image *adjoint;
    uint32_t samples; // paths a pixel
    // The paths depend on this and on the committed seed, and are never the film's own: an adjoint
    // that shared its noise with them would bias the gradient.
    uint32_t seed;
    wt_material_gradient *materials; // each material, and each light, at most once
    uint32_t material_count;
    wt_light_gradient *lights;
    uint32_t light_count;
    wt_progress progress;
} wt_gradient_desc;

// 16 samples, and nothing else.
WT_API wt_gradient_desc wt_gradient_defaults(void);

// Estimates the derivative of the sum of `adjoint` times the picture, photons included, by each
// parameter. `scene` must be as it was committed. The film is left as it is, and a call repeats bit
// for bit. At the end of a range the derivative is taken just inside: at a roughness of 0.034, and
// 1/4096 from a colour's 0 and from either end of metallic.
WT_API wt_status wt_renderer_gradient(wt_renderer *renderer, const wt_scene *scene,
                                      const wt_gradient_desc *desc, wt_error *error);

#endif

// Turns one material descriptor into its GPU records, and says what it needs of the kernels.
#ifndef WT_RENDER_MATERIAL_RECORD_H
#define WT_RENDER_MATERIAL_RECORD_H

#include "interop/material.h"
#include "wavetrace/material.h"

typedef struct wt_material_record {
    wt_gpu_material hot; // its `texture_slots` holds only textures that can change the picture
    union {
        wt_gpu_material_extra extra;
        wt_gpu_shaping shaping; // under WT_FEATURE_SHAPING
    };
    uint32_t archetype;
} wt_material_record;

wt_material_record wt_material_record_make(const wt_material_desc *desc, uint32_t first_texture);

bool wt_shaping_is_set(const wt_gpu_shaping *shaping);
// Gives an area light's record its shaping, if that is set.
void wt_material_record_shape(wt_material_record *record, const wt_gpu_shaping *shaping);

// Whether shadow rays may pass through it as through a window.
bool wt_material_is_thin_glass(const wt_material_desc *desc);
// Whether paths enter it as a medium.
bool wt_material_is_solid(const wt_material_desc *desc);
// Camera rays skip its back faces: it is single-sided and does not transmit.
bool wt_material_is_culled(const wt_material_desc *desc);
// It emits, or is unlit.
bool wt_material_glows(const wt_material_desc *desc);
// The radiance that light sampling should expect, before its texture.
wt_vec3 wt_material_emission(const wt_material_desc *desc);

#endif

// What paths record of their first surfaces, for the temporal denoiser and scaler.
#ifndef WT_INTEROP_SIGNALS_H
#define WT_INTEROP_SIGNALS_H

#include "interop/types.h"

// Where a surface is. Seen in a flat mirror, it is where it appears to be.
WT_STRUCT(wt_gpu_place) {
    wt_f32 depth;  // along the camera's axis; WT_FAR if nothing is hit
    wt_u32 normal; // four snorm8: the shading normal, then the roughness
    wt_u32 motion; // two halves: to where it was in the previous picture, in this one's pixels
    wt_f32 previous_depth; // along the previous camera's axis; not above 0 if it was unseen
};
WT_BUFFER(wt_places, wt_gpu_place, 16);

// Colours from 0 to 1 are three 10-bit square roots.
WT_STRUCT(wt_gpu_lobes) {
    wt_u32 diffuse_albedo, specular_albedo;
    wt_u32 specular_share; // of the light that the path's next ray finds
    wt_f32 reach;          // that ray's length if it is specular, else 0
};
WT_BUFFER(wt_lobe_records, wt_gpu_lobes, 16);

WT_STRUCT(wt_gpu_direct) {
    wt_vec3 radiance; // of the light sample; the slot's w says how much of it arrives
    wt_u32 specular_share;
};
WT_BUFFER(wt_directs, wt_gpu_direct, 16);

WT_STRUCT(wt_gpu_signals) {
    // One for each slot.
    wt_places slot_places;
    wt_lobe_records slot_lobes;
    wt_vec4s slot_emissions; // w is the light sample's distance; -1 if it is known to arrive
    wt_directs slot_directs; // while a path leaves a flat mirror, a vec4: that mirror's plane
    // One for each traced pixel, row by row: its first sample's place, and its samples' means.
    wt_places places;
    wt_uvec4s albedos; // pairs of halves: diffuse and specular, for red, green and blue
    wt_vec4s emissions;
    wt_vec4s speculars;    // w is how far its light has come, in one sample; or 0
    wt_vec4 to_picture[3]; // as in wt_gpu_history, for this frame
    wt_vec2 jitter;        // where in its pixel the first sample lies
    wt_vec2 centre;        // the others lie in a square about this point
    wt_f32 spread;         // that square's side
    wt_u32 first_sample;   // its index
};

#endif

// The push constants of the temporal denoiser's kernels. They also read the frame's root.
#ifndef WT_INTEROP_FILTER_H
#define WT_INTEROP_FILTER_H

#include "interop/scale.h"
#include "interop/signals.h"

// The light of each traced pixel over its albedo, averaged over frames and not over space.
WT_STRUCT(wt_gpu_light_history) {
    wt_vec4s diffuse, specular; // w is the variance of one sample's luminance
    // x: two halves, the samples behind each. y: a float from 0 to 1, how far behind the surface
    // its reflection appears, as a share of the distance from the camera to that.
    wt_uvec2s ages;
};

// Over a block of pixels: x for the diffuse light's luminance and y for the specular's.
WT_STRUCT(wt_gpu_evidence) {
    wt_vec2 before;   // the sum of the history
    wt_vec2 change;   // of this frame less the history
    wt_vec2 variance; // of `change`, were it only noise
};
WT_BUFFER(wt_evidences, wt_gpu_evidence, 8);

WT_STRUCT(wt_gpu_accumulation) {
    wt_gpu_light_history previous, next;
    wt_places previous_places; // 0 if there is no history
    wt_uvec4s result;          // pairs: the diffuse and specular means, with their variances in w
    wt_u32s motions; // as in wt_gpu_place, but the reflection's where that is most of the light
    // One for each workgroup. Without edits the light cannot have changed, and these are 0.
    wt_evidences evidence, carried;
    wt_uvec2s staleness; // two floats: the least share of the result that this frame must have
    wt_u32 carries;      // `carried` holds the previous frame's evidence
    wt_f32 samples;      // in this frame
    wt_f32 most_age;     // in samples
    wt_u32 orthographic;
};

WT_STRUCT(wt_gpu_smoothing) {
    wt_read_uvec4s source;
    wt_uvec4s result; // in the last pass, a wt_vec4 of radiance
    wt_uvec2s ages;
    wt_u32 step; // pixels between taps
    wt_u32 last;
    wt_u32 orthographic;
    wt_f32 tolerance; // the squared difference in light, in variances, that halves a tap's weight
};

#endif

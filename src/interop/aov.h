// What the kernels that make the further outputs share with the host.
#ifndef WT_INTEROP_AOV_H
#define WT_INTEROP_AOV_H

#include "interop/types.h"

// What the first-hit kernel writes for each pixel, chosen by its batch's `step`. All is 0 where
// nothing is hit.
#define WT_FIRST_NORMAL 0u           // and the depth
#define WT_FIRST_POSITION 1u         // about the scene's origin; and 1
#define WT_FIRST_GEOMETRIC_NORMAL 2u // and the distance
#define WT_FIRST_ALBEDO 3u
#define WT_FIRST_SURFACE 4u // u, v, roughness, metallic
#define WT_FIRST_IDENTITY 5u

WT_STRUCT(wt_gpu_identity) {
    wt_u32 instance, material; // each plus 1
    wt_u32 pad0[2];
};
WT_BUFFER(wt_identities, wt_gpu_identity, 16);

#define WT_FIRST_ANCHOR 6u

WT_STRUCT(wt_gpu_anchor) {
    wt_u32 instance; // plus 1
    wt_u32 triangle; // within the mesh
    wt_vec2 weights; // of the mesh's corners 1 and 2
};
WT_BUFFER(wt_anchors, wt_gpu_anchor, 16);

// The film's planes after the colour's, 16 bytes a pixel each. Only those in use exist.
#define WT_PLANE_COVER                                                                             \
    0u // means: a hit; the light that the ground would get; the part that is blocked
#define WT_PLANE_DIFFUSE 1u
#define WT_PLANE_SPECULAR 2u
#define WT_PLANE_EMISSION 3u
// Instances, then materials: four planes each, of two (id, count) pairs. The first pair's id is 0,
// and it counts all the samples.
#define WT_PLANE_MATTES 4u
#define WT_MATTE_PLANES 4u
#define WT_PLANE_COUNT 12u

// The alpha of a pixel's cover.
#define WT_COVER_ALPHA(hit, light, blocked)                                                        \
    ((light) > (blocked) ? (hit) + (1.0f - (hit)) * (blocked) / (light)                            \
     : (light) > 0.0f    ? 1.0f                                                                    \
                         : (hit))

#endif

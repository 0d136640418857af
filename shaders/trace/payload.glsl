// What the `pipeline` traversal's shaders pass each other.
#ifndef WT_TRACE_PAYLOAD_GLSL
#define WT_TRACE_PAYLOAD_GLSL

#include "trace/driver.glsl"

// Every word is saved and restored around a ray, so there are few.
struct wt_payload {
    uint instance; // in: whether it culls, if restyled. out: WT_NONE for a miss; WT_PAYLOAD_BACK
                   // marks a back face
    uint triangle; // in: the ray's seed
    vec3 transmittance;
};

const uint WT_PAYLOAD_BACK = 0x80000000u;

// A shape's hit kind is its side, 0 or 1; the driver's kinds for triangles are far higher.
#define wt_candidate_is_back()                                                                     \
    (gl_HitKindEXT == gl_HitKindBackFacingTriangleEXT || gl_HitKindEXT == 1u)
#define wt_candidate()                                                                             \
    (wt_scene_has(WT_SCENE_SHAPES) && gl_HitKindEXT < 2u                                           \
         ? wt_gpu_hit(gl_InstanceCustomIndexEXT, gl_HitKindEXT)                                    \
         : wt_driver_hit(gl_InstanceCustomIndexEXT, gl_GeometryIndexEXT, gl_PrimitiveID))

#endif

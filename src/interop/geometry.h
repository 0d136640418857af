// Triangles and instances as the GPU stores them. Positions are relative to the scene's origin
// for merged instances, and in object space for the others.
#ifndef WT_INTEROP_GEOMETRY_H
#define WT_INTEROP_GEOMETRY_H

#include "interop/types.h"

// The positions of one triangle. The driver's builder reads them as vertices 16 bytes apart.
WT_STRUCT(wt_gpu_triangle) {
    wt_vec3 p0;
    wt_u32 instance; // the owner of a merged triangle; WT_NONE in a shared mesh
    wt_vec3 p1;
    wt_u32 pad0;
    wt_vec3 p2;
    wt_u32 pad1;
};
WT_READ_BUFFER(wt_triangles, wt_gpu_triangle, 16);

#define WT_TRIANGLE_NORMALS 1u        // without it the triangle shades flat
#define WT_TRIANGLE_TANGENTS 2u       // without it tangents follow the UVs
#define WT_TRIANGLE_FLIP_BITANGENT 4u // glTF's tangent.w is -1
#define WT_TRIANGLE_SWAPPED 8u        // corners 1 and 2 are the mesh's 2 and 1
#define WT_TRIANGLE_UV_TANGENTS 16u   // the stored tangents were computed from the UVs

// The rest of one triangle, 64 bytes. A hit with no texture reads only the first 16.
WT_STRUCT(wt_gpu_shading) {
    wt_u32 normals[3]; // octahedral, two snorm16
    wt_u32 flags;      // WT_TRIANGLE_*
    wt_vec2 uvs[3];    // set 0
    wt_u32 pad0[2];
    wt_u32 tangents[3]; // octahedral
    wt_u32 pad1;
};
WT_READ_BUFFER(wt_shadings, wt_gpu_shading, 16);

#define WT_INSTANCE_MERGED 1u   // baked into the world's tree; its transforms are the identity
#define WT_INSTANCE_MIRRORED 2u // not merged, and its transform has a negative determinant
#define WT_INSTANCE_SPHERE 4u
#define WT_INSTANCE_DISK 8u
#define WT_INSTANCE_CULLED 16u   // camera rays skip its back faces
#define WT_INSTANCE_FILTERED 32u // some rays pass through it: alpha, or thin glass
#define WT_INSTANCE_LOOSE 64u // in the part of the top level that is rebuilt when something moves

#define WT_STYLE_ALPHA 128u // vertex colours make its coverage vary

// What a material gives its instances.
WT_STRUCT(wt_gpu_style) {
    wt_u32 flags; // WT_INSTANCE_CULLED, WT_INSTANCE_FILTERED and WT_STYLE_ALPHA
    wt_f32 coverage;
};
WT_READ_BUFFER(wt_styles, wt_gpu_style, 8);

WT_STRUCT(wt_gpu_instance) {
    wt_u32 material;
    wt_u32 flags;          // WT_INSTANCE_*
    wt_u32 first_triangle; // a sphere or disk counts as its own triangle 0
    wt_u32 first_light;    // the light of `first_triangle`; WT_NONE if it emits nothing
    wt_u32 first_uvs[3];   // sets 1 to 3: where `first_triangle`'s corners start, or WT_NONE
    wt_u32 first_color;    // likewise for vertex colours
    wt_f32 plain_coverage; // see trace/filter.glsl
    wt_u32 pad0[3];
    wt_vec4 to_world[3]; // rows
    wt_vec4 to_object[3];
};
WT_READ_BUFFER(wt_instances, wt_gpu_instance, 16);

#endif

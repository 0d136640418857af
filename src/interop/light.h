// Lights as the GPU stores them. Positions are relative to the scene's origin.
#ifndef WT_INTEROP_LIGHT_H
#define WT_INTEROP_LIGHT_H

#include "interop/types.h"

// What a scene may hold. A kernel with more bits than its scene needs is slower, and still right.
#define WT_LIGHTS_POLYGONS 1u
#define WT_LIGHTS_DISKS 2u
#define WT_LIGHTS_SPHERES 4u
#define WT_LIGHTS_PUNCTUAL 8u
#define WT_LIGHTS_TEXTURED 16u // an emitter whose radiance only its material knows
#define WT_LIGHTS_POWER 32u    // local lights are chosen by power
#define WT_LIGHTS_TREE 64u     // or by the tree, which looks at the receiver's normal
#define WT_LIGHTS_NODES 128u   // the tree is more than its root
#define WT_LIGHTS_NORMAL 256u  // the choice of a sun looks at the receiver's normal
#define WT_LIGHTS_SUNS 512u
#define WT_LIGHTS_MANY_SUNS 1024u
#define WT_LIGHTS_SUN_DISKS 2048u // a sun with an angular size
#define WT_LIGHTS_CONSTANT_ENVIRONMENT 4096u
#define WT_LIGHTS_ENVIRONMENT_MAP 8192u
// Lights that have a position.
#define WT_LIGHTS_LOCAL                                                                            \
    (WT_LIGHTS_POLYGONS | WT_LIGHTS_DISKS | WT_LIGHTS_SPHERES | WT_LIGHTS_PUNCTUAL)
// Lights that an escaped ray can see.
#define WT_LIGHTS_DISTANT                                                                          \
    (WT_LIGHTS_SUN_DISKS | WT_LIGHTS_CONSTANT_ENVIRONMENT | WT_LIGHTS_ENVIRONMENT_MAP)

// A light's flags hold its kind, which is one bit of WT_LIGHTS_LOCAL, perhaps WT_LIGHTS_TEXTURED,
// and these.
#define WT_EMITTER_TWO_SIDED 32u
#define WT_EMITTER_PARALLELOGRAM 64u // two triangles drawn as one; both have this record

// A local light. A shape is the image of a unit one under `position` + `x`, `y`, `z` as columns:
// the triangle (0, x, y), the square that it is half of, the disk or the sphere.
WT_STRUCT(wt_gpu_light) {
    wt_vec3 position;
    wt_u32 flags;
    wt_vec3 x;
    wt_f32 area; // of a flat shape
    wt_vec3 y;
    wt_f32 lift; // how far short of the surface a shadow ray must end
    wt_vec3 z;   // the unit normal of a flat shape's front, or the axis of a spot
    wt_u32 instance;
    wt_vec3 emission; // radiance; intensity for a punctual light
    wt_u32 triangle;
    wt_u32 place;       // in the tree: 4 * node + child. WT_NONE if the light is never drawn.
    wt_f32 probability; // among local lights, when they are chosen by power
    wt_u32 index;       // its own; that of the first half for a parallelogram
    wt_u32 pad0;
    wt_f32 cos_outer; // of a punctual light's cone; below -1 for a point light
    wt_f32 cone_scale;
    wt_f32 inverse_range_squared;
    wt_u32 scene_light; // a punctual light's index among the scene's lights
};
WT_READ_BUFFER(wt_light_records, wt_gpu_light, 16);

// One bucket of an alias table (Walker 1977).
WT_STRUCT(wt_gpu_light_bucket) {
    wt_u32 threshold; // a 32-bit coin below it takes `light`
    wt_u32 light;
    wt_u32 alias;
    wt_u32 pad0;
};
WT_READ_BUFFER(wt_light_buckets, wt_gpu_light_bucket, 16);

#define WT_LIGHT_ROOTS 8u         // children of the root, which counts as nodes 0 and 1
#define WT_LIGHT_LEAF 0x80000000u // in a link: the rest is a light, not a node

// A child in the light tree. Its orientation cone is kept in a form that needs no angles: no light
// reaches center + v unless dot(axis, v) + spread * |v| + depth > 0.
WT_STRUCT(wt_gpu_light_cluster) {
    wt_vec3 center; // the mean, by weight
    wt_u32 link;
    wt_vec3 axis; // the mean normal, so shorter the more they differ
    wt_f32 spread;
    wt_vec3 extent; // half the sides of a box about `center` that the lights roughly fill
    wt_f32 depth;
    wt_f32 weight; // a share of the scene's peak intensities; 0 for no child
    wt_u32 pad0[3];
};

#define WT_LIGHT_AXIS_STEPS 511

// The same in 32 bytes, so that a node's four are one cache line. The first named is lowest.
WT_STRUCT(wt_gpu_light_child) {
    wt_vec3 center;
    wt_u32 link;
    wt_u32 axis;      // three signed 10-bit counts of 1 / WT_LIGHT_AXIS_STEPS
    wt_u32 extent_xy; // this and the next two are pairs of bfloat16
    wt_u32 extent_z_depth;
    wt_u32 weight_spread;
};
WT_READ_BUFFER(wt_light_children, wt_gpu_light_child, 16);

WT_STRUCT(wt_gpu_sun) {
    wt_vec3 direction; // towards the sun
    wt_f32 versine;    // 1 - cos of its angular radius; 0 for no size
    wt_vec3 emission;  // radiance; irradiance if it has no size
    wt_f32 share;      // of light samples, before the receiver's normal is looked at
};
WT_READ_BUFFER(wt_suns, wt_gpu_sun, 16);

// A cell lies between the centres of four texels. There are `height` + 1 rows of `width` cells,
// and the first and last rows are half as tall.
WT_STRUCT(wt_gpu_environment) {
    wt_read_vec4s texels; // RGB, and the density of samples per unit of the image's area
    wt_read_f32s sums;    // running, from 0 to 1: over each row's cells, then over the rows
    wt_read_u32s guides;  // for each list of sums, the cell at each of `guide_size` + 1 even steps
    wt_u32 width;         // 0 if there is no image
    wt_u32 height;
    wt_vec3 x; // the image's axes in the world
    wt_u32 guide_size;
    wt_vec3 y;
    wt_f32 share; // of light samples
    wt_vec3 z;
    wt_u32 pad0;
    wt_vec3 color;
    wt_u32 pad1;
};

WT_STRUCT(wt_gpu_lights) {
    wt_light_records records;
    wt_light_buckets buckets;
    wt_light_children children; // four a node
    wt_read_u32s parents;       // each node's place
    wt_suns suns;
    wt_u32 bucket_count; // 0 unless lights are chosen by power
    wt_u32 root_count;
    wt_u32 sun_count;
    wt_f32 local_share; // of light samples
    wt_u32 pad0[2];
    wt_gpu_environment environment;
    wt_gpu_light only_light; // copies that save a load where there is no choice
    wt_gpu_sun first_sun;
    wt_gpu_light_cluster roots[WT_LIGHT_ROOTS];
};

#endif

// The root struct, from which a rendering kernel reaches everything, and the constants' ids.
#ifndef WT_INTEROP_ROOT_H
#define WT_INTEROP_ROOT_H

#include "interop/aov.h"
#include "interop/bvh.h"
#include "interop/geometry.h"
#include "interop/history.h"
#include "interop/light.h"
#include "interop/material.h"
#include "interop/nrc.h"
#include "interop/path.h"
#include "interop/photon.h"
#include "interop/replay.h"
#include "interop/restir.h"
#include "interop/signals.h"

#define WT_CONSTANT_MATERIAL_FEATURES 0 // WT_FEATURE_* of interop/material.h
#define WT_CONSTANT_TEXTURE_SLOTS 1     // a bit for each texture slot that some material fills
#define WT_CONSTANT_LIGHT_FEATURES 2    // WT_LIGHTS_* of interop/light.h
#define WT_CONSTANT_SCENE_FEATURES 3    // WT_SCENE_*
#define WT_CONSTANT_GROUP_SIZE 4
#define WT_CONSTANT_MODE 5           // WT_MODE_*
#define WT_CONSTANT_BIN 6            // the bin that a shade kernel serves, or WT_NONE for all paths
#define WT_CONSTANT_COUNTED_STAGE 16 // the kernel's wt_stage plus 1 if it counts lanes, else 0

#define WT_SCENE_DRIVER_TRAVERSAL 1u
#define WT_SCENE_PLACED 2u   // some instance is not merged
#define WT_SCENE_SHAPES 4u   // spheres or disks
#define WT_SCENE_FILTERED 8u // some instance is WT_INSTANCE_FILTERED
#define WT_SCENE_CULLED 16u
#define WT_SCENE_SIDE_STREAMS 32u // vertex colours or further UV sets
#define WT_SCENE_SMOOTH 64u       // vertex normals
#define WT_SCENE_PATH_EXTRAS 128u
#define WT_SCENE_LENS 256u
#define WT_SCENE_ORTHOGRAPHIC 512u
#define WT_SCENE_CLAMP 1024u
#define WT_SCENE_CLAMP_DISTANCE 2048u
#define WT_SCENE_PRIMARY_NORMAL_MAPS 4096u
#define WT_SCENE_LIGHT_ONLY 8192u
#define WT_SCENE_BSDF_ONLY 16384u
#define WT_SCENE_MEDIA 32768u          // paths may be inside solids
#define WT_SCENE_VARYING_FILTER 65536u // some filtered instance has no plain coverage
#define WT_SCENE_RESTYLED 0x20000u     // the styles of the trees and instances may be out of date
#define WT_SCENE_STACKED 0x40000u      // the picture is several views, one below another
#define WT_SCENE_CROWDED 0x80000u      // with slivers, so our trees may have chopped leaves
#define WT_SCENE_RESAMPLED 0x400000u   // a light sample is chosen among several
#define WT_SCENE_SHORT_SAMPLERS 0x4000000u // a path's numbers can be stored in one word
#define WT_SCENE_SIGNALS 0x20000000u       // paths record their first surfaces
#define WT_SCENE_ADAPTIVE 0x40000000u      // batches may take their blocks from a list

// Which stages a kernel runs beside its own.
#define WT_MODE_GENERATE 1u   // starts paths itself
#define WT_MODE_INTERSECT 2u  // finds its own hits
#define WT_MODE_SHADOW 4u     // traces its own shadow rays
#define WT_MODE_PERSISTENT 8u // a lane that is done takes further work
#define WT_MODE_VARIANCE 128u // the accumulate kernel takes every sample, and sums their spread
// How paths are ordered.
#define WT_MODE_OCTANTS 256u       // fills the octant queues, or takes its rays from them
#define WT_MODE_KEY_CELL 512u      // sorts the hits of a bin by position
#define WT_MODE_KEY_MATERIAL 1024u // or by material
// What the layers kernel does.
#define WT_MODE_COVER 0x10000u
#define WT_MODE_TRANSPARENT 0x20000u
#define WT_MODE_CATCHER 0x40000u
#define WT_MODE_PARTS 0x80000u // diffuse, specular and emission
#define WT_MODE_MATTES 0x100000u

WT_STRUCT(wt_gpu_geometry) {
    wt_triangles triangles;
    wt_shadings shadings;
    wt_instances instances;
    wt_read_vec2s uvs; // side streams, three corners a triangle
    wt_read_vec4s colors;
    wt_read_uvec4s nodes;
    wt_leaves leaves;
    wt_address driver_accel;
    wt_styles styles;      // one for each material
    wt_u32 opaque_count;   // merged triangles before the filtered ones
    wt_u32 loose_root;     // the root node of the loose instances' tree; 0 if there is none
    wt_u32 newly_filtered; // materials that rays pass through, though the trees do not know it
    wt_f32 box_slack;      // WT_BOX_SLACK_* of interop/bvh.h
};

// The picture's plane is one unit ahead, or through the camera if it is orthographic.
// `forward` leads to the picture's centre, and `right` is as long as a pixel is wide for its
// height.
WT_STRUCT(wt_gpu_camera) {
    wt_vec3 position, right, up, forward;
    wt_f32 pixel_size; // on that plane
    wt_f32 near_distance;
    wt_f32 aperture_radius;
    wt_f32 focus_distance;
    wt_uvec2 media; // the solids that its rays start in
};

WT_READ_BUFFER(wt_cameras, wt_gpu_camera, 8);

#define WT_GLOW_BOXES 4u

WT_STRUCT(wt_gpu_root) {
    wt_gpu_materials materials;
    wt_gpu_lights lights;
    wt_gpu_geometry geometry;
    wt_gpu_wavefront wavefront;
    wt_gpu_caustics caustics;
    wt_gpu_nrc nrc;
    wt_gpu_history history;
    wt_gpu_restir restir;
    wt_gpu_signals signals;
    wt_gpu_replay replay;
    wt_vec4s slots; // the radiance of each sample in flight
    wt_film_pixels film;
    wt_tallies tallies;
    wt_spreads spreads;         // beside the film, with WT_MODE_VARIANCE
    wt_read_u32s listed_blocks; // WT_BLOCK_CELLS cells for each
    wt_film_pixels planes[WT_PLANE_COUNT];
    wt_cameras stacked_cameras;
    wt_u32 stacked_height; // of each
    wt_u32 pad0;
    wt_gpu_camera camera;
    wt_uvec2 size; // pixels
    wt_u32 seed;
    wt_u32 bounces;
    wt_u32 roulette_start;
    wt_u32 light_candidates;
    wt_f32 indirect_clamp;
    wt_f32 ground_height; // the shadow catcher's
    // These boxes enclose every surface that gives light.
    wt_u32 glow_count;
    wt_vec3 glow_lower[WT_GLOW_BOXES];
    wt_vec3 glow_upper[WT_GLOW_BOXES];
    wt_u32 pad1;
};

#endif

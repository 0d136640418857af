// The driver's acceleration structure, for the `query` and `pipeline` traversals.
//
// What a hit reports:
//   merged world    custom index WT_MERGED_CUSTOM_INDEX; geometry 0 is the opaque range and 1
//                   the filtered one, and the primitive counts from the start of its range
//   prototype       custom index = instance; the primitive counts from `first_triangle`
//   sphere or disk  custom index = instance; the box [-1, 1]^3, in hit group 1
// Only filtered geometry is non-opaque. It is offered to a ray at most once, and so is the rest
// with `may_restyle`. A triangle's front
// is its counter-clockwise side in object space, as in glTF. Ray flags cull no faces.
#ifndef WT_ACCEL_DRIVER_H
#define WT_ACCEL_DRIVER_H

#include "accel/input.h"
#include "accel/launch.h"
#include "base/memory.h"
#include "gpu/buffer.h"

enum { WT_MERGED_CUSTOM_INDEX = 0xffffff };

// One structure to build.
typedef struct wt_driver_job {
    VkAccelerationStructureGeometryKHR geometries[2];
    uint32_t primitive_counts[2];
    uint32_t geometry_count; // 0 to build nothing
    bool refittable;
    // The result. It stays zero if nothing is built.
    VkAccelerationStructureKHR structure;
    uint64_t address;
} wt_driver_job;

// Owns structures.
typedef struct wt_driver_store {
    WT_ARRAY(VkAccelerationStructureKHR) structures;
    WT_ARRAY(wt_buffer) storage;
} wt_driver_store;

// Starts zeroed.
typedef struct wt_driver_accel {
    uint64_t address; // of the top level; GLSL uses accelerationStructureEXT(uvec2)
    wt_device *device;
    WT_ARRAY(wt_driver_job) bottoms;
    wt_driver_store merged, shared;
    VkAccelerationStructureKHR top;
    wt_buffer top_storage, records, scratch;
} wt_driver_accel;

// Builds what the input's motion does not know, refits what it lists, and builds the top level.
// `triangles` holds all the triangles, and loses those that are evicted. Leaves timed commands
// running. After a failure, release the structure.
wt_status wt_driver_accel_update(wt_driver_accel *accel, wt_device *device, wt_commands *commands,
                                 const wt_accel_input *input, const wt_buffer *triangles,
                                 wt_error *error);
// No submitted work may still use it. Zeroes the struct, and accepts a zeroed one.
void wt_driver_accel_release(wt_driver_accel *accel);

#endif

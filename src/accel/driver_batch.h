// Building and compacting the driver's acceleration structures, many to a submission.
#ifndef WT_ACCEL_DRIVER_BATCH_H
#define WT_ACCEL_DRIVER_BATCH_H

#include "accel/driver.h"

// What Vulkan asks of a structure's offset, and the most that it may ask of scratch memory.
static inline uint64_t wt_driver_aligned(uint64_t bytes) {
    return wt_divide_up(bytes, 256) * 256;
}

// Describes a job's build, but for its target and scratch memory, and returns what it needs. It is
// a top level if its geometry is instances.
VkAccelerationStructureBuildSizesInfoKHR
wt_driver_describe(const wt_device *device, const wt_driver_job *job,
                   VkAccelerationStructureBuildGeometryInfoKHR *info);
wt_status wt_driver_create(const wt_device *device, VkAccelerationStructureTypeKHR type,
                           const wt_buffer *storage, uint64_t offset, uint64_t bytes,
                           VkAccelerationStructureKHR *structure, wt_error *error);
uint64_t wt_driver_address(const wt_device *device, VkAccelerationStructureKHR structure);

// Builds bottom levels, which `store` then owns.
wt_status wt_driver_jobs_build(wt_device *device, wt_driver_store *store, wt_driver_job *jobs,
                               size_t count, wt_error *error);
void wt_driver_store_release(const wt_device *device, wt_driver_store *store);

#endif

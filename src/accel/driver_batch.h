// Building and compacting the driver's acceleration structures, many to a submission.
#ifndef WT_ACCEL_DRIVER_BATCH_H
#define WT_ACCEL_DRIVER_BATCH_H

#include "accel/driver.h"

// One structure. It is a top level if its geometry is instances.
typedef struct wt_driver_job {
    VkAccelerationStructureGeometryKHR geometries[2];
    uint32_t primitive_counts[2];
    uint32_t geometry_count; // 0 to build nothing
    uint64_t address;        // the result; stays 0 if nothing is built
} wt_driver_job;

// Builds the jobs, which must not depend on each other. `accel` owns the results.
wt_status wt_driver_jobs_build(wt_driver_accel *accel, wt_driver_job *jobs, size_t count,
                               wt_error *error);

#endif

// Describes the scene to the driver's builder.
#include "accel/driver_batch.h"
#include "gpu/context.h"

#include <inttypes.h>
#include <string.h>

// The bottom levels, by index: the world, the box of spheres and disks, then the prototypes.
enum { WORLD_JOB, SHAPE_JOB, FIRST_PROTOTYPE_JOB };
enum { SHAPE_HIT_GROUP = 1, VERTEX_STRIDE = sizeof(wt_gpu_triangle) / 3 };

static wt_status check_count(const wt_device *device, uint64_t count, uint64_t limit,
                             const char *what, wt_error *error) {
    if (count <= limit) return WT_OK;
    return wt_fail(error, WT_ERROR_LIMIT,
                   "%" PRIu64 " %s, but the driver's traversal on %s takes at most %" PRIu64
                   "; use the compute traversal",
                   count, what, device->adapter.info.name, limit);
}

static wt_status check_limits(const wt_device *device, const wt_accel_input *input,
                              wt_error *error) {
    if (!device->traits.query && !device->traits.pipeline)
        return wt_fail(error, WT_ERROR_UNSUPPORTED,
                       "%s was not opened for the query or pipeline traversal",
                       device->adapter.info.name);
    const VkPhysicalDeviceAccelerationStructurePropertiesKHR *limits = &device->adapter.accel;
    uint64_t largest_mesh = (uint64_t)input->opaque_count + input->filtered_count;
    for (uint32_t i = 0; i < input->prototype_count; i++)
        largest_mesh = WT_MAX(largest_mesh, input->prototypes[i].triangle_count);
    WT_TRY(check_count(device, largest_mesh, WT_MIN(limits->maxPrimitiveCount, UINT32_MAX / 3),
                       "triangles in one tree", error));
    WT_TRY(check_count(device, input->placed_count, limits->maxInstanceCount - 1,
                       "unmerged instances", error));
    for (uint32_t i = 0; i < input->placed_count; i++)
        WT_TRY(check_count(device, (uint64_t)input->placed[i].instance + 1, WT_MERGED_CUSTOM_INDEX,
                           "instances", error));
    return WT_OK;
}

static void add_geometry(wt_driver_job *job, VkGeometryTypeKHR type,
                         VkAccelerationStructureGeometryDataKHR data, uint32_t count,
                         VkGeometryFlagsKHR flags) {
    job->primitive_counts[job->geometry_count] = count;
    job->geometries[job->geometry_count++] = (VkAccelerationStructureGeometryKHR){
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR, NULL, type, data, flags};
}

static void add_triangles(wt_driver_job *job, const wt_buffer *triangles, uint32_t first,
                          uint32_t count, bool filtered) {
    VkAccelerationStructureGeometryDataKHR data = {
        .triangles = {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
                      .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
                      .vertexData.deviceAddress =
                          triangles->address + first * sizeof(wt_gpu_triangle),
                      .vertexStride = VERTEX_STRIDE,
                      .maxVertex = count ? 3 * count - 1 : 0,
                      .indexType = VK_INDEX_TYPE_NONE_KHR}};
    add_geometry(job, VK_GEOMETRY_TYPE_TRIANGLES_KHR, data, count,
                 filtered ? VK_GEOMETRY_NO_DUPLICATE_ANY_HIT_INVOCATION_BIT_KHR
                          : VK_GEOMETRY_OPAQUE_BIT_KHR);
}

static wt_status add_shape_box(wt_device *device, wt_driver_job *job, wt_buffer *box,
                               wt_error *error) {
    const VkAabbPositionsKHR unit = {-1, -1, -1, 1, 1, 1};
    WT_TRY(wt_buffer_upload(device, &unit, sizeof unit, "the box of a shape", box, error));
    VkAccelerationStructureGeometryDataKHR data = {
        .aabbs = {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_AABBS_DATA_KHR,
                  .data.deviceAddress = box->address,
                  .stride = sizeof unit}};
    add_geometry(job, VK_GEOMETRY_TYPE_AABBS_KHR, data, 1,
                 VK_GEOMETRY_NO_DUPLICATE_ANY_HIT_INVOCATION_BIT_KHR);
    return WT_OK;
}

static wt_status build_bottom(wt_driver_accel *accel, const wt_accel_input *input,
                              const wt_buffer *triangles, wt_driver_job *jobs, wt_error *error) {
    if (input->opaque_count || input->filtered_count)
        add_triangles(&jobs[WORLD_JOB], triangles, 0, input->opaque_count, false);
    if (input->filtered_count)
        add_triangles(&jobs[WORLD_JOB], triangles, input->opaque_count, input->filtered_count,
                      true);
    for (uint32_t i = 0; i < input->prototype_count; i++) {
        const wt_prototype *prototype = &input->prototypes[i];
        if (prototype->triangle_count)
            add_triangles(&jobs[FIRST_PROTOTYPE_JOB + i], triangles, prototype->first_triangle,
                          prototype->triangle_count, prototype->filtered);
    }
    wt_buffer box = {0};
    for (uint32_t i = 0; i < input->placed_count && !box.handle; i++)
        if (input->placed[i].prototype == WT_NONE)
            WT_TRY(add_shape_box(accel->device, &jobs[SHAPE_JOB], &box, error));
    wt_status status = wt_driver_jobs_build(
        accel, jobs, (size_t)FIRST_PROTOTYPE_JOB + input->prototype_count, error);
    wt_buffer_release(&box);
    return status;
}

// Vulkan's default facing is already glTF's, so no instance flips it.
static VkAccelerationStructureInstanceKHR place(const wt_driver_job *job, uint32_t custom_index,
                                                const wt_vec4 to_world[3]) {
    VkAccelerationStructureInstanceKHR record = {
        .instanceCustomIndex = custom_index,
        .mask = 0xff,
        .flags = VK_GEOMETRY_INSTANCE_TRIANGLE_FACING_CULL_DISABLE_BIT_KHR,
        .accelerationStructureReference = job->address};
    memcpy(&record.transform, to_world, sizeof record.transform);
    return record;
}

// Returns how many records there are. What holds no triangles gets none.
static uint32_t place_all(const wt_accel_input *input, const wt_driver_job *jobs,
                          VkAccelerationStructureInstanceKHR *records) {
    static const wt_vec4 identity[3] = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}};
    uint32_t count = 0;
    if (jobs[WORLD_JOB].address)
        records[count++] = place(&jobs[WORLD_JOB], WT_MERGED_CUSTOM_INDEX, identity);
    for (uint32_t i = 0; i < input->placed_count; i++) {
        wt_accel_instance placed = input->placed[i];
        const wt_gpu_instance *instance = &input->instances[placed.instance];
        bool is_shape = placed.prototype == WT_NONE;
        const wt_driver_job *job =
            &jobs[is_shape ? SHAPE_JOB : FIRST_PROTOTYPE_JOB + placed.prototype];
        if (!job->address) continue;
        VkAccelerationStructureInstanceKHR *record = &records[count++];
        *record = place(job, placed.instance, instance->to_world);
        if (is_shape) record->instanceShaderBindingTableRecordOffset = SHAPE_HIT_GROUP;
        if (!(instance->flags & WT_INSTANCE_FILTERED))
            record->flags |= VK_GEOMETRY_INSTANCE_FORCE_OPAQUE_BIT_KHR;
    }
    return count;
}

static wt_status build_top(wt_driver_accel *accel, const wt_accel_input *input,
                           const wt_driver_job *jobs, wt_error *error) {
    VkAccelerationStructureInstanceKHR *records =
        wt_allocate((size_t)input->placed_count + 1, sizeof *records);
    if (!records) return wt_fail_memory(error);
    uint32_t count = place_all(input, jobs, records);
    wt_buffer uploaded;
    wt_status status = wt_buffer_upload(accel->device, records, count * sizeof *records,
                                        "the driver's instances", &uploaded, error);
    free(records);
    WT_TRY(status);

    VkAccelerationStructureGeometryDataKHR data = {
        .instances = {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
                      .data.deviceAddress = uploaded.address}};
    wt_driver_job top = {0};
    add_geometry(&top, VK_GEOMETRY_TYPE_INSTANCES_KHR, data, count, 0);
    status = wt_driver_jobs_build(accel, &top, 1, error);
    accel->address = top.address;
    wt_buffer_release(&uploaded);
    return status;
}

wt_status wt_driver_accel_build(wt_device *device, const wt_accel_input *input,
                                const wt_buffer *triangles, wt_driver_accel *accel,
                                wt_error *error) {
    *accel = (wt_driver_accel){0};
    WT_TRY(check_limits(device, input, error));
    wt_driver_job *jobs =
        wt_allocate_zeroed((size_t)FIRST_PROTOTYPE_JOB + input->prototype_count, sizeof *jobs);
    if (!jobs) return wt_fail_memory(error);
    accel->device = device;
    wt_status status = build_bottom(accel, input, triangles, jobs, error);
    if (status == WT_OK) status = build_top(accel, input, jobs, error);
    free(jobs);
    if (status != WT_OK) wt_driver_accel_release(accel);
    return status;
}

void wt_driver_accel_release(wt_driver_accel *accel) {
    const wt_device *device = accel->device;
    for (size_t i = 0; i < accel->structures.count && !device->stalled; i++)
        device->vkDestroyAccelerationStructureKHR(device->handle, accel->structures.items[i], NULL);
    for (size_t i = 0; i < accel->storage.count; i++) wt_buffer_release(&accel->storage.items[i]);
    free(accel->structures.items);
    free(accel->storage.items);
    *accel = (wt_driver_accel){0};
}

// Describes the scene to the driver's builder.
#include "accel/driver_batch.h"
#include "gpu/context.h"

#include <inttypes.h>
#include <string.h>

// The bottom levels, by index: the world, the box of spheres and disks, then the prototypes.
enum { WORLD_JOB, SHAPE_JOB, FIRST_PROTOTYPE_JOB };
enum { SHAPE_HIT_GROUP = 1, VERTEX_STRIDE = sizeof(wt_gpu_triangle) / 3 };

static uint32_t placed_count(const wt_accel_input *input) {
    return input->placed_count + input->motion.loose_count;
}

static wt_accel_instance placed_at(const wt_accel_input *input, uint32_t index) {
    return index < input->placed_count ? input->placed[index]
                                       : input->motion.loose[index - input->placed_count];
}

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
    WT_TRY(check_count(device, placed_count(input), limits->maxInstanceCount - 1,
                       "unmerged instances", error));
    for (uint32_t i = 0; i < placed_count(input); i++)
        WT_TRY(check_count(device, (uint64_t)placed_at(input, i).instance + 1,
                           WT_MERGED_CUSTOM_INDEX, "instances", error));
    return WT_OK;
}

static void add_geometry(wt_driver_job *job, VkGeometryTypeKHR type,
                         VkAccelerationStructureGeometryDataKHR data, uint32_t count,
                         VkGeometryFlagsKHR flags) {
    job->primitive_counts[job->geometry_count] = count;
    job->geometries[job->geometry_count++] = (VkAccelerationStructureGeometryKHR){
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR, NULL, type, data, flags};
}

static void add_triangles(wt_driver_job *job, const wt_accel_input *input,
                          const wt_buffer *triangles, uint32_t first, uint32_t count,
                          bool filtered) {
    VkAccelerationStructureGeometryDataKHR data = {
        .triangles = {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
                      .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
                      .vertexData.deviceAddress =
                          triangles->address + first * sizeof(wt_gpu_triangle),
                      .vertexStride = VERTEX_STRIDE,
                      .maxVertex = count ? 3 * count - 1 : 0,
                      .indexType = VK_INDEX_TYPE_NONE_KHR}};
    add_geometry(
        job, VK_GEOMETRY_TYPE_TRIANGLES_KHR, data, count,
        (filtered || input->may_restyle ? VK_GEOMETRY_NO_DUPLICATE_ANY_HIT_INVOCATION_BIT_KHR : 0) |
            (filtered ? 0 : VK_GEOMETRY_OPAQUE_BIT_KHR));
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

static wt_status collapse_evicted(wt_device *device, wt_commands *commands,
                                  const wt_accel_motion *motion, const wt_buffer *triangles,
                                  wt_error *error) {
    const wt_kernel *kernel;
    WT_TRY(wt_tree_kernel(device, "tree_collapse", &kernel, error));
    WT_TRY(wt_commands_begin(commands, error));
    for (uint32_t i = 0; i < motion->evicted_count; i++) {
        wt_uvec2 range = motion->evicted[i];
        wt_gpu_tree_edit edit = {
            .triangles = triangles->address + range.x * sizeof(wt_gpu_triangle), .count = range.y};
        wt_tree_launch(commands, kernel, &edit, sizeof edit, edit.count);
    }
    return wt_commands_run(commands, error);
}

static wt_status build_merged(wt_driver_accel *accel, wt_commands *commands,
                              const wt_accel_input *input, const wt_buffer *triangles,
                              wt_error *error) {
    bool thinned = false;
    for (uint32_t i = 0; i < input->motion.evicted_count; i++)
        thinned |= input->motion.evicted[i].y > 0;
    if (input->motion.built && !thinned) return WT_OK;
    if (thinned)
        WT_TRY(collapse_evicted(accel->device, commands, &input->motion, triangles, error));
    wt_driver_store_release(accel->device, &accel->merged);
    wt_driver_job *job = &accel->bottoms.items[WORLD_JOB];
    *job = (wt_driver_job){0};
    if (!input->opaque_count && !input->filtered_count) return WT_OK;
    add_triangles(job, input, triangles, 0, input->opaque_count, false);
    if (input->filtered_count)
        add_triangles(job, input, triangles, input->opaque_count, input->filtered_count, true);
    return wt_driver_jobs_build(accel->device, &accel->merged, job, 1, error);
}

static wt_driver_job *describe_prototype(wt_driver_accel *accel, const wt_accel_input *input,
                                         const wt_buffer *triangles, uint32_t index) {
    const wt_prototype *prototype = &input->prototypes[index];
    wt_driver_job *job = &accel->bottoms.items[FIRST_PROTOTYPE_JOB + index];
    job->geometry_count = 0;
    job->refittable = prototype->deforming_indices != NULL;
    if (prototype->triangle_count)
        add_triangles(job, input, triangles, prototype->first_triangle, prototype->triangle_count,
                      prototype->filtered);
    return job;
}

static wt_status build_shared(wt_driver_accel *accel, const wt_accel_input *input,
                              const wt_buffer *triangles, wt_error *error) {
    uint32_t known = input->motion.known_prototypes;
    for (uint32_t i = known; i < input->prototype_count; i++)
        describe_prototype(accel, input, triangles, i);
    if (known < input->prototype_count)
        WT_TRY(wt_driver_jobs_build(accel->device, &accel->shared,
                                    accel->bottoms.items + FIRST_PROTOTYPE_JOB + known,
                                    input->prototype_count - known, error));
    wt_driver_job *shape = &accel->bottoms.items[SHAPE_JOB];
    bool wanted = false;
    for (uint32_t i = 0; i < placed_count(input); i++)
        wanted |= placed_at(input, i).prototype == WT_NONE;
    if (!wanted || shape->address) return WT_OK;
    wt_buffer box;
    WT_TRY(add_shape_box(accel->device, shape, &box, error));
    wt_status status = wt_driver_jobs_build(accel->device, &accel->shared, shape, 1, error);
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
    for (uint32_t i = 0; i < placed_count(input); i++) {
        wt_accel_instance placed = placed_at(input, i);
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

static wt_status describe_top(wt_driver_accel *accel, const wt_accel_input *input,
                              wt_driver_job *top, wt_error *error) {
    VkAccelerationStructureInstanceKHR *records =
        wt_allocate((size_t)placed_count(input) + 1, sizeof *records);
    if (!records) return wt_fail_memory(error);
    uint32_t count = place_all(input, accel->bottoms.items, records);
    wt_status status = wt_buffer_reserve(accel->device, count * sizeof *records, 0,
                                         "the driver's instances", &accel->records, error);
    if (status == WT_OK)
        status = wt_buffer_write(&accel->records, 0, records, count * sizeof *records, error);
    free(records);
    VkAccelerationStructureGeometryDataKHR data = {
        .instances = {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
                      .data.deviceAddress = accel->records.address}};
    add_geometry(top, VK_GEOMETRY_TYPE_INSTANCES_KHR, data, count, 0);
    return status;
}

static void release_top(wt_driver_accel *accel) {
    const wt_device *device = accel->device;
    if (accel->top && !device->stalled)
        device->vkDestroyAccelerationStructureKHR(device->handle, accel->top, NULL);
    accel->top = VK_NULL_HANDLE;
}

static wt_status reserve_top(wt_driver_accel *accel, uint64_t bytes, wt_error *error) {
    if (accel->top && bytes <= accel->top_storage.bytes) return WT_OK;
    release_top(accel);
    wt_buffer *storage = &accel->top_storage;
    WT_TRY(wt_buffer_reserve(accel->device, bytes, 0, "the top level", storage, error));
    WT_TRY(wt_driver_create(accel->device, VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR, storage, 0,
                            storage->bytes, &accel->top, error));
    accel->address = wt_driver_address(accel->device, accel->top);
    return WT_OK;
}

// The refits of one update and then its top level, as Vulkan takes them.
typedef struct passes {
    VkAccelerationStructureBuildGeometryInfoKHR *infos;
    VkAccelerationStructureBuildRangeInfoKHR *ranges;
    const VkAccelerationStructureBuildRangeInfoKHR **range_lists;
} passes;

static wt_status refit_and_build_top(wt_driver_accel *accel, wt_commands *commands,
                                     const wt_accel_input *input, const wt_buffer *triangles,
                                     passes p, wt_error *error) {
    if (!p.infos || !p.ranges || !p.range_lists) return wt_fail_memory(error);
    wt_device *device = accel->device;
    uint32_t refits = input->motion.refit_count;
    uint64_t scratch = 0;
    for (uint32_t i = 0; i < refits; i++) {
        const wt_driver_job *job =
            describe_prototype(accel, input, triangles, input->motion.refits[i]);
        uint64_t bytes = wt_driver_describe(device, job, &p.infos[i]).updateScratchSize;
        p.infos[i].mode = VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR;
        p.infos[i].srcAccelerationStructure = p.infos[i].dstAccelerationStructure = job->structure;
        p.infos[i].scratchData.deviceAddress = scratch;
        p.ranges[i].primitiveCount = job->primitive_counts[0];
        scratch += wt_driver_aligned(bytes);
    }
    wt_driver_job top = {0};
    WT_TRY(describe_top(accel, input, &top, error));
    VkAccelerationStructureBuildSizesInfoKHR sizes =
        wt_driver_describe(device, &top, &p.infos[refits]);
    WT_TRY(reserve_top(accel, sizes.accelerationStructureSize, error));
    p.infos[refits].dstAccelerationStructure = accel->top;
    p.ranges[refits].primitiveCount = top.primitive_counts[0];
    WT_TRY(wt_buffer_reserve(device, WT_MAX(scratch, sizes.buildScratchSize), 0,
                             "building acceleration structures", &accel->scratch, error));
    for (uint32_t i = 0; i <= refits; i++) {
        p.infos[i].scratchData.deviceAddress += accel->scratch.address;
        p.range_lists[i] = &p.ranges[i];
    }

    WT_TRY(wt_commands_begin(commands, error));
    VkCommandBuffer handle = wt_commands_handle(commands);
    wt_commands_timestamp(commands);
    if (refits) device->vkCmdBuildAccelerationStructuresKHR(handle, refits, p.infos, p.range_lists);
    wt_commands_full_barrier(commands); // the top level reads them, and takes their scratch memory
    wt_commands_timestamp(commands);
    device->vkCmdBuildAccelerationStructuresKHR(handle, 1, p.infos + refits,
                                                p.range_lists + refits);
    return wt_accel_submit_timed(commands, error);
}

wt_status wt_driver_accel_update(wt_driver_accel *accel, wt_device *device, wt_commands *commands,
                                 const wt_accel_input *input, const wt_buffer *triangles,
                                 wt_error *error) {
    WT_TRY(check_limits(device, input, error));
    accel->device = device;
    while (accel->bottoms.count < (size_t)FIRST_PROTOTYPE_JOB + input->prototype_count)
        if (!wt_array_push(&accel->bottoms, (wt_driver_job){0})) return wt_fail_memory(error);
    WT_TRY(build_merged(accel, commands, input, triangles, error));
    WT_TRY(build_shared(accel, input, triangles, error));

    size_t count = (size_t)input->motion.refit_count + 1;
    passes p = {wt_allocate(count, sizeof *p.infos), wt_allocate_zeroed(count, sizeof *p.ranges),
                wt_allocate(count, sizeof(void *))};
    wt_status status = refit_and_build_top(accel, commands, input, triangles, p, error);
    free(p.infos);
    free(p.ranges);
    free(p.range_lists);
    if (status == WT_OK && !input->motion.loose_count) {
        WT_TRY(wt_commands_wait(commands, error));
        wt_buffer_release(&accel->scratch);
        wt_buffer_release(&accel->records);
    }
    return status;
}

void wt_driver_accel_release(wt_driver_accel *accel) {
    release_top(accel);
    wt_buffer_release(&accel->scratch);
    wt_buffer_release(&accel->records);
    wt_buffer_release(&accel->top_storage);
    wt_driver_store_release(accel->device, &accel->shared);
    wt_driver_store_release(accel->device, &accel->merged);
    free(accel->bottoms.items);
    *accel = (wt_driver_accel){0};
}

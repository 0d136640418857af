// Building and compacting the driver's acceleration structures, many to a submission.
#include "accel/driver_batch.h"

#include "gpu/context.h"

// A batch takes at most BATCH_BYTES before compaction, unless one structure needs more by itself.
enum { BATCH_JOBS = 1024, BATCH_BYTES = 128 << 20 };

typedef struct batch {
    wt_device *device;
    wt_driver_store *store;
    wt_commands *commands;
    VkQueryPool size_queries;
    wt_buffer storage, scratch; // of the structures before compaction
    uint32_t count;
    wt_driver_job *jobs[BATCH_JOBS];
    VkAccelerationStructureBuildGeometryInfoKHR infos[BATCH_JOBS];
    VkAccelerationStructureBuildRangeInfoKHR ranges[BATCH_JOBS][2];
    VkAccelerationStructureKHR loose[BATCH_JOBS]; // not yet compacted
    uint64_t bytes[BATCH_JOBS], scratch_bytes[BATCH_JOBS];
} batch;

VkAccelerationStructureBuildSizesInfoKHR
wt_driver_describe(const wt_device *device, const wt_driver_job *job,
                   VkAccelerationStructureBuildGeometryInfoKHR *info) {
    bool top = job->geometries[0].geometryType == VK_GEOMETRY_TYPE_INSTANCES_KHR;
    *info = (VkAccelerationStructureBuildGeometryInfoKHR){
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
        .type = top ? VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR
                    : VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
        .flags = VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR,
        .geometryCount = job->geometry_count,
        .pGeometries = job->geometries};
    if (!top) info->flags |= VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_COMPACTION_BIT_KHR;
    if (job->refittable) info->flags |= VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_KHR;
    VkAccelerationStructureBuildSizesInfoKHR sizes = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
    device->vkGetAccelerationStructureBuildSizesKHR(device->handle,
                                                    VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR,
                                                    info, job->primitive_counts, &sizes);
    return sizes;
}

wt_status wt_driver_create(const wt_device *device, VkAccelerationStructureTypeKHR type,
                           const wt_buffer *storage, uint64_t offset, uint64_t bytes,
                           VkAccelerationStructureKHR *structure, wt_error *error) {
    VkAccelerationStructureCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
        .buffer = storage->handle,
        .offset = offset,
        .size = bytes,
        .type = type};
    WT_VK_CREATE(structure,
                 device->vkCreateAccelerationStructureKHR(device->handle, &info, NULL, structure),
                 "create an acceleration structure");
    return WT_OK;
}

uint64_t wt_driver_address(const wt_device *device, VkAccelerationStructureKHR structure) {
    VkAccelerationStructureDeviceAddressInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR,
        .accelerationStructure = structure};
    return device->vkGetAccelerationStructureDeviceAddressKHR(device->handle, &info);
}

static uint64_t aligned_sum(const uint64_t *bytes, uint32_t count) {
    uint64_t sum = 0;
    for (uint32_t i = 0; i < count; i++) sum += wt_driver_aligned(bytes[i]);
    return sum;
}

// Takes as many of the jobs as fit, and returns how many that was.
static size_t gather(batch *work, wt_driver_job *jobs, size_t count) {
    const wt_device *device = work->device;
    uint64_t total = 0;
    size_t taken = 0;
    for (work->count = 0; taken < count && work->count < BATCH_JOBS; taken++) {
        wt_driver_job *job = &jobs[taken];
        if (!job->geometry_count) continue;
        uint32_t i = work->count;
        VkAccelerationStructureBuildSizesInfoKHR sizes =
            wt_driver_describe(device, job, &work->infos[i]);
        total += sizes.accelerationStructureSize + sizes.buildScratchSize;
        if (i && total > BATCH_BYTES) break;
        work->jobs[i] = job;
        work->bytes[i] = sizes.accelerationStructureSize;
        work->scratch_bytes[i] = sizes.buildScratchSize;
        for (uint32_t g = 0; g < job->geometry_count; g++)
            work->ranges[i][g].primitiveCount = job->primitive_counts[g];
        work->count++;
    }
    return taken;
}

// Places structure `index` at `*offset` in `storage`, and moves the offset past it.
static wt_status create_structure(const batch *work, uint32_t index, const wt_buffer *storage,
                                  uint64_t *offset, VkAccelerationStructureKHR *structure,
                                  wt_error *error) {
    uint64_t start = *offset;
    *offset += wt_driver_aligned(work->bytes[index]);
    return wt_driver_create(work->device, work->infos[index].type, storage, start,
                            work->bytes[index], structure, error);
}

// Replaces `bytes` by the compacted sizes. What is to be refitted keeps its room.
static wt_status build_loose(batch *work, wt_error *error) {
    wt_device *device = work->device;
    WT_TRY(wt_buffer_create(device, aligned_sum(work->bytes, work->count), WT_MEMORY_DEVICE,
                            "acceleration structures", &work->storage, error));
    WT_TRY(wt_buffer_create(device, aligned_sum(work->scratch_bytes, work->count), WT_MEMORY_DEVICE,
                            "building acceleration structures", &work->scratch, error));
    const VkAccelerationStructureBuildRangeInfoKHR *ranges[BATCH_JOBS];
    uint64_t offset = 0, scratch = work->scratch.address;
    for (uint32_t i = 0; i < work->count; i++) {
        WT_TRY(create_structure(work, i, &work->storage, &offset, &work->loose[i], error));
        work->infos[i].dstAccelerationStructure = work->loose[i];
        work->infos[i].scratchData.deviceAddress = scratch;
        scratch += wt_driver_aligned(work->scratch_bytes[i]);
        ranges[i] = work->ranges[i];
    }
    vkResetQueryPool(device->handle, work->size_queries, 0, work->count);
    WT_TRY(wt_commands_begin(work->commands, error));
    VkCommandBuffer commands = wt_commands_handle(work->commands);
    device->vkCmdBuildAccelerationStructuresKHR(commands, work->count, work->infos, ranges);
    wt_commands_full_barrier(work->commands);
    device->vkCmdWriteAccelerationStructuresPropertiesKHR(
        commands, work->count, work->loose, VK_QUERY_TYPE_ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR,
        work->size_queries, 0);
    WT_TRY(wt_commands_run(work->commands, error));
    wt_buffer_release(&work->scratch);
    uint64_t compacted[BATCH_JOBS];
    WT_VK_TRY(vkGetQueryPoolResults(device->handle, work->size_queries, 0, work->count,
                                    sizeof compacted, compacted, sizeof *compacted,
                                    VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
              "read the compacted sizes");
    for (uint32_t i = 0; i < work->count; i++)
        if (!work->jobs[i]->refittable) work->bytes[i] = compacted[i];
    return WT_OK;
}

static wt_status compact(batch *work, wt_error *error) {
    wt_driver_store *store = work->store;
    wt_device *device = work->device;
    if (!wt_array_reserve(&store->storage, store->storage.count + 1) ||
        !wt_array_reserve(&store->structures, store->structures.count + work->count))
        return wt_fail_memory(error);
    wt_buffer *storage = &store->storage.items[store->storage.count++];
    WT_TRY(wt_buffer_create(device, aligned_sum(work->bytes, work->count), WT_MEMORY_DEVICE,
                            "acceleration structures", storage, error));
    WT_TRY(wt_commands_begin(work->commands, error));
    uint64_t offset = 0;
    for (uint32_t i = 0; i < work->count; i++) {
        VkCopyAccelerationStructureInfoKHR copy = {
            .sType = VK_STRUCTURE_TYPE_COPY_ACCELERATION_STRUCTURE_INFO_KHR,
            .src = work->loose[i],
            .mode = work->jobs[i]->refittable ? VK_COPY_ACCELERATION_STRUCTURE_MODE_CLONE_KHR
                                              : VK_COPY_ACCELERATION_STRUCTURE_MODE_COMPACT_KHR};
        WT_TRY(create_structure(work, i, storage, &offset, &copy.dst, error));
        store->structures.items[store->structures.count++] = copy.dst;
        device->vkCmdCopyAccelerationStructureKHR(wt_commands_handle(work->commands), &copy);
        work->jobs[i]->structure = copy.dst;
        work->jobs[i]->address = wt_driver_address(device, copy.dst);
    }
    return wt_commands_run(work->commands, error);
}

static void release_loose(batch *work) {
    const wt_device *device = work->device;
    for (uint32_t i = 0; i < work->count && !device->stalled; i++) {
        device->vkDestroyAccelerationStructureKHR(device->handle, work->loose[i], NULL);
        work->loose[i] = VK_NULL_HANDLE;
    }
    wt_buffer_release(&work->scratch);
    wt_buffer_release(&work->storage);
}

static wt_status build_batches(batch *work, wt_driver_job *jobs, size_t count, wt_error *error) {
    wt_device *device = work->device;
    WT_TRY(wt_commands_create(device, &work->commands, error));
    VkQueryPoolCreateInfo queries = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                     .queryType =
                                         VK_QUERY_TYPE_ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR,
                                     .queryCount = BATCH_JOBS};
    WT_VK_CREATE(&work->size_queries,
                 vkCreateQueryPool(device->handle, &queries, NULL, &work->size_queries),
                 "create a query pool");
    for (size_t done = 0; done < count;) {
        done += gather(work, jobs + done, count - done);
        if (!work->count) break;
        wt_status status = build_loose(work, error);
        if (status == WT_OK) status = compact(work, error);
        release_loose(work);
        WT_TRY(status);
    }
    return WT_OK;
}

wt_status wt_driver_jobs_build(wt_device *device, wt_driver_store *store, wt_driver_job *jobs,
                               size_t count, wt_error *error) {
    batch *work = wt_allocate_zeroed(1, sizeof *work);
    if (!work) return wt_fail_memory(error);
    work->device = device;
    work->store = store;
    wt_status status = build_batches(work, jobs, count, error);
    wt_commands_destroy(work->commands);
    if (!device->stalled) vkDestroyQueryPool(device->handle, work->size_queries, NULL);
    free(work);
    return status;
}

void wt_driver_store_release(const wt_device *device, wt_driver_store *store) {
    for (size_t i = 0; i < store->structures.count && !device->stalled; i++)
        device->vkDestroyAccelerationStructureKHR(device->handle, store->structures.items[i], NULL);
    for (size_t i = 0; i < store->storage.count; i++) wt_buffer_release(&store->storage.items[i]);
    free(store->structures.items);
    free(store->storage.items);
    *store = (wt_driver_store){0};
}

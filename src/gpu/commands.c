// Recording and submitting work.
#include "base/clock.h"
#include "gpu/bindings.h"
#include "gpu/context.h"
#include "gpu/pipeline.h"
#include "interop/types.h"

#include <assert.h>
#include <unistd.h>

struct wt_commands {
    wt_device *device;
    VkQueue queue;
    uint32_t family;
    VkCommandPool pool;
    VkCommandBuffer handle;
    VkFence fence;
    VkQueryPool timestamps; // made on first use
    uint32_t timestamp_count;
    VkPipeline bound;
    bool in_flight;
    wt_commands *rider, *carrier; // uploads in flight under another's fence, and that other
    wt_error fault;               // a failure while recording, which submitting reports
};

static wt_status create_objects(wt_commands *commands, wt_error *error) {
    VkDevice device = commands->device->handle;
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
                                    .queueFamilyIndex = commands->family};
    WT_VK_CREATE(&commands->pool, vkCreateCommandPool(device, &pool, NULL, &commands->pool),
                 "create a command pool");
    VkCommandBufferAllocateInfo buffer = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                          .commandPool = commands->pool,
                                          .commandBufferCount = 1};
    WT_VK_TRY(vkAllocateCommandBuffers(device, &buffer, &commands->handle),
              "allocate a command buffer");
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    WT_VK_CREATE(&commands->fence, vkCreateFence(device, &fence, NULL, &commands->fence),
                 "create a fence");
    return WT_OK;
}

static wt_status create(wt_device *device, VkQueue queue, uint32_t family, wt_commands **commands,
                        wt_error *error) {
    *commands = NULL;
    wt_commands *created = wt_allocate_zeroed(1, sizeof *created);
    if (!created) return wt_fail_memory(error);
    created->device = device;
    created->queue = queue;
    created->family = family;
    wt_status status = create_objects(created, error);
    if (status == WT_OK)
        *commands = created;
    else
        wt_commands_destroy(created);
    return status;
}

wt_status wt_commands_create(wt_device *device, wt_commands **commands, wt_error *error) {
    return create(device, device->queue, device->adapter.queue_family, commands, error);
}

wt_status wt_commands_create_copier(wt_device *device, wt_commands **commands, wt_error *error) {
    const wt_sharing *sharing = &device->adapter.sharing;
    if (!sharing->has_copy_queue) return wt_commands_create(device, commands, error);
    VkQueue queue;
    vkGetDeviceQueue(device->handle, sharing->copy_family, 0, &queue);
    return create(device, queue, sharing->copy_family, commands, error);
}

void wt_commands_destroy(wt_commands *commands) {
    if (!commands) return;
    (void)wt_commands_wait(commands, NULL); // a lost device's objects may be destroyed too
    if (!commands->in_flight) {
        VkDevice device = commands->device->handle;
        vkDestroyQueryPool(device, commands->timestamps, NULL);
        vkDestroyFence(device, commands->fence, NULL);
        vkDestroyCommandPool(device, commands->pool, NULL);
    }
    free(commands);
}

VkCommandBuffer wt_commands_handle(const wt_commands *commands) {
    return commands->handle;
}

uint32_t wt_commands_family(const wt_commands *commands) {
    return commands->family;
}

static void memory_barrier(wt_commands *commands, VkPipelineStageFlags2 before,
                           VkAccessFlags2 written, VkPipelineStageFlags2 after,
                           VkAccessFlags2 accessed) {
    VkMemoryBarrier2 barrier = {
        VK_STRUCTURE_TYPE_MEMORY_BARRIER_2, NULL, before, written, after, accessed};
    VkDependencyInfo info = {.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                             .memoryBarrierCount = 1,
                             .pMemoryBarriers = &barrier};
    vkCmdPipelineBarrier2(commands->handle, &info);
}

static VkPipelineStageFlags2 kernel_stages(const wt_commands *commands) {
    return VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT |
           (commands->device->traits.pipeline ? VK_PIPELINE_STAGE_2_RAY_TRACING_SHADER_BIT_KHR : 0);
}

void wt_commands_barrier(wt_commands *commands) {
    VkPipelineStageFlags2 stages = kernel_stages(commands) | VK_PIPELINE_STAGE_2_ALL_TRANSFER_BIT |
                                   VK_PIPELINE_STAGE_2_DRAW_INDIRECT_BIT;
    VkAccessFlags2 writes = VK_ACCESS_2_SHADER_STORAGE_WRITE_BIT | VK_ACCESS_2_TRANSFER_WRITE_BIT;
    memory_barrier(commands, stages, writes, stages,
                   writes | VK_ACCESS_2_SHADER_STORAGE_READ_BIT | VK_ACCESS_2_TRANSFER_READ_BIT |
                       VK_ACCESS_2_INDIRECT_COMMAND_READ_BIT);
}

void wt_commands_full_barrier(wt_commands *commands) {
    memory_barrier(commands, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, VK_ACCESS_2_MEMORY_WRITE_BIT,
                   VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                   VK_ACCESS_2_MEMORY_READ_BIT | VK_ACCESS_2_MEMORY_WRITE_BIT);
}

wt_status wt_commands_begin(wt_commands *commands, wt_error *error) {
    WT_TRY(wt_commands_wait(commands, error));
    VkDevice device = commands->device->handle;
    WT_VK_TRY(vkResetCommandPool(device, commands->pool, 0), "reset a command pool");
    if (commands->timestamp_count)
        vkResetQueryPool(device, commands->timestamps, 0, commands->timestamp_count);
    commands->timestamp_count = 0;
    commands->bound = VK_NULL_HANDLE;
    commands->fault.status = WT_OK;
    VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                     .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    WT_VK_TRY(vkBeginCommandBuffer(commands->handle, &info), "start recording");
    wt_commands_full_barrier(commands);
    return WT_OK;
}

static wt_status finish_recording(wt_commands *commands, VkCommandBufferSubmitInfo *info,
                                  wt_error *error) {
    if (commands->fault.status != WT_OK)
        return wt_fail(error, commands->fault.status, "%s", commands->fault.message);
    memory_barrier(commands, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, VK_ACCESS_2_MEMORY_WRITE_BIT,
                   VK_PIPELINE_STAGE_2_HOST_BIT, VK_ACCESS_2_HOST_READ_BIT);
    *info = (VkCommandBufferSubmitInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
                                        .commandBuffer = commands->handle};
    return wt_vk_check(vkEndCommandBuffer(commands->handle), "finish recording", error);
}

// `rider` runs first. It may be null.
static wt_status submit(wt_commands *commands, wt_commands *rider,
                        const VkSemaphoreSubmitInfo *wait, const VkSemaphoreSubmitInfo *signal,
                        wt_error *error) {
    wt_device *device = commands->device;
    VkCommandBufferSubmitInfo buffers[2];
    uint32_t count = 0;
    if (rider) WT_TRY(finish_recording(rider, &buffers[count++], error));
    WT_TRY(finish_recording(commands, &buffers[count++], error));
    WT_VK_TRY(vkResetFences(device->handle, 1, &commands->fence), "reset a fence");
    VkSubmitInfo2 info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                          .waitSemaphoreInfoCount = wait != NULL,
                          .pWaitSemaphoreInfos = wait,
                          .commandBufferInfoCount = count,
                          .pCommandBufferInfos = buffers,
                          .signalSemaphoreInfoCount = signal != NULL,
                          .pSignalSemaphoreInfos = signal};
    wt_device_lock_queue(device);
    VkResult result = vkQueueSubmit2(commands->queue, 1, &info, commands->fence);
    wt_device_unlock_queue(device);
    WT_VK_TRY(result, "submit work");
    commands->in_flight = true;
    device->submissions++;
    commands->rider = rider;
    if (rider) rider->carrier = commands;
    return WT_OK;
}

wt_status wt_commands_submit_between(wt_commands *commands, const VkSemaphoreSubmitInfo *wait,
                                     const VkSemaphoreSubmitInfo *signal, wt_error *error) {
    WT_TRY(wt_upload_flush(commands->device, error));
    return submit(commands, NULL, wait, signal, error);
}

wt_status wt_commands_submit_with_uploads(wt_commands *commands, wt_error *error) {
    if (commands->fault.status != WT_OK) return wt_commands_submit(commands, error);
    wt_commands *uploads;
    WT_TRY(wt_upload_take(commands->device, &uploads, error));
    wt_status status = submit(commands, uploads, NULL, NULL, error);
    if (uploads && status != WT_OK) commands->device->uploader.losses++;
    return status;
}

void wt_commands_poll(const wt_commands *commands, double most_ms) {
    const wt_device *device = commands->device;
    if (!commands->in_flight || device->adapter.info.type == WT_DEVICE_CPU) return;
    for (double end = wt_now_ms() + most_ms;
         vkGetFenceStatus(device->handle, commands->fence) == VK_NOT_READY && wt_now_ms() < end;)
        continue;
}

wt_status wt_commands_submit(wt_commands *commands, wt_error *error) {
    return wt_commands_submit_between(commands, NULL, NULL, error);
}

// A wait that runs out of memory tells nothing of the work, which may still be using its buffers.
static VkResult await_fence(const wt_commands *commands, uint64_t timeout_ns) {
    for (double end = wt_now_ms() + (double)timeout_ns * 1e-6;; usleep(1000)) {
        VkResult result =
            vkWaitForFences(commands->device->handle, 1, &commands->fence, VK_TRUE, timeout_ns);
        if (result != VK_ERROR_OUT_OF_HOST_MEMORY && result != VK_ERROR_OUT_OF_DEVICE_MEMORY)
            return result;
        if (wt_now_ms() >= end) return VK_TIMEOUT;
    }
}

wt_status wt_commands_wait(wt_commands *commands, wt_error *error) {
    if (commands->carrier) return wt_commands_wait(commands->carrier, error);
    if (!commands->in_flight) return WT_OK;
    wt_device *device = commands->device;
    uint64_t timeout_ns = device->owner->stalled ? 0 : (uint64_t)(device->timeout_seconds * 1e9);
    VkResult result = await_fence(commands, timeout_ns);
    if (commands->rider) {
        commands->rider->carrier = NULL;
        commands->rider->in_flight = result == VK_TIMEOUT;
        commands->rider = NULL;
    }
    if (result == VK_TIMEOUT) {
        device->stalled = device->owner->stalled = true;
        return wt_fail(error, WT_ERROR_DEVICE, "%s timed out: its work did not finish within %g s",
                       device->adapter.info.name, device->timeout_seconds);
    }
    commands->in_flight = false;
    return wt_vk_check(result, "finish the submitted work", error);
}

wt_status wt_commands_run(wt_commands *commands, wt_error *error) {
    WT_TRY(wt_commands_submit(commands, error));
    return wt_commands_wait(commands, error);
}

void wt_commands_bind(wt_commands *commands, const wt_bindings *bindings, const void *root,
                      size_t bytes) {
    assert(bytes <= WT_ROOT_BYTES);
    const wt_device *device = commands->device;
    if (bytes) {
        VkPipelineStageFlags2 transfer = VK_PIPELINE_STAGE_2_ALL_TRANSFER_BIT;
        VkAccessFlags2 write = VK_ACCESS_2_TRANSFER_WRITE_BIT;
        memory_barrier(commands, kernel_stages(commands) | transfer, write, transfer, write);
        wt_commands_write(commands, &bindings->root, 0, root, bytes);
        memory_barrier(commands, transfer, write, kernel_stages(commands),
                       VK_ACCESS_2_UNIFORM_READ_BIT);
    }
    const VkPipelineBindPoint points[] = {VK_PIPELINE_BIND_POINT_COMPUTE,
                                          VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR};
    for (int i = 0; i < (device->traits.pipeline ? 2 : 1); i++)
        vkCmdBindDescriptorSets(commands->handle, points[i], device->pipeline_layout, 0, 1,
                                &bindings->set, 0, NULL);
}

void wt_commands_push(wt_commands *commands, const void *constants, size_t bytes) {
    assert(bytes <= WT_PUSH_BYTES);
    if (!bytes) return;
    vkCmdPushConstants(commands->handle, commands->device->pipeline_layout,
                       commands->device->shader_stages, 0, (uint32_t)bytes, constants);
}

void wt_commands_bind_kernel(wt_commands *commands, const wt_kernel *kernel) {
    if (!kernel) commands->bound = VK_NULL_HANDLE;
    if (!kernel || commands->bound == kernel->pipeline) return;
    commands->bound = kernel->pipeline;
    vkCmdBindPipeline(commands->handle,
                      kernel->traces_rays ? VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR
                                          : VK_PIPELINE_BIND_POINT_COMPUTE,
                      kernel->pipeline);
}

static bool launch_fits(const wt_adapter *adapter, const wt_kernel *kernel, uint64_t x,
                        uint64_t y) {
    const uint32_t *groups = adapter->properties.limits.maxComputeWorkGroupCount;
    const uint32_t *size = adapter->properties.limits.maxComputeWorkGroupSize;
    if (!kernel->traces_rays) return x <= groups[0] && y <= groups[1];
    return x <= (uint64_t)groups[0] * size[0] && y <= (uint64_t)groups[1] * size[1] &&
           x * y <= adapter->ray_pipeline.maxRayDispatchInvocationCount;
}

void wt_commands_launch(wt_commands *commands, const wt_kernel *kernel, uint32_t x, uint32_t y) {
    const wt_device *device = commands->device;
    if (!launch_fits(&device->adapter, kernel, x, y)) {
        wt_error_set(&commands->fault, WT_ERROR_LIMIT,
                     "kernel %s: a launch of %u by %u is past the limits of %s",
                     kernel->desc.shader->name, x, y, device->adapter.info.name);
        return;
    }
    wt_commands_bind_kernel(commands, kernel);
    if (kernel->traces_rays)
        device->vkCmdTraceRaysKHR(commands->handle, &kernel->raygen, &kernel->miss, &kernel->hit,
                                  &(VkStridedDeviceAddressRegionKHR){0}, x, y, 1);
    else
        vkCmdDispatch(commands->handle, x, y, 1);
}

void wt_commands_launch_indirect(wt_commands *commands, const wt_kernel *kernel,
                                 const wt_buffer *buffer, uint64_t offset) {
    wt_commands_bind_kernel(commands, kernel);
    if (kernel->traces_rays)
        commands->device->vkCmdTraceRaysIndirectKHR(
            commands->handle, &kernel->raygen, &kernel->miss, &kernel->hit,
            &(VkStridedDeviceAddressRegionKHR){0}, buffer->address + offset);
    else
        vkCmdDispatchIndirect(commands->handle, buffer->handle, offset);
}

void wt_commands_fill(wt_commands *commands, const wt_buffer *buffer, uint64_t offset,
                      uint64_t bytes, uint32_t value) {
    if (bytes) vkCmdFillBuffer(commands->handle, buffer->handle, offset, bytes, value);
}

void wt_commands_write(wt_commands *commands, const wt_buffer *buffer, uint64_t offset,
                       const void *data, size_t bytes) {
    if (bytes) vkCmdUpdateBuffer(commands->handle, buffer->handle, offset, bytes, data);
}

void wt_commands_copy(wt_commands *commands, const wt_buffer *from, uint64_t from_offset,
                      const wt_buffer *to, uint64_t to_offset, uint64_t bytes) {
    VkBufferCopy region = {from_offset, to_offset, bytes};
    if (bytes) vkCmdCopyBuffer(commands->handle, from->handle, to->handle, 1, &region);
}

static wt_status prepare_timestamp(wt_commands *commands, wt_error *error) {
    if (commands->timestamp_count == WT_MAX_TIMESTAMPS)
        return wt_fail(error, WT_ERROR_LIMIT, "more than %d timestamps in one submission",
                       WT_MAX_TIMESTAMPS);
    if (commands->timestamps) return WT_OK;
    VkDevice device = commands->device->handle;
    VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                  .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                  .queryCount = WT_MAX_TIMESTAMPS};
    WT_VK_CREATE(&commands->timestamps,
                 vkCreateQueryPool(device, &info, NULL, &commands->timestamps),
                 "create timestamps");
    vkResetQueryPool(device, commands->timestamps, 0, WT_MAX_TIMESTAMPS);
    return WT_OK;
}

void wt_commands_timestamp(wt_commands *commands) {
    if (prepare_timestamp(commands, &commands->fault) != WT_OK) return;
    vkCmdWriteTimestamp2(commands->handle, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                         commands->timestamps, commands->timestamp_count++);
}

wt_status wt_commands_times(wt_commands *commands, uint32_t count, double *ms, wt_error *error) {
    if (count > commands->timestamp_count)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "%u timestamps wanted, but %u were taken",
                       count, commands->timestamp_count);
    if (!count) return WT_OK;
    const wt_adapter *adapter = &commands->device->adapter;
    uint64_t ticks[WT_MAX_TIMESTAMPS];
    WT_VK_TRY(vkGetQueryPoolResults(commands->device->handle, commands->timestamps, 0, count,
                                    count * sizeof *ticks, ticks, sizeof *ticks,
                                    VK_QUERY_RESULT_64_BIT),
              "read timestamps");
    uint64_t mask = UINT64_MAX >> (64 - adapter->timestamp_bits);
    double tick_ms = adapter->properties.limits.timestampPeriod * 1e-6;
    for (uint32_t i = 0; i < count; i++) ms[i] = (double)((ticks[i] - ticks[0]) & mask) * tick_ms;
    return WT_OK;
}

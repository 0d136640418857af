// Buffers, reached by device address.
#include "base/vector.h"
#include "gpu/context.h"
#include "gpu/spare.h"

enum { ADDRESS_ALIGNMENT = 256, SIZE_GRANULE = 16 };

static double mebibytes(uint64_t bytes) {
    return (double)bytes / (1 << 20);
}

static VkBufferUsageFlags every_usage(const wt_device *device) {
    VkBufferUsageFlags usage =
        VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
        VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
        VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    if (device->traits.query || device->traits.pipeline)
        usage |= VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR |
                 VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR;
    if (device->traits.pipeline) usage |= VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR;
    return usage;
}

static VmaAllocationCreateInfo placement(const wt_device *device, wt_memory memory) {
    if (memory == WT_MEMORY_DEVICE) return wt_device_placement(device);
    return (VmaAllocationCreateInfo){
        .flags =
            VMA_ALLOCATION_CREATE_MAPPED_BIT |
            (memory == WT_MEMORY_READBACK ? VMA_ALLOCATION_CREATE_HOST_ACCESS_RANDOM_BIT
                                          : VMA_ALLOCATION_CREATE_HOST_ACCESS_SEQUENTIAL_WRITE_BIT),
        .usage = memory == WT_MEMORY_TABLE ? VMA_MEMORY_USAGE_AUTO_PREFER_DEVICE
                                           : VMA_MEMORY_USAGE_AUTO_PREFER_HOST,
        .requiredFlags =
            VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT};
}

wt_status wt_allocation_context(const wt_device *device, wt_status status, const char *purpose,
                                uint64_t bytes, wt_error *error) {
    if (status == WT_OK) return WT_OK;
    return wt_error_context(
        error, status, "%s: %.1f MiB needed, with %.1f of %.0f MiB in use on %s", purpose,
        mebibytes(bytes), mebibytes(wt_device_allocated_bytes(device)),
        mebibytes(device->adapter.info.memory_bytes), device->adapter.info.name);
}

static wt_status allocate(wt_device *device, const VkBufferCreateInfo *info,
                          const VmaAllocationCreateInfo *where, uint64_t alignment, uint64_t bytes,
                          const char *purpose, wt_buffer *buffer, wt_error *error) {
    VkBuffer handle;
    VmaAllocation allocation;
    VmaAllocationInfo placed;
    VkResult result = WT_WITH_SPARE(
        device->allocator, vmaCreateBufferWithAlignment(device->allocator, info, where, alignment,
                                                        &handle, &allocation, &placed));
    if (result != VK_SUCCESS)
        return wt_allocation_context(device, wt_vk_check(result, "allocate a buffer", error),
                                     purpose, bytes, error);
    VkBufferDeviceAddressInfo address = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                         .buffer = handle};
    *buffer = (wt_buffer){
        .device = device,
        .handle = handle,
        .allocation = allocation,
        .address = vkGetBufferDeviceAddress(device->handle, &address),
        .bytes = bytes,
        .mapped = where->flags & VMA_ALLOCATION_CREATE_MAPPED_BIT ? placed.pMappedData : NULL};
    return WT_OK;
}

wt_status wt_buffer_create(wt_device *device, uint64_t bytes, wt_memory memory, const char *purpose,
                           wt_buffer *buffer, wt_error *error) {
    *buffer = (wt_buffer){0};
    uint64_t largest = device->traits.largest_buffer_bytes;
    if (bytes > largest)
        return wt_fail(error, WT_ERROR_LIMIT,
                       "%s: %.1f MiB needed, but one buffer on %s holds at most %.1f MiB", purpose,
                       mebibytes(bytes), device->adapter.info.name, mebibytes(largest));
    uint64_t padded = wt_divide_up(WT_MAX(bytes, 1), SIZE_GRANULE) * SIZE_GRANULE;
    VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                               .size = WT_MIN(padded, largest),
                               .usage = every_usage(device)};
    VmaAllocationCreateInfo where = placement(device, memory);
    return allocate(device, &info, &where, ADDRESS_ALIGNMENT, bytes, purpose, buffer, error);
}

wt_status wt_buffer_create_preprocess(wt_device *device, VkMemoryRequirements needs,
                                      wt_buffer *buffer, wt_error *error) {
    *buffer = (wt_buffer){0};
    VkBufferUsageFlags2CreateInfoKHR usage = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO_KHR,
        .usage = VK_BUFFER_USAGE_2_PREPROCESS_BUFFER_BIT_EXT |
                 VK_BUFFER_USAGE_2_INDIRECT_BUFFER_BIT_KHR |
                 VK_BUFFER_USAGE_2_SHADER_DEVICE_ADDRESS_BIT_KHR};
    // Vulkan now ignores the narrow flags, but the allocator reads them.
    VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                               .pNext = &usage,
                               .size = needs.size,
                               .usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
    VmaAllocationCreateInfo where = {.preferredFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
                                     .memoryTypeBits = needs.memoryTypeBits};
    return allocate(device, &info, &where, WT_MAX(needs.alignment, ADDRESS_ALIGNMENT), needs.size,
                    "generated commands", buffer, error);
}

wt_status wt_buffer_write(const wt_buffer *buffer, uint64_t offset, const void *data,
                          uint64_t bytes, wt_error *error) {
    for (uint64_t done = 0; done < bytes;) {
        wt_staging staging;
        WT_TRY(wt_upload_reserve(buffer->device, 1, bytes - done, &staging, error));
        wt_staging_copy(&staging, (const char *)data + done);
        wt_commands_copy(staging.commands, staging.buffer, staging.offset, buffer, offset + done,
                         staging.bytes);
        done += staging.bytes;
    }
    return WT_OK;
}

wt_status wt_buffer_clear(const wt_buffer *buffer, uint64_t bytes, wt_error *error) {
    wt_commands *commands;
    wt_upload_order(buffer->device);
    WT_TRY(wt_upload_commands(buffer->device, &commands, error));
    wt_commands_fill(commands, buffer, 0, bytes, 0);
    wt_upload_order(buffer->device);
    return WT_OK;
}

static wt_status copy_start(const wt_buffer *from, const wt_buffer *to, uint64_t bytes,
                            wt_error *error) {
    wt_commands *commands;
    WT_TRY(wt_commands_create(from->device, &commands, error));
    wt_status status = wt_commands_begin(commands, error);
    if (status == WT_OK) {
        wt_commands_copy(commands, from, 0, to, 0, bytes);
        status = wt_commands_run(commands, error);
    }
    wt_commands_destroy(commands);
    return status;
}

wt_status wt_buffer_reserve(wt_device *device, uint64_t bytes, uint64_t kept_bytes,
                            const char *purpose, wt_buffer *buffer, wt_error *error) {
    if (buffer->handle && bytes <= buffer->bytes) return WT_OK;
    uint64_t roomy = WT_MIN(buffer->bytes + buffer->bytes / 4, device->traits.largest_buffer_bytes);
    wt_buffer old = *buffer;
    wt_status status =
        wt_buffer_create(device, WT_MAX(bytes, roomy), WT_MEMORY_DEVICE, purpose, buffer, error);
    if (status == WT_OK && kept_bytes) status = copy_start(&old, buffer, kept_bytes, error);
    wt_buffer_release(&old);
    return status;
}

wt_status wt_buffer_upload(wt_device *device, const void *data, uint64_t bytes, const char *purpose,
                           wt_buffer *buffer, wt_error *error) {
    WT_TRY(wt_buffer_create(device, bytes, WT_MEMORY_DEVICE, purpose, buffer, error));
    wt_status status = wt_buffer_write(buffer, 0, data, bytes, error);
    if (status != WT_OK) wt_buffer_release(buffer);
    return status;
}

void wt_buffer_release(wt_buffer *buffer) {
    wt_device *device = buffer->device;
    if (!device) return;
    if (!buffer->mapped) wt_upload_settle(device);
    if (!device->stalled) vmaDestroyBuffer(device->allocator, buffer->handle, buffer->allocation);
    *buffer = (wt_buffer){0};
}

uint64_t wt_device_allocated_bytes(const wt_device *device) {
    VmaBudget budgets[VK_MAX_MEMORY_HEAPS] = {0};
    vmaGetHeapBudgets(device->allocator, budgets);
    uint64_t bytes = 0;
    for (size_t i = 0; i < WT_COUNT(budgets); i++) bytes += budgets[i].statistics.blockBytes;
    return bytes;
}

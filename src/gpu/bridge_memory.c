// The rules that the comments name are the Vulkan specification's, for VkMemoryAllocateInfo.
#include "gpu/bridge_memory.h"

#include "gpu/context.h"

#include <unistd.h>

static const VkBufferUsageFlags COPIES =
    VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
static const VkBufferUsageFlags KERNELS =
    VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
static const VkMemoryPropertyFlags COHERENT =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;

typedef struct recipe {
    VkBufferUsageFlags usage;
    VkExternalMemoryHandleTypeFlagBits type; // 0 if it is not shared
    VkMemoryPropertyFlags required, preferred;
    uint32_t memory_types; // a bit for each that it may have
    uint64_t memory_bytes; // 0 for as many as the buffer needs
    const void *source;    // what exports or imports the memory
} recipe;

static wt_status check_handle_type(const wt_device *device, const recipe *r,
                                   VkExternalMemoryFeatureFlags needed,
                                   VkExternalMemoryFeatureFlags refused, wt_error *error) {
    VkPhysicalDeviceExternalBufferInfo info = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_BUFFER_INFO,
        .usage = r->usage,
        .handleType = r->type};
    VkExternalBufferProperties found = {.sType = VK_STRUCTURE_TYPE_EXTERNAL_BUFFER_PROPERTIES};
    vkGetPhysicalDeviceExternalBufferProperties(device->adapter.handle, &info, &found);
    VkExternalMemoryFeatureFlags features = found.externalMemoryProperties.externalMemoryFeatures;
    if (features & needed && !(features & refused)) return WT_OK;
    return wt_fail(error, WT_ERROR_UNSUPPORTED, "%s cannot %s such a buffer",
                   device->adapter.info.name,
                   needed == VK_EXTERNAL_MEMORY_FEATURE_EXPORTABLE_BIT ? "export" : "import");
}

// A shared buffer serves one queue of each device. Any other may serve both queues of its own.
static wt_status create_buffer(wt_device *device, uint64_t bytes, const recipe *r,
                               wt_bridge_memory *made, wt_error *error) {
    const wt_adapter *adapter = &device->adapter;
    if (bytes > adapter->largest_buffer_bytes)
        return wt_fail(error, WT_ERROR_LIMIT, "the film is larger than one buffer on %s",
                       adapter->info.name);
    bool both = !r->type && adapter->sharing.has_copy_queue;
    uint32_t families[] = {adapter->queue_family, adapter->sharing.copy_family};
    VkExternalMemoryBufferCreateInfo external = {
        .sType = VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, .handleTypes = r->type};
    VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                               .pNext = r->type ? &external : NULL,
                               .size = bytes,
                               .usage = r->usage,
                               .sharingMode =
                                   both ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE,
                               .queueFamilyIndexCount = both ? WT_COUNT(families) : 0,
                               .pQueueFamilyIndices = families};
    VkBuffer handle;
    WT_VK_TRY(vkCreateBuffer(device->handle, &info, NULL, &handle), "create a buffer");
    *made = (wt_bridge_memory){.buffer = {.device = device, .handle = handle, .bytes = bytes},
                               .shared = r->type != 0};
    return WT_OK;
}

// Of two types that serve, the specification lists the plainer first.
static bool find_memory_type(const wt_device *device, uint32_t types, VkMemoryPropertyFlags flags,
                             uint32_t *type) {
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(device->adapter.handle, &memory);
    for (*type = 0; *type < memory.memoryTypeCount; ++*type)
        if (types >> *type & 1 && (memory.memoryTypes[*type].propertyFlags & flags) == flags)
            return true;
    return false;
}

static wt_status allocate(const recipe *r, wt_bridge_memory *made, wt_error *error) {
    const wt_device *device = made->buffer.device;
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device->handle, made->buffer.handle, &needs);
    uint32_t types = needs.memoryTypeBits & r->memory_types;
    made->memory_bytes = r->memory_bytes ? r->memory_bytes : needs.size;
    if (made->memory_bytes < needs.size ||
        (!find_memory_type(device, types, r->required | r->preferred, &made->memory_type) &&
         !find_memory_type(device, types, r->required, &made->memory_type)))
        return wt_fail(error, WT_ERROR_UNSUPPORTED, "%s has no memory that suits such a buffer",
                       device->adapter.info.name);
    // Always dedicated, since a driver may demand that of both ends (00639, 01879); but a host
    // pointer must not be (02806).
    bool dedicate = r->type != VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT;
    VkMemoryDedicatedAllocateInfo dedicated = {.sType =
                                                   VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO,
                                               .pNext = r->source,
                                               .buffer = made->buffer.handle};
    VkMemoryAllocateFlagsInfo flags = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
        .pNext = dedicate ? &dedicated : r->source,
        .flags = r->usage & KERNELS ? VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT : 0};
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, made->memory_bytes,
                                 made->memory_type};
    VkDeviceMemory memory;
    WT_VK_TRY(vkAllocateMemory(device->handle, &info, NULL, &memory),
              r->source ? "share memory" : "allocate a buffer");
    made->memory = memory;
    return WT_OK;
}

static wt_status create(wt_device *device, uint64_t bytes, const recipe *r, wt_bridge_memory *made,
                        wt_error *error) {
    WT_TRY(create_buffer(device, bytes, r, made, error));
    WT_TRY(allocate(r, made, error));
    WT_VK_TRY(vkBindBufferMemory(device->handle, made->buffer.handle, made->memory, 0),
              "bind a buffer's memory");
    VkBufferDeviceAddressInfo address = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                         .buffer = made->buffer.handle};
    if (r->usage & KERNELS)
        made->buffer.address = vkGetBufferDeviceAddress(device->handle, &address);
    return WT_OK;
}

static recipe device_recipe(VkExternalMemoryHandleTypeFlagBits type) {
    return (recipe){.usage = COPIES | KERNELS,
                    .type = type,
                    .required = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
                    .memory_types = ~0u};
}

wt_status wt_bridge_memory_create_local(wt_device *device, uint64_t bytes, wt_bridge_memory *made,
                                        wt_error *error) {
    recipe r = device_recipe(0);
    return create(device, bytes, &r, made, error);
}

wt_status wt_bridge_memory_create_mapped(wt_device *device, uint64_t bytes, wt_bridge_memory *made,
                                         wt_error *error) {
    recipe r = {.usage = COPIES,
                .required = COHERENT,
                .preferred = VK_MEMORY_PROPERTY_HOST_CACHED_BIT,
                .memory_types = ~0u};
    WT_TRY(create(device, bytes, &r, made, error));
    return wt_vk_check(
        vkMapMemory(device->handle, made->memory, 0, VK_WHOLE_SIZE, 0, &made->buffer.mapped),
        "map a buffer", error);
}

#define DEVICE_FUNCTION(device, name) ((PFN_##name)vkGetDeviceProcAddr((device)->handle, #name))

static wt_status import_fd(wt_device *guest, const wt_bridge_memory *exported,
                           VkExternalMemoryHandleTypeFlagBits type, int fd,
                           wt_bridge_memory *imported, wt_error *error) {
    VkImportMemoryFdInfoKHR import = {VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR, NULL, type, fd};
    // An opaque descriptor takes the size and the type that it was exported with (01742).
    VkMemoryFdPropertiesKHR found = {.sType = VK_STRUCTURE_TYPE_MEMORY_FD_PROPERTIES_KHR,
                                     .memoryTypeBits = 1u << exported->memory_type};
    if (type != VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT)
        WT_VK_TRY(
            DEVICE_FUNCTION(guest, vkGetMemoryFdPropertiesKHR)(guest->handle, type, fd, &found),
            "import a dma-buf");
    recipe r = {.usage = COPIES | KERNELS,
                .type = type,
                .memory_types = found.memoryTypeBits,
                .memory_bytes = exported->memory_bytes,
                .source = &import};
    return create(guest, exported->buffer.bytes, &r, imported, error);
}

wt_status wt_bridge_memory_create_pair(wt_device *owner, wt_device *guest, uint64_t bytes,
                                       VkExternalMemoryHandleTypeFlagBits type,
                                       wt_bridge_memory *exported, wt_bridge_memory *imported,
                                       wt_error *error) {
    VkExportMemoryAllocateInfo export = {VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO, NULL, type};
    recipe r = device_recipe(type);
    r.source = &export;
    WT_TRY(check_handle_type(owner, &r, VK_EXTERNAL_MEMORY_FEATURE_EXPORTABLE_BIT, 0, error));
    WT_TRY(check_handle_type(guest, &r, VK_EXTERNAL_MEMORY_FEATURE_IMPORTABLE_BIT, 0, error));
    WT_TRY(create(owner, bytes, &r, exported, error));
    VkMemoryGetFdInfoKHR request = {VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, NULL,
                                    exported->memory, type};
    int fd;
    WT_VK_TRY(DEVICE_FUNCTION(owner, vkGetMemoryFdKHR)(owner->handle, &request, &fd),
              "export memory");
    wt_status status = import_fd(guest, exported, type, fd, imported, error);
    if (!imported->memory) close(fd); // else the driver has taken it
    return status;
}

wt_status wt_bridge_memory_import_host(wt_device *device, void *pointer, uint64_t bytes,
                                       wt_bridge_memory *made, wt_error *error) {
    const VkExternalMemoryHandleTypeFlagBits type =
        VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT;
    VkImportMemoryHostPointerInfoEXT import = {
        VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT, NULL, type, pointer};
    recipe r = {.usage = COPIES,
                .type = type,
                .required = COHERENT,
                .memory_bytes = bytes,
                .source = &import};
    WT_TRY(check_handle_type(device, &r, VK_EXTERNAL_MEMORY_FEATURE_IMPORTABLE_BIT,
                             VK_EXTERNAL_MEMORY_FEATURE_DEDICATED_ONLY_BIT, error));
    VkMemoryHostPointerPropertiesEXT found = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_HOST_POINTER_PROPERTIES_EXT};
    WT_VK_TRY(DEVICE_FUNCTION(device, vkGetMemoryHostPointerPropertiesEXT)(device->handle, type,
                                                                           pointer, &found),
              "import host memory");
    r.memory_types = found.memoryTypeBits;
    return create(device, bytes, &r, made, error);
}

void wt_bridge_memory_release(wt_bridge_memory *memory) {
    const wt_device *device = memory->buffer.device;
    if (device && !device->owner->stalled) {
        vkDestroyBuffer(device->handle, memory->buffer.handle, NULL);
        vkFreeMemory(device->handle, memory->memory, NULL);
    }
    *memory = (wt_bridge_memory){0};
}

void wt_bridge_memory_hand_over(VkCommandBuffer commands, const wt_bridge_memory *memory,
                                uint32_t from, uint32_t to, uint64_t offset, uint64_t bytes) {
    if (!memory->shared) return;
    // An acquire ignores the first scope, and a release the second.
    VkBufferMemoryBarrier2 barrier = {.sType = VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER_2,
                                      .srcStageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                                      .srcAccessMask = VK_ACCESS_2_MEMORY_WRITE_BIT,
                                      .dstStageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                                      .dstAccessMask = VK_ACCESS_2_MEMORY_READ_BIT |
                                                       VK_ACCESS_2_MEMORY_WRITE_BIT,
                                      .srcQueueFamilyIndex = from,
                                      .dstQueueFamilyIndex = to,
                                      .buffer = memory->buffer.handle,
                                      .offset = offset,
                                      .size = bytes};
    VkDependencyInfo info = {.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                             .bufferMemoryBarrierCount = 1,
                             .pBufferMemoryBarriers = &barrier};
    vkCmdPipelineBarrier2(commands, &info);
}

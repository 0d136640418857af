#include "gpu/sharing.h"

#include "base/memory.h"
#include "base/vector.h"
#include "gpu/result.h"

#include <string.h>

static const struct {
    const char *name;
    size_t flag;
} extensions[WT_SHARING_EXTENSIONS] = {
    {VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME, offsetof(wt_sharing, fd)},
    {VK_EXT_EXTERNAL_MEMORY_DMA_BUF_EXTENSION_NAME, offsetof(wt_sharing, dma_buf)},
    {VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME, offsetof(wt_sharing, host)},
    {VK_EXT_QUEUE_FAMILY_FOREIGN_EXTENSION_NAME, offsetof(wt_sharing, foreign)}};

static wt_status find_extensions(VkPhysicalDevice handle, wt_sharing *sharing, wt_error *error) {
    uint32_t count = 0;
    WT_VK_TRY(vkEnumerateDeviceExtensionProperties(handle, NULL, &count, NULL), "list extensions");
    VkExtensionProperties *list = wt_allocate(count, sizeof *list);
    if (!list) return wt_fail_memory(error);
    VkResult result = vkEnumerateDeviceExtensionProperties(handle, NULL, &count, list);
    for (uint32_t i = 0; result == VK_SUCCESS && i < count; i++)
        for (size_t e = 0; e < WT_COUNT(extensions); e++)
            if (!strcmp(list[i].extensionName, extensions[e].name))
                *(bool *)((char *)sharing + extensions[e].flag) = true;
    free(list);
    return wt_vk_check(result, "list extensions", error);
}

static void find_copy_queue(VkPhysicalDevice handle, wt_sharing *sharing) {
    VkQueueFamilyProperties families[32];
    uint32_t count = WT_COUNT(families);
    vkGetPhysicalDeviceQueueFamilyProperties(handle, &count, families);
    const VkQueueFlags ignored = VK_QUEUE_SPARSE_BINDING_BIT | VK_QUEUE_PROTECTED_BIT;
    for (uint32_t i = 0; i < count && !sharing->has_copy_queue; i++) {
        if ((families[i].queueFlags & ~ignored) != VK_QUEUE_TRANSFER_BIT) continue;
        sharing->has_copy_queue = true;
        sharing->copy_family = i;
    }
}

bool wt_has_small_bar(const VkPhysicalDeviceMemoryProperties *memory) {
    const VkMemoryPropertyFlags window =
        VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < memory->memoryTypeCount; i++)
        if ((memory->memoryTypes[i].propertyFlags & window) == window)
            bytes = WT_MAX(bytes, memory->memoryHeaps[memory->memoryTypes[i].heapIndex].size);
    return bytes <= 256u << 20;
}

wt_status wt_sharing_describe(VkPhysicalDevice handle, wt_sharing *sharing, wt_error *error) {
    *sharing = (wt_sharing){0};
    WT_TRY(find_extensions(handle, sharing, error));
    find_copy_queue(handle, sharing);
    VkPhysicalDeviceExternalMemoryHostPropertiesEXT host = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_MEMORY_HOST_PROPERTIES_EXT};
    VkPhysicalDeviceIDProperties ids = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES,
                                        .pNext = sharing->host ? &host : NULL};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = &ids};
    vkGetPhysicalDeviceProperties2(handle, &all);
    sharing->host_alignment = host.minImportedHostPointerAlignment;
    memcpy(sharing->device_id, ids.deviceUUID, VK_UUID_SIZE);
    memcpy(sharing->driver_id, ids.driverUUID, VK_UUID_SIZE);
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(handle, &memory);
    sharing->small_bar = wt_has_small_bar(&memory);
    return WT_OK;
}

uint32_t wt_sharing_extensions(const wt_sharing *sharing, const char **names) {
    uint32_t count = 0;
    for (size_t e = 0; e < WT_COUNT(extensions); e++)
        if (*(const bool *)((const char *)sharing + extensions[e].flag))
            names[count++] = extensions[e].name;
    return count;
}

bool wt_sharing_is_same_gpu(const wt_sharing *a, const wt_sharing *b) {
    return !memcmp(a->device_id, b->device_id, VK_UUID_SIZE) &&
           !memcmp(a->driver_id, b->driver_id, VK_UUID_SIZE);
}

#include "exchange.h"

#include "wavetrace/vulkan.h"

enum { ALIGNMENT = 1 << 16 }; // the most that an import may ask for
enum { HOST_MEMORY = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT };
static const VkExternalMemoryHandleTypeFlagBits HOST_POINTER =
    VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT;

static void release_buffer(sheet_buffer *buffer) {
    if (buffer->device) {
        vkDestroyBuffer(buffer->device, buffer->handle, NULL);
        vkFreeMemory(buffer->device, buffer->memory, NULL);
    }
    *buffer = (sheet_buffer){0};
}

static uint32_t importable_types(VkDevice device, const void *pixels) {
    PFN_vkGetMemoryHostPointerPropertiesEXT ask =
        (PFN_vkGetMemoryHostPointerPropertiesEXT)vkGetDeviceProcAddr(
            device, "vkGetMemoryHostPointerPropertiesEXT");
    VkMemoryHostPointerPropertiesEXT answer = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_HOST_POINTER_PROPERTIES_EXT};
    return ask && ask(device, HOST_POINTER, pixels, &answer) == VK_SUCCESS ? answer.memoryTypeBits
                                                                           : 0;
}

// On `pixels`, or with memory of its own if that is null.
static bool make_buffer(VkPhysicalDevice physical, VkDevice device, void *pixels, size_t bytes,
                        sheet_buffer *buffer) {
    uint32_t types = pixels ? importable_types(device, pixels) : UINT32_MAX;
    VkExternalMemoryBufferCreateInfo external = {
        .sType = VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, .handleTypes = HOST_POINTER};
    VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                               .pNext = pixels ? &external : NULL,
                               .size = bytes,
                               .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                        VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    if (!types || vkCreateBuffer(device, &info, NULL, &buffer->handle) != VK_SUCCESS) return false;
    buffer->device = device;
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device, buffer->handle, &needs);
    VkImportMemoryHostPointerInfoEXT import = {
        .sType = VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT,
        .handleType = HOST_POINTER,
        .pHostPointer = pixels};
    VkMemoryAllocateInfo memory = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .pNext = pixels ? &import : NULL,
        .allocationSize = pixels ? bytes : needs.size,
        .memoryTypeIndex = find_memory_type(physical, types & needs.memoryTypeBits, HOST_MEMORY)};
    bool made = memory.memoryTypeIndex != NONE && needs.size <= memory.allocationSize &&
                vkAllocateMemory(device, &memory, NULL, &buffer->memory) == VK_SUCCESS &&
                vkBindBufferMemory(device, buffer->handle, buffer->memory, 0) == VK_SUCCESS;
    if (!made) release_buffer(buffer);
    return made;
}

static void release_sheet(sheet *s) {
    release_buffer(&s->on_renderer);
    release_buffer(&s->on_screen);
    if (s->imported) free(s->pixels);
    *s = (sheet){0};
}

static wt_status make_sheet(sheet *s, const screen *on, const wt_device *renderer, size_t bytes,
                            wt_error *error) {
    bytes = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    void *pixels = aligned_alloc(ALIGNMENT, bytes);
    s->imported = pixels && make_buffer(on->physical, on->device, pixels, bytes, &s->on_screen);
    if (s->imported) {
        s->pixels = pixels;
        wt_vulkan_handles other = wt_device_get_vulkan(renderer);
        make_buffer(other.physical_device, other.device, pixels, bytes, &s->on_renderer);
    } else {
        free(pixels);
        if (!make_buffer(on->physical, on->device, NULL, bytes, &s->on_screen))
            return refuse(error, WT_ERROR_OUT_OF_MEMORY, "no memory for a picture of %zu bytes",
                          bytes);
        VK_TRY(vkMapMemory(on->device, s->on_screen.memory, 0, VK_WHOLE_SIZE, 0, &s->pixels),
               "map a picture");
    }
    s->bytes = bytes;
    return WT_OK;
}

wt_status exchange_blank(exchange *e, const wt_device *renderer, const picture_info *info,
                         sheet **blank, wt_error *error) {
    if (info->width > e->screen->largest_side || info->height > e->screen->largest_side)
        return refuse(error, WT_ERROR_LIMIT,
                      "the picture is %ux%u, but a window can show %u a side", info->width,
                      info->height, e->screen->largest_side);
    pthread_mutex_lock(&e->lock);
    sheet *s = e->sheets;
    while (s == e->ready || s == e->shown) s++;
    pthread_mutex_unlock(&e->lock);
    size_t bytes =
        (size_t)info->width * info->height * (info->format == VK_FORMAT_R8G8B8A8_UNORM ? 4 : 8);
    if (s->bytes < bytes) {
        release_sheet(s);
        TRY(make_sheet(s, e->screen, renderer, bytes + bytes / 4, error)); // windows grow by steps
    }
    s->info = *info;
    *blank = s;
    return WT_OK;
}

void exchange_post(exchange *e, sheet *filled) {
    pthread_mutex_lock(&e->lock);
    e->ready = filled;
    pthread_mutex_unlock(&e->lock);
}

const sheet *exchange_take(exchange *e) {
    pthread_mutex_lock(&e->lock);
    const sheet *taken = e->shown = e->ready;
    e->ready = NULL;
    pthread_mutex_unlock(&e->lock);
    return taken;
}

void exchange_release(exchange *e) {
    for (size_t i = 0; i < COUNT(e->sheets); i++) release_sheet(&e->sheets[i]);
    e->ready = e->shown = NULL;
}

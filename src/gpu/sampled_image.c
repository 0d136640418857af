// One image on the device, with its mipmaps, ready to be sampled.
#include "gpu/sampled_image.h"

#include "base/parallel.h"
#include "base/vector.h"
#include "gpu/context.h"
#include "gpu/spare.h"

// Vulkan has no 16-bit sRGB format, so such images are decoded on their way to the device.
static uint16_t linear_of_srgb16[65536];
static pthread_once_t srgb16_once = PTHREAD_ONCE_INIT;

static void fill_srgb16_table(void) {
    for (int code = 0; code < 65536; code++)
        linear_of_srgb16[code] = (uint16_t)(wt_srgb_to_linear((float)code / 65535) * 65535 + 0.5f);
}

typedef struct decode_job {
    uint16_t *to;
    const uint16_t *from;
} decode_job;

static void decode_range(void *context, size_t begin, size_t end) {
    const decode_job *job = context;
    for (size_t i = begin; i < end; i++)
        job->to[i] = i % 4 == 3 ? job->from[i] : linear_of_srgb16[job->from[i]];
}

static void fill_staging(const wt_texture_source *source, const void *rows,
                         const wt_staging *staging) {
    if (source->srgb && source->image->type == WT_PIXEL_U16) {
        pthread_once(&srgb16_once, fill_srgb16_table);
        wt_parallel_for(staging->bytes / 2, 1 << 17, decode_range,
                        &(decode_job){staging->mapped, rows});
    } else {
        wt_staging_copy(staging, rows);
    }
}

static VkFormat format_of(const wt_texture_source *source) {
    if (source->image->type == WT_PIXEL_F32) return VK_FORMAT_R32G32B32A32_SFLOAT;
    if (source->image->type == WT_PIXEL_U16) return VK_FORMAT_R16G16B16A16_UNORM;
    return source->srgb ? VK_FORMAT_R8G8B8A8_SRGB : VK_FORMAT_R8G8B8A8_UNORM;
}

static uint32_t level_count(const wt_texture_source *source) {
    uint32_t longest = WT_MAX(source->image->width, source->image->height);
    return source->mipmaps ? 32 - (uint32_t)__builtin_clz(longest) : 1;
}

static wt_status check_source(const wt_adapter *adapter, const wt_texture_source *source,
                              wt_error *error) {
    const wt_image *image = source->image;
    if (image->channels != 4 || !image->width || !image->height || !image->pixels)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "it needs pixels with four channels");
    uint32_t longest = WT_MIN(adapter->properties.limits.maxImageDimension2D, 65536);
    if (image->width > longest || image->height > longest)
        return wt_fail(error, WT_ERROR_LIMIT,
                       "it has %ux%u pixels, but %s allows at most %u a side", image->width,
                       image->height, adapter->info.name, longest);
    VkFormatProperties format;
    vkGetPhysicalDeviceFormatProperties(adapter->handle, format_of(source), &format);
    VkFormatFeatureFlags needed = VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT;
    if (source->mipmaps) needed |= VK_FORMAT_FEATURE_BLIT_SRC_BIT | VK_FORMAT_FEATURE_BLIT_DST_BIT;
    if (needed & ~format.optimalTilingFeatures)
        return wt_fail(error, WT_ERROR_UNSUPPORTED, "%s cannot filter %s images",
                       adapter->info.name, image->type == WT_PIXEL_F32 ? "float" : "16-bit");
    return WT_OK;
}

static VkImageSubresourceRange level_range(uint32_t first, uint32_t count) {
    return (VkImageSubresourceRange){VK_IMAGE_ASPECT_COLOR_BIT, first, count, 0, 1};
}

static VkImageSubresourceLayers one_level(uint32_t level) {
    return (VkImageSubresourceLayers){VK_IMAGE_ASPECT_COLOR_BIT, level, 0, 1};
}

static wt_status create_image(wt_device *device, const wt_texture_source *source,
                              wt_sampled_image *image, wt_error *error) {
    VkImageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                              .imageType = VK_IMAGE_TYPE_2D,
                              .format = format_of(source),
                              .extent = {source->image->width, source->image->height, 1},
                              .mipLevels = level_count(source),
                              .arrayLayers = 1,
                              .samples = VK_SAMPLE_COUNT_1_BIT,
                              .usage = VK_IMAGE_USAGE_SAMPLED_BIT |
                                       VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                       VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    if (image->handle && image->format == info.format && image->levels == info.mipLevels &&
        image->width == info.extent.width && image->height == info.extent.height)
        return WT_OK;
    wt_sampled_image_release(device, image);
    *image = (wt_sampled_image){.format = info.format,
                                .width = info.extent.width,
                                .height = info.extent.height,
                                .levels = info.mipLevels};
    VmaAllocationCreateInfo where = wt_device_placement(device);
    VkResult result =
        WT_WITH_SPARE(device->allocator, vmaCreateImage(device->allocator, &info, &where,
                                                        &image->handle, &image->allocation, NULL));
    if (result != VK_SUCCESS) *image = (wt_sampled_image){0};
    uint64_t bytes = wt_image_bytes(source->image);
    WT_TRY(wt_allocation_context(device, wt_vk_check(result, "allocate an image", error), "texels",
                                 source->mipmaps ? bytes + bytes / 3 : bytes, error));
    VkImageViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                  .image = image->handle,
                                  .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                  .format = info.format,
                                  .subresourceRange = level_range(0, info.mipLevels)};
    WT_VK_CREATE(&image->view, vkCreateImageView(device->handle, &view, NULL, &image->view),
                 "create an image view");
    return WT_OK;
}

// Kernels run in later submissions, whose opening barrier completes the dependency.
static void change_layout(VkCommandBuffer commands, VkImage image, VkImageSubresourceRange levels,
                          VkImageLayout from, VkImageLayout to) {
    VkImageMemoryBarrier2 barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2,
                                     .srcStageMask = VK_PIPELINE_STAGE_2_ALL_TRANSFER_BIT,
                                     .srcAccessMask = VK_ACCESS_2_TRANSFER_WRITE_BIT,
                                     .dstStageMask = VK_PIPELINE_STAGE_2_ALL_TRANSFER_BIT,
                                     .dstAccessMask = VK_ACCESS_2_TRANSFER_READ_BIT |
                                                      VK_ACCESS_2_TRANSFER_WRITE_BIT,
                                     .oldLayout = from,
                                     .newLayout = to,
                                     .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                     .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                     .image = image,
                                     .subresourceRange = levels};
    VkDependencyInfo info = {.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                             .imageMemoryBarrierCount = 1,
                             .pImageMemoryBarriers = &barrier};
    vkCmdPipelineBarrier2(commands, &info);
}

static VkOffset3D level_end(const wt_image *pixels, uint32_t level) {
    return (VkOffset3D){(int32_t)WT_MAX(pixels->width >> level, 1),
                        (int32_t)WT_MAX(pixels->height >> level, 1), 1};
}

// Fills each level from the one before, and leaves them all ready to be sampled.
static void finish_levels(VkCommandBuffer commands, const wt_texture_source *source,
                          VkImage image) {
    const VkImageLayout written = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    const VkImageLayout read = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
    const VkImageLayout sampled = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
    uint32_t last = level_count(source) - 1;
    for (uint32_t level = 0; level < last; level++) {
        change_layout(commands, image, level_range(level, 1), written, read);
        VkImageBlit blit = {.srcSubresource = one_level(level),
                            .srcOffsets[1] = level_end(source->image, level),
                            .dstSubresource = one_level(level + 1),
                            .dstOffsets[1] = level_end(source->image, level + 1)};
        vkCmdBlitImage(commands, image, read, image, written, 1, &blit, VK_FILTER_LINEAR);
    }
    if (last) change_layout(commands, image, level_range(0, last), read, sampled);
    change_layout(commands, image, level_range(last, 1), written, sampled);
}

wt_status wt_sampled_image_upload(wt_device *device, const wt_texture_source *source,
                                  wt_sampled_image *image, wt_error *error) {
    WT_TRY(check_source(&device->adapter, source, error));
    WT_TRY(create_image(device, source, image, error));
    const wt_image *pixels = source->image;
    uint64_t row_bytes = wt_image_bytes(pixels) / pixels->height;
    for (uint32_t row = 0; row < pixels->height;) {
        wt_staging staging;
        WT_TRY(wt_upload_reserve(device, row_bytes, pixels->height - row, &staging, error));
        fill_staging(source, (const char *)pixels->pixels + row * row_bytes, &staging);
        VkCommandBuffer commands = wt_commands_handle(staging.commands);
        if (row == 0)
            change_layout(commands, image->handle, level_range(0, level_count(source)),
                          VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
        uint32_t rows = (uint32_t)(staging.bytes / row_bytes);
        VkBufferImageCopy copy = {.bufferOffset = staging.offset,
                                  .imageSubresource = one_level(0),
                                  .imageOffset = {0, (int32_t)row, 0},
                                  .imageExtent = {pixels->width, rows, 1}};
        vkCmdCopyBufferToImage(commands, staging.buffer->handle, image->handle,
                               VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1, &copy);
        row += rows;
        if (row == pixels->height) finish_levels(commands, source, image->handle);
    }
    return WT_OK;
}

void wt_sampled_image_release(wt_device *device, wt_sampled_image *image) {
    if (!image->handle) return;
    wt_upload_settle(device);
    if (!device->stalled) {
        vkDestroyImageView(device->handle, image->view, NULL);
        vmaDestroyImage(device->allocator, image->handle, image->allocation);
    }
    *image = (wt_sampled_image){0};
}

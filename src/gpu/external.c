#include "gpu/external.h"

#include "gpu/context.h"

wt_status wt_external_check(const wt_vulkan_target *target, uint32_t width, uint32_t height,
                            uint32_t pixel_bytes, wt_error *error) {
    if (!target->image == !target->buffer)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                       "the target needs either an image or a buffer");
    if (width > target->width || height > target->height)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                       "the picture is %ux%u, but the target is only %ux%u", width, height,
                       target->width, target->height);
    if (target->image && (target->new_layout == VK_IMAGE_LAYOUT_UNDEFINED ||
                          target->new_layout == VK_IMAGE_LAYOUT_PREINITIALIZED))
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "the target image needs a new_layout");
    if (target->buffer && target->offset % pixel_bytes)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                       "the target's offset must be a multiple of a pixel's %u bytes", pixel_bytes);
    return WT_OK;
}

static void change_layout(wt_commands *commands, VkImage image, VkImageLayout from,
                          VkImageLayout to) {
    VkImageMemoryBarrier2 barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2,
                                     .srcStageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                                     .srcAccessMask = VK_ACCESS_2_MEMORY_WRITE_BIT,
                                     .dstStageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                                     .dstAccessMask =
                                         VK_ACCESS_2_MEMORY_READ_BIT | VK_ACCESS_2_MEMORY_WRITE_BIT,
                                     .oldLayout = from,
                                     .newLayout = to,
                                     .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                     .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                     .image = image,
                                     .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    VkDependencyInfo info = {.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                             .imageMemoryBarrierCount = 1,
                             .pImageMemoryBarriers = &barrier};
    vkCmdPipelineBarrier2(wt_commands_handle(commands), &info);
}

static void copy_to_image(wt_commands *commands, const wt_buffer *from, VkExtent3D extent,
                          const wt_vulkan_target *target) {
    const VkImageLayout written = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    VkBufferImageCopy copy = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                              .imageExtent = extent};
    change_layout(commands, target->image, target->old_layout, written);
    vkCmdCopyBufferToImage(wt_commands_handle(commands), from->handle, target->image, written, 1,
                           &copy);
    change_layout(commands, target->image, written, target->new_layout);
}

static void copy_to_buffer(wt_commands *commands, const wt_buffer *from, uint64_t row_bytes,
                           uint64_t stride, uint32_t rows, const wt_vulkan_target *target) {
    const wt_buffer to = {.handle = target->buffer};
    if (stride == row_bytes)
        wt_commands_copy(commands, from, 0, &to, target->offset, stride * rows);
    for (uint32_t row = 0; stride != row_bytes && row < rows; row++)
        wt_commands_copy(commands, from, row * row_bytes, &to, target->offset + row * stride,
                         row_bytes);
}

static VkSemaphoreSubmitInfo semaphore_info(VkSemaphore semaphore, uint64_t value) {
    return (VkSemaphoreSubmitInfo){.sType = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
                                   .semaphore = semaphore,
                                   .value = value,
                                   .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
}

wt_status wt_external_deliver(wt_commands *commands, const wt_buffer *from, uint32_t width,
                              uint32_t height, uint32_t pixel_bytes, const wt_vulkan_target *target,
                              wt_error *error) {
    wt_commands_barrier(commands);
    if (target->image)
        copy_to_image(commands, from, (VkExtent3D){width, height, 1}, target);
    else
        copy_to_buffer(commands, from, (uint64_t)width * pixel_bytes,
                       (uint64_t)target->width * pixel_bytes, height, target);
    wt_commands_full_barrier(commands);
    VkSemaphoreSubmitInfo wait = semaphore_info(target->wait, target->wait_value);
    VkSemaphoreSubmitInfo signal = semaphore_info(target->signal, target->signal_value);
    WT_TRY(wt_commands_submit_between(commands, target->wait ? &wait : NULL,
                                      target->signal ? &signal : NULL, error));
    return target->finish ? wt_commands_wait(commands, error) : WT_OK;
}
